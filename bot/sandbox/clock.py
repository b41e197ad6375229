"""The sandbox's clock: real time, plus whatever a test has skipped."""

import asyncio
import contextlib
import time


class Clock:
    def __init__(self) -> None:
        self._skipped = 0.0
        self._jumped = asyncio.Event()
        self._last_micros = 0

    def now(self) -> float:
        return time.time() + self._skipped

    def advance(self, seconds: float) -> None:
        """Skip ahead: triggers and response URLs age, and due retries are sent."""
        self._skipped += seconds
        jumped, self._jumped = self._jumped, asyncio.Event()
        jumped.set()

    async def reach(self, moment: float) -> None:
        while (left := moment - self.now()) > 0:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._jumped.wait()

    def next_ts(self) -> str:
        """A Slack timestamp later than every one handed out before."""
        self._last_micros = max(self._last_micros + 1, int(self.now() * 1_000_000))
        seconds, micros = divmod(self._last_micros, 1_000_000)
        return f"{seconds}.{micros:06d}"
