"""Finds sums, averages and counts over rows that a join has multiplied."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.checks.analysis.dependencies import Grain
from bot.sql.checks.analysis.expressions import arguments, function_name, has_aggregate
from bot.sql.checks.analysis.row_identity import RowIdentity, identities, own_identity
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.analysis.views import may_repeat_rows
from bot.sql.checks.findings import Finding
from bot.sql.checks.format import label_of, plain_sql
from bot.sql.checks.probes import Inquiry, Undecided
from bot.sql.checks.rules.fan_out_count import counted_rows, named_unit
from bot.sql.checks.rules.fan_out_fixes import count_once
from bot.sql.checks.rules.fan_out_probes import Measure, mixes_rows, multipliers, tally_repeats
from bot.sql.syntax.aggregates import window_of

_MEASURES = dict.fromkeys(("sum", "total", "fsum"), "total")
_MEASURES |= dict.fromkeys(("count", "countif"), "count")
_MEANS = ("avg", "mean", "favg")
_STATISTICS = (
    *("median", "percentilecont", "percentiledisc", "quantile", "approxquantile"),
    *("stddev", "stddevpop", "stddevsamp", "variance", "variancepop"),
)
# Like a mean, these are distorted by rows that are repeated unevenly.
_MEASURES |= dict.fromkeys(_MEANS + _STATISTICS, "average")


def fan_out(block: Block) -> Iterator[Inquiry]:
    measures = list(_measures(block))
    if not measures:
        return
    grain = Grain(block)
    for measure in measures:
        found = identities(grain, measure.value) if measure.value else []
        if found:
            yield _repeated(grain, measure, found)
        elif len(grain.units) > 1 and measure.kind != "average":
            if unit := named_unit(grain, measure):
                counted = Measure(measure.node, "count", None, measure.groups)
                yield _repeated(grain, counted, [own_identity(grain, unit)])
            else:
                yield counted_rows(grain, measure)


def _measures(block: Block) -> Iterator[Measure]:
    for node in block.find(exp.AggFunc, exp.Anonymous):
        kind, window = _MEASURES.get(function_name(node)), window_of(node)
        value = next(iter(arguments(node)), None)
        if isinstance(node.parent, exp.WithinGroup):
            value = node.parent.expression.expressions[0].this
        if not kind or isinstance(value, exp.Distinct) or (window and block.aggregated):
            continue
        groups = list(window.args.get("partition_by") or []) if window else list(block.groups)
        groups += block.correlation_keys
        counts_rows = isinstance(value, exp.Star) or isinstance(node, exp.CountIf)
        groups = [group for group in groups if block.columns(group) and not has_aggregate(group)]
        yield Measure(node, kind, None if counts_rows else value, groups)


def _repeated(grain: Grain, measure: Measure, found: list[RowIdentity]) -> Inquiry:
    block = grain.block
    own = [fact for identity in found for fact in identity.facts]
    groups = [grain.fact(group) for group in measure.groups]
    # Grouped by its own row, a count is of the joined rows, and an average is unchanged.
    if measure.kind != "total" and all(map(grain.closure(groups).holds, own)):
        return None
    others = yield from multipliers(grain, own + groups, found)
    tally = (yield from tally_repeats(block, measure, found)) if others else None
    if tally is None or tally.most < 2:
        _require_known_views(grain, found)
        return None
    if measure.kind != "total" and not (yield from mixes_rows(block, measure, found, tally)):
        return None
    table = grain.sources[found[0].owner].label
    whole = tally.complete and len(found) == 1 and all(map(grain.closure(own).holds, groups))
    evidence = (
        phrase(
            "{before} rows of {table} became {after} rows in a join",
            before=tally.distinct,
            table=table,
            after=tally.rows,
        )
        if whole and tally.distinct > 1
        else phrase("A join repeats a row of {table} {times} times", table=table, times=tally.most)
    )
    repeating = sorted({grain.sources[unit].label for unit in others} - {table}) or [table]
    return Finding(
        "fan_out",
        "warning",
        _message(measure, evidence, label_of(block, measure.value) if measure.value else table),
        block.step,
        count_once(grain, measure.node, found, others),
        f"{plain_sql(block, measure.node)} counts rows of {table} several times, because the join "
        f"with {', '.join(repeating)} repeats them. Aggregate {table} in a step of its own before "
        "joining, or drop that join, or filter with EXISTS instead.",
    )


def _message(measure: Measure, evidence: Phrase, name: str) -> Phrase:
    if measure.kind == "total":
        return phrase(
            "{evidence}, so the total of {name} counts the same amount several times.",
            evidence=evidence,
            name=name,
        )
    if function_name(measure.node) in _STATISTICS:
        return phrase(
            "{evidence}, so the figure worked out from {name} gives the repeated rows more weight.",
            evidence=evidence,
            name=name,
        )
    if measure.kind == "average":
        return phrase(
            "{evidence}, so the average of {name} gives the repeated rows more weight.",
            evidence=evidence,
            name=name,
        )
    return phrase(
        "{evidence}, so the count of {name} counts the same one several times.",
        evidence=evidence,
        name=name,
    )


def _require_known_views(grain: Grain, found: list[RowIdentity]) -> None:
    for identity in found:
        source = grain.sources[identity.owner]
        view = source.table if source.table and source.table.is_view else None
        if view and not source.inner and may_repeat_rows(view, grain.block.dialect.name):
            raise Undecided(
                phrase("It is not known how the view {view} is built.", view=source.label)
            )
