"""What every request has at hand while the bot runs."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from bot.errors import OutsideError
from bot.phrases import ENGLISH, Language
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.review.workspaces import ServiceRegistry
from bot.slack.api import Api
from bot.slack.audience import Audiences
from bot.slack.cache import Cache
from bot.slack.delivery.context import DeliveryContext
from bot.slack.delivery.manager import DeliveryManager
from bot.slack.directory import BotIdentity, Directory
from bot.slack.inbound.thread_lock import ThreadLocks
from bot.slack.timeouts import Timeouts
from bot.store.folders import UnknownSession

if TYPE_CHECKING:
    from bot.slack.router import Router

log = logging.getLogger(__name__)


class BotContext:
    def __init__(
        self,
        registry: ServiceRegistry,
        api: Api,
        me: BotIdentity,
        routes: "Router",
        timeouts: Timeouts,
    ) -> None:
        self.registry, self.api, self.me, self.routes, self.timeouts = (
            registry,
            api,
            me,
            routes,
            timeouts,
        )
        self.people = Directory(api, me, timeouts.directory)
        self.audiences = Audiences(api, self.people, timeouts)
        context = DeliveryContext(
            api, me, self.people, self.audiences, timeouts, routes.result_buttons
        )
        self.deliveries = DeliveryManager(context)
        self.turns = ThreadLocks()
        self._permalinks = Cache(lambda key: api.permalink(*key.split("/")), 600)
        self.tasks: set[asyncio.Task[None]] = set()

    @property
    def language(self) -> Language:
        """For what belongs to no workspace."""
        engine = self.registry.engine_for("D") or next(iter(self.registry.engines.values()), None)
        return engine.language if engine else ENGLISH

    def serves(self, engine: ReviewService, channel: str) -> bool:
        """Threads and schedules outlive the workspace file that put them in their channel."""
        own = engine.workspace.slack.channels
        if channel.startswith("D") or channel in own:
            return True
        others = self.registry.engines.values()
        return not own and all(channel not in e.workspace.slack.channels for e in others)

    async def is_served(self, engine: ReviewService, channel: str) -> bool:
        """As `serves`, and also a group message, where a review may have been taken."""
        return self.serves(engine, channel) or (await self.people.channel(channel)).group_message

    async def permalink(self, channel: str | None, ts: str | None) -> str | None:
        if not (channel and ts):
            return None
        if (url := await self._permalinks.get(f"{channel}/{ts}")) is None:
            self._permalinks.forget(f"{channel}/{ts}")
        return url

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run something until it ends or the bot stops."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def proceed(self, engine: ReviewService, id: str, now: Session | None = None) -> None:
        """Call after any change to a session: show it, and work up to the next gate.

        `now` is the session as the change left it, which saves reading it again.
        """
        self.deliveries.deliver(engine, id, now=now)
        if now is None or now.task:
            self.spawn(self._advance(engine, id))

    async def close(self) -> None:
        while self.tasks:
            for task in self.tasks:
                task.cancel()
            await asyncio.wait(self.tasks)
        await self.deliveries.close()

    async def _advance(self, engine: ReviewService, id: str) -> None:
        pause = self.timeouts.retry
        while True:
            try:
                session = await engine.advance(id)
            except UnknownSession:
                return
            except OutsideError as error:
                # The store itself failed, so not even an error gate could be written.
                log.warning("Session %s is held up and will be tried again: %s", id, error)
                await asyncio.sleep(pause)
                pause = min(pause * 2, self.timeouts.longest_retry)
            else:
                self.deliveries.deliver(engine, id, now=session)
                return

    def _ended(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A background task failed", exc_info=error)
