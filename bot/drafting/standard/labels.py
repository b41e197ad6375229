"""Keeps those of a model's names for a query's parts that are fit to show."""

import re

from bot.drafting.standard.assumptions import one_line
from bot.drafting.standard.reply import DraftReply
from bot.sql.query import Query
from bot.sql.steps import steps
from bot.workflow.drafts import ColumnLabel, Labels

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
