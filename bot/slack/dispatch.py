"""Carries out requests so that none is acknowledged before it is safe, and none is late."""

import asyncio
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bot.errors import OutsideError, ThothError
from bot.phrases import phrase
from bot.slack.desk import Desk
from bot.slack.drawing.blocks import PEOPLE, Content, Json, naming, paragraph
from bot.slack.inbox import Inbox
from bot.slack.requests import Request, read_request
from bot.slack.routes import Route
from bot.workflow.answers import StaleAnswer

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        # Its own, since the shared threads may all be taken by what made a request slow.
        self._writer = ThreadPoolExecutor(2, "inbox")
        self._slow_clicks: dict[str, Request] = {}

    async def receive(self, payload: Json) -> Json | None:
        """Returns the ack's body when the request is done, refused, or saved to be finished."""
        desk = self._desk
        request = read_request(desk, payload)
        if (route := desk.routes.find(request)) is None:
            return None
        click = _click_key(request)
        if first := self._slow_clicks.get(click):
            # People click again when the bot is behind, which must not put it further behind.
            return await asyncio.shield(first.ack)
        task = desk.spawn(_carry_out(request, route))
        bare = request.kind in ("event", "click")
        await asyncio.wait([request.ack], timeout=desk.pace.bare_ack if bare else desk.pace.ack)
        if not request.ack.done() and route.durable:
            engine = request.known_engine or next(iter(desk.fleet.engines.values()))
            desk.spawn(self._keep(Inbox(engine.workspace), request, task))
            if click:
                self._slow_clicks[click] = request
                task.add_done_callback(lambda _: self._slow_clicks.pop(click, None))
        else:
            request.acknowledge()
        return await asyncio.shield(request.ack)

    async def left_over(self) -> list[tuple[Path, Json]]:
        """What was acknowledged before the last stop. Ask before anything new can come in."""
        inboxes = [Inbox(engine.workspace) for engine in self._desk.fleet.engines.values()]
        return [saved for inbox in inboxes for saved in await asyncio.to_thread(inbox.waiting)]

    def replay(self, saved: Path, payload: Json) -> None:
        desk = self._desk
        request = read_request(desk, payload)
        request.replayed = True
        request.acknowledge()
        if route := desk.routes.find(request):
            desk.spawn(_clear_after(desk.spawn(_carry_out(request, route)), saved))

    async def _keep(self, inbox: Inbox, request: Request, task: asyncio.Task[None]) -> None:
        def keep() -> Path | None:
            return None if request.ack.done() else inbox.keep(request.payload)

        try:
            saved = await asyncio.get_running_loop().run_in_executor(self._writer, keep)
        except OutsideError as error:
            log.warning("A request cannot be saved, so its ack waits until it is done: %s", error)
            return
        request.acknowledge()
        if saved:
            await _clear_after(task, saved)

    def close(self) -> None:
        self._writer.shutdown(wait=False)


def _click_key(request: Request) -> str:
    """Equal for one person's repeated use of one control. Empty for what is no click."""
    if request.kind != "click":
        return ""
    what = [request.user, request.name, request.text, request.ref and request.ref.block()]
    return json.dumps([*what, request.payload.get("container"), request.state])


async def _clear_after(task: asyncio.Task[None], saved: Path) -> None:
    await task
    await asyncio.to_thread(saved.unlink, missing_ok=True)


async def _carry_out(request: Request, route: Route) -> None:
    try:
        await route.handler(request)
    except StaleAnswer as stale:
        if not (request.replayed and stale.earlier and stale.earlier.actor == request.user):
            await request.refuse(await _already_answered(request, stale))
    except ThothError as error:
        await request.refuse(error.message)
    except Exception as error:
        log.exception("The %s %s failed", request.kind, request.name)
        await request.refuse(
            phrase(
                "Thoth ran into a fault of its own ({kind}). Please tell its admin.",
                kind=type(error).__name__,
            )
        )
    except asyncio.CancelledError:
        # The bot is stopping. With no ack, Slack sends an event again.
        request.ack.cancel()
        raise
    request.acknowledge()


async def _already_answered(request: Request, stale: StaleAnswer) -> Content:
    if stale.earlier is None:
        return Content(request.say(stale.message))
    at = stale.earlier.at.astimezone(request.engine.workspace.zone)
    words = request.say(
        phrase(
            "{actor} already answered this on {time}, so nothing was changed.",
            actor=PEOPLE,
            time=f"{at:%Y-%m-%d %H:%M}",
        )
    )
    name = await request.desk.people.name(stale.earlier.actor)
    return Content(words.replace(PEOPLE, name), [paragraph(*naming(words, [stale.earlier.actor]))])
