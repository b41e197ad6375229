"""A manifest, and ways to connect a plain Bolt app to the sandbox."""

from contextlib import asynccontextmanager

from aiohttp import web
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

SCOPES = [
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:write",
    "reactions:write",
    "usergroups:read",
    "users:read",
]
EVENTS = ["app_mention", "app_home_opened", "message.channels", "message.groups", "message.im"]


def manifest(scopes=SCOPES, events=EVENTS):
    command = {"command": "/lunch", "description": "Order lunch", "usage_hint": "[dish]"}
    return {
        "display_information": {"name": "Waiter", "description": "Takes the team's lunch order."},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "slash_commands": [{**command, "should_escape": True}],
        },
        "oauth_config": {"scopes": {"bot": scopes}},
        "settings": {
            "event_subscriptions": {"bot_events": events},
            "interactivity": {"is_enabled": True},
        },
    }


def web_client(slack, token=None):
    return AsyncWebClient(token or slack.bot_token, base_url=slack.api_url, retry_handlers=[])


def bolt_app(slack, **options):
    return AsyncApp(client=web_client(slack), signing_secret=slack.signing_secret, **options)


@asynccontextmanager
async def by_socket(slack, app, **options):
    handler = AsyncSocketModeHandler(app, slack.app_token, **options)
    await handler.connect_async()
    await slack.connected()
    try:
        yield
    finally:
        await handler.close_async()


@asynccontextmanager
async def by_http(slack, app):
    runner = web.AppRunner(app.web_app(), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    await slack.use_http(f"http://127.0.0.1:{runner.addresses[0][1]}/slack/events")
    try:
        yield
    finally:
        await runner.cleanup()


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}


def option(value):
    return {"text": plain(value.title()), "value": value}


def button(action_id, **more):
    return {"type": "button", "action_id": action_id, "text": plain(action_id.title()), **more}


def checkboxes(*values, ticked=()):
    initial = {"initial_options": [option(value) for value in ticked]} if ticked else {}
    options = [option(value) for value in values]
    return {"type": "checkboxes", "action_id": "dishes", "options": options, **initial}


def actions(*elements, **more):
    return {"type": "actions", "elements": list(elements), **more}


def text_input(block_id="note", **more):
    element = {"type": "plain_text_input", "action_id": "text", **more}
    return {"type": "input", "block_id": block_id, "label": plain("Note"), "element": element}


def modal(*blocks, title="Order", **more):
    frame = {"type": "modal", "callback_id": "order", "title": plain(title)}
    return {**frame, "submit": plain("Send"), "blocks": list(blocks), **more}
