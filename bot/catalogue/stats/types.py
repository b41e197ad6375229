"""The measurements that the index keeps. They hold stored values, personal ones included."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.sql.catalogue import Column, JsonKey, Table, Versions

Scalar = str | bool | int | float


@dataclass(frozen=True)
class Format:
    """One way in which a column's values are written."""

    name: str
    share: float
    """Of the values that are not NULL."""
    prefix: str = ""
    """The stored text with which they begin, as `INV-`."""


@dataclass(frozen=True)
class ColumnStats:
    nulls: float = 0.0
    """The share of rows, as are the other shares here."""
    distinct: int | None = None
    """In the whole table. None if they were not counted."""
    values: tuple[Scalar, ...] = ()
    """The distinct values that were read, if they are few. All, if `distinct` is their number."""
    examples: tuple[str, ...] = ()
    """The most frequent texts, if there are too many to list."""
    low: str = ""
    """The least number, or the first day in ISO form, without the placeholders."""
    high: str = ""
    range_is_exact: bool = True
    is_date: bool = False
    negatives: float = 0.0
    formats: tuple[Format, ...] = ()
    placeholders: tuple[tuple[Scalar, float], ...] = ()
    """Values that seem to stand for "none", each with its share."""
    spellings: tuple[tuple[str, ...], ...] = ()
    """Groups of texts that differ only in letter case, accents, spaces or punctuation."""
    json_keys: tuple[JsonKey, ...] = ()
    json_is_exact: bool = True
    """`json_keys` has every key of every value that was read."""
    copies_differ_in: tuple[str, ...] = ()
    """For an id that repeats in rows that are otherwise alike: the columns that do differ."""


@dataclass(frozen=True)
class MeasuredJoin:
    """A column compared with the one that it seems or is declared to refer to."""

    column: str
    target_schema: str
    target_table: str
    target_column: str
    unmatched: int
    """The rows with a value that the target lacks, other than NULL and placeholders."""


@dataclass(frozen=True)
class TableStats:
    read: int = 0
    """The rows that were read."""
    rows: int | None = None
    """All of the table's rows. If known, `nulls` and `negatives` are shares of these."""
    columns: dict[str, ColumnStats] = field(default_factory=dict)
    duplicates: int = 0
    """The rows read that repeat another, in all columns but a generated key."""
    duplicates_ignore: str = ""
    """That key."""
    unique_sets: tuple[tuple[str, ...], ...] = ()
    history: Versions | None = None
    end_is_next_start: bool = False
    """In the history, a version's end equals the start of the one after it."""
    contents: tuple[dict[str, Scalar | None], ...] = ()
    """All rows of a small table that may explain codes."""
    joins: tuple[MeasuredJoin, ...] = ()

    @property
    def is_whole(self) -> bool:
        return self.read == self.rows

    def of(self, column: Column) -> ColumnStats:
        return self.columns.get(column.name) or ColumnStats()


Stats = Mapping[tuple[str, str], TableStats]
"""By schema and table."""


def stats_of(stats: Stats, table: Table) -> TableStats:
    return stats.get((table.schema, table.name)) or TableStats()
