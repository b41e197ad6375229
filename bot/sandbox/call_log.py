"""Records API calls, deliveries and violations of Slack's rules, and signals changes."""

import asyncio
import contextlib
import logging
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bot.sandbox.records import Json

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass
class Call:
    """A request from the app. `error` is Slack's code, or the name of an injected fault."""

    method: str
    arguments: Json
    at: float
    error: str | None = None


@dataclass
class Delivery:
    """One attempt to hand the app an event, a command or an interaction."""

    kind: str
    payload: Json = field(repr=False)
    attempt: int = 0
    reason: str = ""
    acked: bool = False
    # What the ack carried.
    response: Json = field(default_factory=dict)
    # Why there was no ack, in the words of Slack's retry header.
    failure: str | None = None

    @property
    def name(self) -> str:
        payload = self.payload
        ids = [action["action_id"] for action in payload.get("actions", ())]
        return " ".join([payload.get("command") or payload.get("event", payload)["type"], *ids])


class CallLog:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.deliveries: list[Delivery] = []
        self.violations: list[str] = []
        self.version = 0
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()

    def touch(self) -> int:
        """Signal a change to whoever waits, and return the new version number."""
        self.version += 1
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()
        return self.version

    async def change(self, timeout: float) -> None:
        """Wait for the next change, or for `timeout` seconds."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._changed.wait()

    def violation(self, text: str) -> None:
        log.warning("Slack would not accept this: %s", text)
        self.violations.append(text)
        self.touch()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run something in the background until it ends or the sandbox stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
