"""Keeps a worker for each session that has something to deliver, and none for the rest."""

import asyncio
import logging
from collections.abc import Iterable

from bot.errors import ThothError
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.slack.delivery.context import DeliveryContext
from bot.slack.delivery.worker import DeliveryWorker

log = logging.getLogger(__name__)

_BACKLOG_AT_ONCE = 40
"""After the index is rebuilt, every session looks undelivered."""


class DeliveryManager:
    def __init__(self, context: DeliveryContext) -> None:
        self._context = context
        self.workers: dict[tuple[str, str], DeliveryWorker] = {}
        self._closed = False

    def deliver(
        self,
        engine: ReviewService,
        id: str,
        *,
        now: Session | None = None,
        remind_of: str = "",
        deleted: str = "",
    ) -> None:
        """`remind_of` is a gate that has waited too long; `deleted` a message that is gone."""
        if not self._closed:
            worker = self._worker(engine, id)
            worker.latest = now
            worker.remind_of = remind_of or worker.remind_of
            worker.deleted |= {deleted} - {""}
            worker.posts.wake()

    def show_status(self, engine: ReviewService, id: str) -> None:
        if not self._closed:
            self._worker(engine, id).status.wake()

    async def watch(self, engines: Iterable[ReviewService]) -> None:
        """Deliver, for good, whatever a crash or a terminal command left in the outboxes."""
        while True:
            for engine in engines:
                try:
                    ids = await asyncio.to_thread(engine.sessions.listing.undelivered)
                except ThothError as error:
                    log.warning(
                        "The sessions of %s cannot be listed: %s", engine.workspace.name, error
                    )
                    continue
                self._catch_up(engine, ids)
            await asyncio.sleep(self._context.timeouts.poll)

    def _catch_up(self, engine: ReviewService, ids: list[str]) -> None:
        workers = {id: self.workers.get((engine.workspace.name, id)) for id in reversed(ids)}
        new = [id for id, worker in workers.items() if worker is None]
        # A session counts as undelivered until its worker rests, which waking it would prevent.
        behind = [id for id, worker in workers.items() if worker and worker.has_news()]
        for id in behind + new[:_BACKLOG_AT_ONCE]:
            self.deliver(engine, id)

    async def close(self) -> None:
        self._closed = True
        while tasks := [
            lane.task
            for worker in self.workers.values()
            for lane in worker.lanes
            if lane.task and not lane.task.done()
        ]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self.workers.clear()

    def _worker(self, engine: ReviewService, id: str) -> DeliveryWorker:
        key = (engine.workspace.name, id)
        if key not in self.workers:
            self.workers[key] = DeliveryWorker(
                self._context, engine, id, lambda: self.workers.__delitem__(key)
            )
        return self.workers[key]
