"""The interface between the phases and everything that depends on how strong the model is."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext, Services
from bot.workflow.proposals import Ambiguity, Facts, Reading

Recaller = Callable[[Sequence[Ambiguity]], Awaitable[Sequence[Reading]]]
"""Returns the memories that F2 will tick, with any that settle one of the given ambiguities."""


@dataclass(frozen=True)
class Assessment:
    """What a drafter makes of a question."""

    answerable: bool = True
    reason: str = ""
    """The model's sentence on why the data cannot answer."""
    missing: str = ""
    """The word that code found nowhere in the data."""
    nearest_question: str = ""
    ambiguities: tuple[Ambiguity, ...] = ()
    settled: tuple[Ambiguity, ...] = ()
    """Those of F1's last proposal that a person has answered, which stay as they are."""
    facts: Facts = field(default_factory=Facts)
    """What F1 keeps for later phases, such as the model's draft."""


class Drafter(Protocol):
    """Decides what the model is asked, and what code does with its replies.

    It keeps nothing between calls: a session may resume in another process, so whatever a later
    phase needs must be in the session's state.
    """

    @property
    def longest_example(self) -> int:
        """The most characters that a remembered query may have to be shown to the model."""

    async def warm(self, services: Services) -> None:
        """Has the model read the prefix that all of the workspace's prompts share."""

    async def assess(self, context: DraftContext, recall: Recaller) -> Assessment:
        """Says whether the data can answer the question, and which words are ambiguous (F1)."""

    async def restate(self, context: DraftContext) -> str:
        """Returns the question in words that stand alone (F3)."""

    async def draft(self, context: DraftContext) -> Candidate | Assessment:
        """Returns a guarded and checked query for the question. Raises `OutsideError`.

        While F1 is not approved, it may return a new assessment, and is then asked again.
        """

    async def check(self, context: DraftContext, candidate: Candidate) -> Candidate:
        """Adds the findings that `draft` would, to a query that has changed since."""
