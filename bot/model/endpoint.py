"""The one client, for any server that speaks the OpenAI protocol."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from bot.config.providers import Profile, Thinking
from bot.model import failures
from bot.model.answers import Answer, Broken, NotAnEndpoint, Refusal
from bot.model.client import (
    ContextOverflow,
    ModelError,
    Reply,
    Request,
    T,
    Turn,
    UnusableReply,
    Usage,
)
from bot.model.fairness import FairQueue
from bot.model.manners import Manners
from bot.model.replies import InvalidReply, read_reply, visible
from bot.phrases import phrase

if TYPE_CHECKING:
    from bot.model.wire import Wire

log = logging.getLogger(__name__)

_REPAIRS = 2
_REWORDINGS = 10
_FIRST_PAUSE = 0.25
_REASONING_ROOM = 8192
_CHARACTERS_A_TOKEN = 4
_CUT_OFF = "it was cut off; keep it much shorter"


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str | None
    profile: Profile
    key: str = field(default="", repr=False)
    thinking: Thinking | None = None
    ca_file: Path | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


class _Anything(BaseModel):
    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls()


@dataclass
class _Call:
    """What one `ask` has used so far."""

    started: float = field(default_factory=time.monotonic)
    spent: Usage = field(default_factory=Usage)

    @property
    def usage(self) -> Usage:
        return replace(self.spent, seconds=time.monotonic() - self.started)


class EndpointModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._model = endpoint.model
        self._manners = Manners.of(endpoint.profile, endpoint.thinking)
        self._queue = FairQueue(endpoint.profile.concurrency)
        self._wire: Wire | None = None
        self._opening = asyncio.Lock()
        self._closed = False

    @property
    def name(self) -> str:
        return self._model or self._endpoint.host

    @property
    def small(self) -> bool:
        return self._endpoint.profile.small

    @property
    def context_tokens(self) -> int:
        return self._endpoint.profile.context_tokens

    async def ask(self, request: Request[T]) -> Reply[T]:
        async with self._queue.turn(request.owner, request.on_queue):
            call = _Call()
            with self._in_words(call):
                async with asyncio.timeout(self._endpoint.profile.timeout_seconds):
                    return Reply(await self._valid_reply(request, call), call.usage)

    async def warm(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        try:
            await self.wire()  # which loads the client library
            if self._endpoint.profile.warm:
                await self.read(system, examples)
        except ModelError as error:
            log.warning("The prompt could not be read ahead: %s", error)

    async def check(self) -> None:
        await self.read("")

    async def read(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        """Send this prefix and ask for next to nothing back."""
        tokens = 1 if system else 16  # some hosted models refuse a smaller limit
        turns = (Turn("user", "Say OK."),)
        request = Request(system, turns, _Anything, tokens, plain=True, examples=examples)
        async with self._queue.turn(""):
            call = _Call()
            with self._in_words(call):
                async with asyncio.timeout(self._endpoint.profile.timeout_seconds):
                    await self._answer(request, call)

    async def close(self) -> None:
        self._closed = True
        async with self._opening:
            if self._wire:
                await self._wire.close()

    async def wire(self) -> "Wire":
        async with self._opening:
            if self._closed:
                raise failures.closed()
            if self._wire is None:
                self._wire = await asyncio.to_thread(_open_wire, self._endpoint)
            return self._wire

    @contextmanager
    def _in_words(self, call: _Call) -> Iterator[None]:
        endpoint = self._endpoint
        try:
            try:
                yield
            except (Refusal, Broken, NotAnEndpoint) as failure:
                raise failures.worded(failure, endpoint.host, self.name, endpoint.key) from None
            except TimeoutError:
                raise ModelError(
                    phrase(
                        "The model did not finish within {seconds} seconds. Try again.",
                        seconds=endpoint.profile.timeout_seconds,
                    )
                ) from None
        except ModelError as error:
            error.usage = call.usage
            raise

    async def _valid_reply(self, request: Request[T], call: _Call) -> T:
        attempt = request
        faults: list[str] = []
        while len(faults) <= _REPAIRS and faults.count(_CUT_OFF) < 2:
            try:
                answer = await self._answer(attempt, call)
            except (ContextOverflow, Refusal) as error:
                # It is the quoted bad reply that does not fit, not the caller's prompt.
                if attempt.turns != request.turns and failures.is_overflow(error):
                    break
                raise
            if answer.declined:
                raise failures.declined()
            said = visible(answer.text, request.stop)
            cut_off = answer.finish == "length" and said == visible(answer.text)
            room = self._manners.room
            if cut_off or not said:
                self._make_room(answer)
            try:
                if cut_off:
                    raise InvalidReply(_CUT_OFF)
                return read_reply(
                    answer.text, request.reply, plain=request.plain, stop=request.stop
                )
            except InvalidReply as fault:
                faults.append(str(fault))
                # A small model that runs on is going round in circles, and would do so again.
                if cut_off and said and self.small and self._manners.room == room:
                    break
                attempt = _repair(request, said, faults)
        raise _unusable(faults[-1])

    def _make_room(self, answer: Answer) -> None:
        """Reasoning counts against the limit, so a model that turns out to reason gets room."""
        hidden = answer.finish == "length" and not answer.text
        reasoned = answer.reasoned or hidden or visible(answer.text) != answer.text.strip()
        room = min(_REASONING_ROOM, self.context_tokens // 2)
        if reasoned and self._manners.room < room:
            self._manners = replace(self._manners, room=room)

    async def _answer(self, request: Request[Any], call: _Call) -> Answer:
        """One completion, through refusals of an option and failures that pass."""
        profile = self._endpoint.profile
        size = len(request.system) + sum(
            len(turn.text) for turn in (*request.examples, *request.turns)
        )
        if size // _CHARACTERS_A_TOKEN > profile.context_tokens:
            raise failures.overflow()
        tried, retries = [self._manners], 0
        while True:
            body: dict[str, Any] = {}
            try:
                body = tried[-1].body(await self._model_name(), request)
                answer = await (await self.wire()).complete(body, _shower(request))
                break
            except (Refusal, Broken) as failure:
                if other := _reworded(failure, body, tried):
                    tried.append(other)
                    continue
                pause = getattr(failure, "retry_after", None) or _FIRST_PAUSE * 3**retries
                late = call.usage.seconds + pause >= profile.timeout_seconds
                if late or retries >= profile.retries or not failures.may_pass(failure):
                    raise
                retries += 1
                await asyncio.sleep(pause)
        if len(tried) > 1:
            self._manners = tried[-1]
        call.spent += Usage(1, answer.prompt_tokens, answer.completion_tokens)
        if profile.cuts_prompts and (answer.prompt_tokens or 0) >= profile.context_tokens - 1:
            raise failures.overflow()
        return answer

    async def _model_name(self) -> str:
        if self._model is None:
            served = await (await self.wire()).models()
            if len(served) != 1:
                raise ModelError(
                    phrase(
                        "No model is chosen. An admin should set `model` or THT_MODEL to one "
                        "that {host} offers ({models}).",
                        host=self._endpoint.host,
                        models=", ".join(served[:8]) or "-",
                    )
                )
            self._model = served[0]
        return self._model


def _open_wire(endpoint: Endpoint) -> "Wire":
    from bot.model.wire import Wire

    try:
        return Wire(endpoint.url, endpoint.key, endpoint.profile.key_header, endpoint.ca_file)
    except OSError:
        raise ModelError(
            phrase(
                "{path} is missing or is not a PEM certificate. "
                "An admin should check `ca_file` in the settings.",
                path=str(endpoint.ca_file),
            )
        ) from None


def _shower(request: Request[Any]) -> Callable[[str], None]:
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if request.on_text and (said := visible(text, request.stop)) != shown:
            shown = said
            request.on_text(said)

    return show


def _reworded(
    failure: Refusal | Broken, body: dict[str, Any], tried: list[Manners]
) -> Manners | None:
    if not body or len(tried) > _REWORDINGS:
        return None
    if not isinstance(failure, Refusal) or not failures.is_about_wording(failure):
        return None
    return next((m for m in tried[-1].alternatives(failure.clues, body) if m not in tried), None)


def _repair(request: Request[T], said: str, faults: list[str]) -> Request[T]:
    """Only the latest bad reply is quoted. At temperature 0 a second try would repeat it."""
    temperature = max(request.temperature, 0.3 * (len(faults) - bool(said)))
    if not said:
        return replace(request, temperature=temperature)
    quoted = Turn("assistant", said[:300] if faults[-1] == _CUT_OFF else said)
    advice = Turn("user", f"That reply cannot be used: {faults[-1]}. Reply again.")
    return replace(request, turns=(*request.turns, quoted, advice), temperature=temperature)


def _unusable(fault: str) -> UnusableReply:
    if fault == _CUT_OFF:
        return UnusableReply(
            phrase("The model's reply ran too long and was cut off. Try again, or ask for less.")
        )
    return UnusableReply(
        phrase("The model's replies could not be understood. Try again, or use other words.")
    )
