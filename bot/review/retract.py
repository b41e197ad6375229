"""Retracts a wrong answer, and retracts or flags the sessions that depend on it. It blocks.

Its repeats are retracted too. Its follow-ups and, for a repeat, its original are other people's
work, and are only flagged. Only one session's lock is held at a time.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.errors import InputError
from bot.phrases import Phrase, phrase
from bot.review.dependants import dependants
from bot.review.repository import SessionRepository
from bot.review.session import Session
from bot.review.session_list import fresh_index
from bot.store.folders import UnknownSession
from bot.store.index import Filter
from bot.workflow.answer_status import with_datamart
from bot.workflow.answers import clean_text, signed
from bot.workflow.permissions import Actor
from bot.workflow.records import Entry

_COMPLETED = "retractions_completed"
_Links = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Retraction:
    retracted: list[Session]
    """The session, then its repeats."""
    flagged: list[Session]


def retract(repository: SessionRepository, id: str, actor: Actor, reason: str = "") -> Retraction:
    """Retracts an answer. Calling it again finishes what a crash cut short."""
    reason = clean_text(reason)
    with repository.holding(id) as held:
        repository.rules.check_retract(actor, held.state)
        _check_undamaged(held)
        if "run" not in held.state.proposals:
            raise InputError(phrase("This session has given no answer, so none can be retracted."))
        held = _retracted(
            repository, held, actor.id, reason, admin=repository.rules.is_admin(actor)
        )
        # `commit` ignores a failure of this step, but the person must hear of it.
        repository.settle_memories(held)
    return _spread(repository, held, dependants(repository.folders))


def keep(repository: SessionRepository, id: str, actor: Actor) -> list[Session]:
    """Clears a session's flags, and the same ones on its dependants. Safe to repeat."""
    with repository.holding(id) as held:
        repository.rules.check_keep(actor, held.state)
        _check_undamaged(held)
        if held.state.retracted:
            raise InputError(phrase("This answer is retracted already."))
        if not (held.state.flags or held.state.cleared):
            raise InputError(phrase("This answer is not flagged, so there is nothing to decide."))
        causes = {*held.state.flags, *held.state.cleared}

        def clear(session: Session) -> Session | None:
            if session.state.retracted:
                return None
            notes = [Entry(type="flag_cleared", subject=cause) for cause in session.state.flags]
            notes = signed([note for note in notes if note.subject in causes], actor.id, None)
            return repository.commit(session, notes) if notes and not session.damage else session

        kept = clear(held) or held
    return [kept, *_descend(repository, id, dependants(repository.folders), clear)]


def complete_retractions(repository: SessionRepository) -> None:
    """Flags the dependants of answers that an earlier version retracted, once for each index."""
    if _COMPLETED in repository.index.stamps():
        return
    found = [one.id for one in fresh_index(repository).find(Filter(archived=None)) if one.retracted]
    _spread_again(repository, found)
    repository.index.stamp(_COMPLETED, "")


def check_parent(repository: SessionRepository, id: str) -> None:
    """Flags a new follow-up of this session, if it was retracted while that was being opened."""
    with suppress(UnknownSession):
        state = repository.read(id).state
        _spread_again(repository, [id] if state.retracted else list(state.flags))


def _spread_again(repository: SessionRepository, retracted: Sequence[str]) -> None:
    links = dependants(repository.folders) if retracted else {}
    for id in retracted:
        with suppress(UnknownSession):
            if (session := repository.read(id)).state.retracted:
                _spread(repository, session, links)


def _spread(repository: SessionRepository, source: Session, links: _Links) -> Retraction:
    """Retracts or flags the dependants. The reason is not copied, since it may be private."""
    record, repeated = source.state.retracted, source.state.repeating
    assert record
    say = repository.language.say

    def flag(held: Session, why: Phrase) -> Session:
        state = held.state
        if held.damage or state.retracted or source.id in {*state.flags, *state.cleared}:
            return held
        text = phrase(
            "{why} Do not rely on this one. Its schedules are paused until whoever approved it, "
            "or an admin, keeps or retracts it.",
            why=why,
        )
        note = Entry(
            type="session_flagged", subject=source.id, detail=say(with_datamart(text, state))
        )
        return repository.commit(held, signed([note], record.actor, None))

    def mark(held: Session) -> Session:
        cited = held.state.repeating
        if cited and cited.session == source.id and not held.damage:
            why = say(phrase("The answer that it repeated was retracted."))
            return _retracted(repository, held, record.actor, why, admin=False)
        return flag(held, phrase("This rests on a query that was retracted in {id}.", id=source.id))

    reached = []
    if repeated:
        with suppress(UnknownSession), repository.holding(repeated.session) as origin:
            why = phrase("A repeat of this answer was retracted in {id}.", id=source.id)
            reached.append(flag(origin, why))
        if reached and reached[0].state.retracted:
            return Retraction([source], _spread(repository, reached[0], links).flagged)
    if reached and source.id in reached[0].state.cleared:
        repeated = None
    reached += _descend(repository, repeated.session if repeated else source.id, links, mark)
    same = (one for one in reached if (c := one.state.repeating) and c.session == source.id)
    return Retraction(
        [source, *(one for one in same if one.state.retracted)],
        [one for one in reached if one.state.flagged and source.id in one.state.flags],
    )


def _descend(
    repository: SessionRepository,
    id: str,
    links: _Links,
    change: Callable[[Session], Session | None],
) -> Iterator[Session]:
    """Applies `change` to all dependants, recursively, stopping where it returns None."""
    waiting, seen = list(links.get(id, ())), {id}
    while waiting:
        if (id := waiting.pop(0)) in seen:
            continue
        seen.add(id)
        changed = None
        with suppress(UnknownSession), repository.holding(id) as held:
            # A repeat that was offered but not approved depends on nothing.
            if held.state.opening.inherited or held.state.repeating:
                changed = change(held)
        if changed:
            waiting += links.get(id, ())
            yield changed


def _check_undamaged(session: Session) -> None:
    if session.damage and session.read_only:
        raise InputError(session.read_only)


def _retracted(
    repository: SessionRepository, held: Session, actor: str, reason: str, *, admin: bool
) -> Session:
    if held.state.retracted:
        return held
    approval = held.state.sql_approval
    note = Entry(
        type="session_retracted",
        detail=reason or None,
        document_hash=approval.document_hash if approval else None,
        data={"admin": True} if admin else {},
    )
    return repository.commit(held, signed([note], actor, held.gate))
