"""Helpers for expressions that several checks use."""

from collections.abc import Iterator

from sqlglot import exp

from bot.sql.syntax.aggregates import is_aggregate

ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE)
COMPARISONS = (exp.EQ, exp.NEQ, *ORDERINGS)
MIRRORED: dict[type, type] = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE}


def unparen(node: exp.Expr) -> exp.Expr:
    """`node` without its brackets."""
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def is_null(node: exp.Expr) -> bool:
    return isinstance(unparen(node), exp.Null)


def parent_of(node: exp.Expr) -> exp.Expr | None:
    """The parent, brackets aside."""
    parent = node.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    return parent


def own_nodes(root: exp.Expr) -> Iterator[exp.Expr]:
    """`root` and what is below it, down to and including the first SELECT or UNION on each way."""
    return root.dfs(prune=lambda n: n is not root and isinstance(n, exp.Select | exp.SetOperation))


def within(node: exp.Expr, root: exp.Expr) -> bool:
    current: exp.Expr | None = node
    while current is not None and current is not root:
        current = current.parent
    return current is root


def negated(node: exp.Expr) -> bool:
    """Whether a predicate stands for its opposite, by its own NOT or by those just above it."""
    flipped = bool(node.args.get("negate")) != isinstance(node, exp.NEQ)
    parent = parent_of(node)
    while isinstance(parent, exp.Not | exp.Escape):
        flipped, parent = flipped != isinstance(parent, exp.Not), parent_of(parent)
    return flipped


def with_negation(node: exp.Expr) -> exp.Expr:
    """A predicate together with its NOT and its ESCAPE."""
    while isinstance(parent := parent_of(node), exp.Not | exp.Escape):
        node = parent
    return node


def has_aggregate(node: exp.Expr) -> bool:
    return not isinstance(node, exp.Select) and any(map(is_aggregate, own_nodes(node)))


def arguments(node: exp.Expr) -> list[exp.Expr]:
    """A function's arguments, whether or not sqlglot has a class for it."""
    if isinstance(node, exp.Anonymous):
        return list(node.expressions)
    return [node.this] if isinstance(node.this, exp.Expr) else []


def function_name(node: exp.Expr) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else node.key


def unwrapped(node: exp.Expr) -> exp.Expr:
    """The query inside brackets that add nothing to it."""
    while isinstance(node, exp.Paren | exp.Subquery) and not node.args.get("limit"):
        node = node.this
    return node


def substituted(root: exp.Expr, old: exp.Expr, new: exp.Expr) -> exp.Expr:
    """A copy of `root` with `new` wherever it has something equal to `old`."""
    return root.transform(lambda node: new.copy() if node == old else node)
