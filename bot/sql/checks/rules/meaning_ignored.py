"""Finds a query that goes against an agreed meaning, an inherited one or an applied memory."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.catalogue import Table
from bot.sql.checks.analysis.agreed_sql import AgreedSql
from bot.sql.checks.analysis.asked_periods import AskedPeriod, asked_periods
from bot.sql.checks.analysis.date_buckets import parts
from bot.sql.checks.analysis.lineage import origin, type_of
from bot.sql.checks.analysis.query_periods import QueryPeriods
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.analysis.stored_columns import (
    is_column,
    reads_table,
    shown_as,
    table_sources,
    uses,
    with_views,
)
from bot.sql.checks.asked import Agreed, mentions
from bot.sql.checks.findings import Fix
from bot.sql.checks.fixes import EditableQuery, NoFix, fix
from bot.sql.checks.format import column_name, name_of, table_name
from bot.sql.checks.probes import Inquiry, ask_source, exists, rows, without_probes
from bot.sql.checks.rules.meaning_ignored_rows import FOLLOW, agreed_rows, ignored
from bot.sql.checks.rules.question_mismatch_periods import compare_period
from bot.sql.syntax.navigate import conjuncts, equated

Use = tuple[Block, exp.Column]


def meaning_ignored(block: Block) -> Iterator[Inquiry]:
    outline = block.outline
    for agreed in outline.asked.meanings if block is outline.final else ():
        read = list(filter(None, (AgreedSql.read(outline, sql) for sql in agreed.sql)))
        if agreed.kind == "period":
            yield from _period(outline, agreed)
        elif agreed.kind == "table":
            yield from _table(outline, agreed)
        elif read and agreed.kind == "join":
            yield from _join(outline, agreed, read[0])
        elif read and agreed.kind in ("column", "date"):
            yield _column(outline, agreed, [column for one in read for column in one.columns])
        elif read:
            yield agreed_rows(outline, agreed, read[0])


def _applies(outline: Outline, agreed: Agreed) -> bool:
    return agreed.is_own or outline.asked.names(agreed.term)


def _period(outline: Outline, agreed: Agreed) -> Iterator[Inquiry]:
    asked = outline.asked
    if not agreed.days or not _applies(outline, agreed) or asked.corrections:
        return
    named = asked_periods(asked.question, outline.today)
    others = [period for period in named if not mentions(agreed.term, period.words)]
    is_limit = any(period.is_limit for period in named)
    period = AskedPeriod(agreed.term, (agreed.days,), is_limit, is_whole=True, is_relative=True)
    for inquiry in compare_period(outline, QueryPeriods(outline), period, is_only=not others):
        yield _as_meaning(inquiry)


def _as_meaning(inquiry: Inquiry) -> Inquiry:
    finding = yield from inquiry
    return finding and replace(finding, kind="meaning_ignored")


def _table(outline: Outline, agreed: Agreed) -> Iterator[Inquiry]:
    label = ".".join(part.strip('"`') for part in agreed.sql[0].split("."))
    table = outline.catalogue.labelled(label)
    opaque = any(s.table and s.table.is_view and not s.inner for s in table_sources(outline))
    if table and _applies(outline, agreed) and not opaque and not reads_table(outline, table):
        how = phrase("the query does not use {names}", names=table_name(table))
        yield without_probes(ignored(outline.final, agreed, how))


def _join(outline: Outline, agreed: Agreed, join: AgreedSql) -> Iterator[Inquiry]:
    """Finds a table that is reached by another key than the agreed one."""
    if not all(map(equated, conjuncts(join.node))) or not _applies(outline, agreed):
        return
    for near, far in zip(join.columns[::2], join.columns[1::2], strict=True):
        for own, other in (near, far), (far, near):
            if any(uses(outline, *own)):
                continue
            rivals = [
                (block, a)
                for block in with_views(outline)
                for pair in filter(None, map(equated, block.conditions))
                for a, b in (pair, pair[::-1])
                if is_column(block, b, *other) and _table_of(block, a) is own[0]
            ]
            if rivals:
                yield _instead(agreed, own, rivals)


def _table_of(block: Block, column: exp.Column) -> Table | None:
    found = origin(block, column, views=True)
    return found.table if found else None


def _column(outline: Outline, agreed: Agreed, columns: list[tuple[Table, str]]) -> Inquiry:
    """Finds a query that takes another column for the term, or leaves the agreed one out."""
    table, name = columns[0]
    dated = _dates_used(outline) if agreed.kind == "date" else []
    used = [use for column in columns for use in uses(outline, *column)]
    if used and (not dated or any(is_column(b, c, table, name) for b, c in dated)):
        return None
    if any(block.clause_of(column) != "expressions" for block, column in used):
        return None
    labelled = (rival.rpartition(".") for rival in agreed.rivals)
    rivals = [
        use
        for label, _, rival in labelled
        if (holder := outline.catalogue.labelled(label))
        for use in uses(outline, holder, rival)
    ]
    rivals = rivals or [
        use for use in dated or _amounts(outline, table, name) if _table_of(*use) is table
    ]
    if rivals and (_applies(outline, agreed) or not _is_asked_for(outline, rivals[0])):
        return (yield from _instead(agreed, columns[0], rivals))
    if not _applies(outline, agreed) or not any(reads_table(outline, t) for t, _ in columns):
        return None
    how = phrase("the query does not use {names}", names=[column_name(*c) for c in columns])
    return ignored(outline.final, agreed, how)


def _is_asked_for(outline: Outline, rival: Use) -> bool:
    """Whether the question has a word of the column's name, and so may well want it."""
    words = str(name_of(*rival)).split()[-2:]
    table = _table_of(*rival)
    own = [word for word in words if not (table and mentions(str(table_name(table)), word))]
    return any(len(word) > 2 and outline.asked.names(word) for word in own)


def _dates_used(outline: Outline) -> list[Use]:
    """The dates by which the query keeps or groups periods."""
    kept = [
        (one.block, column)
        for one in QueryPeriods(outline).kept
        for part in one.conditions
        for column in one.block.columns(part)
    ]
    grouped = (part for b in outline.blocks for group in b.groups for part in parts(b, group))
    return [*kept, *((part.block, part.column) for part in grouped)]


def _amounts(outline: Outline, table: Table, name: str) -> list[Use]:
    """The columns that the query adds up, if the agreed one is a number too."""
    sources = (source for source in table_sources(outline) if source.table is table)
    own = next(((s.block, c) for s in sources if (c := shown_as(s, table, name))), None)
    if own is None or type_of(*own) in ("text", "date", "moment", "other"):
        return []
    return [
        (block, node.this)
        for block in outline.blocks
        for node in block.find(exp.Sum, exp.Avg)
        if isinstance(node.this, exp.Column)
    ]


def _instead(agreed: Agreed, wanted: tuple[Table, str], rivals: list[Use]) -> Inquiry:
    """Reports another column in place of the agreed one, unless the two agree in every row."""
    block, rival = rivals[0]
    own = _beside(block, rival, wanted)
    if own and block.outline.may_probe and type_of(block, own) == type_of(block, rival):
        a, b = block.sql(own), block.sql(rival)
        same = f"{a} = {b} OR ({a} IS NULL AND {b} IS NULL)"
        differs = [f"CASE WHEN {same} THEN 1 END IS NULL"]
        if own.table == rival.table:
            found = bool((yield from ask_source(block.sources[own.table], "1", differs, "LIMIT 1")))
        else:
            found = yield from exists(block, rows(block, where=(), also=differs))
        if not found:
            return None
    how = phrase(
        "the query uses {used} instead of {wanted}",
        used=name_of(block, rival),
        wanted=column_name(*wanted),
    )
    return ignored(block, agreed, how, _swapped(wanted, rivals))


def _beside(block: Block, rival: exp.Column, wanted: tuple[Table, str]) -> exp.Column | None:
    sources = sorted(block.sources.values(), key=lambda source: source.alias != rival.table)
    return next(filter(None, (shown_as(source, *wanted) for source in sources)), None)


def _swapped(wanted: tuple[Table, str], rivals: list[Use]) -> Fix | None:
    block, rival = rivals[0]

    def edit(editable: EditableQuery) -> None:
        own = _beside(block, rival, wanted)
        if own is None or any(other is not block or column != rival for other, column in rivals):
            raise NoFix
        for node in list(editable[block.node].find_all(exp.Column)):
            is_own = node.table.casefold() in ("", rival.table.casefold())
            is_own = is_own and node.parent_select is editable[block.node]
            if is_own and node.name.casefold() == rival.name.casefold():
                node.replace(own.copy())

    return fix(block, FOLLOW, edit)
