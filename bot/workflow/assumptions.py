"""Instructions for the model that code also reads back.

Ledgers and memories keep them as text, so every wording here must stay readable.
"""

import re
from datetime import date

_KEEP = re.compile(r"Keep only rows where (.+)\.")
_NO_FILTER = "Do not filter"
_JOIN = " Join on "
_PERIOD = re.compile(r""""([^"]+)" means >= '([\d-]+)' and < '([\d-]+)'""")


def keep_rows(condition: str) -> str:
    return f"Keep only rows where {condition}."


def condition_of(instruction: str) -> str | None:
    return found[1] if (found := _KEEP.fullmatch(instruction)) else None


def no_filter(column: str) -> str:
    return f"{_NO_FILTER} on {column}."


def forbids_a_filter(instruction: str) -> bool:
    return instruction.startswith(_NO_FILTER)


def with_join(instruction: str, condition: str) -> str:
    return f"{instruction}{_JOIN}{condition}."


def names_a_join(instruction: str) -> bool:
    return _JOIN in instruction


def period(words: str, first: date, after: date) -> str:
    return f""""{words}" means >= '{first}' and < '{after}'."""


def periods_in(text: str) -> list[tuple[str, str, str]]:
    """Each one's words, its first day, and the day after its last."""
    return _PERIOD.findall(text)
