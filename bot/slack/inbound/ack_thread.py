"""A thread with an event loop of its own, for nothing but receiving and acknowledging.

On the bot's loop, each step of an acknowledgement would queue behind all the sessions' work.
"""

import asyncio
import selectors
import threading
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_LOOK_SECONDS = 0.002


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """From another loop. Cancelling reaches the work."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class _Selector(selectors.DefaultSelector):
    """asyncio looks at its sockets between any two steps, and each look lets other threads in."""

    _looked = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0 and time.monotonic() < self._looked + _LOOK_SECONDS:
            return []
        ready = super().select(timeout)
        self._looked = time.monotonic()
        return ready


class AckThread:
    def __init__(self) -> None:
        self._runner = asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(_Selector()))
        self._loop = self._runner.get_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="door", daemon=True)
        self._thread.start()

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        return await run_on(self._loop, work)

    async def close(self) -> None:
        """Cancels whatever still runs there."""
        self._loop.call_soon_threadsafe(self._closing.set)
        await asyncio.to_thread(self._thread.join)

    def _serve(self) -> None:
        with self._runner as runner:
            runner.run(self._closing.wait())
