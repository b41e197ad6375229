"""Writes numbers, stored values and notes so that none can leave its line or its quotes."""

import re
from collections.abc import Iterable

from bot.catalogue.stats.columns import number_text
from bot.catalogue.stats.types import Scalar
from bot.sql.dialects.quoting import identifier, literal
from bot.warehouse.rows import to_text

LONGEST_LABEL = 60
MOST_WORDS = 7


def one_line(text: str) -> str:
    """A text with all its words, on one line and without the padding of Markdown tables."""
    shown = "".join(c if c.isprintable() else " " for c in text).replace("```", "'''")
    return re.sub(r"-{4,}", "---", " ".join(shown.split()))


def printable(line: str) -> str:
    """A line in which no name or value can begin another. Spaces inside quotes stay as they are."""
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)


def is_label(value: Scalar) -> bool:
    """Whether a stored value is short and plain enough to be listed. A sentence is not."""
    return not isinstance(value, str) or (
        len(value) <= LONGEST_LABEL
        and len(value.split()) <= MOST_WORDS
        and value.isprintable()
        and not re.search(r"```|\*/|/\*|--\s|<[/|!]?\w*[|>]", value)
    )


def sql_value(value: Scalar | None, dialect: str) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return literal(value, dialect)
    return to_text(value) if isinstance(value, bool) else number_text(value)


def sql_values(values: Iterable[Scalar | None], dialect: str) -> str:
    return ", ".join(sql_value(value, dialect) for value in values)


def sql_names(names: Iterable[str], dialect: str) -> str:
    return ", ".join(identifier(name, dialect) for name in names)


def percent(share: float) -> str:
    """A share that is never rounded to none or to all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"
