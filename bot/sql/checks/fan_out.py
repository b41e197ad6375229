"""Sums, averages and counts over rows that a join has multiplied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.checks.blocks import Block
from bot.sql.checks.fan_out_fixes import once_each
from bot.sql.checks.findings import Finding
from bot.sql.checks.grain import ROW, Fact, Grain, Path
from bot.sql.checks.identities import Identity, column_of, exposed, identities, own_identity
from bot.sql.checks.lineage import sort_of
from bot.sql.checks.probes import Asking, Inquiry, Undecided, ask, rows, stored, whole_number
from bot.sql.checks.syntax import arguments, function_name, has_aggregate, window_of
from bot.sql.checks.views import may_repeat_rows
from bot.sql.checks.wording import named, spelled

SAMPLE = 50_000
"""A repeat among the first rows settles the matter without reading a large table."""

_MEASURES = {
    "sum": "total",
    "total": "total",
    "avg": "average",
    "count": "count",
    "countif": "count",
}


@dataclass(frozen=True)
class Measure:
    node: exp.Expr
    kind: str
    value: exp.Expr | None
    """None for COUNT(*)."""
    groups: list[exp.Expr]


@dataclass(frozen=True)
class Tally:
    rows: int
    distinct: int
    most: int
    """The most times that one row appears in one group."""
    complete: bool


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
            yield _rows_counted(grain, measure)


def _measures(block: Block) -> Iterator[Measure]:
    for node in block.find(exp.AggFunc, exp.Anonymous):
        kind, window = _MEASURES.get(function_name(node)), window_of(node)
        value = next(iter(arguments(node)), None)
        if not kind or isinstance(value, exp.Distinct) or (window and block.aggregated):
            continue
        groups = list(window.args.get("partition_by") or []) if window else list(block.groups)
        for condition in filter(block.correlated, block.filters):
            groups += [c for c in block.columns(condition) if c.table in block.sources]
        counts_rows = isinstance(value, exp.Star) or isinstance(node, exp.CountIf)
        groups = [group for group in groups if block.columns(group) and not has_aggregate(group)]
        yield Measure(node, kind, None if counts_rows else value, groups)


def _repeated(grain: Grain, measure: Measure, found: list[Identity]) -> Inquiry:
    block = grain.block
    own = [fact for identity in found for fact in identity.facts]
    groups = [grain.fact(group) for group in measure.groups]
    # Counted or averaged by its own row, a value only stands for the rows joined to it.
    if measure.kind != "total" and all(map(grain.closure(groups).holds, own)):
        return None
    others = yield from _multipliers(grain, own + groups, found)
    tally = (yield from _tally(block, measure, found)) if others else None
    if tally is None or tally.most < 2:
        _require_known_views(grain, found)
        return None
    if measure.kind != "total" and not (yield from _mixes_rows(block, measure, found, tally)):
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
    culprits = sorted({grain.sources[unit].label for unit in others} - {table}) or [table]
    return Finding(
        "fan_out",
        "warning",
        _message(measure, evidence, named(block, measure.value) if measure.value else table),
        block.step,
        once_each(grain, measure.node, found, others),
        f"{spelled(block, measure.node)} counts rows of {table} several times, because the join "
        f"with {', '.join(culprits)} repeats them. Aggregate {table} in a step of its own before "
        "joining, or drop that join, or filter with EXISTS instead.",
    )


def _message(measure: Measure, evidence: Phrase, name: str) -> Phrase:
    if measure.kind == "total":
        return phrase(
            "{evidence}, so the total of {name} counts the same amount several times.",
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


def _rows_counted(grain: Grain, measure: Measure) -> Inquiry:
    """COUNT(*) does not say what it counts. Its name may; else some table's rows must be meant."""
    block = grain.block
    groups = [grain.fact(group) for group in measure.groups]
    candidates = grain.undecided(groups)
    name = measure.node.parent.alias if isinstance(measure.node.parent, exp.Alias) else ""
    meant = [unit for unit in candidates if _mentions(name, grain.sources[unit].label)]
    if len(meant) == 1 and not re.search("_per_|_by_|_with_", name.lower()):
        counted = Measure(measure.node, "count", None, measure.groups)
        return (yield from _repeated(grain, counted, [own_identity(grain, meant[0])]))
    left = {unit: grain.undecided([*groups, (unit, ROW)]) for unit in candidates}
    if len(left) < 2 or not all(left.values()) or _pairs_are_meant(grain, candidates):
        return None
    finest = [unit for unit in left if all(unit in left[other] for other in left[unit])]
    tallies = []
    for unit in finest:
        found = [own_identity(grain, unit)]
        if not (yield from _multipliers(grain, [*groups, (unit, ROW)], found)):
            return None
        tallies.append((yield from _tally(block, measure, found)))
        if tallies[-1].most < 2:
            return None
    tables = list(dict.fromkeys(grain.sources[unit].label for unit in finest))
    if len(tables) < 2:
        return None
    message = phrase(
        "The count is of combinations of {tables}, not of any one of them: a join repeats a row "
        "{times} times.",
        tables=tables,
        times=max(tally.most for tally in tallies),
    )
    hint = (
        f"{spelled(block, measure.node)} counts combinations of {' and '.join(tables)}. Count the "
        "distinct keys of the table that is meant, or count each table in a step of its own."
    )
    return Finding("fan_out", "warning", message, block.step, hint=hint)


def _pairs_are_meant(grain: Grain, units: list[Path]) -> bool:
    """A table joined to itself, as in "bought together", is there to make pairs."""
    labels = [grain.sources[unit].label for unit in units]
    return len(set(labels)) < len(labels)


def _mentions(name: str, table: str) -> bool:
    """Whether a name says no more than "the number of" this table's rows."""

    def words(text: str) -> list[str]:
        found = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)
        return [re.sub("(ie|y|e)?s?$", "", word.lower()) for word in found]

    counting = words("count cnt n num number of total nr no")
    rest = [word for word in words(name) if word not in counting]
    return bool(rest) and "".join(rest) == "".join(words(table.rpartition(".")[2]))


def _multipliers(grain: Grain, facts: list[Fact], found: list[Identity]) -> Asking[list[Path]]:
    """The units that may repeat a row. A small one without a key is asked whether it has one."""
    tables = (grain.sources[identity.owner].table for identity in found)
    size = max((table.row_count or 0 for table in tables if table), default=0)
    asked: set[tuple[Path, tuple[str, ...]]] = set()
    while True:
        known, units = grain.closure(facts), grain.undecided(facts)
        keys = [
            (unit, tuple(name for name in source.names if (unit, name) in known))
            for unit in units
            if (source := grain.sources[unit]).table and not source.table.is_view
            if size > SAMPLE and (source.table.row_count or size) < size
        ]
        fresh = [key for key in keys if key[1] and key not in asked]
        if not fresh:
            return units
        asked.add(fresh[0])
        unit, names = fresh[0]
        source = grain.sources[unit]
        listed = ", ".join(grain.block.sql(column_of(source, name)) for name in names)
        if not (
            yield from stored(source, "1", (), f"GROUP BY {listed} HAVING COUNT(*) > 1 LIMIT 1")
        ):
            grain.learn_key(unit, names)


def _keyed_rows(block: Block, measure: Measure, found: list[Identity]) -> tuple[str, str, str]:
    """The rows that go into the measure, and the names of their groups and of their keys."""
    sources, keys = exposed(block, found)
    outputs = {f"g{n}": block.sql(group) for n, group in enumerate(measure.groups)}
    groups = ", ".join(outputs)
    outputs |= {f"k{n}": block.sql(key) for n, key in enumerate(keys)}
    conditions = [f"{block.sql(key)} IS NOT NULL" for key in keys[:1] if not measure.value]
    if measure.value:
        adds = measure.kind == "total" and sort_of(block, measure.value) in ("integer", "fraction")
        conditions.append(f"({block.sql(measure.value)}) {'<> 0' if adds else 'IS NOT NULL'}")
    if isinstance(measure.node, exp.CountIf):
        conditions.append(block.sql(measure.node.this))
    if isinstance(measure.node.parent, exp.Filter):
        conditions.append(block.sql(measure.node.parent.expression.this))
    listed = ", ".join(f"{sql} AS {name}" for name, sql in outputs.items())
    return rows(block, listed, also=conditions, sources=sources), groups, ", ".join(outputs)


def _tally(block: Block, measure: Measure, found: list[Identity]) -> Asking[Tally]:
    keyed, _, keys = _keyed_rows(block, measure, found)
    for tail in (f" LIMIT {SAMPLE}", ""):
        repeats = f"SELECT COUNT(*) AS n FROM ({keyed}{tail}) AS keyed GROUP BY {keys}"
        answer = yield from ask(
            block, f"SELECT SUM(n), COUNT(*), MAX(n) FROM ({repeats}) AS repeats"
        )
        seen, distinct, most = map(whole_number, answer[0])
        tally = Tally(seen, distinct, most, complete=not tail or seen < SAMPLE)
        if tally.complete or most > 1:
            break
    return tally


def _mixes_rows(
    block: Block, measure: Measure, found: list[Identity], tally: Tally
) -> Asking[bool]:
    """Whether the repeats matter: a group must hold several rows, for an average unevenly."""
    if not measure.groups and measure.kind == "count":
        return True
    keyed, groups, keys = _keyed_rows(block, measure, found)
    uneven = "MIN(n) < MAX(n)" if measure.kind == "average" else "COUNT(*) > 1"
    for tail in (f" LIMIT {SAMPLE}", ""):
        repeats = f"SELECT {keys}, COUNT(*) AS n FROM ({keyed}{tail}) AS keyed GROUP BY {keys}"
        verdict = (
            f"SELECT CASE WHEN {uneven} THEN 1 ELSE 0 END AS mixed FROM ({repeats}) AS repeats"
        )
        verdict += f" GROUP BY {groups}" if groups else ""
        mixed = (yield from ask(block, f"SELECT MAX(mixed) FROM ({verdict}) AS verdicts"))[0][0]
        if mixed or tally.rows < SAMPLE:
            break
    return bool(mixed)


def _require_known_views(grain: Grain, found: list[Identity]) -> None:
    for identity in found:
        source = grain.sources[identity.owner]
        view = source.table if source.table and source.table.is_view else None
        if view and not source.inner and may_repeat_rows(view, grain.block.dialect):
            raise Undecided(
                phrase("It is not known how the view {view} is built.", view=source.label)
            )
