"""How a check asks the data without touching it: it yields a probe and is sent the rows."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from bot.phrases import Phrase
from bot.sql.checks.findings import Finding

T = TypeVar("T")


@dataclass(frozen=True)
class Probe:
    sql: str
    max_rows: int = 1


Answer: TypeAlias = Sequence[Sequence[object]]
Asking: TypeAlias = Generator[Probe, Answer, T]
Inquiry: TypeAlias = Asking[Finding | None]


class Undecided(Exception):
    """The inquiry can neither confirm its suspicion nor clear it."""

    def __init__(self, reason: Phrase) -> None:
        super().__init__(str(reason))
        self.reason = reason


@dataclass(frozen=True)
class Suspicion:
    kind: str
    step: str | None
    inquiry: Inquiry
