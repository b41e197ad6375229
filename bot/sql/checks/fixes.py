"""Builds a fix by editing the query as it was written, so that only the faulty part changes."""

from collections.abc import Callable

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import Phrase
from bot.sql.checks.analysis.expressions import parent_of
from bot.sql.checks.analysis.select_blocks import WRITTEN, Block
from bot.sql.checks.findings import Fix
from bot.sql.query import prepare
from bot.sql.syntax.generate import write

MOST_REWRITTEN = 100_000
"""Characters in all the fixes of one query, each of which is the whole text guarded anew."""


class NoFix(Exception):
    """The query is written in a way that the fix does not fit."""


class EditableQuery:
    def __init__(self, block: Block) -> None:
        self.tree: exp.Expr = block.outline.query.tree.copy()
        self._nodes: list[exp.Expr] = list(self.tree.walk())

    def __getitem__(self, node: exp.Expr) -> exp.Expr:
        """The written node behind a resolved one."""
        number = node.meta_get(WRITTEN)
        if isinstance(number, int) and not isinstance(node, exp.Column):
            return self._nodes[number]
        if node.parent is None:
            raise NoFix
        if isinstance(node.parent, exp.Alias):
            raise NoFix
        found = self[node.parent].args.get(node.arg_key or "")
        found = found[node.index] if isinstance(found, list) and node.index is not None else found
        if not isinstance(found, exp.Expr):
            raise NoFix
        return found

    def swap(self, node: exp.Expr, change: Callable[[exp.Expr], exp.Expr]) -> None:
        """Put `change` of a copy of the written node in its place."""
        old = self[node]
        new = change(old.copy())
        if isinstance(new, exp.Connector) and _needs_brackets(old, new):
            new = exp.Paren(this=new)
        old.replace(new)

    def swap_all(
        self, block: Block, node: exp.Expr, change: Callable[[exp.Expr], exp.Expr]
    ) -> None:
        """Like `swap`, wherever the block has the same expression, as in its GROUP BY."""
        old = self[node].copy()
        for same in [other for other in self[block.node].find_all(type(old)) if other == old]:
            same.replace(change(old.copy()))

    def take(self, condition: exp.Expr) -> exp.Expr:
        """Remove one of the conditions that AND joins in a WHERE, and return it."""
        taken = node = self[condition]
        parent = parent_of(node)
        while isinstance(node.parent, exp.Paren):
            node = node.parent
        if isinstance(parent, exp.And):
            parent.replace(parent.expression if parent.this is node else parent.this)
        elif isinstance(parent, exp.Where):
            parent.pop()
        else:
            raise NoFix
        return taken

    def require(self, block: Block, condition: exp.Expr) -> None:
        """Add a condition to a block's WHERE."""
        select = self[block.node]
        where = select.args.get("where")
        select.set("where", exp.Where(this=both(where.this if where else None, condition)))


def fix(block: Block, label: Phrase, edit: Callable[[EditableQuery], object]) -> Fix | None:
    """The fix that `edit` makes. None unless it fits and its outcome passes the guard."""
    outline = block.outline
    if outline.is_view or outline.fixes_tried * len(outline.query.text) > MOST_REWRITTEN:
        return None
    outline.fixes_tried += 1
    editable = EditableQuery(block)
    try:
        edit(editable)
        text = prepare(
            write(editable.tree, block.dialect.name), outline.catalogue, outline.functions
        ).text
    except (NoFix, SqlError):
        return None
    return Fix(label, text)


def both(*conditions: exp.Expr | None) -> exp.Expr:
    parts = [exp.Paren(this=c) if isinstance(c, exp.Or | exp.Xor) else c for c in conditions if c]
    joined = parts[0]
    for part in parts[1:]:
        joined = exp.And(this=joined, expression=part)
    return joined


def is_missing(node: exp.Expr) -> exp.Expr:
    return exp.Is(this=operand(node), expression=exp.Null())


def is_present(node: exp.Expr) -> exp.Expr:
    return exp.Is(this=operand(node), expression=exp.Null(), negate=True)


def operand(node: exp.Expr) -> exp.Expr:
    """A copy that keeps its meaning beside any operator."""
    loose = isinstance(node, exp.Binary | exp.Not | exp.Between | exp.In)
    return exp.Paren(this=node.copy()) if loose else node.copy()


def _needs_brackets(old: exp.Expr, new: exp.Expr) -> bool:
    return not isinstance(old.parent, exp.Where | exp.Having | exp.Join | exp.Paren | type(new))
