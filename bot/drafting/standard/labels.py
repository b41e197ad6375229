"""Keeps those of a model's names for a query's parts that are fit to show."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from bot.drafting.standard.assumptions import one_line
from bot.drafting.standard.reply import DraftReply
from bot.sql.output_roles import outputs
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
_NEUTRAL = text_stems(
    "total number count sum average median share rate value growth change totale numero somma"
    " media medio mediana quota tasso valore crescita variazione"
)
_QUALIFIERS = {"excluding", "excl.", "including", "without", "after", "before", "only", "non"}
_QUALIFIERS |= {"esclusi", "escluse", "inclusi", "incluse", "senza", "dopo", "solo"}


def labels_of(reply: DraftReply, query: Query) -> Labels:
    """Returns the labels, except those with a number: only the query may state one."""
    step_names = {step.name.casefold(): step.name for step in steps(query)}
    selected = {name.casefold(): name for name in query.resolved.named_selects}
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
        if key in selected or key not in step_names:
            unit = one_line(offered.unit, _LONGEST_UNIT)
            unit = "percent" if unit == "%" else unit
            columns[selected.get(key, name)] = ColumnLabel(label=label, unit=unit)
    return Labels(name=one_line(reply.title, _LONGEST_LABEL), steps=titles, columns=columns)


def after_switch(
    labels: Labels, query: Query, question: str, left: Sequence[Reading], taken: Sequence[Reading]
) -> Labels:
    """Takes out the words that may belong to the readings that were left.

    The model named the query for its own readings, so "Net revenue" would now head a gross figure.
    A column's name in the SQL can be as outdated, so such a column gets a label.
    """
    edits = [edit for reading in taken for edit in reading.edits]
    before = [*(reading.label for reading in left), *(edit.old for edit in edits)]
    # A word of both readings, as in "cancelled orders (don't) count", is true of neither.
    tables = link(query).tables
    now = [question, *(edit.new for edit in edits), *(table.name for table in tables)]
    stale = text_stems(" ".join(before)) - text_stems(" ".join(now))
    now += [column for table in tables for column in table.columns]
    known = text_stems(" ".join(now)) | _NEUTRAL
    columns, names = dict(labels.columns), query.resolved.named_selects
    for name, output in zip(names, outputs(query, len(names)), strict=True):
        given = columns.get(name, ColumnLabel(label=in_words(name)))
        other_unit = given.unit and any(word.startswith(given.unit.casefold()) for word in stale)
        # "Completed orders" may restate a reading in other words.
        unknown = text_stems(given.label) - known if output.role == "aggregate" else set()
        label = _without(given.label, stale | unknown) or _without(given.label, stale)
        if other_unit or label != capitalised(given.label):
            unit = "" if other_unit else given.unit
            columns[name] = ColumnLabel(label=label or taken[0].label, unit=unit)
    titles = {name: title for name, title in labels.steps.items() if not text_stems(title) & stale}
    return Labels(name=_without(labels.name, stale), steps=titles, columns=columns)


def _without(label: str, stale: set[str]) -> str:
    """The first run of words that still hold: "Revenue", of "Net revenue without refunds"."""

    def holds(word: str) -> bool:
        return not text_stems(word) & stale

    words = label.split()
    if all(map(holds, words)):
        return capitalised(label)
    opening = list(takewhile(lambda word: text_stems(word) & _NEUTRAL and holds(word), words))
    rest = dropwhile(lambda word: not holds(word) or _only_links(word), words[len(opening) :])
    kept = list(takewhile(holds, rest))
    while kept and _only_links(kept[-1]):
        kept.pop()
    is_count = opening and words[len(opening) :][:1] == ["of"] and kept
    return capitalised(" ".join([*opening, *["of"] * bool(is_count), *kept]).rstrip(",;:"))


def _only_links(word: str) -> bool:
    return word.casefold().strip("(") in STOP_WORDS | _QUALIFIERS
