"""From a command's arguments to the deployment or the service that it works on."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bot.cli.output import remark
from bot.errors import InputError

if TYPE_CHECKING:
    import asyncio

    from bot.config.deployment import Deployment
    from bot.config.workspace import Workspace
    from bot.review.service import ReviewService
    from bot.review.session_service import SessionService
    from bot.workflow.permissions import Actor

T = TypeVar("T")
_FILE_LIMIT = 1_000_000


def me() -> Actor:
    from bot.workflow.permissions import Actor

    try:
        return Actor(f"cli:{getpass.getuser()}", trusted=True)
    except (KeyError, OSError):
        return Actor("cli:unknown", trusted=True)


def open_deployment(config: Path | None) -> Deployment:
    from bot.config.deployment import Deployment

    return Deployment.open(near=config)


def all_workspaces(deployment: Deployment, config: Path | None) -> tuple[Workspace, ...]:
    return (deployment.workspace(config),) if config else deployment.workspaces()


def light_service(config: Path | None) -> SessionService:
    """Opens the light service, for commands that need neither the model nor the warehouse."""
    from bot.review.session_service import SessionService

    return SessionService(open_deployment(config).workspace(config))


@contextmanager
def running_service(config: Path | None) -> Iterator[tuple[ReviewService, asyncio.Runner]]:
    import asyncio

    from bot.review.workspaces import ServiceRegistry

    deployment = open_deployment(config)
    registry = ServiceRegistry(deployment, [deployment.workspace(config)], progress=remark)
    (service,) = registry
    if sys.stderr.isatty():
        service.listeners.append(_progress_printer(service))
    with asyncio.Runner() as runner:
        try:
            yield service, runner
        finally:
            runner.run(registry.close())


def with_service(
    config: Path | None, action: Callable[[ReviewService], Coroutine[Any, Any, T]]
) -> T:
    with running_service(config) as (service, runner):
        return runner.run(action(service))


def wait(call: Coroutine[Any, Any, T]) -> T:
    """Runs one call to the service that `light_service` gives."""
    import asyncio

    return asyncio.run(call)


def _progress_printer(service: ReviewService) -> Callable[[str], None]:
    said = ""

    def print_progress(id: str) -> None:
        nonlocal said
        activity = service.activity(id)
        if activity and activity.text and activity.text != said:
            said = activity.text
            remark(f"{said} …")

    return print_progress


def read_input(file: str, what: str) -> str:
    from bot.files.text import decode, read_text

    if file != "-":
        return read_text(Path(file), what, _FILE_LIMIT)
    data = sys.stdin.buffer.read(_FILE_LIMIT + 1)
    if len(data) > _FILE_LIMIT:
        raise InputError(f"Standard input is larger than the limit of {_FILE_LIMIT:,} bytes.")
    return decode(data, "standard input")
