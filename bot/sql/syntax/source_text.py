"""Keeps an expression's tokens on its node, so that writing it out cannot change its value.

sqlglot translates even within one dialect: on SQLite `mod(7.5, 2)` comes back as `7.5 % 2` and
`DECIMAL` as `REAL`, and both compute something else. A spelling is the expression's own tokens
with holes for its operands. It holds for as long as the node keeps its shape, so operands can be
replaced freely, and after any other change sqlglot writes the node.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

KEY = "spelling"

NodeShape = tuple[object, ...] | None
"""A node without its children; None stands for a hole."""


@dataclass(frozen=True)
class Spelling:
    shape: tuple[NodeShape, ...]
    parts: tuple[str | int, ...]
    """Text, or the number of a hole."""

    def __deepcopy__(self, memo: object) -> "Spelling":
        return self

    def operands(self, node: exp.Expr) -> list[exp.Expr] | None:
        """What fills the holes now, or None if `node` has changed shape."""
        found, stack = [], [node]
        for expected in self.shape:
            current = stack.pop()
            if expected is None:
                found.append(current)
            elif _shape(current) == expected:
                stack += _children(current)
            else:
                return None
        return found


def spelling_of(node: exp.Expr) -> Spelling | None:
    found = node.meta_get(KEY)
    return found if isinstance(found, Spelling) else None


def called_name(node: exp.Expr) -> str:
    """The function's name as it was written, in lower case; empty if that is not known."""
    spelling = spelling_of(node)
    first = spelling.parts[0] if spelling and isinstance(node, exp.Func) else ""
    return first.strip('"`').lower() if isinstance(first, str) else ""


def shapes_of(
    node: exp.Expr, is_hole: Callable[[exp.Expr], bool]
) -> Iterator[tuple[exp.Expr, NodeShape]]:
    """`node` and what lies between it and its holes, in the order that `operands` visits."""
    stack = [node]
    while stack:
        current = stack.pop()
        if current is not node and is_hole(current):
            yield current, None
        else:
            yield current, _shape(current)
            stack += _children(current)


def _shape(node: exp.Expr) -> NodeShape:
    given = ((key, _blank(value)) for key, value in sorted(node.args.items()) if _given(value))
    return (type(node), *given)


def _given(value: object) -> bool:
    return isinstance(value, exp.Expr) or value not in (None, False, [])


def _blank(value: object) -> object:
    if isinstance(value, list):
        return tuple(_blank(item) for item in value)
    return ... if isinstance(value, exp.Expr) else value


def _children(node: exp.Expr) -> list[exp.Expr]:
    found: list[exp.Expr] = []
    for key in sorted(node.args):
        value = node.args[key]
        found += [v for v in (value if type(value) is list else [value]) if isinstance(v, exp.Expr)]
    return found
