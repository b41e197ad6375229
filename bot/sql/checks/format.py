"""Formats names, values and counts for a finding's message."""

from datetime import date, datetime
from decimal import Decimal

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.checks.analysis.lineage import origin
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.probes import MOST_COUNTED

LONGEST = 80


def label_of(block: Block, node: exp.Expr) -> str:
    """A column with its table, a computed value by the name it was given, or else its SQL."""
    if found := origin(block, node):
        return found.label
    for name, output in zip(block.names, block.outputs, strict=False):
        if output == node and not name.startswith("_col_"):
            return name
    return plain_sql(block, node)


def plain_sql(block: Block, node: exp.Expr) -> str:
    """An expression without the aliases and schemas that only SQL needs."""
    copy = node.copy()
    for inner in list(copy.find_all(exp.Column, exp.Table)):
        inner.set("table" if isinstance(inner, exp.Column) else "db", None)
    for query in list(copy.find_all(exp.Select)):
        query.replace(exp.var("…"))
    return shortened(block.sql(copy))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"


def display_value(value: object) -> Value:
    if value is None:
        return phrase("no value")
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return value if isinstance(value, int) else round(float(value), 4)
    return str(value) if isinstance(value, date | datetime) else quoted(str(value))


def quoted(text: str) -> Phrase:
    return phrase("“{text}”", text=shortened(text))


def row_count(rows: int) -> Phrase:
    """A number from `probes.count` in words."""
    if rows > MOST_COUNTED:
        return phrase("more than {number} rows", number=MOST_COUNTED)
    return phrase("1 row") if rows == 1 else phrase("{number} rows", number=rows)
