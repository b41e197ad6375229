"""A deployment at work: an engine for each workspace, and the one model that they share."""

import asyncio
from collections.abc import Sequence

from bot.config.deployment import Deployment
from bot.config.workspace import Workspace
from bot.model.factory import open_model
from bot.model.types import Model, Progress
from bot.review.repository import Clock, utc_now
from bot.review.service import ReviewService


class ServiceRegistry:
    def __init__(
        self,
        deployment: Deployment,
        workspaces: Sequence[Workspace],
        *,
        model: Model | None = None,
        progress: Progress | None = None,
        clock: Clock = utc_now,
    ) -> None:
        self.deployment, self.clock = deployment, clock
        self.settings = deployment.settings()
        self._progress = progress
        self.model = model or open_model(self.settings, deployment.environ, progress)
        self.engines = {w.name: ReviewService(w, self.model, clock=clock) for w in workspaces}

    def engine_for(self, channel: str) -> ReviewService | None:
        """The workspace that names the channel; else one that serves every channel.

        Direct messages cannot be named ahead, so they go to the default workspace.
        """
        engines = list(self.engines.values())
        for engine in engines:
            if channel in engine.workspace.slack.channels:
                return engine
        if not channel.startswith("D"):
            engines = [engine for engine in engines if not engine.workspace.slack.channels]
        chosen = (self.settings.workspace or "").casefold()
        default = [engine for engine in engines if engine.workspace.name.casefold() == chosen]
        return next(iter(default or (engines if len(engines) == 1 else ())), None)

    async def change_settings(self, **fields: object) -> None:
        """Raises `ConfigError`. A call to a replaced model fails, and its session offers Retry."""
        before = self.settings
        self.settings = await asyncio.to_thread(self.deployment.change_settings, **fields)
        if self.settings.model_copy(update={"workspace": before.workspace}) != before:
            old = self.model
            self.model = open_model(self.settings, self.deployment.environ, self._progress)
            for engine in self.engines.values():
                engine.services.model = self.model
            await old.close()

    async def close(self) -> None:
        for engine in self.engines.values():
            await engine.close()
        await self.model.close()
