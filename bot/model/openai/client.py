"""The client for any server that speaks the OpenAI protocol."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from bot.config.providers import ProviderProfile, Thinking
from bot.model.openai import errors, prompt_truncation
from bot.model.openai.request_options import RequestOptions
from bot.model.openai.response import Completion, ConnectionFailure, NotAnEndpoint, Unfinished
from bot.model.openai.retries import pause_before_retry
from bot.model.openai.server_error import ServerError
from bot.model.queue import FairQueue
from bot.model.structured_output import InvalidReply, read_reply, visible
from bot.model.types import (
    ContextOverflow,
    ModelError,
    ModelRequest,
    Reply,
    T,
    Turn,
    UnusableReply,
    Usage,
)
from bot.phrases import Phrase, phrase

if TYPE_CHECKING:
    from bot.model.openai.http import HttpClient

log = logging.getLogger(__name__)

_MOST_RETRIES_AFTER_INVALID = 2
_MOST_OPTION_CHANGES = 16
_CHECK_TOKENS = 1024
"""A model that reasons first needs far more than the one word that a check asks for."""
_LISTING_SECONDS = 5
_REASON_SHOWN = 80
_CHARACTERS_A_TOKEN = 4
_CUT_OFF = "it was cut off; keep it much shorter"


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str | None
    profile: ProviderProfile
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

    retries: int
    """How often each of its completions may be tried again."""
    started: float = field(default_factory=time.monotonic)
    spent: Usage = field(default_factory=Usage)

    @property
    def usage(self) -> Usage:
        return replace(self.spent, seconds=time.monotonic() - self.started)


class EndpointModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._model = endpoint.model
        self._options = RequestOptions.of(endpoint.profile, endpoint.thinking)
        self._queue = FairQueue(endpoint.profile.concurrency)
        self._http: HttpClient | None = None
        self._opening = asyncio.Lock()
        self._closed = asyncio.Event()

    @property
    def name(self) -> str:
        return self._model or self._endpoint.host

    @property
    def small(self) -> bool:
        return self._endpoint.profile.small

    @property
    def context_tokens(self) -> int:
        return self._endpoint.profile.context_tokens

    async def ask(self, request: ModelRequest[T]) -> Reply[T]:
        async with (
            self._queue.turn(request.owner, request.on_queue),
            self._call(self._endpoint.profile.retries) as call,
        ):
            return Reply(await self._valid_reply(request, call), call.usage)

    async def warm(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        try:
            await self.http()  # which loads the client library
            if self._endpoint.profile.warm:
                await self.read(system, examples)
        except ModelError as error:
            log.warning("The prompt could not be read ahead: %s", error)

    async def check(self, tokens: int = _CHECK_TOKENS) -> Phrase | None:
        await self.read("", tokens=tokens)
        return self._thinking_notice()

    async def read(self, system: str, examples: tuple[Turn, ...] = (), tokens: int = 1) -> None:
        """Sends this prefix, and asks for a reply of only a few tokens."""
        turns = (Turn("user", "Say OK."),)
        request = ModelRequest(system, turns, _Anything, tokens, plain=True, examples=examples)
        async with self._queue.turn(""), self._call(min(self._endpoint.profile.retries, 1)) as call:
            await self._answer(request, call)

    async def close(self) -> None:
        self._closed.set()
        async with self._opening:
            if self._http:
                await self._http.close()

    async def http(self) -> "HttpClient":
        async with self._opening:
            if self._closed.is_set():
                raise errors.closed()
            if self._http is None:
                self._http = await asyncio.to_thread(_open_http, self._endpoint)
            return self._http

    @asynccontextmanager
    async def _call(self, retries: int) -> AsyncIterator[_Call]:
        """Enforces a call's deadline, and turns its failure into a `ModelError` for people."""
        call, seconds = _Call(retries), self._endpoint.profile.timeout_seconds
        try:
            try:
                async with asyncio.timeout(seconds):
                    yield call
            except ServerError as refusal:
                raise await self._explained(refusal) from None
            except (ConnectionFailure, NotAnEndpoint) as failure:
                said = self._quoted(failure)
                raise errors.unanswered(failure, self._endpoint.host, said) from None
            except TimeoutError:
                raise ModelError(
                    phrase(
                        "The model did not finish within {seconds} seconds. Try again.",
                        seconds=seconds,
                    )
                ) from None
        except ModelError as error:
            error.usage = call.usage
            raise

    def _quoted(self, failure: Exception) -> str:
        return errors.quoted(failure, errors.secrets_of(self._endpoint.key, self._endpoint.url))

    async def _explained(self, refusal: ServerError) -> ModelError:
        endpoint, said = self._endpoint, self._quoted(refusal)
        kind = refusal.kind(endpoint.profile.quota_per_minute)
        if kind == "address" and refusal.status == 404 and self._model:
            if refusal.names(self._model):
                return errors.no_model(endpoint.host, self._model, said)
            # A server that lists its models is at the right address.
            with suppress(ServerError, ConnectionFailure, NotAnEndpoint, TimeoutError):
                async with asyncio.timeout(_LISTING_SECONDS):
                    served = await (await self.http()).models()
                if self._model not in served:
                    return errors.no_model(endpoint.host, self._model, said, served)
        if kind == "option" and self._options.must_think:
            return errors.thinking_refused(self.name, str(endpoint.thinking), said)
        return errors.refused(refusal, kind, endpoint.host, self.name, said)

    def _thinking_notice(self) -> Phrase | None:
        """Returns a notice if the server refused `thinking: off`, which alone may be dropped."""
        asked = RequestOptions.of(self._endpoint.profile, self._endpoint.thinking)
        if self._options.thinking == asked.thinking:
            return None
        return phrase("{model} refuses `thinking: off`, so it may reason.", model=self.name)

    async def _valid_reply(self, request: ModelRequest[T], call: _Call) -> T:
        attempt = request
        faults: list[str] = []
        while len(faults) <= _MOST_RETRIES_AFTER_INVALID and faults.count(_CUT_OFF) < 2:
            try:
                answer = await self._answer(attempt, call)
            except ContextOverflow:
                # It is the quoted bad reply that does not fit, not the caller's prompt.
                if attempt.turns != request.turns:
                    break
                raise
            if answer.ending == "declined":
                raise errors.declined(answer.reason[:_REASON_SHOWN])
            said = visible(answer.text)
            cut_off = answer.ending == "length"
            allowed = self._options.reasoning_tokens
            if cut_off or not said:
                self._allow_for_reasoning(answer)
            try:
                if cut_off:
                    raise InvalidReply(_CUT_OFF)
                return read_reply(answer.text, request.reply, plain=request.plain)
            except InvalidReply as fault:
                faults.append(str(fault))
                if (
                    cut_off
                    and said
                    and not request.retry_if_cut_off
                    and self._options.reasoning_tokens == allowed
                ):
                    break
                attempt = _retry_request(request, said, faults)
        raise _unusable(faults[-1])

    def _allow_for_reasoning(self, answer: Completion) -> None:
        hidden = answer.ending == "length" and not answer.text
        if answer.reasoned or hidden or visible(answer.text) != answer.text.strip():
            self._options = self._options.with_reasoning_tokens()

    async def _answer(self, request: ModelRequest[Any], call: _Call) -> Completion:
        """Gets one completion, retrying after a refused option or a temporary failure."""
        profile, level = self._endpoint.profile, self._endpoint.thinking
        if self._options.must_think and level not in profile.thinking:
            raise errors.thinking_refused(self.name, str(level))
        size = len(request.system) + sum(
            len(turn.text) for turn in (*request.examples, *request.turns)
        )
        if size // _CHARACTERS_A_TOKEN > profile.context_tokens:
            raise errors.overflow()
        tried, retried = [self._options], 0
        while True:
            body: dict[str, Any] = {}
            try:
                body = tried[-1].body(await self._model_name(), request)
                answer = await self._complete(body, _text_listener(request), call)
                await self._check_prompt(body, tried[-1].token_cap, answer, call)
                break
            except (ServerError, ConnectionFailure) as failure:
                if isinstance(failure, ServerError) and failure.kind() == "overflow":
                    raise errors.overflow(self._quoted(failure)) from None
                if other := _next_options(failure, body, tried):
                    tried.append(other)
                    continue
                pause = pause_before_retry(failure, retried, profile)
                left = profile.timeout_seconds - call.usage.seconds
                if pause is None or pause >= left or retried >= call.retries:
                    raise
                retried += 1
                await self._pause(pause)
        if len(tried) > 1:
            self._options = tried[-1]
            if tried[-1].thinking != tried[0].thinking:
                log.warning("%s", self._thinking_notice())
        return answer

    async def _complete(
        self, body: dict[str, Any], on_text: Callable[[str], None], call: _Call
    ) -> Completion:
        answer = await (await self.http()).complete(body, on_text)
        call.spent += Usage(1, answer.prompt_tokens, answer.completion_tokens)
        if answer.ending == "unfinished":
            raise Unfinished(f"finish_reason: {answer.reason or 'none'}")
        return answer

    async def _check_prompt(
        self, body: dict[str, Any], token_cap: str, answer: Completion, call: _Call
    ) -> None:
        profile, counted = self._endpoint.profile, answer.prompt_tokens or 0
        cuts = profile.cuts_prompts or answer.from_ollama
        if cuts and prompt_truncation.may_be_cut(body, counted, profile.context_tokens):
            longer = prompt_truncation.lengthened(body, token_cap)
            again = await self._complete(longer, lambda _: None, call)
            if prompt_truncation.was_cut(counted, again.prompt_tokens):
                raise errors.cut_prompt(self._endpoint.host, counted)

    async def _pause(self, seconds: float) -> None:
        """Waits that long, or until the model is closed."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed.wait(), seconds)

    async def _model_name(self) -> str:
        if self._model is None:
            served = await (await self.http()).models()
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


def _open_http(endpoint: Endpoint) -> "HttpClient":
    from bot.model.openai.http import HttpClient

    try:
        return HttpClient(endpoint.url, endpoint.key, endpoint.profile.key_header, endpoint.ca_file)
    except OSError:
        raise ModelError(
            phrase(
                "{path} is missing or is not a PEM certificate. "
                "An admin should check `ca_file` in the settings.",
                path=str(endpoint.ca_file),
            )
        ) from None


def _text_listener(request: ModelRequest[Any]) -> Callable[[str], None]:
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if request.on_text and (said := visible(text)) != shown:
            shown = said
            request.on_text(said)

    return show


def _next_options(
    failure: ServerError | ConnectionFailure, body: dict[str, Any], tried: list[RequestOptions]
) -> RequestOptions | None:
    if not body or len(tried) > _MOST_OPTION_CHANGES:
        return None
    if not isinstance(failure, ServerError) or failure.kind() != "option":
        return None
    return next(
        (m for m in tried[-1].alternatives(failure.error_text, body) if m not in tried), None
    )


def _retry_request(request: ModelRequest[T], said: str, faults: list[str]) -> ModelRequest[T]:
    """Quotes the latest bad reply with its fault, and raises the temperature to avoid a repeat."""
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
