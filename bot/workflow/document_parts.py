"""A document laid out for reading, in parts that Slack, the terminal and Markdown each draw."""

import difflib
from collections.abc import Iterator
from typing import Literal, TypeAlias

from pydantic import JsonValue

from bot.workflow.records import Frozen


class _Part(Frozen):
    title: str = ""
    folded: bool = False
    """One tap away, where space is short."""


class Text(_Part):
    kind: Literal["text"] = "text"
    text: str
    quiet: bool = False
    """An aside, which is left out of comparisons."""


class Bullets(_Part):
    kind: Literal["bullets"] = "bullets"
    items: tuple[str, ...]


class Code(_Part):
    kind: Literal["code"] = "code"
    text: str


class TablePart(_Part):
    kind: Literal["rows"] = "rows"
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    total: int | None = None
    """How many rows there are in all; None if there are more, and nobody counted them."""


Part: TypeAlias = Text | Bullets | Code | TablePart


class View(Frozen):
    """All text is plain: whoever draws it escapes it."""

    lead: str
    """The heart of the document, short enough for a notification."""
    parts: tuple[Part, ...] = ()

    def statements(self) -> Iterator[str]:
        """What the document claims, a line each."""
        yield self.lead
        for part in self.parts:
            if isinstance(part, Bullets):
                yield from part.items
            elif isinstance(part, Text) and not part.quiet:
                yield part.text


class Change(Frozen):
    added: bool
    text: str


def changes(before: list[str], after: list[str]) -> tuple[Change, ...]:
    found: list[Change] = []
    for tag, a, b, c, d in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            found += [Change(added=False, text=line) for line in before[a:b]]
            found += [Change(added=True, text=line) for line in after[c:d]]
    return tuple(found)


class StoredResult(Frozen):
    """The stored outcome of an approved query."""

    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    truncated: bool
    """`rows` is not all of it."""
    total: int
    """The rows in the CSV."""
    csv_truncated: bool
    """Even the CSV is not all of it."""
    sentence: str
    reach: str | None
    """How far in time the data goes."""
    ran_at: str
    approved_by: str
    approved_at: str
    warnings: tuple[str, ...] = ()
    """Those that stood against the query when it ran."""
    figures: tuple[int, ...] | None = None
    """The places of the columns that are figures, the likeliest answer first. None if unknown."""

    def table(self, most: int) -> TablePart:
        total = None if self.csv_truncated else self.total
        return TablePart(columns=self.columns, rows=self.rows[:most], total=total)
