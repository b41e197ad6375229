"""Everything about schedules that needs no warehouse. All of it blocks."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from bot.errors import InputError, OutsideError
from bot.phrases import Phrase, phrase
from bot.review.session import Session
from bot.review.sessions import Sessions
from bot.schedules.schedule import Post, Schedule
from bot.schedules.store import Store, UnknownSchedule
from bot.store.disk import Damaged
from bot.store.folders import UnknownSession
from bot.warehouse.audit import AuditLog
from bot.workflow.permissions import Actor, Refused

_REASON_LIMIT = 1000
_DELETED = phrase("Its session was deleted.")
_RETRACTED = phrase("Its answer was retracted.")


class Book:
    def __init__(self, sessions: Sessions) -> None:
        self.sessions, self.workspace = sessions, sessions.workspace
        self.store = Store(self.workspace)
        self.clock = sessions.journal.clock

    def all(self) -> tuple[list[Schedule], list[str]]:
        """The schedules, oldest first, and what is wrong with those that cannot be read."""
        if not (ids := self.store.ids()):
            return [], []
        found, faults = [], []
        with self.store.locked():
            for id in ids:
                try:
                    with suppress(UnknownSchedule):
                        found.append(self._current(id))
                except Damaged as error:
                    faults.append(str(error))
                except OutsideError as error:
                    faults.append(f"{id}: {error}")
        return sorted(found, key=lambda schedule: schedule.created_at), faults

    def current(self, id: str) -> Schedule:
        """The schedule, first paused or withdrawn if what became of its session demands that."""
        with self.store.locked():
            return self._current(id)

    def _current(self, id: str) -> Schedule:
        schedule = self.store.read(id)
        try:
            session = self.sessions.read(schedule.session)
        except UnknownSession:
            return self._withdraw(schedule, deleted=True)
        if session.state.retracted:
            return self._withdraw(schedule, deleted=False)
        try:
            self.check_standing(session, schedule.statement, schedule.channel)
        except InputError as error:
            return self._pause(schedule, error.message, drop=True)
        return schedule

    def check_standing(self, session: Session, statement: str | None, channel: str | None) -> None:
        """Whether this statement of the session may be run, and sent to this conversation."""
        if session.state.retracted:
            raise InputError(phrase("This answer was retracted, so it cannot be scheduled."))
        if session.damage and session.read_only:
            raise InputError(session.read_only)
        approval = session.state.sql_approval
        if approval is None or approval.document_hash != statement:
            raise InputError(
                phrase(
                    "The approval of this query no longer counts: its review was reopened or the "
                    "query was changed. Approve it again, or schedule the newer result."
                )
            )
        thread, served = session.manifest.thread, self.workspace.slack.channels
        if channel and thread and thread.private and channel != thread.channel:
            raise Refused(phrase("What was asked in a private conversation is sent only there."))
        if channel and served and channel not in served and not channel.startswith("D"):
            raise InputError(
                phrase(
                    "The workspace {name} does not serve the channel {channel}. "
                    "Ask an admin to add it, or choose another.",
                    name=self.workspace.name,
                    channel=channel,
                )
            )

    def may_manage(self, actor: Actor, schedule: Schedule) -> bool:
        return actor.id == schedule.owner or self.sessions.rules.is_admin(actor)

    def check_manage(self, actor: Actor, schedule: Schedule) -> None:
        if not self.may_manage(actor, schedule):
            raise Refused(phrase("Only the schedule's owner or an admin can do that."))

    def create(self, schedule: Schedule, files: Mapping[str, bytes]) -> tuple[Schedule, bool]:
        """With whether it is new. The same wish twice is one schedule."""
        with self.store.locked():
            with suppress(UnknownSchedule):
                return self.store.read(schedule.id), False
            self._audit("added", schedule, actor=schedule.owner, when=schedule.when)
            self.store.write(schedule, files)
            return schedule, True

    def remove(self, id: str, actor: Actor) -> None:
        with self.store.locked():
            if not actor.trusted:
                self.check_manage(actor, self.store.read(id))
            self.store.remove(id)
            AuditLog(self.workspace).write("schedule_removed", schedule=id, actor=actor.id)

    def pause(self, id: str, reason: Phrase | str, *, drop: bool = False) -> Schedule:
        """With `drop`, unposted results are discarded, and their run is owed again."""
        with self.store.locked():
            return self._pause(self.store.read(id), reason, drop)

    def reactivate(self, id: str, actor: Actor, reads: dict[str, str]) -> Schedule:
        with self.store.locked():
            schedule = self.store.read(id)
            if schedule.status == "paused":
                self._audit("resumed", schedule, actor=actor.id)
                outbox = tuple(post for post in schedule.outbox if post.kind != "paused")
                schedule = schedule.changed(
                    status="active", reason=None, reads=reads, outbox=outbox
                )
                self.store.write(schedule)
            return schedule

    def note(self, id: str, key: str, **fields: Any) -> Post | None:
        """Record how far a post has got. None if it is no longer wanted."""
        with self.store.locked():
            schedule = self.store.read(id)
            outbox = [p.model_copy(update=fields) if p.key == key else p for p in schedule.outbox]
            self.store.write(schedule.changed(outbox=tuple(outbox)))
            return next((post for post in outbox if post.key == key), None)

    def delivered(self, id: str, key: str) -> None:
        with self.store.locked():
            schedule = self.store.read(id)
            outbox = tuple(post for post in schedule.outbox if post.key != key)
            self.store.write(schedule.changed(outbox=outbox))

    def _pause(self, schedule: Schedule, reason: Phrase | str, drop: bool) -> Schedule:
        paused = _without_results(schedule) if drop else schedule
        if schedule.status == "active":
            text = self.sessions.language.say(reason)[:_REASON_LIMIT]
            told = _notices(schedule, "paused", text)
            paused = paused.changed(status="paused", reason=text, outbox=(*paused.outbox, *told))
            # Without the reason: an engine's message may quote a stored value.
            self._audit("paused", schedule)
        if paused != schedule:
            self.store.write(paused)
        return paused

    def _withdraw(self, stored: Schedule, *, deleted: bool) -> Schedule:
        schedule = stored.changed(question="") if deleted else stored
        if schedule.status != "withdrawn":
            text = self.sessions.language.say(_DELETED if deleted else _RETRACTED)
            # Whoever read the earlier results must hear that they were wrong.
            misled = schedule.sent and not deleted
            told = _notices(schedule, "retracted" if misled else "withdrawn", text)
            schedule = schedule.changed(status="withdrawn", reason=text, last=None, outbox=told)
            self._audit("withdrawn", schedule)
        if schedule != stored:
            self.store.write(schedule)
        return schedule

    def _audit(self, event: str, schedule: Schedule, **fields: object) -> None:
        AuditLog(self.workspace).write(
            f"schedule_{event}",
            schedule=schedule.id,
            session=schedule.session,
            statement=schedule.statement,
            channel=schedule.channel,
            **fields,
        )


def _without_results(schedule: Schedule) -> Schedule:
    lost = next((p for p in schedule.outbox if p.kind == "result" and not p.posted), None)
    if lost and lost.covers_from:
        schedule = schedule.changed(covered=lost.covers_from, last=lost.before)
    return schedule.changed(outbox=tuple(p for p in schedule.outbox if p.kind != "result"))


def _notices(
    schedule: Schedule, kind: Literal["paused", "withdrawn", "retracted"], text: str
) -> tuple[Post, ...]:
    return (Post(key=secrets.token_hex(8), kind=kind, text=text),) if schedule.channel else ()
