"""The interface between the phases and everything that depends on how strong the model is."""

from collections.abc import Sequence
from typing import Protocol

from bot.drafting.assessment import Assessment
from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext, Services


class Drafter(Protocol):
    """Decides what the model is asked, and what code does with its replies.

    It keeps nothing between calls: a session may resume in another process, so whatever a later
    phase needs must be in the session's state.
    """

    @property
    def longest_example(self) -> int:
        """The most characters that a remembered query may have to be shown to the model."""

    def notes(self, services: Services) -> str:
        """What the model is told besides the schema. An evaluation's control is told the same."""

    async def warm(self, services: Services) -> None:
        """Has the model read the prefix that all of the workspace's prompts share."""

    async def assess(self, context: DraftContext, asked: Sequence[str]) -> Assessment:
        """Says whether the data can answer the question, and which words are ambiguous (F1).

        `asked` are the terms that code has found ambiguous already.
        """

    async def restate(self, context: DraftContext) -> str:
        """Returns the question in words that stand alone (F3)."""

    async def draft(self, context: DraftContext) -> Candidate:
        """Returns a guarded and checked query for the question. Raises `OutsideError`."""

    async def check(self, context: DraftContext, candidate: Candidate) -> Candidate:
        """Adds the findings that `draft` would, to a query that has changed since."""
