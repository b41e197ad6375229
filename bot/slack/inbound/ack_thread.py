"""A thread with its own event loop, which only receives and acknowledges Slack's requests.

On the bot's loop, each step of an acknowledgement would queue behind all the sessions' work.
"""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on another thread's loop. Cancelling the caller cancels it too."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class AckThread:
    def __init__(self) -> None:
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="acks", daemon=True)
        self._thread.start()

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        return await run_on(self._loop, work)

    async def close(self) -> None:
        """Stop the thread, cancelling whatever still runs on it."""
        self._loop.call_soon_threadsafe(self._closing.set)
        await asyncio.to_thread(self._thread.join)

    def _serve(self) -> None:
        with self._runner as runner:
            runner.run(self._closing.wait())
