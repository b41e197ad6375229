"""A review service for each workspace of a deployment, and the model that they share."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence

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
        self.by_name = {w.name: ReviewService(w, self.model, clock=clock) for w in workspaces}

    def __iter__(self) -> Iterator[ReviewService]:
        return iter(self.by_name.values())

    def default(self, among: Iterable[ReviewService] | None = None) -> ReviewService | None:
        """Picks the workspace that the settings name, or else the only one."""
        services = list(self if among is None else among)
        chosen = (self.settings.workspace or "").casefold()
        named = [service for service in services if service.workspace.name.casefold() == chosen]
        return next(iter(named or (services if len(services) == 1 else ())), None)

    async def change_settings(self, **fields: object) -> None:
        """Saves the settings, or raises `ConfigError`. Calls under way to a replaced model fail."""
        before = self.settings
        self.settings = await asyncio.to_thread(self.deployment.change_settings, **fields)
        if self.settings.model_copy(update={"workspace": before.workspace}) != before:
            old = self.model
            self.model = open_model(self.settings, self.deployment.environ, self._progress)
            for service in self:
                service.services.model = self.model
            await old.close()

    async def close(self) -> None:
        for service in self:
            await service.close()
        await self.model.close()
