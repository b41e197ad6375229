"""Keeps those of a model's names for a query's parts that are fit to show."""

import re
from collections.abc import Sequence

from bot.drafting.standard.assumptions import one_line
from bot.drafting.standard.reply import DraftReply
from bot.sql.query import Query
from bot.sql.steps import steps
from bot.sql.usage import link
from bot.text.names import capitalised, in_words
from bot.text.tokens import STOP_WORDS, text_stems
from bot.workflow.drafts import ColumnLabel, Labels
from bot.workflow.proposals import Reading

_LONGEST_LABEL = 60
_LONGEST_UNIT = 20
_NUMBER = re.compile(r"\d+")


def labels_of(reply: DraftReply, query: Query) -> Labels:
    """Returns the labels, except those with a number: only the query may state one."""
    step_names = {step.name.casefold(): step.name for step in steps(query)}
    outputs = {name.casefold(): name for name in query.resolved.named_selects}
    titles: dict[str, str] = {}
    columns = {}
    for offered in reply.labels:
        name, label = offered.name.strip('"` '), one_line(offered.label, _LONGEST_LABEL)
        if not label or not set(_NUMBER.findall(label)) <= set(_NUMBER.findall(name)):
            continue
        key = name.casefold()
        if key in step_names and not offered.unit:
            titles.setdefault(step_names[key], label)
        # A name that is neither may be a column of another reading's query.
        if key in outputs or key not in step_names:
            unit = one_line(offered.unit, _LONGEST_UNIT)
            unit = "percent" if unit == "%" else unit
            columns[outputs.get(key, name)] = ColumnLabel(label=label, unit=unit)
    return Labels(name=one_line(reply.title, _LONGEST_LABEL), steps=titles, columns=columns)


def after_switch(
    labels: Labels, query: Query, question: str, left: Sequence[Reading], taken: Sequence[Reading]
) -> Labels:
    """Takes out the words that belong to the readings that were left.

    The model named the query for its own readings, so "Net revenue" would now head a gross figure.
    A column's name in the SQL can be as outdated, so such a column gets a label.
    """
    edits = [edit for reading in taken for edit in reading.edits]
    before = [*(reading.label for reading in left), *(edit.old for edit in edits)]
    now = [question, *(reading.label for reading in taken), *(edit.new for edit in edits)]
    now += [table.name for table in link(query).tables]
    stale = text_stems(" ".join(before)) - text_stems(" ".join(now))
    columns = dict(labels.columns)
    for name in query.resolved.named_selects:
        given = columns.get(name, ColumnLabel(label=in_words(name)))
        other_unit = given.unit and any(word.startswith(given.unit.casefold()) for word in stale)
        if other_unit or text_stems(given.label) & stale:
            label = _without(given.label, stale) or taken[0].label
            columns[name] = ColumnLabel(label=label, unit="" if other_unit else given.unit)
    titles = {name: title for name, title in labels.steps.items() if not text_stems(title) & stale}
    return Labels(name=_without(labels.name, stale), steps=titles, columns=columns)


def _without(label: str, stale: set[str]) -> str:
    kept = [word for word in label.split() if not text_stems(word) & stale]
    while kept and kept[-1].casefold() in STOP_WORDS:
        kept.pop()
    return capitalised(" ".join(kept).rstrip(",;:"))
