"""From a command's arguments to the deployment, the sessions or the engine that it works on."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from bot.cli.output import remark
from bot.errors import InputError

if TYPE_CHECKING:
    import asyncio

    from bot.config.deployment import Deployment
    from bot.config.workspace import Workspace
    from bot.review.actions import SessionActions
    from bot.review.service import ReviewService
    from bot.workflow.permissions import Actor

T = TypeVar("T")
_FILE_LIMIT = 1_000_000


def my_id() -> str:
    try:
        return f"cli:{getpass.getuser()}"
    except (KeyError, OSError):
        return "cli:unknown"


def me() -> Actor:
    from bot.workflow.permissions import Actor

    return Actor(my_id(), trusted=True)


def open_deployment(config: Path | None) -> Deployment:
    from bot.config.deployment import Deployment

    return Deployment.open(near=config)


def all_workspaces(deployment: Deployment, config: Path | None) -> tuple[Workspace, ...]:
    return (deployment.workspace(config),) if config else deployment.workspaces()


def open_sessions(config: Path | None) -> SessionActions:
    """For commands that need neither the model nor the warehouse."""
    from bot.review.actions import SessionActions

    return SessionActions(open_deployment(config).workspace(config))


@contextmanager
def running_engine(config: Path | None) -> Iterator[tuple[ReviewService, asyncio.Runner]]:
    import asyncio

    from bot.review.workspaces import ServiceRegistry

    deployment = open_deployment(config)
    registry = ServiceRegistry(deployment, [deployment.workspace(config)], progress=remark)
    (engine,) = registry.engines.values()
    if sys.stderr.isatty():
        engine.listeners.append(_narrator(engine))
    with asyncio.Runner() as runner:
        try:
            yield engine, runner
        finally:
            runner.run(registry.close())


def with_engine(config: Path | None, action: Callable[[ReviewService], Awaitable[T]]) -> T:
    async def acting(engine: ReviewService) -> T:
        return await action(engine)

    with running_engine(config) as (engine, runner):
        return runner.run(acting(engine))


def _narrator(engine: ReviewService) -> Callable[[str], None]:
    said = ""

    def narrate(id: str) -> None:
        nonlocal said
        activity = engine.activity(id)
        if activity and activity.text and activity.text != said:
            said = activity.text
            remark(f"{said} …")

    return narrate


def read_input(file: str, what: str) -> str:
    from bot.files.text import decode, read_text

    if file != "-":
        return read_text(Path(file), what, _FILE_LIMIT)
    data = sys.stdin.buffer.read(_FILE_LIMIT + 1)
    if len(data) > _FILE_LIMIT:
        raise InputError(f"Standard input is larger than the limit of {_FILE_LIMIT:,} bytes.")
    return decode(data, "standard input")
