"""Finds fan-out under COUNT(*), which does not name the table that it is meant to count."""

import re

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.dependencies import ROW, Fact, Grain, SourcePath
from bot.sql.checks.analysis.measures import Measure
from bot.sql.checks.analysis.row_identity import own_identity
from bot.sql.checks.findings import Finding
from bot.sql.checks.format import plain_sql, source_name
from bot.sql.checks.probes import Inquiry, Probing
from bot.sql.checks.rules.fan_out_probes import (
    Tally,
    mixes_rows,
    multipliers,
    tally_repeats,
)


def named_unit(grain: Grain, measure: Measure) -> SourcePath | None:
    """The table that the count's name says it is of, as `invoice_count` does."""
    counting = _words("count cnt n num number of total nr no")
    rest = "".join(word for word in _words(_name(measure)) if word not in counting)
    units = grain.undetermined(_groups(grain, measure))
    meant = [unit for unit in units if rest and rest == "".join(_table_words(grain, unit))]
    return meant[0] if len(meant) == 1 else None


def counted_rows(grain: Grain, measure: Measure) -> Inquiry:
    groups = _groups(grain, measure)
    left = {unit: grain.undetermined([*groups, (unit, ROW)]) for unit in grain.undetermined(groups)}
    counted = [unit for unit in left if not left[unit]]
    if len(left) < 2:
        return None
    if counted:
        return (yield from _other_rows(grain, measure, counted, left))
    finest = _finest(left)
    if _pairs_are_meant(grain, finest):
        return None
    tallies = []
    for unit in finest:
        if not (tally := (yield from _repeats(grain, measure, unit))):
            return None
        tallies.append(tally)
    tables = [grain.sources[unit].label for unit in finest]
    message = phrase(
        "The count is of combinations of {tables}, not of any one of them: one row is counted "
        "{times} times.",
        tables=[source_name(grain.sources[unit]) for unit in finest],
        times=max(tally.most for tally in tallies),
    )
    hint = (
        f"{plain_sql(grain.block, measure.node)} counts combinations of {' and '.join(tables)}. "
        "Count the distinct keys of the table that is meant, or count each in a step of its own."
    )
    return Finding("fan_out", "warning", message, grain.block.step, hint=hint)


def _other_rows(
    grain: Grain,
    measure: Measure,
    counted: list[SourcePath],
    left: dict[SourcePath, list[SourcePath]],
) -> Inquiry:
    """Reports a count of a joined table that is not shown, as of orders in a list of customers.

    Only the question can tell whether that is meant, so this is a note.
    """
    block, name = grain.block, _words(_name(measure))
    shown = {alias for node in (*block.outputs, *block.groups) for alias in block.aliases(node)}
    shown.add(next(iter(block.sources)))
    named = (_mentions(grain.sources[unit].label, word) for unit in counted for word in name)
    if any(unit[0] in shown for unit in counted) or any(named):
        return None
    rest = {unit: others for unit, others in left.items() if unit not in counted}
    if not rest or not isinstance(measure.node, exp.Count):
        return None
    unit = _finest(rest)[0]
    tally = yield from _repeats(grain, measure, unit)
    found = [own_identity(grain, unit)]
    if not tally or tally.distinct < 2 or not (yield from mixes_rows(block, measure, found, tally)):
        return None
    joined, table = grain.sources[counted[0]].label, grain.sources[unit].label
    message = phrase(
        "The count is of rows of {joined}, not of {table}: one row of {table} is counted {times} "
        "times.",
        joined=source_name(grain.sources[counted[0]]),
        table=source_name(grain.sources[unit]),
        times=tally.most,
    )
    hint = f"COUNT(*) counts rows of {joined}. To count {table}, use COUNT(DISTINCT its key)."
    return Finding("fan_out", "note", message, block.step, hint=hint)


def _repeats(grain: Grain, measure: Measure, unit: SourcePath) -> Probing[Tally | None]:
    found = [own_identity(grain, unit)]
    if not (yield from multipliers(grain, [*_groups(grain, measure), (unit, ROW)], found)):
        return None
    tally = yield from tally_repeats(grain.block, measure, found)
    return tally if tally.most > 1 else None


def _finest(left: dict[SourcePath, list[SourcePath]]) -> list[SourcePath]:
    """The units that no other determines; of those that determine each other, the first."""
    found: list[SourcePath] = []
    for unit in left:
        deciders = [other for other in left if other != unit and unit not in left[other]]
        if all(other not in left[unit] and other not in found for other in deciders):
            found.append(unit)
    return found


def _pairs_are_meant(grain: Grain, units: list[SourcePath]) -> bool:
    """Whether two copies of a table are compared or both shown, as in "bought together"."""
    block = grain.block
    tests = [c for c in block.conditions if not isinstance(c, exp.EQ) or len(block.aliases(c)) < 2]
    used = {
        alias for node in (*block.outputs, *block.groups, *tests) for alias in block.aliases(node)
    }
    labels = [grain.sources[unit].label for unit in grain.units if unit[0] in used]
    return any(labels.count(grain.sources[unit].label) > 1 for unit in units)


def _groups(grain: Grain, measure: Measure) -> list[Fact]:
    return [grain.fact(group) for group in measure.groups]


def _name(measure: Measure) -> str:
    return measure.node.parent.alias if isinstance(measure.node.parent, exp.Alias) else ""


def _mentions(table: str, word: str) -> bool:
    """Whether a table's name holds the word, even if folding made InvoiceLine one word."""
    return len(word) > 2 and word in "".join(_words(table))


def _table_words(grain: Grain, unit: SourcePath) -> list[str]:
    return _words(grain.sources[unit].label.rpartition(".")[2])


def _words(text: str) -> list[str]:
    """The words of a name, without the endings of plurals."""
    found = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)
    return [re.sub("(ie|y|e)?s?$", "", word.lower()) for word in found]
