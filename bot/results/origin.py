"""Says where a result came from."""

from datetime import datetime

from bot.phrases import Phrase, phrase
from bot.workflow.document_parts import StoredResult
from bot.workflow.proposals import WORKSPACE


def origin(result: StoredResult, person: str, *, stands: bool = True) -> Phrase:
    """Says when the query ran, in the workspace's time, and who approved it if that stands."""
    ran = datetime.fromisoformat(result.ran_at)
    day, clock = ran.date(), f"{ran:%H:%M}"
    when = phrase("Ran on {day} at {clock}.", day=day, clock=clock)
    if not stands:
        return when
    if result.approved_by == WORKSPACE:
        return phrase("Verified by the workspace. {when}", when=when)
    if result.warnings:
        return phrase("Approved by {person}, with a warning. {when}", person=person, when=when)
    return phrase("Approved by {person}. {when}", person=person, when=when)
