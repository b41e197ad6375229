"""Lists of sessions, from an index that is brought up to date first. Everything here blocks."""

from contextlib import suppress

from bot.errors import OutsideError
from bot.review.repository import SessionRepository
from bot.store.folders import UnknownSession
from bot.store.index import Filter, Listed, SessionIndex
from bot.workflow.records import digest

_RULES_VERSION = 2
"""Raised when the same settings make it someone else's turn, so that the index is made again."""


class Listing:
    def __init__(self, repository: SessionRepository) -> None:
        self._repository = repository
        workspace = repository.workspace
        # Whose turn it is, and in which words, is in the index and depends on these.
        self.policy = digest(
            _RULES_VERSION, repr(repository.rules), workspace.language, str(repository.folders.root)
        )

    def find(self, wanted: Filter) -> list[Listed]:
        """Most recently active first."""
        return self._fresh().find(wanted)

    def in_thread(self, channel: str, ts: str) -> str | None:
        return self._fresh().in_thread(channel, ts)

    def channels(self) -> list[str]:
        return self._fresh().channels()

    def private_channels(self) -> list[str]:
        return self._fresh().private_channels()

    def working(self) -> list[str]:
        """Sessions whose work is due, as after a restart."""
        return self._fresh().working()

    def awaited(self) -> list[Listed]:
        """Sessions that have a thread and wait for someone other than their asker."""
        return self._fresh().awaited()

    def undelivered(self) -> list[str]:
        """Sessions that have a thread and may have messages for it."""
        return self._fresh().undelivered()

    def delivered(self, id: str, seq: int) -> None:
        """Only a hint for `undelivered`: it is forgotten when the index is rebuilt."""
        self._repository.index.delivered(id, seq)

    def _fresh(self) -> SessionIndex:
        index, folders = self._repository.index, self._repository.folders
        stamps, stamp = index.stamps(), str(folders.stamp())
        same_policy = stamps.get("policy") == self.policy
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
                with suppress(UnknownSession), self._repository.holding(id) as session:
                    if session.status in ("finalized", "declined") and len(unsure) > 100:
                        entries.append(session.listed)
                    else:
                        # Under the lock, or a newer entry could be overwritten with this one.
                        index.put([session.listed])
            except OutsideError:
                # One that cannot be read must not hide the others, nor be forgotten itself.
                index.doubt(id)
                complete = False
        index.put(entries)
        index.stamp("policy", self.policy)
        index.stamp("folders", stamp if complete else "")
        return index
