"""Counts what one trial asks of the model, also while other trials run beside it."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from bot.model.types import ModelError, ModelRequest, Usage, prefix_text


@dataclass
class Meter:
    usage: Usage = field(default_factory=Usage)
    prefix_tokens: float = 0
    """The part of the prompts' tokens that is their fixed prefix, going by its characters."""
    outage: ModelError | None = None
    """A failure that says nothing about the model's skill, and so must not be scored."""
    samples: Counter[str] = field(default_factory=Counter)
    """How often each prompt was asked at a temperature."""
    _depths: dict[asyncio.Task[Any] | None, int] = field(default_factory=dict)

    @property
    def calls_in_sequence(self) -> int:
        """The longest chain of calls of which each waited for the one before."""
        return max(self._depths.values(), default=0)

    def calls_before(self, request: ModelRequest[Any]) -> int:
        """The length of the chain that a call continues.

        It goes by tasks, not by time, since a cached reply takes none. A further turn follows its
        own task's calls. A new conversation also follows those of the tasks that have ended.
        """
        own, is_new = asyncio.current_task(), len(request.turns) == 1
        earlier = (t for t in self._depths if t is own or (is_new and t and t.done()))
        return max((self._depths[task] for task in earlier), default=0)

    def add(self, request: ModelRequest[Any], usage: Usage, calls_before: int) -> None:
        self.usage += usage
        self._depths[asyncio.current_task()] = calls_before + usage.calls
        prefix = len(prefix_text(request.system, request.examples))
        whole = prefix + sum(len(turn.text) for turn in request.turns)
        self.prefix_tokens += (usage.prompt_tokens or 0) * prefix / max(whole, 1)


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


def current_meter() -> Meter:
    return _meter.get() or Meter()


@contextmanager
def metered() -> Iterator[Meter]:
    """Gives the calls in this block a meter of their own. An outer one learns only of an outage."""
    outer, meter = current_meter(), Meter()
    token = _meter.set(meter)
    try:
        yield meter
    finally:
        _meter.reset(token)
        outer.outage = outer.outage or meter.outage
