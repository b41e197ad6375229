"""Carries out requests so that none is acknowledged before it is safe, and none is late."""

import asyncio
import json
import logging
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot.errors import OutsideError, ThothError
from bot.phrases import phrase
from bot.slack.context import BotContext
from bot.slack.inbound import pending
from bot.slack.render.blocks import PEOPLE, Content, Json, naming, paragraph
from bot.slack.requests import SlackRequest, read_request
from bot.slack.router import RegisteredHandler
from bot.workflow.answers import StaleAnswer

log = logging.getLogger(__name__)

_BARE = ("event", "click")
"""Their ack carries no answer."""
_REMEMBERED = 3
_HEAD_START = 0.002
"""Seconds for acks to be sent, before the work on their requests competes with them."""


@dataclass(eq=False)
class _Errand:
    request: SlackRequest
    route: RegisteredHandler
    finished: Future[None] = field(default_factory=Future)
    """Stays open if the bot stops first."""
    passed_on: float = field(default_factory=time.monotonic)


class Dispatcher:
    """Make it on the bot's loop, where the requests are carried out. `receive` runs on another."""

    def __init__(self, context: BotContext) -> None:
        self._context, self._loop = context, asyncio.get_running_loop()
        # Its own, since the shared threads may all be taken by what made a request slow.
        self._writer = ThreadPoolExecutor(1, "inbox")
        self._held: deque[_Errand] = deque()
        self._unsaved: dict[Path, list[_Errand]] = {}
        self._saving: asyncio.Task[None] | None = None
        self._slow_clicks: dict[str, SlackRequest] = {}
        self._took = deque([0.0], maxlen=_REMEMBERED)
        self._early: list[_Errand] | None = []

    async def receive(self, payload: Json) -> Json | None:
        """Returns the ack's body when the request is done, refused, or saved to be finished."""
        context = self._context
        request = read_request(context, payload)
        if (route := context.routes.find(request)) is None:
            return None
        click = _click_key(request)
        if first := self._slow_clicks.get(click):
            # People click again when the bot is behind, which must not put it further behind.
            return await asyncio.shield(asyncio.wrap_future(first.ack))
        errand, ack = _Errand(request, route), asyncio.wrap_future(request.ack)
        self._held.append(errand)
        bare = request.kind in _BARE
        # A bot that is behind saves first: the work on a burst would slow down its own acks.
        if not (bare and route.durable and self._is_behind):
            self._pass_on(errand)
            await asyncio.wait(
                [ack], timeout=context.timeouts.bare_ack if bare else context.timeouts.ack
            )
        if not request.ack.done() and route.durable:
            self._save_soon(errand)
            if click:
                self._slow_clicks[click] = request
                errand.finished.add_done_callback(lambda _: self._slow_clicks.pop(click, None))
        else:
            request.acknowledge()
        return await asyncio.shield(ack)

    async def left_over(self) -> list[tuple[Path, list[Json]]]:
        """What was acknowledged before the last stop. Ask before anything new can come in."""
        folders = [
            pending.inbox_of(engine.workspace) for engine in self._context.registry.engines.values()
        ]
        return [saved for own in folders for saved in await asyncio.to_thread(pending.waiting, own)]

    def begin(self, left_over: Sequence[tuple[Path, list[Json]]]) -> None:
        """What was acknowledged before the last stop goes ahead of what has come since."""
        for saved, payloads in left_over:
            self._replay(saved, payloads)
        early, self._early = self._early, None
        for errand in early or ():
            self._start(errand)

    def close(self) -> None:
        self._writer.shutdown(wait=False)

    def _replay(self, saved: Path, payloads: Sequence[Json]) -> None:
        errands = []
        for payload in payloads:
            request = read_request(self._context, payload)
            request.replayed = True
            request.acknowledge()
            if route := self._context.routes.find(request):
                errands.append(_Errand(request, route))
                self._start(errands[-1])
        self._clear_later(saved, errands)

    def _pass_on(self, *errands: _Errand) -> None:
        """To the bot's loop, after any that came before them."""
        while any(errand in self._held for errand in errands):
            errand = self._held.popleft()
            errand.passed_on = time.monotonic()
            self._loop.call_soon_threadsafe(self._admit, errand)

    def _admit(self, errand: _Errand) -> None:
        if self._early is None:
            self._start(errand)
        else:
            self._early.append(errand)

    def _start(self, errand: _Errand) -> None:
        task = self._context.spawn(_carry_out(errand.request, errand.route))
        task.add_done_callback(partial(self._ended, errand))

    def _ended(self, errand: _Errand, task: asyncio.Task[None]) -> None:
        if errand.route.durable and errand.request.kind in _BARE:
            self._took.append(time.monotonic() - errand.passed_on)
        if not task.cancelled():
            errand.finished.set_result(None)

    @property
    def _is_behind(self) -> bool:
        """The last requests all had to be saved, so waiting would only delay this ack."""
        return min(tuple(self._took)) > self._context.timeouts.bare_ack

    def _save_soon(self, errand: _Errand) -> None:
        engine = errand.request.known_engine or next(iter(self._context.registry.engines.values()))
        self._unsaved.setdefault(pending.inbox_of(engine.workspace), []).append(errand)
        if self._saving is None or self._saving.done():
            self._saving = asyncio.create_task(self._save())

    async def _save(self) -> None:
        """What comes in during one write shares the next, so a burst waits for two at most."""
        loop = asyncio.get_running_loop()
        while self._unsaved:
            folder = next(iter(self._unsaved))
            errands = [e for e in self._unsaved.pop(folder) if not e.request.ack.done()]
            if not (payloads := [errand.request.payload for errand in errands]):
                continue
            try:
                saved = await loop.run_in_executor(self._writer, pending.keep, folder, payloads)
            except OutsideError as error:
                log.warning("A request cannot be saved, so its ack waits for the work: %s", error)
            else:
                self._loop.call_soon_threadsafe(self._clear_later, saved, errands)
                for errand in errands:
                    errand.request.acknowledge()
            loop.call_later(_HEAD_START, self._pass_on, *errands)

    def _clear_later(self, saved: Path, errands: list[_Errand]) -> None:
        self._context.spawn(_clear(saved, errands))


async def _clear(saved: Path, errands: list[_Errand]) -> None:
    """Each request leaves the file when it is done, so that no restart undoes what came later."""
    ends = {asyncio.wrap_future(errand.finished): errand.request.payload for errand in errands}
    while ends:
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        if ends := {end: payload for end, payload in ends.items() if not end.done()}:
            with suppress(OutsideError):  # A full disk must not keep the file from its removal.
                await asyncio.to_thread(pending.leave, saved, list(ends.values()))
    await asyncio.to_thread(pending.leave, saved, [])


def _click_key(request: SlackRequest) -> str:
    """Equal for one person's repeated use of one control. Empty for what is no click."""
    if request.kind != "click":
        return ""
    what = [request.user, request.name, request.text, request.ref and request.ref.block()]
    return json.dumps([*what, request.payload.get("container"), request.state])


async def _carry_out(request: SlackRequest, route: RegisteredHandler) -> None:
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


async def _already_answered(request: SlackRequest, stale: StaleAnswer) -> Content:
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
    name = await request.context.people.name(stale.earlier.actor)
    return Content(words.replace(PEOPLE, name), [paragraph(*naming(words, [stale.earlier.actor]))])
