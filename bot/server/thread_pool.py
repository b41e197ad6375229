"""The threads of `asyncio.to_thread`, taking turns so that acknowledgements get Python soon.

Python runs one thread at a time, and an acknowledgement waits for the busy ones after each of its
system calls. More of them at once would finish nothing sooner.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_AT_ONCE = 2
"""One works while the other waits for the disk."""


class ThreadPool(ThreadPoolExecutor):
    """A job that outlasts its turn runs on, but no longer keeps the next from starting."""

    def __init__(self, turn_seconds: float = 0.1) -> None:
        super().__init__(thread_name_prefix="work")
        self._turn_seconds = turn_seconds
        self._changed = threading.Condition()
        self._line: deque[int] = deque()
        self._turns_end: dict[int, float] = {}

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(self._in_turn, partial(fn, *args, **kwargs))

    def _in_turn(self, job: Callable[[], T]) -> T:
        me = threading.get_ident()
        with self._changed:
            self._line.append(me)
            self._changed.wait_for(lambda: self._line[0] == me)
            while (left := self._until_a_turn_is_free()) > 0:
                self._changed.wait(left)
            self._turns_end[self._line.popleft()] = time.monotonic() + self._turn_seconds
            self._changed.notify_all()
        try:
            return job()
        finally:
            with self._changed:
                del self._turns_end[me]
                self._changed.notify_all()

    def _until_a_turn_is_free(self) -> float:
        ends = sorted(self._turns_end.values())
        return ends[-_AT_ONCE] - time.monotonic() if len(ends) >= _AT_ONCE else 0
