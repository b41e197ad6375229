"""Socket Mode and signed HTTP. Bolt only verifies and parses requests."""

import logging
import os
import re
import time
from collections.abc import Awaitable, Callable

from aiohttp import ClientSession, ClientTimeout, TraceConfig, web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.api import Api
from bot.slack.directory import BotIdentity
from bot.slack.render.blocks import Json

log = logging.getLogger(__name__)

Receiver = Callable[[Json], Awaitable[Json | None]]
_READ_BY_BOLT = ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN")
_ANY = re.compile(".*")
_HANDSHAKE_SECONDS = 15
_MISSED_PINGS = 3


def bolt_app(api: Api, me: BotIdentity, signing_secret: str | None, receive: Receiver) -> AsyncApp:
    """Builds a Bolt app that passes every request to `receive`, and acks with its result."""

    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=me.enterprise, team_id=me.team, bot_user_id=me.user, bot_id=me.bot
        )

    async def listen(ack: AsyncAck, body: Json) -> BoltResponse:
        return BoltResponse(status=200, body=await receive(body) or "")

    # These would switch Bolt to OAuth, or have it call auth.test inside the first request.
    hidden = {name: os.environ.pop(name) for name in _READ_BY_BOLT if name in os.environ}
    try:
        app = AsyncApp(
            client=AsyncWebClient(base_url=api.client.base_url, retry_handlers=[]),
            authorize=authorize,
            signing_secret=signing_secret or "",
            request_verification_enabled=signing_secret is not None,
            process_before_response=True,
            # It would also hide that someone deleted one of the bot's messages.
            ignoring_self_events_enabled=False,
            logger=log,
        )
    finally:
        os.environ.update(hidden)
    for register in (app.event, app.command, app.action, app.view):
        register(_ANY)(listen)
    return app


def http_handler(app: AsyncApp) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        try:
            response = await app.async_dispatch(await to_bolt_request(request))
        except (ValueError, TypeError, AttributeError, LookupError):
            raise web.HTTPBadRequest(text="That is not a request from Slack.") from None
        return await to_aiohttp_response(response)

    return handle


class SocketHandler(AsyncSocketModeHandler):
    _opened_at = 0.0

    def connected_since(self) -> float | None:
        """Gives the monotonic time of connecting, or None while disconnected. Thread-safe."""
        client = self.client
        socket, pong = client.current_session, client.last_ping_pong_time
        silent = pong is not None and time.time() - pong > _MISSED_PINGS * client.ping_interval
        down = socket is None or socket.closed or client.stale or silent
        return None if down else self._opened_at

    async def use_each_address_once(self) -> None:
        """Makes the SDK fetch a new address for each handshake, even after a failed one."""

        async def spend(*_: object) -> None:
            self.client.wss_uri = None
            self._opened_at = time.monotonic()

        trace = TraceConfig()
        trace.on_request_start.append(spend)
        trace.on_request_end.append(spend)
        await self.client.aiohttp_client_session.close()
        self.client.aiohttp_client_session = ClientSession(
            trace_configs=[trace], timeout=ClientTimeout(total=_HANDSHAKE_SECONDS)
        )

    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        try:
            await super().handle(client, req)
        except ConnectionError:
            log.info("The socket closed before an ack was sent")


async def socket_handler(app: AsyncApp, api: Api, token: str, ping: float) -> SocketHandler:
    """Creates the handler, with a client of its own, since it runs on another loop than `api`."""
    client = AsyncWebClient(base_url=api.client.base_url, retry_handlers=[])
    handler = SocketHandler(app, token, web_client=client, ping_interval=ping)
    client.proxy = handler.client.proxy = api.client.proxy
    await handler.use_each_address_once()
    return handler
