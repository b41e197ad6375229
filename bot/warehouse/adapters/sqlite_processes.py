"""The processes that run `sqlite_worker`, shared by all workspaces."""

import atexit
import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from bot.warehouse.adapters import sqlite_worker
from bot.warehouse.adapters.base import Unreachable


class SqliteError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code.removeprefix("SQLITE_")


class SqliteProcess:
    def __init__(self) -> None:
        self.uri = ""
        self._killed = False
        command = [sys.executable, "-I", "-S", sqlite_worker.__file__]
        try:
            # In a session of its own, so that Ctrl-C reaches only Thoth.
            self._process = subprocess.Popen(
                command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise Unreachable(f"no process can be started for SQLite ({error.strerror})") from None

    def call(self, method: str, *arguments: object) -> Any:
        """Calls a method of the process's `DatabaseReader`."""
        assert self._process.stdin
        assert self._process.stdout
        try:
            sqlite_worker.write_message(self._process.stdin.fileno(), (method, *arguments))
            code, value = marshal.loads(sqlite_worker.read_message(self._process.stdout.fileno()))
        except (OSError, EOFError):
            self.kill()
            raise Unreachable("the process that reads SQLite ended") from None
        if code == "SQLITE_NOMEM":
            self.kill()  # which gives the memory back
        if code:
            raise SqliteError(code, value)
        return value

    @property
    def usable(self) -> bool:
        return not self._killed and self._process.poll() is None

    def kill(self) -> None:
        self._killed = True
        self._process.kill()

    def dispose(self) -> None:
        with self._process:
            self.kill()


_idle: list[SqliteProcess] = []
_lock = threading.Lock()


@contextmanager
def borrow(uri: str) -> Iterator[SqliteProcess]:
    """An idle or new process, by preference one that has this file open."""
    while (idle := _take(uri) or _take(None)) and not idle.usable:
        idle.dispose()
    worker = idle or SqliteProcess()
    worker.uri = uri
    try:
        yield worker
    finally:
        _give_back(worker, "end")


def close_file(uri: str) -> None:
    while worker := _take(uri):
        worker.uri = ""
        _give_back(worker, "close")


def _take(uri: str | None) -> SqliteProcess | None:
    with _lock:
        found = next((worker for worker in reversed(_idle) if uri in (None, worker.uri)), None)
        if found:
            _idle.remove(found)
        return found


def _give_back(worker: SqliteProcess, method: str) -> None:
    with suppress(Unreachable, SqliteError):
        if worker.usable:
            worker.call(method)
            with _lock:
                _idle.append(worker)
            return
    worker.dispose()


@atexit.register
def _dispose_all() -> None:
    while worker := _take(None):
        worker.dispose()


os.register_at_fork(after_in_child=_idle.clear)
