"""Turns a function that blocks into a coroutine function."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def nonblocking(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Runs `function` in a worker thread, so that callers await it."""

    @wraps(function)
    async def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(function, *args, **kwargs)

    return call
