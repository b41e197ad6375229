"""Starts, warms up and shuts down the bot, for `serve` and `demo`."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from aiohttp import web

from bot.errors import OutsideError, ThothError
from bot.review.workspaces import ServiceRegistry
from bot.server.health import monitoring_routes
from bot.slack.service import SlackBot

log = logging.getLogger(__name__)


@asynccontextmanager
async def hosting(
    registry: ServiceRegistry,
    *,
    http_port: int | None = None,
    status_port: int | None = None,
    host: str = "127.0.0.1",
) -> AsyncIterator[SlackBot]:
    async with AsyncExitStack() as stack:
        stack.push_async_callback(registry.close)
        bot = SlackBot(registry)
        routes = monitoring_routes(registry, lambda: bot.connected)
        stack.push_async_callback(bot.stop)
        try:
            if status_port:
                application = web.Application()
                application.add_routes(routes)
                runner = web.AppRunner(application, access_log=None)
                await runner.setup()
                stack.push_async_callback(runner.cleanup)
                await web.TCPSite(runner, host, status_port).start()
            else:
                bot.web_app.add_routes(routes)
            await bot.start(http_port, host)
        except OSError as error:
            raise OutsideError(f"Cannot listen on {host}: {error}. Choose another port.") from None
        warming = asyncio.create_task(_warm(registry))
        stack.callback(warming.cancel)
        yield bot


async def _warm(registry: ServiceRegistry) -> None:
    for name, service in registry.by_name.items():
        try:
            await service.warm()
        except ThothError as error:
            log.warning("Workspace %s is not ready: %s", name, error)


async def until_signal(work: Coroutine[None, None, None]) -> None:
    """Run `work` until it ends, or until SIGTERM or Ctrl-C cancels it."""
    task, loop = asyncio.create_task(work), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, task.cancel)
    with suppress(asyncio.CancelledError):
        await task
