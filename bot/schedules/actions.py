"""The part of the schedule service that needs no warehouse. Light commands use it alone."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.config.workspace import Workspace
from bot.errors import InputError, OutsideError
from bot.files.atomic import Damaged
from bot.phrases import Phrase, phrase
from bot.review.nonblocking import nonblocking
from bot.review.session import Session
from bot.review.session_service import SessionService
from bot.schedules.outages import after_failure
from bot.schedules.schedule import Notice, PausedFor, Schedule, ScheduledPost, Snapshot
from bot.schedules.store import ScheduleStore, UnknownSchedule
from bot.store.folders import UnknownSession
from bot.warehouse.audit import AuditLog
from bot.warehouse.failures import QueryTimeout
from bot.workflow.document_parts import StoredResult
from bot.workflow.permissions import Actor, PermissionDenied
from bot.workflow.records import THOTH

_REASON_LIMIT = 1000
_DELETED = phrase("Its session was deleted.")
_RETRACTED = phrase("Its answer was retracted.")

ChannelRule = Callable[[Workspace, str], bool]
"""The front end's answer to whether a workspace's results may be posted in a conversation."""


class ScheduleActions:
    """`store` and `refresh` block, and are not for front ends."""

    def __init__(self, sessions: SessionService, may_post_in: ChannelRule) -> None:
        self._sessions, self._may_post_in = sessions, may_post_in
        self.workspace, self.language = sessions.workspace, sessions.language
        self.store, self.clock = ScheduleStore(self.workspace), sessions.clock

    @nonblocking
    def all(self) -> tuple[list[Schedule], list[str]]:
        """Lists the schedules, oldest first, and the faults of those that cannot be read."""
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

    @nonblocking
    def read(self, id: str) -> Schedule:
        """Reads a schedule as it is stored. Raises `UnknownSchedule` or `Damaged`."""
        return self.store.read(id)

    @nonblocking
    def result(self, id: str, snapshot: Snapshot) -> StoredResult:
        return self.store.result(id, snapshot)

    def csv(self, id: str, snapshot: Snapshot) -> Path:
        return self.store.documents(id).path(snapshot.csv)

    @nonblocking
    def current(self, id: str) -> Schedule:
        return self.refresh(id)

    def refresh(self, id: str) -> Schedule:
        """Reads a schedule, after pausing, resuming or withdrawing it to match its session."""
        with self.store.locked():
            return self._current(id)

    def _current(self, id: str) -> Schedule:
        schedule = self.store.read(id)
        try:
            session = self._sessions.repository.read(schedule.session)
        except UnknownSession:
            return self._withdraw(schedule, deleted=True)
        if session.state.retracted:
            return self._withdraw(schedule, deleted=False)
        try:
            self.check_runnable(session, schedule.statement, schedule.channel)
        except InputError as error:
            cause: PausedFor | None = "flag" if session.state.flagged else None
            return self._pause(schedule, error.message, drop=True, cause=cause)
        return self._reactivate(schedule, THOTH) if schedule.paused_for == "flag" else schedule

    def check_runnable(self, session: Session, statement: str | None, channel: str | None) -> None:
        """Raises `InputError` unless the statement may be run and sent to this conversation."""
        if session.state.retracted:
            raise InputError(phrase("This answer was retracted, so it cannot be scheduled."))
        if session.damage and session.read_only:
            raise InputError(session.read_only)
        if flag := session.state.flagged:
            raise InputError(flag.detail or "")
        approval = session.state.sql_approval
        if approval is None or approval.document_hash != statement:
            raise InputError(
                phrase(
                    "The approval of this query no longer counts: its review was reopened or the "
                    "query was changed. Approve it again, or schedule the newer result."
                )
            )
        thread = session.manifest.thread
        if channel and thread and thread.private and channel != thread.channel:
            raise PermissionDenied(
                phrase("What was asked in a private conversation is sent only there.")
            )
        if channel and not self._may_post_in(self.workspace, channel):
            raise InputError(
                phrase(
                    "The workspace {name} does not serve the channel {channel}. "
                    "Ask an admin to add it, or choose another.",
                    name=self.workspace.name,
                    channel=channel,
                )
            )

    def may_manage(self, actor: Actor, schedule: Schedule) -> bool:
        return actor.id == schedule.owner or self._sessions.rules.is_admin(actor)

    def check_manage(self, actor: Actor, schedule: Schedule) -> None:
        if not self.may_manage(actor, schedule):
            raise PermissionDenied(phrase("Only the schedule's owner or an admin can do that."))

    @nonblocking
    def _create(self, schedule: Schedule, files: Mapping[str, bytes]) -> tuple[Schedule, bool]:
        """Stores a schedule unless its id exists. Also returns whether it is new."""
        with self.store.locked():
            with suppress(UnknownSchedule):
                return self.store.read(schedule.id), False
            self._audit("added", schedule, actor=schedule.owner, when=schedule.when)
            self.store.write(schedule, files)
            return schedule, True

    @nonblocking
    def remove(self, id: str, actor: Actor) -> None:
        with self.store.locked():
            if not actor.trusted:
                self.check_manage(actor, self.store.read(id))
            self.store.remove(id)
            AuditLog(self.workspace).write("schedule_removed", schedule=id, actor=actor.id)

    @nonblocking
    def pause(
        self, id: str, reason: Phrase | str, *, drop: bool = False, cause: PausedFor | None = None
    ) -> Schedule:
        """Pauses for a fault. With `drop`, unposted results go, and their run is due again."""
        with self.store.locked():
            return self._pause(self.store.read(id), reason, drop, cause)

    @nonblocking
    def pause_by(self, id: str, actor: Actor) -> Schedule:
        """Pauses a schedule until a person resumes it."""
        with self.store.locked():
            schedule = self._current(id)
            self.check_manage(actor, schedule)
            check_not_withdrawn(schedule)
            if schedule.status == "paused" and schedule.paused_for != "flag":
                return schedule
            is_own = actor.id == schedule.owner
            reason = phrase("Its owner paused it.") if is_own else phrase("An admin paused it.")
            text, paused = self.language.say(reason), _without_results(schedule)
            notices = () if is_own else _notices(schedule, "paused", text)
            paused = _paused(paused, text, notices)
            self._audit("paused", schedule, actor=actor.id)
            self.store.write(paused)
            return paused

    @nonblocking
    def discard_results(self, id: str) -> None:
        """Deletes stored rows that may no longer be shown, even in a comparison."""
        with self.store.locked():
            self.store.write(_without_results(self.store.read(id)).changed(last=None))

    @nonblocking
    def postpone(self, id: str, error: OutsideError) -> Schedule:
        """Records an outage. The run stays due, and is retried after a growing delay."""
        with self.store.locked():
            schedule = self.store.read(id)
            if schedule.status != "active":
                return schedule
            before, text = schedule.outage, self.language.say(error.message)[:_REASON_LIMIT]
            timed_out = isinstance(error, QueryTimeout)
            outage = after_failure(before, self.clock(), text, timed_out=timed_out)
            if outage.is_too_slow:
                return self._pause(schedule, text, drop=False)
            is_news = outage.told and not (before and before.told)
            notices = _notices(schedule, "delayed", text) if is_news else ()
            schedule = schedule.changed(outage=outage, outbox=(*schedule.outbox, *notices))
            self._audit("postponed", schedule, failures=outage.failures)
            self.store.write(schedule)
            return schedule

    @nonblocking
    def _resume(self, id: str, actor: Actor, **accepted: Any) -> Schedule:
        """Makes a paused schedule active, with the fields in `accepted` updated."""
        with self.store.locked():
            schedule = self.store.read(id)
            if schedule.status != "paused":
                return schedule
            return self._reactivate(schedule.changed(**accepted), actor.id)

    def _reactivate(self, schedule: Schedule, actor: str) -> Schedule:
        self._audit("resumed", schedule, actor=actor, dates=schedule.dates)
        outbox = tuple(post for post in schedule.outbox if post.kind != "paused")
        schedule = schedule.changed(status="active", reason=None, paused_for=None, outbox=outbox)
        self.store.write(schedule)
        return schedule

    @nonblocking
    def update_post(self, id: str, key: str, **fields: Any) -> ScheduledPost | None:
        """Records a post's progress. Returns None if it has left the outbox."""
        with self.store.locked():
            schedule = self.store.read(id)
            outbox = [p.model_copy(update=fields) if p.key == key else p for p in schedule.outbox]
            self.store.write(schedule.changed(outbox=tuple(outbox)))
            return next((post for post in outbox if post.key == key), None)

    @nonblocking
    def mark_delivered(self, id: str, key: str) -> None:
        with self.store.locked():
            schedule = self.store.read(id)
            outbox = tuple(post for post in schedule.outbox if post.key != key)
            self.store.write(schedule.changed(outbox=outbox))

    def _pause(
        self, schedule: Schedule, reason: Phrase | str, drop: bool, cause: PausedFor | None = None
    ) -> Schedule:
        paused = _without_results(schedule) if drop else schedule
        if schedule.status == "active":
            text = self.language.say(reason)[:_REASON_LIMIT]
            paused = _paused(paused, text, _notices(schedule, "paused", text), cause)
            # Without the reason: an engine's message may quote a stored value.
            self._audit("paused", schedule)
        if paused != schedule:
            self.store.write(paused)
        return paused

    def _withdraw(self, stored: Schedule, *, deleted: bool) -> Schedule:
        schedule = stored.changed(question="") if deleted else stored
        if schedule.status != "withdrawn":
            text = self.language.say(_DELETED if deleted else _RETRACTED)
            # Whoever read the earlier results must hear that they were wrong.
            misled = schedule.sent and not deleted
            notices = _notices(schedule, "retracted" if misled else "withdrawn", text)
            schedule = schedule.changed(status="withdrawn", reason=text, last=None, outbox=notices)
            schedule = schedule.changed(paused_for=None, outage=None)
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


def check_not_withdrawn(schedule: Schedule) -> None:
    if schedule.status == "withdrawn":
        raise InputError(
            phrase("This schedule is withdrawn for good. {reason}", reason=schedule.reason or "")
        )


def recovered(schedule: Schedule) -> Schedule:
    """Clears the outage after a successful run, and tells an owner who was told of it."""
    outbox = tuple(p for p in schedule.outbox if p.kind != "delayed" or p.tried_at)
    if schedule.outage and schedule.outage.told and outbox == schedule.outbox:
        outbox += _notices(schedule, "recovered", "")
    return schedule.changed(outage=None, outbox=outbox)


def _paused(
    schedule: Schedule,
    reason: str,
    notices: tuple[ScheduledPost, ...],
    cause: PausedFor | None = None,
) -> Schedule:
    outbox = (*schedule.outbox, *notices)
    return schedule.changed(
        status="paused", reason=reason, paused_for=cause, outage=None, outbox=outbox
    )


def _without_results(schedule: Schedule) -> Schedule:
    lost = next((p for p in schedule.outbox if p.kind == "result" and not p.posted), None)
    if lost and lost.covers_from:
        schedule = schedule.changed(covered=lost.covers_from, last=lost.before)
    return schedule.changed(outbox=tuple(p for p in schedule.outbox if p.kind != "result"))


def _notices(schedule: Schedule, kind: Notice, text: str) -> tuple[ScheduledPost, ...]:
    return (
        (ScheduledPost(key=secrets.token_hex(8), kind=kind, text=text),) if schedule.channel else ()
    )
