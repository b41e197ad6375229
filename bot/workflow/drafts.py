"""What the ledger keeps about a model's draft: its text, labels, look-ups and other readings."""

from datetime import date
from typing import Literal

from pydantic import Field, JsonValue

from bot.workflow.records import Frozen


class SqlEdit(Frozen):
    """Replaces a passage of a draft's SQL."""

    old: str
    new: str


class ColumnLabel(Frozen):
    label: str
    unit: str = ""
    """An ISO currency code, `percent` (0 to 100), `ratio` (0 to 1), or a word such as `days`."""


class Labels(Frozen):
    """The model's names for a query's parts. None states a filter, a period or a figure."""

    name: str = ""
    """A short name for the session."""
    steps: dict[str, str] = Field(default_factory=dict)
    """A title for each step, by its name in the SQL."""
    columns: dict[str, ColumnLabel] = Field(default_factory=dict)
    """By the column's name in the result."""


class ModelDraft(Frozen):
    """A draft as the model wrote it, which the edits of the other readings apply to."""

    sql: str
    question: str = ""
    """The question, restated so that it stands alone."""
    labels: Labels = Labels()
    memories: tuple[str, ...] = ()
    """The ids of the memories that the model was told to follow."""
    follows: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By an ambiguity's key, the sorted ids of the readings that `sql` follows unedited."""
    day: date
    """The day from which its periods were counted."""
    is_redraft: bool = False
    """F4 asked for it, after a change to the review."""
    failure: str = ""
    """Why the model wrote no query that works. `sql` is then empty."""


class LookupNote(Frozen):
    """A query that the model asked for before it drafted. Its rows are not kept."""

    purpose: str
    sql: str
    outcome: Literal["answered", "refused", "failed"] = "answered"
    rows: int = 0
    reason: str = ""
    """Why it was refused, or failed."""


class ReadingFigure(Frozen):
    """What the query gives under one reading, with the other assumptions as they stand."""

    text: str
    """For people, in a few words: "€5,102,300". Personal values are masked."""
    value: JsonValue = None
    """The figure itself, if the result is a single one."""
    sql: str = ""
    """The guarded statement that gave it."""
