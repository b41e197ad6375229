"""A gate and an answer to it, as plain data."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from bot.phrases import Phrase, phrase
from bot.workflow.proposals import StoredFinding
from bot.workflow.records import Entry

Widget: TypeAlias = Literal["select", "multiselect", "confirm"]
Control: TypeAlias = Literal["back", "exit", "freetext"]


@dataclass(frozen=True)
class Option:
    id: str
    label: Phrase | str
    entries: tuple[Entry, ...]
    """What choosing it records."""
    recommended: bool = False
    detail: str = ""
    excludes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Gate:
    id: str
    widget: Widget
    kind: str
    phase: str
    title: Phrase | str
    options: tuple[Option, ...]
    revises: str
    """The task that a correction redoes."""
    step: str | None = None
    shows: str | None = None
    """The task whose document is shown: all of it, or its `part`."""
    part: str | None = None
    details: tuple[str, ...] = ()
    """The tasks whose documents can be opened from the gate."""
    document_hash: str | None = None
    findings: tuple[StoredFinding, ...] = ()
    reason: str | None = None
    """Why an `error` gate opened."""
    closing: tuple[Entry, ...] = ()
    """What confirming a checklist records besides its ticks."""
    allow_empty: bool = False
    count_label: Phrase = phrase("selected")  # noqa: RUF009 (a frozen value)
    confirm_label: Phrase = phrase("Confirm")  # noqa: RUF009

    @property
    def subject(self) -> str:
        return self.step or self.phase

    @property
    def decisions(self) -> tuple[Entry, ...]:
        """Every decision that some answer could record."""
        entries = (*(entry for option in self.options for entry in option.entries), *self.closing)
        return tuple(entry for entry in entries if entry.is_decision)


@dataclass(frozen=True)
class GateAnswer:
    """A person's unvalidated answer, which should hold either `choices` or a `control`."""

    gate: str
    choices: tuple[str, ...] | None = None
    control: Control | None = None
    text: str | None = None
