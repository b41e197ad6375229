"""Withdraws an answer that proved wrong, with everything that rests on it. All of it blocks."""

from contextlib import suppress

from bot.errors import InputError
from bot.phrases import phrase
from bot.review.journal import Journal
from bot.review.session import Session
from bot.store import disk
from bot.store.folders import UnknownSession
from bot.workflow.answers import clean_text, signed
from bot.workflow.permissions import Actor
from bot.workflow.proposals import Citation
from bot.workflow.records import Entry

_REPEATS = "repeats"
"""In a session's folder: an empty file for each session that was offered its query."""


def retract(journal: Journal, id: str, actor: Actor, reason: str = "") -> list[Session]:
    """The session, then those that repeated it. Doing it again finishes what a crash cut short."""
    reason = clean_text(reason)
    with journal.holding(id) as held:
        journal.rules.check_manage(actor, held.state)
        if held.damage and held.read_only:
            raise InputError(held.read_only)
        if "run" not in held.state.proposals:
            raise InputError(phrase("This session has given no answer, so none can be retracted."))
        retracted = [_noted(journal, held, actor, reason)]
        # The commit lets this wait if the disk fails, but here someone is told that it is done.
        journal.settle_memories(retracted[0])
    # The reason stays in its own thread, which may be private.
    why = journal.language.say(phrase("The answer that it repeated was retracted."))
    for marker in sorted(retracted[0].directory.glob(f"{_REPEATS}/*")):
        with suppress(UnknownSession), journal.holding(marker.name) as held:
            repeated = held.state.repeating
            if repeated and repeated.session == id and not held.damage:
                retracted.append(_noted(journal, held, actor, why))
    return retracted


def note_repeat(origin: Session, repeat: str) -> None:
    with disk.reporting():
        (origin.directory / _REPEATS).mkdir(exist_ok=True)
        disk.replace(origin.directory / _REPEATS / repeat, b"")


def check_standing(journal: Journal, citation: Citation) -> None:
    """A repeat may have been withdrawn while its gate was waiting."""
    with suppress(UnknownSession):
        if not journal.read(citation.session).state.retracted:
            known = journal.memory.everything()
            if any(memory.id == citation.memory for memory in known.memories):
                return
    raise InputError(
        phrase("That earlier answer has been withdrawn since. Choose “Review it afresh”.")
    )


def _noted(journal: Journal, held: Session, actor: Actor, reason: str) -> Session:
    if held.state.retracted:
        return held
    approval = held.state.sql_approval
    note = Entry(
        type="session_retracted",
        detail=reason or None,
        document_hash=approval.document_hash if approval else None,
    )
    return journal.commit(held, signed([note], actor.id, held.gate))
