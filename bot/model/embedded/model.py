"""The model that Thoth runs itself: llama.cpp in a child process, asked like any endpoint."""

import asyncio
import importlib
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from bot.config.cache import cache_folder
from bot.config.providers import PROFILES, Thinking
from bot.config.settings import Embedded
from bot.model.embedded.process import ServerProcess
from bot.model.embedded.prompt_cache import PromptCache, private_folder
from bot.model.openai import errors
from bot.model.openai.client import Endpoint, EndpointModel
from bot.model.queue import FairQueue
from bot.model.types import ModelError, ModelRequest, Progress, Reply, T, Turn
from bot.phrases import Phrase, phrase

log = logging.getLogger(__name__)

R = TypeVar("R")

_CHECK_TOKENS = 16


@dataclass(frozen=True)
class _Running:
    process: ServerProcess
    model: EndpointModel
    prefixes: PromptCache


class EmbeddedModel:
    def __init__(
        self,
        settings: Embedded,
        thinking: Thinking | None,
        environ: Mapping[str, str],
        progress: Progress | None = None,
    ) -> None:
        self._settings, self._thinking = settings, thinking or "off"
        self._environ = {**os.environ, **environ}
        self._progress = progress or log.info
        self._stage = "Starting"
        self._waiting: list[Progress] = []
        self._queue = FairQueue(1)
        self._name = settings.path.stem if settings.path else "embedded"
        self._starting: asyncio.Task[_Running] | None = None
        self._running: _Running | None = None
        self._closed = False

    @property
    def name(self) -> str:
        return self._name

    @property
    def small(self) -> bool:
        return True

    @property
    def context_tokens(self) -> int:
        return self._settings.context_tokens

    @property
    def pid(self) -> int | None:
        return self._running.process.pid if self._running else None

    async def ask(self, request: ModelRequest[T]) -> Reply[T]:
        async def asked(running: _Running) -> Reply[T]:
            clock = asyncio.get_running_loop().time
            started = clock()
            await running.prefixes.load(request.system, request.examples)
            reply = await running.model.ask(replace(request, on_queue=None))
            return Reply(reply.value, replace(reply.usage, seconds=clock() - started))

        if request.on_starting and self._running is None:
            await self._wait_for_start(request.on_starting)
        async with self._queue.turn(request.owner, request.on_queue):
            return await self._with_process(asked)

    async def warm(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        try:
            async with self._queue.turn(""):
                await self._with_process(lambda running: running.prefixes.load(system, examples))
        except ModelError as error:
            log.warning("The prompt could not be read ahead: %s", error)

    async def check(self) -> Phrase | None:
        async with self._queue.turn(""):
            return await self._with_process(lambda running: running.model.check(_CHECK_TOKENS))

    async def close(self) -> None:
        self._closed = True
        starting, self._starting = self._starting, None
        if starting:
            starting.cancel()
            await asyncio.wait([starting])
        await self._stop()

    async def _wait_for_start(self, tell: Progress) -> None:
        self._waiting.append(tell)
        try:
            tell(self._stage)
            await self._started()
        finally:
            self._waiting.remove(tell)
        tell("")

    def _report(self, stage: str) -> None:
        self._stage = stage
        for tell in (self._progress, *self._waiting):
            tell(stage)

    async def _with_process(self, work: Callable[[_Running], Awaitable[R]]) -> R:
        """Runs `work` on the server, which is restarted once if it crashes."""
        for _ in range(2):
            running = await self._started()
            try:
                return await work(running)
            except ModelError:
                if running.process.alive:
                    raise
                if self._closed:
                    raise errors.closed() from None
                log.warning("The embedded model's process ended unexpectedly")
        raise _stopped()

    async def _started(self) -> _Running:
        if self._closed:
            raise errors.closed()
        if self._running and self._running.process.alive:
            return self._running
        if self._starting is None or self._starting.done():
            self._starting = asyncio.create_task(self._start())
            self._starting.add_done_callback(lambda task: task.cancelled() or task.exception())
        # Waiting, unlike awaiting, lets a download outlive the call that somebody stopped.
        starting = self._starting
        await asyncio.wait([starting])
        if starting.cancelled():
            raise errors.closed()
        return starting.result()

    async def _start(self) -> _Running:
        await self._stop()
        folder = private_folder(cache_folder(self._environ))
        process = ServerProcess(self._settings, self._environ, folder)
        try:
            # The client library loads while the model does.
            loading = asyncio.to_thread(importlib.import_module, "bot.model.openai.http")
            await asyncio.gather(process.ready(self._report), loading)
            profile = PROFILES["llamacpp"].model_copy(
                update={
                    "context_tokens": self._settings.context_tokens,
                    "timeout_seconds": self._settings.timeout_seconds,
                    "retries": 1,
                }
            )
            url = f"{process.address}/v1"
            model = EndpointModel(Endpoint(url, process.name, profile, process.key, self._thinking))
            prefixes = PromptCache(folder, model, process.address, Path(process.path))
        except BaseException:
            await process.end()
            raise
        self._name, self._running = process.name, _Running(process, model, prefixes)
        return self._running

    async def _stop(self) -> None:
        running, self._running = self._running, None
        if running:
            await running.process.end()
            await running.model.close()


def _stopped() -> ModelError:
    return ModelError(
        phrase("The built-in model stopped, perhaps for lack of memory. Try again to restart it.")
    )
