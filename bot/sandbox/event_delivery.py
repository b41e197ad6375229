"""Hands payloads to the app, times its acks, retries events and injects inbound faults."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal, get_args

from bot.sandbox.call_log import CallLog, Delivery
from bot.sandbox.clock import Clock
from bot.sandbox.records import Json
from bot.sandbox.transports import AppUnreachable, Rejected, SignedHttp, Sockets

InboundFault = Literal["duplicate", "reorder", "retry_only", "bad_signature", "stale_signature"]
RETRY_DELAYS = (60, 300)


class EventDelivery:
    def __init__(self, call_log: CallLog, clock: Clock) -> None:
        self.sockets = Sockets(call_log)
        self.http: SignedHttp | None = None
        self.ack_seconds = 3.0
        self._call_log = call_log
        self._clock = clock
        self._fault: InboundFault | None = None
        self._held: list[Json] = []

    @asynccontextmanager
    async def fault(self, fault: InboundFault) -> AsyncIterator[None]:
        if fault not in get_args(InboundFault):
            raise ValueError(f"Unknown fault {fault!r}: choose among {get_args(InboundFault)}.")
        if fault.endswith("signature") and not self.http:
            raise ValueError("Only HTTP is signed: call use_http first.")
        self._fault = fault
        try:
            yield
        finally:
            self._fault = None
            held, self._held = self._held, []
        for payload in reversed(held):
            await self._deliver_event(payload, None)

    def emit(self, payloads: list[Json]) -> asyncio.Task[None]:
        """Send events in order. The task ends once each is acked or left for a later retry."""
        fault = self._fault
        if fault == "reorder":
            self._held += payloads
            payloads = []

        async def deliver() -> None:
            for payload in payloads:
                await self._deliver_event(payload, fault)

        return self._call_log.spawn(deliver())

    async def request(self, kind: str, payload: Json) -> Delivery:
        """Send something that is never retried."""
        return await self._attempt(Delivery(kind, payload), self._fault)

    async def _deliver_event(self, payload: Json, fault: InboundFault | None) -> None:
        reason = "http_timeout" if self.http else "timeout"
        if fault != "retry_only":
            first = await self._attempt(Delivery("events_api", payload), fault)
            if fault in ("bad_signature", "stale_signature"):
                return
            if first.acked and fault != "duplicate":
                return
            reason = first.failure or reason
        started = self._clock.now()
        second = await self._attempt(Delivery("events_api", payload, 1, reason), None)
        if not second.acked:
            self._call_log.spawn(self._retry_later(second, started))

    async def _retry_later(self, last: Delivery, started: float) -> None:
        for delay in RETRY_DELAYS:
            await self._clock.reach(started + delay)
            retry = Delivery(last.kind, last.payload, last.attempt + 1, last.failure or "")
            if (last := await self._attempt(retry, None)).acked:
                return

    async def _attempt(self, delivery: Delivery, fault: InboundFault | None) -> Delivery:
        forged = fault in ("bad_signature", "stale_signature")
        self._call_log.deliveries.append(delivery)
        try:
            async with asyncio.timeout(self.ack_seconds):
                sending = self.http.send(delivery, fault) if self.http else None
                delivery.response = await (sending or self.sockets.send(delivery))
        except AppUnreachable:
            delivery.failure = "connection_failed"
        except TimeoutError:
            delivery.failure = "http_timeout" if self.http else "timeout"
            self._call_log.violation(f"{delivery.name}: no ack within {self.ack_seconds:g} s")
        except Rejected as error:
            delivery.failure = "http_error"
            if not forged:
                self._call_log.violation(f"{delivery.name}: {error} in place of an ack")
        else:
            delivery.acked = True
            if forged:
                self._call_log.violation(f"{delivery.name}: accepted with a {fault}")
        self._call_log.touch()
        return delivery
