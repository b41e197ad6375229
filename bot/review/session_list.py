"""Lists of sessions, from an index that is brought up to date first."""

from contextlib import suppress

from bot.errors import OutsideError
from bot.review.nonblocking import nonblocking
from bot.review.repository import SessionRepository
from bot.store.folders import UnknownSession
from bot.store.index import Filter, Listed, SessionIndex
from bot.workflow.records import digest

_RULES_VERSION = 2
"""Raise it when the same settings give different index rows, so that the index is rebuilt."""


class Listing:
    def __init__(self, repository: SessionRepository) -> None:
        self._repository = repository

    @nonblocking
    def find(self, wanted: Filter) -> list[Listed]:
        """Lists the matching sessions, most recently active first."""
        return fresh_index(self._repository).find(wanted)

    @nonblocking
    def in_thread(self, channel: str, ts: str) -> str | None:
        return fresh_index(self._repository).in_thread(channel, ts)

    @nonblocking
    def channels(self, *, only_private: bool = False) -> list[str]:
        index = fresh_index(self._repository)
        return index.private_channels() if only_private else index.channels()

    @nonblocking
    def working(self) -> list[str]:
        """Lists the sessions whose work is due, as after a restart."""
        return fresh_index(self._repository).working()

    @nonblocking
    def awaited(self) -> list[Listed]:
        """Lists the sessions with a thread whose gate waits for someone other than the asker."""
        return fresh_index(self._repository).awaited()

    @nonblocking
    def undelivered(self) -> list[str]:
        """Lists the sessions that have a thread and may have messages for it."""
        return fresh_index(self._repository).undelivered()

    @nonblocking
    def mark_delivered(self, id: str, seq: int) -> None:
        """Takes a session out of `undelivered`, until it changes or the index is rebuilt."""
        self._repository.index.delivered(id, seq)


def fresh_index(repository: SessionRepository) -> SessionIndex:
    """Brings the index up to date and returns it. It blocks."""
    index, folders = repository.index, repository.folders
    # The index holds who each gate waits for, and its title, which depend on these settings.
    language = repository.workspace.language
    policy = digest(_RULES_VERSION, repr(repository.rules), language, str(folders.root))
    stamps, stamp = index.stamps(), str(folders.stamp())
    same_policy = stamps.get("policy") == policy
    unsure = set(index.doubted())
    if not same_policy or stamps.get("folders") != stamp:
        known, present = index.ids(), folders.ids()
        index.remove(known - present)
        unsure = (unsure & present) | (present - known) if same_policy else present
    elif not unsure:
        return index
    entries, complete = [], True
    for id in sorted(unsure):
        try:
            with suppress(UnknownSession), repository.holding(id) as session:
                if session.status in ("finalized", "declined") and len(unsure) > 100:
                    entries.append(session.listed)
                else:
                    # Under the lock, or a newer entry could be overwritten with this one.
                    index.put([session.listed])
        except OutsideError:
            # An unreadable session must not hide the others, and is tried again next time.
            index.doubt(id)
            complete = False
    index.put(entries)
    index.stamp("policy", policy)
    index.stamp("folders", stamp if complete else "")
    return index
