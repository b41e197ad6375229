"""Queues model calls so that someone with many cannot keep the others waiting."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import zip_longest


@dataclass(eq=False)
class _Ticket:
    place: int | None = None
    moved: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    """Serves owners in rotation, and each owner's calls in order."""

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._waiting: dict[str, deque[_Ticket]] = {}

    @asynccontextmanager
    async def turn(
        self, owner: str, on_place: Callable[[int], None] | None = None
    ) -> AsyncIterator[None]:
        ticket = _Ticket()
        self._waiting.setdefault(owner, deque()).append(ticket)
        try:
            self._advance()
            while True:
                await ticket.moved.wait()
                ticket.moved.clear()
                if on_place:
                    on_place(ticket.place or 0)
                if ticket.place == 0:
                    break
            yield
        finally:
            self._leave(owner, ticket)

    def _leave(self, owner: str, ticket: _Ticket) -> None:
        tickets = self._waiting.pop(owner, deque()) if ticket.place == 0 else self._waiting[owner]
        if ticket.place == 0:
            self._free += 1
            # Whoever was just served goes behind those who came in the meantime.
            self._waiting[owner] = tickets
        else:
            tickets.remove(ticket)
        if not tickets:
            del self._waiting[owner]
        self._advance()

    def _advance(self) -> None:
        while self._free and self._waiting:
            owner = next(iter(self._waiting))
            tickets = self._waiting.pop(owner)
            self._free -= 1
            _move(tickets.popleft(), 0)
            if tickets:
                self._waiting[owner] = tickets
        rounds = zip_longest(*self._waiting.values())
        for place, ticket in enumerate((t for tickets in rounds for t in tickets if t), 1):
            _move(ticket, place)


def _move(ticket: _Ticket, place: int) -> None:
    if ticket.place != place:
        ticket.place = place
        ticket.moved.set()
