"""Writes an agreed meaning into a small model's draft that left it out. Only into a plain one."""

import re
from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from bot.knowledge import instructions
from bot.knowledge.fit import cues
from bot.knowledge.fit.asked import Place
from bot.knowledge.fit.case import Case, Mend
from bot.knowledge.words import plain
from bot.phases.agreements import ignored
from bot.phrases import phrase
from bot.sql.origins import clause
from bot.sql.parsing import parse
from bot.sql.regrouping import totals
from bot.workflow.proposals import Ambiguity, Reading
from bot.workflow.state import State


def agreed_mends(state: State, case: Case) -> Iterator[Mend]:
    ambiguities = state.facts("clarify").ambiguities
    if not (ambiguities and case.top) or len(list(case.query.tree.find_all(exp.Select))) > 1:
        return
    unmet = ignored(state, case.query)
    for ambiguity in ambiguities:
        for reading in ambiguity.readings:
            if reading in unmet and (change := _change(case, ambiguity, reading)):
                note = phrase(
                    "Made the query follow “{meaning}”, as agreed.", meaning=reading.label
                )
                yield Mend(note, change)


def _change(case: Case, ambiguity: Ambiguity, reading: Reading) -> partial[None] | None:
    if condition := instructions.condition_of(reading.instruction):
        return partial(_filter, parse(condition, case.query.catalogue.dialect))
    place = _place(case, reading)
    # Which of two keys leads to a column is more than its name can say.
    if not place or ambiguity.multiple or instructions.names_a_join(reading.instruction):
        return None
    if ambiguity.kind not in ("measure", "date", "column"):
        return None
    rivals = [_place(case, other) for other in ambiguity.readings]
    if read := [p for p in case.read_in([case.query.resolved]) if p in rivals]:
        return partial(case.swap, read[0][1].name, place)
    node = case.node(place, case.query.tree)
    if ambiguity.kind == "date" and len(periods := instructions.periods_in(case.agreed)) == 1:
        first, after = map(exp.Literal.string, periods[0][1:])
        return partial(_filter, exp.and_(node >= first, node < after))
    by_it = re.search(rf"{cues.BY_GROUP.pattern} {re.escape(plain(ambiguity.term))}", case.words)
    is_one_figure = all(map(totals, case.outputs)) and not clause(case.query.tree, "group")
    return partial(_group, node) if by_it and is_one_figure and ambiguity.kind == "column" else None


def _place(case: Case, reading: Reading) -> Place | None:
    label, _, name = "".join(reading.columns[:1]).rpartition(".")
    table = case.query.catalogue.labelled(label)
    return (table, column) if table and (column := table.column(name)) else None


def _filter(condition: exp.Expr, tree: exp.Query) -> None:
    tree.where(condition, copy=False)


def _group(column: exp.Column, tree: exp.Query) -> None:
    tree.set("expressions", [column, *tree.selects])
    tree.set("group", exp.Group(expressions=[column.copy()]))
