"""The two ways a payload reaches the app: Socket Mode and signed HTTP."""

import asyncio
import contextlib
import hashlib
import hmac
import json
import secrets
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from bot.sandbox.call_log import CallLog, Delivery
from bot.sandbox.errors import violation
from bot.sandbox.installation import APP_ID
from bot.sandbox.records import Json

MOST_SOCKETS = 10


class AppUnreachable(Exception):
    """The app is not there, or went away before it could answer."""


class Rejected(Exception):
    """The app answered with an HTTP error."""


@dataclass(eq=False)
class _Socket:
    stream: web.WebSocketResponse
    awaited: dict[str, asyncio.Future[Json | None]] = field(default_factory=dict)
    silent: bool = False
    retiring: bool = False


class Sockets:
    def __init__(self, call_log: CallLog) -> None:
        self._call_log = call_log
        self._tickets: set[str] = set()
        self._open: list[_Socket] = []
        self._turn = 0
        self.failing_handshakes = 0

    @property
    def live(self) -> int:
        return sum(not (socket.silent or socket.retiring) for socket in self._open)

    def ticket(self) -> str:
        if len(self._open) >= MOST_SOCKETS:
            raise violation("too_many_connections")
        self._tickets.add(ticket := secrets.token_urlsafe(16))
        return ticket

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if (ticket := request.query.get("ticket")) not in self._tickets:
            raise web.HTTPUnauthorized(text="Ask apps.connections.open for a new address.")
        self._tickets.discard(ticket)
        if self.failing_handshakes:
            self.failing_handshakes -= 1
            self._call_log.touch()
            raise web.HTTPServiceUnavailable
        socket = _Socket(web.WebSocketResponse(autoping=False, timeout=0.2))
        await socket.stream.prepare(request)
        hello = {"num_connections": len(self._open) + 1, "connection_info": {"app_id": APP_ID}}
        await socket.stream.send_json({"type": "hello", **hello})
        self._open.append(socket)
        self._call_log.touch()
        try:
            with contextlib.suppress(ConnectionError):
                await self._listen(socket)
        finally:
            self._open.remove(socket)
            for future in socket.awaited.values():
                if not future.done():
                    future.set_result(None)
            self._call_log.touch()
        return socket.stream

    async def _listen(self, socket: _Socket) -> None:
        async for frame in socket.stream:
            if socket.silent:
                continue
            if frame.type is aiohttp.WSMsgType.PING:
                await socket.stream.pong(frame.data)
            elif frame.type is aiohttp.WSMsgType.TEXT:
                try:
                    ack = json.loads(frame.data)
                    future = socket.awaited.get(ack["envelope_id"])
                except (ValueError, KeyError, TypeError):
                    self._call_log.violation(f"A socket frame is not an ack: {frame.data[:200]}")
                    continue
                if future and not future.done():
                    future.set_result(ack.get("payload") or {})

    async def send(self, delivery: Delivery) -> Json:
        candidates = [socket for socket in self._open if not socket.retiring]
        if not candidates:
            raise AppUnreachable
        self._turn += 1
        socket = candidates[self._turn % len(candidates)]
        if socket.silent:
            raise AppUnreachable
        envelope_id = str(uuid.uuid4())
        envelope = {
            "envelope_id": envelope_id,
            "type": delivery.kind,
            "payload": delivery.payload,
            "accepts_response_payload": delivery.kind != "events_api",
        }
        if delivery.kind == "events_api":
            envelope |= {"retry_attempt": delivery.attempt, "retry_reason": delivery.reason}
        future = socket.awaited[envelope_id] = asyncio.get_running_loop().create_future()
        try:
            await socket.stream.send_json(envelope)
            response: Json | None = await future
        except ConnectionError as error:
            raise AppUnreachable from error
        finally:
            del socket.awaited[envelope_id]
        if response is None:
            raise AppUnreachable
        return response

    async def disconnect(self, reason: str) -> None:
        for socket in list(self._open):
            socket.retiring = True
            with contextlib.suppress(ConnectionError):
                await socket.stream.send_json({"type": "disconnect", "reason": reason})

    def silence(self) -> None:
        for socket in self._open:
            socket.silent = True

    async def close(self) -> None:
        await asyncio.gather(*(socket.stream.close() for socket in self._open))


class SignedHttp:
    def __init__(self, url: str, secret: str) -> None:
        self._url = url
        self._secret = secret

    async def send(self, delivery: Delivery, fault: str | None) -> Json:
        body, content_type = _encode(delivery)
        # The app checks this against its own clock, which tests do not advance.
        stamp = str(int(time.time()) - (600 if fault == "stale_signature" else 0))
        secret = "not the secret" if fault == "bad_signature" else self._secret
        digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256)
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": stamp,
            "X-Slack-Signature": "v0=" + digest.hexdigest(),
        }
        if delivery.attempt:
            headers["X-Slack-Retry-Num"] = str(delivery.attempt)
            headers["X-Slack-Retry-Reason"] = delivery.reason
        try:
            async with aiohttp.request("POST", self._url, data=body, headers=headers) as response:
                text = await response.text()
        except aiohttp.ClientError as error:
            raise AppUnreachable from error
        if response.status != 200:
            raise Rejected(f"HTTP {response.status}")
        with contextlib.suppress(ValueError):
            if isinstance(parsed := json.loads(text), dict):
                return parsed
        return {"text": text} if text else {}


def _encode(delivery: Delivery) -> tuple[str, str]:
    form = "application/x-www-form-urlencoded"
    if delivery.kind == "slash_commands":
        return urlencode(delivery.payload), form
    if delivery.kind == "interactive":
        return urlencode({"payload": json.dumps(delivery.payload)}), form
    return json.dumps(delivery.payload), "application/json"
