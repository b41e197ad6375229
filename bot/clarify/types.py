"""Ways in which a question can be read differently, as a person is asked about them."""

from dataclasses import dataclass

from bot.phrases import Phrase


@dataclass(frozen=True)
class DetectedReading:
    label: Phrase | str
    detail: Phrase | str
    instruction: str
    """In English, for the drafting model."""
    columns: tuple[str, ...] = ()
    """As `table.column`, with the table's label."""
    condition: str = ""
    """The SQL of a filter or a join that the reading implies."""
    figure: Phrase | None = None
    """What the reading gives on the data. For people only, never for a prompt."""
    recommended: bool = False


@dataclass(frozen=True)
class DetectedAmbiguity:
    term: str
    kind: str
    """`measure`, `column`, `value`, `join`, `date`, `status` or `table`."""
    question: Phrase
    readings: tuple[DetectedReading, ...]
    multiple: bool = False
    """Several readings can hold together."""
