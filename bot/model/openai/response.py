"""Reads a server's response, whole or in chunks, without relying on its shape."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from bot.model.openai.server_error import ServerError

Ending: TypeAlias = Literal["finished", "length", "declined", "unfinished"]

_REASONS: dict[Ending, str] = {
    "finished": "stop tool_calls function_call end_turn stop_sequence tool_use eos eos_token",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "declined": "content_filter sensitive refusal safety recitation prohibited_content blocklist",
    "unfinished": "error abort aborted network_error insufficient_system_resource",
}
_ENDINGS = {reason: ending for ending, reasons in _REASONS.items() for reason in reasons.split()}


def _ending(reason: str, unknown: Ending) -> Ending:
    """Classifies a finish reason. Gemini adds a cause, as in `content_filter: RECITATION`."""
    return _ENDINGS.get(reason.partition(":")[0].lower(), unknown)


class ConnectionFailure(Exception):
    """The connection failed."""


class Unfinished(ConnectionFailure):
    """A reply began, and is not known to have reached its end."""


class NotAnEndpoint(Exception):
    """Something answered, but not in the OpenAI protocol."""


@dataclass
class Completion:
    content: str = ""
    calls: dict[object, str] = field(default_factory=dict)
    """The arguments of each tool call, in the order in which they began."""
    reasoned: bool = False
    ending: Ending = "unfinished"
    """Only a reason that is known to mean the end makes a reply `finished`."""
    reason: str = ""
    """The server's word for the ending."""
    from_ollama: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    @property
    def text(self) -> str:
        return next(filter(None, self.calls.values()), self.content)

    def add(self, part: object) -> None:
        """Take in a whole completion, or one chunk of a stream."""
        choice = _at(part, "choices", 0)
        if error := _at(part, "error") or _at(choice, "error"):
            raise ServerError(200, error)
        if _at(part, "object") == "error":
            raise ServerError(200, part)
        message = _at(choice, "delta") or _at(choice, "message")
        self.content += _text(_at(message, "content"))
        if isinstance(calls := _at(message, "tool_calls"), list):
            for call in calls:
                self._add_call(call)
        self.reasoned |= bool(
            _at(message, "reasoning_content")
            or _at(message, "reasoning")
            or _at(part, "usage", "completion_tokens_details", "reasoning_tokens")
        )
        if _at(message, "refusal"):
            self._end("refusal", "declined")
        # DashScope writes "null" as text until the last chunk.
        if (reason := _text(_at(choice, "finish_reason"))) not in ("", "null"):
            self._end(reason, _ending(reason, "unfinished"))
            # OpenRouter can report `stop` or `tool_calls` for what its provider cut off.
            if native := _text(_at(choice, "native_finish_reason")):
                self._end(native, _ending(native, "finished"))
        self.from_ollama |= _at(part, "system_fingerprint") == "fp_ollama"
        if isinstance(count := _at(part, "usage", "prompt_tokens"), int):
            self.prompt_tokens = count
        if isinstance(count := _at(part, "usage", "completion_tokens"), int):
            self.completion_tokens = count

    def _add_call(self, call: object) -> None:
        """Adds a piece of a tool call. Without an index, only a new id begins another call."""
        index = _at(call, "index")
        latest = next(reversed(self.calls), "")
        key = index if isinstance(index, int) else _text(_at(call, "id")) or latest
        arguments = _at(call, "function", "arguments")
        piece = json.dumps(arguments) if isinstance(arguments, dict) else _text(arguments)
        self.calls[key] = self.calls.get(key, "") + piece

    def _end(self, reason: str, ending: Ending) -> None:
        """Records how the reply ended. A later `stop` does not undo a bad ending."""
        if not self.reason or self.ending == "finished":
            self.reason, self.ending = reason, ending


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
