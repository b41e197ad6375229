"""Rewrites conditions that no row can meet, where the question says "or", "both" or "no"."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from sqlglot import exp

from bot.small_model import cue_words
from bot.small_model.comparison import Comparison, Rewrite, following
from bot.small_model.question import sole_key
from bot.sql.syntax.navigate import clause, conjuncts, equated

_BELOW, _ABOVE = (exp.LT, exp.LTE), (exp.GT, exp.GTE)
Pair = tuple[int, int]
"""Places among the conditions of WHERE."""


def pair(case: Comparison) -> Iterator[Rewrite]:
    """Separates two tests of one column that are meant for different rows."""
    tests = conjuncts(clause(case.top, "where")) if case.top else []
    pairs = [(i, j) for i, j in combinations(range(len(tests)), 2) if _clash(tests[i], tests[j])]
    if len(pairs) != 1 or len(tests) != len(conjuncts(clause(case.query.tree, "where"))):
        return
    either, both = case.cue(cue_words.EITHER), case.cue(cue_words.BOTH)
    if either and not both and not case.cue(cue_words.NOT):
        yield Rewrite(following(either), partial(_either, pairs[0]))
    elif both and not either and (holder := _holder(case, tests[pairs[0][0]])):
        yield Rewrite(following(both), partial(_both, pairs[0], holder))


def unmatched(case: Comparison) -> Iterator[Rewrite]:
    """Makes the last join a LEFT JOIN if the query looks for rows without a match."""
    joins = case.top.args.get("joins") if case.top else None
    if not (case.top and joins and (words := case.cue(cue_words.NOT))) or joins[-1].side:
        return
    keys = [key for test in conjuncts(joins[-1].args.get("on")) for key in equated(test) or ()]
    own = [key for key in keys if key.table == joins[-1].this.alias]
    for test in conjuncts(clause(case.top, "where")):
        is_null = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
        if is_null and not test.args.get("negate") and test.this in own:
            yield Rewrite(following(words), _keep_unmatched)


def _keep_unmatched(tree: exp.Query) -> None:
    tree.args["joins"][-1].set("side", "LEFT")
    tree.args["joins"][-1].set("kind", None)


def _clash(a: exp.Expr, b: exp.Expr) -> bool:
    if not (_is_simple(a) and _is_simple(b) and a.this == b.this):
        return False
    if isinstance(a, exp.EQ) and isinstance(b, exp.EQ):
        return bool(a.expression.name.casefold() != b.expression.name.casefold())
    below, above = (a, b) if isinstance(a, _BELOW) else (b, a)
    limits = below.expression.name, above.expression.name
    if not (isinstance(below, _BELOW) and isinstance(above, _ABOVE)):
        return False
    return all(limit.isdecimal() for limit in limits) and float(limits[0]) < float(limits[1])


def _is_simple(test: exp.Expr) -> bool:
    return isinstance(test.this, exp.Column) and isinstance(test.expression, exp.Literal)


def _holder(case: Comparison, test: exp.Expr) -> exp.Column | None:
    """Returns the column that "both" is about: the shown table's key, or the one output."""
    shown, tested = list(case.read_in(case.outputs)), next(case.read_in([test]), None)
    is_listing = all(isinstance(output, exp.Column) for output in case.outputs)
    if not (shown and tested and is_listing) or case.has(exp.Group, exp.Order, exp.Limit, exp.CTE):
        return None
    table = shown[0][0]
    if table is tested[0]:
        return case.node(shown[0], case.query.tree) if len(shown) == 1 else None
    key = sole_key(table)
    is_one_table = all(owner is table for owner, _ in shown)
    return case.node((table, key), case.query.tree) if key and is_one_table else None


def _split(places: Pair, tree: exp.Query) -> tuple[exp.Expr, exp.Expr, list[exp.Expr]]:
    tests = conjuncts(clause(tree, "where"))
    return tests[places[0]], tests[places[1]], [t for n, t in enumerate(tests) if n not in places]


def _either(places: Pair, tree: exp.Query) -> None:
    first, second, rest = _split(places, tree)
    tree.set("where", exp.Where(this=exp.and_(exp.or_(first, second), *rest)))


def _both(places: Pair, holder: exp.Column, tree: exp.Query) -> None:
    first, second, rest = _split(places, tree)
    others = tree.copy()
    others.set("expressions", [holder.copy()])
    others.set("where", exp.Where(this=exp.and_(second, *rest)))
    tree.set("where", exp.Where(this=exp.and_(first, *rest, holder.isin(query=others))))
    tree.set("distinct", exp.Distinct())
