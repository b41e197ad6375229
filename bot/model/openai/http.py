"""Makes single HTTP calls to an endpoint, and turns the client library's errors into ours."""

import ipaddress
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from bot.model.openai.response import (
    Completion,
    ConnectionFailure,
    NotAnEndpoint,
    Unfinished,
    events,
    parsed,
)
from bot.model.openai.server_error import ServerError

_CONNECT_SECONDS = 10
_MOST_BYTES = 50_000_000


class HttpClient:
    """Wraps the OpenAI library. Build it in a thread, as it is slow; a bad CA raises `OSError`."""

    def __init__(self, url: str, key: str, key_header: str | None, ca_file: Path | None) -> None:
        parts = urlsplit(url)
        trusted: ssl.SSLContext | bool = True
        if ca_file:
            trusted = ssl.create_default_context()
            trusted.load_verify_locations(ca_file)
        # The library would send the ids in OPENAI_ORG_ID and OPENAI_PROJECT_ID to any host.
        headers: dict[str, Any] = dict.fromkeys(
            ("OpenAI-Organization", "OpenAI-Project"), openai.Omit()
        )
        if key and key_header:
            headers[key_header] = key
        self._client = openai.AsyncOpenAI(
            base_url=parts._replace(query="").geturl(),
            api_key=key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            default_headers=headers,
            default_query=dict(parse_qsl(parts.query)),
            http_client=httpx2.AsyncClient(
                verify=trusted,
                follow_redirects=False,
                trust_env=parts.scheme == "https" or not _is_local(parts.hostname or ""),
            ),
        )
        self._completions = self._client.chat.completions.with_streaming_response

    async def complete(self, body: dict[str, Any], on_text: Callable[[str], None]) -> Completion:
        """Gets one completion. Cancelling closes the connection, which stops the server."""
        named = {key: body[key] for key in ("model", "messages", "stream") if key in body}
        rest = {key: value for key, value in body.items() if key not in named}
        answer = Completion()
        with _translated():
            async with self._completions.create(**named, extra_body=rest) as response:
                chunks = _bounded(response.iter_bytes())
                # Some servers ignore `stream`, so the reply's own type decides.
                if "event-stream" in response.headers.get("content-type", ""):
                    await _read_stream(chunks, answer, on_text)
                    return answer
                whole = parsed(b"".join([chunk async for chunk in chunks]))
        answer.add(whole)
        if not isinstance(whole, dict) or "choices" not in whole:
            raise NotAnEndpoint
        if not answer.reason and _is_json_object(answer.text):
            answer.ending = "finished"  # its closing brace shows what the server did not say
        on_text(answer.text)
        return answer

    async def models(self) -> list[str]:
        with _translated():
            listing = parsed((await self._client.get("/models", cast_to=httpx2.Response)).content)
        try:
            return [str(model["id"]) for model in listing["data"] or ()]
        except (KeyError, TypeError):
            raise NotAnEndpoint from None

    async def post(self, url: str, body: dict[str, Any]) -> None:
        with _translated():
            await self._client.post(url, body=body, cast_to=httpx2.Response)

    async def close(self) -> None:
        await self._client.close()


async def _read_stream(
    chunks: AsyncIterator[bytes], answer: Completion, on_text: Callable[[str], None]
) -> None:
    async for data in events(chunks):
        if data == b"[DONE]":
            break
        before = answer.text
        try:
            answer.add(parsed(data))
        except NotAnEndpoint:
            if before:
                raise Unfinished("a part of it was garbled") from None
            raise
        if answer.text != before:
            on_text(answer.text)


def _is_json_object(text: str) -> bool:
    with suppress(NotAnEndpoint):
        return isinstance(parsed(text.encode(errors="replace")), dict)
    return False


async def _bounded(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        if size > _MOST_BYTES:
            raise NotAnEndpoint
        yield chunk


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        body: object = error.body or ""
        # The library keeps only the body's `error`, and some servers explain beside it.
        with suppress(NotAnEndpoint, httpx2.ResponseNotRead):
            body = parsed(error.response.content)
        raise ServerError(error.status_code, body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL, ssl.SSLError) as error:
        raise ConnectionFailure(_first_cause(error)) from None


def _first_cause(error: BaseException) -> str:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause)
    for link in chain:
        if isinstance(link, ConnectionRefusedError):
            return "connection refused"
        if isinstance(link, httpx2.TimeoutException):
            return "no connection in time"
    return next((str(link) for link in reversed(chain) if str(link)), "connection closed")


def _is_local(host: str) -> bool:
    """Whether it is this machine, which a proxy named in the environment could not reach."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
