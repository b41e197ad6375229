"""What a server sends back, whole or in chunks, read without trusting its shape."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

_SHOWN = 2000


class Refusal(Exception):
    """An error that the server stated, with an HTTP status or inside a reply."""

    def __init__(self, status: int, body: object, retry_after: float | None = None) -> None:
        error = body[0] if isinstance(body, list) and body else body
        error = _at(error, "error") or error
        said = _at(error, "message") or error
        self.said = (said if isinstance(said, str) else json.dumps(said))[:_SHOWN]
        self.clues = (error if isinstance(error, str) else json.dumps(error))[:_SHOWN].lower()
        code = _at(error, "code")
        self.status = status if status >= 300 else code if code in range(400, 600) else 500
        self.retry_after = retry_after
        super().__init__(self.said)


class Broken(Exception):
    """The connection failed, or ended in mid-reply."""


class NotAnEndpoint(Exception):
    """Something answered, but not in the OpenAI protocol."""


@dataclass
class Answer:
    content: str = ""
    arguments: str = ""
    """Of the first tool call."""
    reasoned: bool = False
    declined: bool = False
    finish: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    @property
    def text(self) -> str:
        return self.arguments or self.content

    def add(self, part: object) -> None:
        """Take in a whole completion, or one chunk of a stream."""
        if _at(part, "error") or _at(part, "choices", 0, "error"):
            raise Refusal(200, _at(part, "error") or _at(part, "choices", 0, "error"))
        message = _at(part, "choices", 0, "delta") or _at(part, "choices", 0, "message")
        self.content += _text(_at(message, "content"))
        call = _at(message, "tool_calls", 0)
        if call and not _at(call, "index"):
            arguments = _at(call, "function", "arguments")
            self.arguments += (
                json.dumps(arguments) if isinstance(arguments, dict) else _text(arguments)
            )
        self.reasoned |= bool(
            _at(message, "reasoning_content")
            or _at(message, "reasoning")
            or _at(part, "usage", "completion_tokens_details", "reasoning_tokens")
        )
        self.finish = _text(_at(part, "choices", 0, "finish_reason")) or self.finish
        self.declined |= bool(_at(message, "refusal")) or self.finish == "content_filter"
        if isinstance(count := _at(part, "usage", "prompt_tokens"), int):
            self.prompt_tokens = count
        if isinstance(count := _at(part, "usage", "completion_tokens"), int):
            self.completion_tokens = count


async def events(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event. Only a line feed ends a line: JSON may hold U+2028."""
    rest = b""
    async for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if data := _data(line):
                yield data
    if (data := _data(rest)).endswith((b"}", b"]")):
        yield data


def _data(line: bytes) -> bytes:
    name, _, data = line.partition(b":")
    if name == b"error":
        return b'{"error":' + data + b"}"
    return data.strip() if name == b"data" else b""


def parsed(data: bytes) -> Any:
    try:
        return json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise NotAnEndpoint from None


def _at(value: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step == 0 and value:
            value = value[0]
        else:
            return None
    return value


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(_at(p, "text")) for p in content if _at(p, "type") == "text")
    return content if isinstance(content, str) else ""
