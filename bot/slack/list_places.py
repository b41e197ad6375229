"""Draws a list again after one of its buttons has acted, so that it keeps no stale ones.

A *place* is the action id and the value of a click that would draw the list as it is shown, such
as `list 2 archived`. A control carries it in its `block_id`, and a form among what it keeps.
"""

import logging
from dataclasses import replace

from bot.errors import ThothError
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import Json
from bot.slack.requests import SlackRequest

log = logging.getLogger(__name__)


def place_of(request: SlackRequest) -> str:
    """Finds the place of the list that a request came from. Empty if it came from none."""
    [action, *_] = request.payload.get("actions") or [{}]
    return Ref.place_in(action.get("block_id", "")) or str(request.kept.get("place", ""))


def for_form(request: SlackRequest) -> Json:
    """What a form must keep for the list that opened it to be drawn again."""
    return {"place": place_of(request), "response_url": request.payload.get("response_url")}


async def redraw(request: SlackRequest) -> None:
    action, _, value = place_of(request).partition(" ")
    url = request.payload.get("response_url") or request.kept.get("response_url")
    route = request.context.routes.handlers.get(("click", action))
    if route and (url or not request.channel):
        ref = request.ref and Ref(request.ref.workspace)
        click = replace(request, kind="click", text=value, ref=ref, payload={"response_url": url})
        try:
            await route.handler(click)
        except ThothError as error:
            log.warning("A list was not drawn again for %s: %s", request.user, error)
