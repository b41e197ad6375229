"""Finds the schedules with something to do. It is polled, so it rereads only changed files."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from bot.errors import ThothError
from bot.schedules.actions import ScheduleActions
from bot.schedules.store import UnknownSchedule
from bot.store.ledger import Ledger

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Known:
    stamps: tuple[object, int]
    session: str = ""
    due: datetime | None = None
    has_posts: bool = False


class DueSchedules:
    def __init__(self, schedules: ScheduleActions) -> None:
        self._schedules = schedules
        self._known: dict[str, _Known] = {}

    def pending(self) -> list[str]:
        """Lists those that are due, or have something to post. It blocks."""
        known = {}
        for id in self._schedules.store.ids():
            with suppress(UnknownSchedule):
                known[id] = self._read(id)
        self._known, now = known, self._schedules.clock()
        return [id for id, it in known.items() if it.has_posts or (it.due and it.due <= now)]

    def _read(self, id: str) -> _Known:
        schedules, known = self._schedules, self._known.get(id)
        if known and known.stamps == self._stamps(id, known.session):
            return known
        # Taken before reading, so that a write in between is seen the next time.
        try:
            stamps = self._stamps(id, schedules.store.read(id).session)
            schedule = schedules.refresh(id)
        except UnknownSchedule:
            raise
        except ThothError as error:
            if known is None or known.session:
                log.warning("The schedule %s is left out: %s", id, error)
            return _Known((None, 0))
        due = schedule.next_run(schedules.workspace.zone)
        return _Known(stamps, schedule.session, due, bool(schedule.outbox))

    def _stamps(self, id: str, session: str) -> tuple[object, int]:
        folder = self._schedules.workspace.paths.sessions / session
        return self._schedules.store.stamp(id), Ledger(folder).stamp()
