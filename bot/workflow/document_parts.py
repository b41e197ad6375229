"""A document laid out for reading, in parts that Slack, the terminal and Markdown each draw."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from pydantic import Field, JsonValue

from bot.workflow.records import Frozen

CalendarUnit = Literal["day", "week", "month", "quarter", "year", "month_number", "quarter_number"]


class _Part(Frozen):
    title: str = ""
    folded: bool = False
    """Collapsed until someone opens it, where space is short."""


class Text(_Part):
    kind: Literal["text"] = "text"
    text: str
    quiet: bool = False
    """Secondary text, which is left out when two versions are compared."""


class Bullets(_Part):
    kind: Literal["bullets"] = "bullets"
    items: tuple[str, ...]


class Code(_Part):
    kind: Literal["code"] = "code"
    text: str


class ColumnDisplay(Frozen):
    """How a column is shown to people. It is stored beside the rows, which stay exact."""

    heading: str
    kind: Literal["figure", "label", "identifier"] = "label"
    """Only figures get separators, rounding and a unit."""
    currency: str = ""
    """An ISO code."""
    currency_at: int | None = None
    """The index of the column that holds each row's currency."""
    share: Literal["percent", "ratio"] | None = None
    """12.5% is stored as 12.5 in `percent`, and as 0.125 in `ratio`."""
    unit: str = ""
    """Any other unit, as a word such as `days`."""
    calendar: CalendarUnit | None = None
    """What each value stands for, if the values are dates or parts of dates."""
    codes: dict[str, str] = Field(default_factory=dict)
    """The meaning of each code in the rows."""


class TablePart(_Part):
    kind: Literal["rows"] = "rows"
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    total: int | None = None
    """How many rows there are in all; None if there are more, and nobody counted them."""
    display: tuple[ColumnDisplay, ...] = ()
    """One for each column. Empty in what earlier versions stored."""


Part: TypeAlias = Text | Bullets | Code | TablePart


class View(Frozen):
    """A document for display. All text is plain, so the renderer must escape it."""

    lead: str
    """The document's main statement, short enough for a notification."""
    parts: tuple[Part, ...] = ()
    abridged: bool = False
    """The lead and the unfolded parts repeat the folded ones in short."""

    def statements(self) -> Iterator[str]:
        """The lines by which two versions of the document are compared."""
        if not self.abridged:
            yield self.lead
        for part in self.parts:
            if self.abridged and not part.folded:
                continue
            if isinstance(part, Bullets):
                yield from part.items
            elif isinstance(part, Text) and not part.quiet:
                yield part.text


class ChangePart(Frozen):
    added: bool
    text: str
    was: str = ""
    """The line that an added one replaces."""


class StoredResult(Frozen):
    """The stored outcome of an approved query."""

    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    truncated: bool
    """The result has more rows than `rows`."""
    total: int
    """The rows in the CSV."""
    csv_truncated: bool
    """The result has more rows than the CSV."""
    sentence: str
    reach: str | None
    """A sentence on the first and last date in the data."""
    ran_at: str
    approved_by: str
    approved_at: str
    warnings: tuple[str, ...] = ()
    """The warnings on the query when it ran."""
    figures: tuple[int, ...] | None = None
    """The indexes of the columns that are figures, the likeliest answer first. None if unknown."""
    decimals: tuple[int, ...] = ()
    """The places of the columns in which a decimal that no float holds is stored as text."""
    display: tuple[ColumnDisplay, ...] = ()
    """One for each column. Empty in what earlier versions stored."""
    scope: str = ""
    """The values and the period that its figures are limited to: "(Spain) in 2025"."""
    complete: bool = False
    """The sentence gives every value, so a table would only repeat it."""

    @property
    def needs_table(self) -> bool:
        return bool(self.rows) and not self.complete

    @property
    def needs_csv(self) -> bool:
        """Whether a file would add anything: it does not to no rows, or to a single value."""
        return bool(self.total) and not (self.complete and self.total * len(self.columns) == 1)

    def table(self, most: int) -> TablePart:
        total, rows = None if self.csv_truncated else self.total, self.rows[:most]
        return TablePart(columns=self.columns, rows=rows, total=total, display=self.display)
