"""Finds a history or a table of snapshots that is added up across versions of the same thing."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.catalogue import Table, Versions
from bot.sql.checks.analysis.dates import day_beside, day_of
from bot.sql.checks.analysis.dependencies import ROW, Grain, SourcePath
from bot.sql.checks.analysis.expressions import parent_of, substituted
from bot.sql.checks.analysis.lineage import origin
from bot.sql.checks.analysis.measures import (
    Measure,
    ingredients,
    measured_rows,
    measures,
    visible,
)
from bot.sql.checks.analysis.row_identity import RowIdentity, column_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.analysis.stored_columns import own_filters, uses
from bot.sql.checks.findings import Finding, Fix, Severity
from bot.sql.checks.fixes import fix, is_missing
from bot.sql.checks.format import column_name, plain_sql, table_name
from bot.sql.checks.probes import Inquiry, Probing, ask, ask_source, whole_number
from bot.sql.syntax.aggregates import with_options
from bot.text.tokens import name_words

_LEVEL = re.compile(
    r"\b(mrr|arr|balance|stock|hand|inventory|headcount|seats|level|outstanding|active|"
    r"subscribers|followers|saldo|giacenz[ae]|scort[ae]|organico|residuo)\b"
)
_FLOW = re.compile(
    r"\b(delta|change|diff|new|added|sold|sales|received|shipped|in|out|moved|movements?|"
    r"variazione|vendut\w|entrat\w|uscit\w|moviment\w)\b"
)
_HISTORY = re.compile(r"hist|scd|version|snapshot|stori[ac]")
_OF_VERSIONS = (
    r"changes?|changed|versions?|history|times|records|rows|entries|snapshots?|upgrades?|"
    r"downgrades?|switch\w*|days|modific\w+|cambi\w*|version[ei]|storico|volte|righe|giorni"
)


def history_rows(block: Block) -> Iterator[Inquiry]:
    found = [*measures(block), *_things_by_state(block)]
    grain = Grain(block) if found else None
    for measure in found:
        assert grain
        for path in _measured_tables(grain, measure):
            table = grain.sources[path].table
            if table and table.versions and not _is_meant(grain, measure, table, table.versions):
                yield _across_versions(grain, measure, path, table, table.versions)


def _things_by_state(block: Block) -> Iterator[Measure]:
    """Distinct counts by something that changes, which count a thing under each state it had."""
    for node in block.find(exp.Count) if not block.outline.asked.says("ever|mai") else ():
        counted = node.this.expressions[0] if isinstance(node.this, exp.Distinct) else None
        thing = origin(block, counted, views=True) if counted else None
        versions = thing.table.versions if thing and thing.table else None
        if not thing or not versions or not versions.end or thing.node.name not in versions.of:
            continue
        states = (origin(block, group, views=True) for group in block.groups)
        if any(s and s.source is thing.source and s.node.name not in versions.of for s in states):
            yield Measure(node, "count", counted, [])


def _measured_tables(grain: Grain, measure: Measure) -> list[SourcePath]:
    """The table whose own rows the measure adds up or counts, if there is just one."""
    paths = {part.path for part in ingredients(grain, measure.value)} if measure.value else set()
    if not paths:
        rows = [u for u in grain.units if not grain.undetermined([(u, ROW)])]
        return [unit for unit in rows if len(grain.units) == 1 or unit == rows[0]]
    amounts = [path for path in paths if (t := grain.sources[path].table) and t.versions]
    return (
        amounts if len(amounts) == 1 and (len(paths) == 1 or _is_finest(grain, amounts[0])) else []
    )


def _is_finest(grain: Grain, path: SourcePath) -> bool:
    return not grain.undetermined([(path, ROW)])


def _is_meant(grain: Grain, measure: Measure, table: Table, versions: Versions) -> bool:
    """Whether the query picks, weighs or averages the versions, or is about them."""
    block, outline = grain.block, grain.block.outline
    for name in filter(None, (versions.start, versions.end)):
        for home, column in uses(outline, table, name):
            test = column.find_ancestor(exp.Predicate, exp.Select)
            links = isinstance(test, exp.Predicate) and len(home.aliases(test)) > 1
            if links or column.find_ancestor(exp.Window, exp.AggFunc):
                return True
    if measure.kind == "count" or not ingredients(grain, measure.value or exp.Null()):
        name = " ".join(name_words(with_options(measure.node).parent.alias))  # type: ignore[union-attr]
        is_per_thing = any(group.name in versions.of for group in measure.groups)
        return (
            is_per_thing or outline.asked.says(_OF_VERSIONS) or bool(re.search(_OF_VERSIONS, name))
        )
    if versions.end:
        return False
    parent = parent_of(with_options(measure.node))
    while isinstance(parent, exp.Mul | exp.Cast):
        parent = parent_of(parent)
    divisor = parent.expression if isinstance(parent, exp.Div) else None
    is_scaled = divisor is not None and re.fullmatch(r"10*(\.0*)?", divisor.name)
    counts = any(isinstance(node.this, exp.Distinct) for node in block.aggregates)
    return measure.kind == "average" or counts or (divisor is not None and not is_scaled)


def _across_versions(
    grain: Grain, measure: Measure, path: SourcePath, table: Table, versions: Versions
) -> Inquiry:
    block = grain.block
    amounts = [
        p.column.name for p in ingredients(grain, measure.value or exp.Null()) if p.path == path
    ]
    words = " ".join(word for name in amounts for word in name_words(name))
    is_level = bool(_LEVEL.search(f"{words} {' '.join(name_words(table.name))}"))
    if _FLOW.search(words) or not (versions.end or is_level or _HISTORY.search(table.name.lower())):
        return None
    if versions.end and not versions.of:
        return None
    wanted = [RowIdentity(path, (*versions.of, versions.start), path)]
    keyed, groups, (*keys, start) = measured_rows(block, measure, wanted)
    by = f" GROUP BY {', '.join([*groups, *keys])}" if groups or keys else ""
    counts = f"SELECT COUNT(DISTINCT {start}) AS n FROM ({keyed}) AS measured{by}"
    most = whole_number((yield from ask(block, f"SELECT MAX(n) FROM ({counts}) AS versions"))[0][0])
    if most < 2:
        return None
    figure = (
        phrase("the figure for {name}", name=column_name(table, amounts[0]))
        if amounts and measure.kind != "count"
        else phrase("the count")
    )
    if versions.end:
        message = phrase(
            "{table} keeps a row for each change, and {figure} takes in past ones too: up to "
            "{times} for the same thing.",
            table=table_name(table),
            figure=figure,
            times=most,
        )
        offered = yield from _current(grain, path, versions)
    else:
        message = phrase(
            "{table} records the same things again on each date, and {figure} adds up as many as "
            "{times} dates.",
            table=table_name(table),
            figure=figure,
            times=most,
        )
        offered = _latest(grain, path, versions)
    hint = (
        f"{plain_sql(block, measure.node)} takes in several versions of the same thing from "
        f"{table.name}. Keep the rows that hold on one date, by {versions.start} {versions.end}"
    )
    finding = Finding("history_rows", "warning", message, block.step, offered, hint.strip() + ".")
    return replace(finding, severity=_severity(grain, measure, table, versions, is_level))


def _severity(
    grain: Grain, measure: Measure, table: Table, versions: Versions, is_level: bool
) -> Severity:
    """Contracts have two dates too, and the versions that begin in a period are its changes."""
    if not versions.end:
        return "warning" if is_level and measure.kind == "total" else "note"
    for home, column in uses(grain.block.outline, table, versions.start):
        from_a_day = (exp.GT, exp.GTE, exp.Between, exp.EQ)
        if home.clause_of(column) == "group" or column.find_ancestor(*from_a_day):
            return "note"
    has_own_key = len(table.primary_key) == 1 and table.primary_key != versions.of
    is_history = is_level or _HISTORY.search(table.name.lower()) or not has_own_key
    return "warning" if is_history else "note"


def _where(grain: Grain, path: SourcePath, name: str) -> tuple[Block, exp.Column] | None:
    """Where a fix can filter on a column: at its table, or else at the view that shows it."""
    source = grain.sources[path]
    if source.block.outline is grain.block.outline:
        return None if source.side else (source.block, column_of(source, name))
    column = visible(grain, path, name)
    return (grain.block, column) if column else None


def _current(grain: Grain, path: SourcePath, versions: Versions) -> Probing[Fix | None]:
    """A fix that keeps the versions without an end, which is NULL or a day that never comes."""
    place, source = _where(grain, path, versions.end), grain.sources[path]
    dated = any(uses(grain.block.outline, source.table, versions.start)) if source.table else True
    if place is None or dated:
        return None
    (block, column), end = place, source.block.sql(column_of(source, versions.end))
    ((last, open_rows),) = yield from ask_source(source, f"MAX({end}), COUNT(*) - COUNT({end})")
    never, tests = day_of(last), [is_missing(column)] if whole_number(open_rows) else []
    if never and never.year > block.outline.today.year + 50:
        tests.append(exp.GTE(this=column.copy(), expression=day_beside(block, column, never)))
    if not tests:
        return None
    test = exp.Or(this=tests[0], expression=tests[1]) if len(tests) > 1 else tests[0]
    label = phrase("Use only the current rows")
    return fix(block, label, lambda editable: editable.require(block, test))


def _latest(grain: Grain, path: SourcePath, versions: Versions) -> Fix | None:
    """A fix that keeps the last date of those that the query's filters leave."""
    place, source = _where(grain, path, versions.start), grain.sources[path]
    if place is None or source.table is None:
        return None
    block, column = place
    used = uses(grain.block.outline, source.table, versions.start)
    if any(home is not block or home.clause_of(node) != "where" for home, node in used):
        return None
    inner = exp.column(block.dialect.identifier(column.name), table="latest")
    table = block.sources[column.table].without_joins()
    table.set("alias", exp.TableAlias(this=exp.to_identifier("latest")))
    latest = exp.Select(expressions=[exp.Max(this=inner)], from_=exp.From(this=table))
    for part in own_filters(block, column):
        latest = latest.where(substituted(part, column, inner))
    test = exp.EQ(this=column.copy(), expression=exp.Subquery(this=latest))
    label = phrase("Use only the latest date")
    return fix(block, label, lambda editable: editable.require(block, test))
