"""Remembers a bounded number of look-ups for a short time."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


class Cache(Generic[T]):
    """Callers who want the same key at once share one look-up. Failures are not remembered."""

    def __init__(
        self, fetch: Callable[[str], Awaitable[T]], seconds: float, size: int = 1000
    ) -> None:
        self._fetch, self._seconds, self._size = fetch, seconds, size
        self._known: OrderedDict[str, tuple[float, T]] = OrderedDict()
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, key: str) -> T:
        async with self._turns.setdefault(key, asyncio.Lock()):
            known = self._known.get(key)
            if known is None or time.monotonic() >= known[0]:
                value = await self._fetch(key)
                known = self._known[key] = (time.monotonic() + self._seconds, value)
            self._known.move_to_end(key)
            if len(self._known) > self._size:
                self._known.popitem(last=False)
            return known[1]

    def forget(self, key: str) -> None:
        self._known.pop(key, None)
