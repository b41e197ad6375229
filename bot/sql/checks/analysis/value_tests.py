"""Reads the conditions that compare one column with constants."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from bot.sql.checks.analysis.expressions import negated, unparen, with_negation
from bot.sql.checks.analysis.select_blocks import Block
from bot.text.tokens import plain

_RESPELLINGS = (exp.Lower, exp.Upper, exp.Trim, exp.Paren, exp.Collate, exp.Coalesce, exp.Replace)


@dataclass(frozen=True)
class ValueTest:
    node: exp.Expr
    """The comparison, with its NOT."""
    side: exp.Expr
    """The column, perhaps inside a function such as LOWER."""
    column: exp.Column
    constants: tuple[exp.Expr, ...]
    keeps: bool
    """It holds for these values. Otherwise it holds for all others."""

    @property
    def values(self) -> set[str]:
        return set(map(value_key, self.constants))

    def filters(self, block: Block) -> bool:
        """Whether every row of the block has to pass it."""
        inner = [part for s in block.sources.values() if not s.side for part in s.conditions]
        return any(self.node is part for part in (*block.filters, *inner))


def value_key(constant: exp.Expr) -> str:
    """A constant in a form that is the same for its spellings."""
    if isinstance(constant, exp.Boolean):
        return str(int(constant.this))
    return plain(constant.name)


def value_test(node: exp.Expr) -> ValueTest | None:
    if isinstance(node, exp.In):
        side, constants = node.this, list(map(unparen, node.expressions))
    elif isinstance(node, exp.EQ | exp.NEQ | exp.Like | exp.ILike):
        sides = unparen(node.this), unparen(node.expression)
        side, *constants = sorted(sides, key=lambda part: isinstance(part, exp.Literal))
    else:
        return None
    column = side
    while isinstance(column, _RESPELLINGS):
        column = column.this
    are_constant = constants and all(isinstance(c, exp.Literal | exp.Boolean) for c in constants)
    if not are_constant or not isinstance(column, exp.Column):
        return None
    return ValueTest(with_negation(node), side, column, tuple(constants), not negated(node))


def value_tests(block: Block) -> Iterator[ValueTest]:
    return filter(None, map(value_test, block.find(exp.Predicate)))
