"""Blocking work on a connection, made to end when its time is up or nobody waits for it."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from bot.warehouse.engine import Connection, Engine, TimedOut

T = TypeVar("T")

GRACE_SECONDS = 5.0
"""How long a statement may take to notice that it was cancelled."""
CANCEL_SECONDS = 60.0


class Stopped(Exception):
    """Whoever asked for the work no longer wants it."""


class Job(Generic[T]):
    """`run` only supervises: a frozen server may keep the threads that work and cancel."""

    def __init__(
        self, engine: Engine, timeout: float, work: Callable[[Connection, "Job[T]"], T]
    ) -> None:
        self._engine = engine
        self._timeout = timeout
        self._work = work
        self._wake = threading.Event()
        self._done = threading.Event()
        # Held while cancelling, so that a late cancel never reaches the connection's next user.
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._ending: Exception | None = None
        self._outcome: tuple[T] | BaseException = Stopped()
        self.connected = False

    def stop(self) -> None:
        self._ending = self._ending or Stopped()
        self._wake.set()

    def go_on(self) -> None:
        """For work to call between its statements and batches."""
        if self._ending:
            raise Stopped

    def run(self) -> T:
        self.go_on()
        threading.Thread(target=self._perform, name="statement", daemon=True).start()
        if not self._wake.wait(self._timeout):
            self._ending = self._ending or TimedOut()
        if not self._done.is_set():
            threading.Thread(target=self._cancel, name="cancel", daemon=True).start()
            self._done.wait(GRACE_SECONDS)
        outcome = self._outcome
        if isinstance(outcome, tuple):
            return outcome[0]
        raise self._ending or outcome

    def _perform(self) -> None:
        try:
            with self._engine.connect(self._timeout) as connection:
                self._connection, self.connected = connection, True
                try:
                    self.go_on()
                    value = self._work(connection, self)
                    self.go_on()  # some engines answer a cancelled statement with made-up rows
                finally:
                    with self._lock:
                        self._connection = None
            self._outcome = (value,)
        except BaseException as error:  # raised again by `run`
            self._outcome = error
        finally:
            self._done.set()
            self._wake.set()

    def _cancel(self) -> None:
        """Repeated, since a cancel that arrives just before its statement is lost."""
        deadline, pause = time.monotonic() + CANCEL_SECONDS, 0.02
        while not self._done.is_set() and time.monotonic() < deadline:
            with self._lock:
                if self._connection:
                    self._connection.cancel()
            self._done.wait(pause)
            pause = min(pause * 2, 0.5)
