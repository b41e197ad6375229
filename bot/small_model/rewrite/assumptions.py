"""Rewrites a small model's draft to follow an agreed meaning that it left out."""

import re
from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from bot.drafting.unmet_assumptions import ignored
from bot.phrases import Phrase, phrase
from bot.small_model import cue_words
from bot.small_model.comparison import Comparison, Rewrite
from bot.small_model.question import Place
from bot.sql.repair.aggregates import totals
from bot.sql.syntax.navigate import clause
from bot.sql.syntax.parse import parse
from bot.text.time_words import is_open_ended
from bot.text.tokens import plain
from bot.workflow.assumptions import DateRange, RowFilter, claims, join_of
from bot.workflow.proposals import Ambiguity, Reading
from bot.workflow.state import State


def assumption_rewrites(state: State, case: Comparison) -> Iterator[Rewrite]:
    """Bounds the agreed period. In a query of one SELECT, also applies the chosen readings."""
    if (period := _period(case)) and _loose_starts(period, case.query.tree):
        yield Rewrite(_following(period.term), partial(_bound, period))
    ambiguities = state.facts("clarify").ambiguities
    if not (ambiguities and case.top) or len(list(case.query.tree.find_all(exp.Select))) > 1:
        return
    unmet, agreed = ignored(state, case.query), claims(state.assumptions)
    for ambiguity in ambiguities:
        for reading in (r for r in ambiguity.readings if claims(r.assumptions) <= agreed):
            change = _change(case, ambiguity, reading) if reading in unmet else None
            if change := change or _grouping(case, ambiguity, reading):
                yield Rewrite(_following(reading.label), change)


def _following(meaning: str) -> Phrase:
    return phrase("Made the query follow “{meaning}”, as agreed.", meaning=meaning)


def _period(case: Comparison) -> DateRange | None:
    """The agreed period, if the question is about that period only."""
    periods = case.periods
    return periods[0] if len(periods) == 1 and not is_open_ended(case.question.text) else None


def _loose_starts(period: DateRange, tree: exp.Query) -> list[exp.Binary]:
    """The comparisons with the period's start that exclude its first day or have no end."""
    first = period.first.isoformat()
    starts = [test for test in tree.find_all(exp.GT, exp.GTE) if test.right.name == first]
    ended = {test.this for test in tree.find_all(exp.LT, exp.LTE)}
    return [test for test in starts if isinstance(test, exp.GT) or test.this not in ended]


def _bound(period: DateRange, tree: exp.Query) -> None:
    for test in _loose_starts(period, tree):
        test.replace(exp.paren(_within(test.this, period)))


def _within(day: exp.Expr, period: DateRange) -> exp.Expr:
    return exp.and_(day >= exp.Literal.string(period.first), day < exp.Literal.string(period.after))


def _change(case: Comparison, ambiguity: Ambiguity, reading: Reading) -> partial[None] | None:
    if isinstance(assumption := reading.assumptions[0], RowFilter):
        return partial(_filter, parse(assumption.condition, case.query.catalogue.dialect))
    if not (place := _chosen(case, ambiguity, reading)):
        return None
    rivals = [_place(case, other) for other in ambiguity.readings]
    if read := [p for p in case.read_in([case.query.resolved]) if p in rivals]:
        return partial(case.swap, read[0][1].name, place)
    if ambiguity.kind == "date" and (period := _period(case)):
        return partial(_filter, _within(case.node(place, case.query.tree), period))
    return None


def _grouping(case: Comparison, ambiguity: Ambiguity, reading: Reading) -> partial[None] | None:
    """Groups a single total by the agreed column, if the question asks for it "by" that."""
    by_it = re.search(
        rf"{cue_words.BY_GROUP.pattern} {re.escape(plain(ambiguity.term))}", case.words
    )
    is_one_figure = all(map(totals, case.outputs)) and not clause(case.query.tree, "group")
    place = _chosen(case, ambiguity, reading)
    if not (place and by_it and is_one_figure and ambiguity.kind == "column"):
        return None
    if place in case.read_in(case.outputs):  # An average per country may count the countries.
        return None
    return partial(_group, case.node(place, case.query.tree))


def _chosen(case: Comparison, ambiguity: Ambiguity, reading: Reading) -> Place | None:
    """The column of an agreed reading, if it is a choice of one column."""
    if ambiguity.multiple or ambiguity.kind not in ("measure", "date", "column"):
        return None
    # Swapping a column's name cannot choose between two joins to its table.
    return None if any(map(join_of, reading.assumptions)) else _place(case, reading)


def _place(case: Comparison, reading: Reading) -> Place | None:
    label, _, name = "".join(reading.columns[:1]).rpartition(".")
    table = case.query.catalogue.labelled(label)
    return (table, column) if table and (column := table.column(name)) else None


def _filter(condition: exp.Expr, tree: exp.Query) -> None:
    tree.where(condition, copy=False)


def _group(column: exp.Column, tree: exp.Query) -> None:
    tree.set("expressions", [column, *tree.selects])
    tree.set("group", exp.Group(expressions=[column.copy()]))
