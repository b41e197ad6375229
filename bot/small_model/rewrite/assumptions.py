"""Writes an agreed meaning into a small model's draft that left it out. Only into a plain one."""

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
from bot.workflow import assumptions
from bot.workflow.proposals import Ambiguity, Reading
from bot.workflow.state import State


def agreed_mends(state: State, case: Comparison) -> Iterator[Rewrite]:
    if period := _period(case):
        words, first, after = period
        if _loose_starts(first, case.query.tree):
            yield Rewrite(_following(words), partial(_bound, first, after))
    ambiguities = state.facts("clarify").ambiguities
    if not (ambiguities and case.top) or len(list(case.query.tree.find_all(exp.Select))) > 1:
        return
    unmet = ignored(state, case.query)
    for ambiguity in ambiguities:
        for reading in ambiguity.readings:
            change = _change(case, ambiguity, reading) if reading in unmet else None
            if change := change or _grouping(case, ambiguity, reading):
                yield Rewrite(_following(reading.label), change)


def _following(meaning: str) -> Phrase:
    return phrase("Made the query follow “{meaning}”, as agreed.", meaning=meaning)


def _period(case: Comparison) -> tuple[str, str, str] | None:
    """The agreed period, where it is all the time that the question is about."""
    periods = assumptions.periods_in(case.agreed)
    return periods[0] if len(periods) == 1 and not is_open_ended(case.question.text) else None


def _loose_starts(first: str, tree: exp.Query) -> list[exp.Binary]:
    """Tests for the period's start that lose its first day, or that nothing ends."""
    starts = [test for test in tree.find_all(exp.GT, exp.GTE) if test.right.name == first]
    ended = {test.this for test in tree.find_all(exp.LT, exp.LTE)}
    return [test for test in starts if isinstance(test, exp.GT) or test.this not in ended]


def _bound(first: str, after: str, tree: exp.Query) -> None:
    for test in _loose_starts(first, tree):
        test.replace(exp.paren(_within(test.this, first, after)))


def _within(day: exp.Expr, first: str, after: str) -> exp.Expr:
    return exp.and_(day >= exp.Literal.string(first), day < exp.Literal.string(after))


def _change(case: Comparison, ambiguity: Ambiguity, reading: Reading) -> partial[None] | None:
    if condition := assumptions.condition_of(reading.instruction):
        return partial(_filter, parse(condition, case.query.catalogue.dialect))
    if not (place := _chosen(case, ambiguity, reading)):
        return None
    rivals = [_place(case, other) for other in ambiguity.readings]
    if read := [p for p in case.read_in([case.query.resolved]) if p in rivals]:
        return partial(case.swap, read[0][1].name, place)
    if ambiguity.kind == "date" and (period := _period(case)):
        return partial(_filter, _within(case.node(place, case.query.tree), *period[1:]))
    return None


def _grouping(case: Comparison, ambiguity: Ambiguity, reading: Reading) -> partial[None] | None:
    """For one figure, where the question asks for one by the agreed column."""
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
    """The one column that was agreed on."""
    if ambiguity.multiple or ambiguity.kind not in ("measure", "date", "column"):
        return None
    said = reading.instruction
    # Which of two keys leads to a column is more than its name can say.
    is_agreed = said and said in case.agreed and not assumptions.names_a_join(said)
    return _place(case, reading) if is_agreed else None


def _place(case: Comparison, reading: Reading) -> Place | None:
    label, _, name = "".join(reading.columns[:1]).rpartition(".")
    table = case.query.catalogue.labelled(label)
    return (table, column) if table and (column := table.column(name)) else None


def _filter(condition: exp.Expr, tree: exp.Query) -> None:
    tree.where(condition, copy=False)


def _group(column: exp.Column, tree: exp.Query) -> None:
    tree.set("expressions", [column, *tree.selects])
    tree.set("group", exp.Group(expressions=[column.copy()]))
