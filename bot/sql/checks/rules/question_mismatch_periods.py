"""Compares the periods that a question names with those that the query keeps."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.checks.analysis.asked_periods import AskedPeriod, Span, asked_periods
from bot.sql.checks.analysis.lineage import is_optional, type_of
from bot.sql.checks.analysis.query_periods import KeptPeriod, QueryPeriods, within_days
from bot.sql.checks.analysis.row_identity import column_of
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.findings import Finding, Fix
from bot.sql.checks.fixes import EditableQuery, fix
from bot.sql.checks.format import name_of, row_count
from bot.sql.checks.probes import Inquiry, count, rows, without_probes
from bot.text.period_words import during, period_name
from bot.text.time_words import time_words
from bot.text.tokens import name_words, plain

_FISCAL = r"fiscal\w*|fy\d*|financial year|academic|school year|esercizio|accademico|scolastico"
_COMPARES = (
    r"compar\w+|versus|vs|growth|gr[eo]w|change[ds]?|increase\w*|decrease\w*|previous|prior|yoy|mom|"
    r"before|after|since|within|following|ago|still|again|churn\w*|retention|cohort|rispetto|"
    r"confront\w+|crescita|variazion\w|aument\w+|precedente|prima|dopo|entro|successiv\w|fa|ancora"
)
_PART_OF = (
    r"first|final|end|start|beginning|early|late|mid|half|until|far|ytd|date|weeks?|days?|weekends?|"
    r"spring|summer|autumn|fall|winter|season|christmas|easter|friday|holidays?|prim[aeio]|fine|"
    r"inizio|meta|finora|settiman[ae]|giorn[oi]|primavera|estate|autunno|inverno|natale|pasqua"
)
_RELATIVE_NAMES = {"last", "prev", "previous", "current", "recent", "ytd", "qtd", "mtd", "ltm"}
_RELATIVE_NAMES |= {"ttm", "ago", "scorso", "ultimo", "ultimi", "corrente"}
_BOOKKEEPING = re.compile("updat|modif|load|sync|ingest|etl|delet|birth|dob|nascita|aggiorn")


def named_periods(outline: Outline) -> Iterator[Inquiry]:
    asked = outline.asked
    named = asked_periods(asked.question, outline.today)
    if not named or asked.says(_FISCAL) or _corrects_time(asked.corrections):
        return
    found = QueryPeriods(outline)
    for period in named:
        if then := asked.periods.get(period.words):
            period = replace(period, spans=(then, *period.spans))
        by_data = period.is_relative and asked.says(r"data|available|record|dati|disponibil\w")
        if not (asked.defines(period.words) or asked.negates(period.words) or by_data):
            yield from compare_period(outline, found, period, is_only=len(named) == 1)


def _corrects_time(corrections: str) -> bool:
    words = r"\d|\b(time|ever|dates?|period\w*|years?|months?|sempre|dat[ae]|ann[oi]|mes[ei])\b"
    return bool(time_words(corrections) or re.search(words, plain(corrections)))


def compare_period(
    outline: Outline, found: QueryPeriods, period: AskedPeriod, *, is_only: bool
) -> Iterator[Inquiry]:
    """`is_only` says that no other period is asked about."""
    years = {year for a, b in period.spans for year in range(a.year, b.year + 2)}
    if found.is_unclear or found.reads_clock or years & found.years:
        return
    if period.is_relative and _names_relative_period(found):
        return
    closed = [kept for kept in found.kept if kept.span[0] > date.min and kept.span[1] < date.max]
    if any(_is_fiscal(outline, kept.span) for kept in closed):
        return
    is_simple = is_only and not period.is_limit and not outline.asked.says(_COMPARES)
    if not found.kept:
        if not outline.asked.corrections:
            yield _left_out(outline, period, may_fix=is_simple)
    elif not any(_meets(kept.span, period) for kept in found.kept):
        kept = (closed or found.kept)[0]
        may_fix = is_simple and len(found.kept) == 1
        yield without_probes(_contradicted(kept, period, may_fix=may_fix))
    elif is_simple and len(found.kept) == 1 and not any(b.find(exp.Window) for b in found.blocks):
        yield _other_extent(found.kept[0], period)


def _names_relative_period(found: QueryPeriods) -> bool:
    """Whether a table, a column or a value has a name such as `ytd_revenue` or `last_month`."""
    return any(
        _RELATIVE_NAMES.intersection(name_words(node.name))
        for block in found.blocks
        for node in block.find(exp.Column, exp.Table, exp.Literal)
        if node.is_string or block.outline.query.table_of(node)
    )


def _is_fiscal(outline: Outline, span: Span) -> bool:
    """Whether the team has years of its own, and this may be one of them or of their quarters."""
    first, days = span[0], (span[1] - span[0]).days + 1
    fits = first.day == 1 and (89 <= days <= 92 or (days in (365, 366) and first.month > 1))
    return fits and bool(re.search(rf"\b({_FISCAL})\b", plain(outline.asked.notes)))


def _meets(span: Span, period: AskedPeriod) -> bool:
    """Whether they overlap. A limit need only touch, and a day's edge may be a time zone's."""
    for first, last in period.spans:
        shared = (min(last, span[1]) - max(first, span[0])).days + 1
        is_long = min((last - first).days, (span[1] - span[0]).days) > 6
        is_open = span[0] == date.min or span[1] == date.max
        if shared >= (0 if period.is_limit or is_open else 2 if is_long else 1):
            return True
    return False


def _about(period: AskedPeriod) -> Phrase:
    if period.is_relative:
        days = period_name(*period.spans[0])
        return phrase("“{words}” ({days})", words=period.words, days=days)
    return phrase("“{text}”", text=period.words)


def _kept_days(kept: KeptPeriod) -> Phrase:
    first, last = kept.span
    days = during(None if first == date.min else first, None if last == date.max else last)
    return phrase("{name} {days}", name=name_of(kept.block, kept.column), days=days)


def _finding(block: Block, period: AskedPeriod, message: Phrase, offered: Fix | None) -> Finding:
    first, last = period.spans[0]
    hint = f'The query does not keep the period "{period.words}" ({first} to {last}).'
    return Finding("question_mismatch", "warning", message, block.step, offered, hint)


def _contradicted(kept: KeptPeriod, period: AskedPeriod, *, may_fix: bool) -> Finding:
    message = phrase(
        "The question is about {period}, but the query takes {kept}.",
        period=_about(period),
        kept=_kept_days(kept),
    )
    return _finding(kept.block, period, message, _moved(kept, period) if may_fix else None)


def _label(period: AskedPeriod) -> Phrase:
    return phrase("Use {value}", value=period_name(*period.spans[0]))


def _moved(kept: KeptPeriod, period: AskedPeriod) -> Fix | None:
    wanted = kept.keeping(period.spans[0])
    if wanted is None or not _has_one_year(period) or kept.span[0] in (date.min, kept.span[1]):
        return None

    def edit(editable: EditableQuery) -> None:
        for part in kept.conditions[1:]:
            editable.take(part)
        editable.swap(kept.conditions[0], lambda _: wanted)

    return fix(kept.block, _label(period), edit)


def _has_one_year(period: AskedPeriod) -> bool:
    return period.is_relative or len(period.spans) == 1


def _other_extent(kept: KeptPeriod, period: AskedPeriod) -> Inquiry:
    """Finds rows that the query has beyond the period, or lacks of it."""
    block, (first, last), today = kept.block, kept.span, kept.block.outline.today
    wanted = kept.keeping(period.spans[0])
    if first in (date.min, last) or not kept.filters or not wanted or not _has_one_year(period):
        return None
    for start, end in period.spans:
        gaps = (first - start).days, (min(last, today) - min(end, today)).days
        if max(map(abs, gaps)) <= period.slack:
            return None
    inside, name = block.sql(wanted), name_of(block, kept.column)
    if extra := (yield from count(block, rows(block, also=[f"NOT ({inside})"]))):
        message = phrase(
            "The question is about {period}, but the query also takes {rows} whose {name} is "
            "outside it.",
            period=_about(period),
            rows=row_count(extra),
            name=name,
        )
        return _finding(block, period, message, _moved(kept, period))
    rest = plain(block.outline.asked.question.replace(period.words, ""))
    if not period.is_whole or re.search(rf"(?<!by )(?<!per )\b({_PART_OF})\b", rest):
        return None
    others = [part for part in block.filters if not any(part is own for own in kept.conditions)]
    passes = " AND ".join(f"({block.sql(part)})" for part in kept.conditions)
    lost = yield from count(block, rows(block, where=others, also=[inside, f"NOT ({passes})"]))
    if not lost:
        return None
    message = phrase(
        "The question is about {period}, but the query takes {kept}, which leaves out {rows}.",
        period=_about(period),
        kept=_kept_days(kept),
        rows=row_count(lost),
    )
    return _finding(block, period, message, _moved(kept, period))


def _left_out(outline: Outline, period: AskedPeriod, *, may_fix: bool) -> Inquiry:
    """Finds a query that has no period at all, over rows that are not all in the one asked for."""
    dates = [(block, column) for block in outline.blocks for column in _dates(block)]
    message = phrase(
        "The question is about {period}, but the query is not limited to any period.",
        period=_about(period),
    )
    finding = _finding(outline.final, period, message, None)
    if not dates or period.is_limit or not _has_one_year(period):
        return finding if period.is_whole and dates else replace(finding, severity="note")
    counts = []
    for block, column in dates if outline.may_probe else ():
        outside = f"NOT ({block.sql(within_days(block, column, period.spans[0]))})"
        counts.append((yield from count(block, rows(block, also=[outside]))))
        if not counts[-1]:
            return None
    block, column = dates[0]
    if len(dates) > 1 or not counts:
        return finding
    message = phrase(
        "The question is about {period}, but the query also takes {rows} whose {name} is "
        "outside it.",
        period=_about(period),
        rows=row_count(counts[0]),
        name=name_of(block, column),
    )
    wanted = within_days(block, column, period.spans[0])
    offered = fix(block, _label(period), lambda editable: editable.require(block, wanted))
    return _finding(block, period, message, offered if may_fix else None)


def _dates(block: Block) -> Iterator[exp.Column]:
    """The stored dates by which a block's rows could be limited to a period."""
    for source in block.sources.values():
        for stored in source.table.columns if source.table and not is_optional(source) else ():
            column = column_of(source, stored.name)
            is_date = type_of(block, column) in ("date", "moment")
            holds_dates = is_date if stored.holds_dates is None else stored.holds_dates
            if holds_dates and not _BOOKKEEPING.search(stored.name.lower()):
                yield column
