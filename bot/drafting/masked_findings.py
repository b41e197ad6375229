"""Masks the personal values in a finding, and marks one that a model must not read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

import sqlglot
from sqlglot import exp

from bot.catalogue.privacy.gateway import Gateway
from bot.phrases import Phrase, Value, WrittenDate
from bot.sql.checks.findings import Finding
from bot.sql.checks.format import quoted
from bot.sql.query import Query
from bot.text.masking import MASK
from bot.text.tokens import plain
from bot.warehouse.rows import Rows

_COUNTS = {"number", "times", "before", "after", "days"}
"""The parts of a message that count rows or days. Any other number may be a stored one."""
_QUOTATION = quoted("").template
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def masked_finding(
    finding: Finding, query: Query, probed: Sequence[tuple[str, Rows]], gateway: Gateway
) -> Finding:
    """Masks the message, and drops a fix that would show a personal value.

    `probed` is each statement that the check ran, with its rows.
    """
    said = str(finding.message)
    unsent = (t for sql, got in probed for t in gateway.only_for_people(sql, got.columns, got.rows))
    finding = replace(finding, only_for_people=any(str(quoted(text)) in said for text in unsent))
    harmless, personal = set[str](), set[str]()
    for sql, answer in probed:
        for row, shown in zip(
            answer.rows, gateway.masked(sql, answer.columns, answer.rows), strict=True
        ):
            for cell, seen in zip(row, shown, strict=True):
                (harmless if seen is cell else personal).add(_text(cell))
    if not personal:
        return finding
    written = _literals(query.tree)
    harmless -= personal

    def shown_part(value: Value, name: str) -> Value:
        if isinstance(value, Phrase) and value.template == _QUOTATION:
            text = str(value.values["text"])
            return value if text in harmless or plain(text) in written else MASK
        if isinstance(value, Phrase):
            return replace(value, values={k: shown_part(v, k) for k, v in value.values.items()})
        if isinstance(value, str):
            return MASK if _DAY.match(value) and value not in harmless else value
        if isinstance(value, date | WrittenDate):
            day = (value if isinstance(value, date) else value.day).isoformat()[:10]
            is_shown = any(text.startswith(day) for text in harmless)
            is_shown = is_shown or any(text.startswith(plain(day)) for text in written)
            return value if is_shown else MASK
        if isinstance(value, int | float | Decimal):
            return value if name in _COUNTS or _text(value) in harmless else MASK
        parts = [shown_part(part, name) for part in value]
        return [part for part in parts if part != MASK] + [MASK] * (MASK in parts)

    message, fix = shown_part(finding.message, ""), finding.fix
    assert isinstance(message, Phrase)
    if fix:
        added = _literals(sqlglot.parse_one(fix.sql, dialect=query.catalogue.dialect)) - written
        fix = fix if added <= set(map(plain, harmless)) else None
    return replace(finding, message=message, fix=fix)


def _text(cell: object) -> str:
    return str(round(float(cell), 4) if isinstance(cell, int | float | Decimal) else cell)


def _literals(tree: exp.Expr) -> set[str]:
    return {plain(node.name) for node in tree.find_all(exp.Literal) if node.is_string}
