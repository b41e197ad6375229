"""The two ways in: Socket Mode and signed HTTP. Bolt verifies and unwraps; nothing else is its."""

import logging
import os
import re
from collections.abc import Awaitable, Callable

from aiohttp import web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.api import Api
from bot.slack.drawing.blocks import Json
from bot.slack.people import Identity

log = logging.getLogger(__name__)

Receiver = Callable[[Json], Awaitable[Json | None]]
_READ_BY_BOLT = ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN")
_ANY = re.compile(".*")


def bolt_app(api: Api, me: Identity, signing_secret: str | None, receive: Receiver) -> AsyncApp:
    """Listeners finish before the ack, and there is one for everything, so all is acked."""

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


class _SocketHandler(AsyncSocketModeHandler):
    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        try:
            await super().handle(client, req)
        except ConnectionError:
            log.info("The socket closed before an ack was sent")


async def socket_handler(
    app: AsyncApp, api: Api, token: str, ping: float
) -> AsyncSocketModeHandler:
    """It belongs to the loop that makes it, and so cannot share the connections of `api`."""
    client = AsyncWebClient(base_url=api.client.base_url, retry_handlers=[])
    handler = _SocketHandler(app, token, web_client=client, ping_interval=ping)
    client.proxy = handler.client.proxy = api.client.proxy
    return handler
