"""A workspace's schedules on disk: a folder each. Everything here blocks.

Replacing `schedule.json` is the commit: one write records a run and the post that it owes.
"""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.config.workspace import Workspace
from bot.errors import InputError
from bot.files import atomic
from bot.files.lock import file_lock
from bot.files.text import decode
from bot.phrases import phrase
from bot.schedules.recurrence import read_timing
from bot.schedules.schedule import VERSION, Schedule, Snapshot
from bot.store.documents import Documents
from bot.workflow.document_parts import StoredResult

ID = re.compile(r"r[0-9a-f]{10}")
_FILE = "schedule.json"
_ABANDONED_SECONDS = 24 * 3600


class UnknownSchedule(InputError):
    def __init__(self, id: str) -> None:
        super().__init__(
            phrase("There is no schedule “{id}”. The list of schedules shows the ids.", id=id[:80])
        )


class ScheduleStore:
    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.paths.artifacts / "schedules" / workspace.name
        self._workspace = workspace.name

    def ids(self) -> list[str]:
        with atomic.reporting():
            found = (path.parent.name for path in self.root.glob(f"r*/{_FILE}"))
            return sorted(filter(ID.fullmatch, found))

    def stamp(self, id: str) -> tuple[int, ...] | None:
        """Changes with every write. None if there is no such schedule."""
        try:
            found = (self.root / id / _FILE).stat() if ID.fullmatch(id) else None
        except OSError:
            return None
        return found and (found.st_ino, found.st_mtime_ns, found.st_size)

    def read(self, id: str) -> Schedule:
        """Raises `UnknownSchedule` or `Damaged`."""
        path = self.root / id / _FILE
        with atomic.reporting():
            data = atomic.read(path) if ID.fullmatch(id) else None
        if data is None:
            raise UnknownSchedule(id)
        try:
            fields = json.loads(decode(data, _FILE))
            if isinstance(fields, dict) and fields.get("version", VERSION) != VERSION:
                fault = "has a format version that needs a newer Thoth"
            else:
                schedule = Schedule.model_validate(fields)
                read_timing(schedule.when)
                if (schedule.id, schedule.workspace) == (id, self._workspace):
                    return schedule
                fault = "was copied from another schedule or workspace"
        except (ValueError, RecursionError, InputError):
            fault = "is not a valid schedule"
        raise atomic.Damaged(f"{path} {fault}. Restore it, or run `tht schedule remove {id}`.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks out other threads and processes. Never held during a query or a call to Slack."""
        with atomic.reporting():
            self.root.mkdir(parents=True, exist_ok=True)
            atomic.restrict(self.root)
            busy = phrase("Another Thoth process is holding the schedules. Try again shortly.")
            with file_lock(self.root / ".lock", busy):
                yield

    def write(self, schedule: Schedule, files: Mapping[str, bytes | Path] | None = None) -> None:
        """Needs the lock. Results that the schedule no longer names are deleted."""
        folder, wanted = self.root / schedule.id, schedule.files
        folder.mkdir(exist_ok=True)
        Documents(folder).keep({k: v for k, v in (files or {}).items() if k in wanted})
        atomic.replace(folder / _FILE, schedule.model_dump_json(indent=2).encode() + b"\n")
        atomic.sync(folder)
        for path in folder.glob("versions/*"):
            if path.name not in wanted:
                path.unlink()

    def remove(self, id: str) -> None:
        """Needs the lock."""
        if self.stamp(id) is None:
            raise UnknownSchedule(id)
        (self.root / id / _FILE).unlink()
        shutil.rmtree(self.root / id)

    @contextmanager
    def scratch(self, id: str) -> Iterator[Path]:
        """A folder for one run's rows. Those that a crash left behind are cleared away."""
        folder = self.root / id / "scratch" / secrets.token_hex(4)
        with atomic.reporting():
            folder.mkdir(parents=True)
        for other in folder.parent.iterdir():
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(other)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def documents(self, id: str) -> Documents:
        return Documents(self.root / id)

    def result(self, id: str, shot: Snapshot) -> StoredResult:
        return StoredResult.model_validate_json(self.documents(id).read(shot.result))
