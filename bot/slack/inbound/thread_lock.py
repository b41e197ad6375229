"""Handles the messages of a thread one at a time, and each once however often it arrives."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

_REMEMBERED = 2000


class ThreadLocks:
    """Prevents duplicate replies, in memory only. `origin` prevents duplicate sessions."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._handled: dict[str, None] = {}

    @asynccontextmanager
    async def take(self, thread: str, message: str) -> AsyncIterator[bool]:
        """Yields whether the message is new. A duplicate waits until the first is handled."""
        async with self._locks.setdefault(thread, asyncio.Lock()):
            new = message not in self._handled
            self._handled[message] = None
            if len(self._handled) > _REMEMBERED:
                del self._handled[next(iter(self._handled))]
            yield new
