"""Builds the request body for one server, and lists what to try when it refuses an option."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

from bot.config.providers import Fields, Output, ProviderProfile, Thinking
from bot.model.structured_output import schema_of, shape_instruction
from bot.model.types import ModelRequest

_TOOL = "reply"
_REASONING_TOKENS = 8192
_OUTPUTS: tuple[Output, ...] = get_args(Output)
_OPTIONAL = ("temperature", "stream_options", "prompt_cache_key")
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_LIMIT_TOO_LOW = re.compile(r"output limit was reached|higher max_\w*tokens|must be greater than")
_LIMIT_TOO_HIGH = re.compile(r"too large|range|less than|at most|maximum|exceed|<=")


@dataclass(frozen=True)
class RequestOptions:
    profile: ProviderProfile
    output: Output
    token_cap: str
    reasoning_tokens: int
    """Added to a reply's token limit."""
    stream: bool
    thinking: Fields = field(default_factory=dict)
    must_think: bool = False
    """The settings ask for reasoning, so `thinking` is never given up."""
    dropped: frozenset[str] = frozenset()
    """Fields and features that this server does without."""

    @classmethod
    def of(cls, profile: ProviderProfile, thinking: Thinking | None) -> Self:
        wanted = {
            "temperature": profile.temperature,
            "prompt_cache_key": profile.cache_key,
            "tool_choice": profile.force_tool,
        }
        return cls(
            profile,
            profile.output,
            profile.token_cap,
            0 if thinking == "off" else profile.reasoning_tokens,
            profile.stream,
            profile.thinking.get(thinking, {}) if thinking else {},
            thinking not in (None, "off"),
            frozenset(name for name, sent in wanted.items() if not sent),
        )

    def with_reasoning_tokens(self) -> Self:
        """Raises the token limit for a model that turns out to reason, which counts against it."""
        tokens = min(_REASONING_TOKENS, self.profile.context_tokens // 2)
        return replace(self, reasoning_tokens=max(self.reasoning_tokens, tokens))

    def refused_thinking(self, error_text: str) -> bool:
        words = (*map(re.escape, self.thinking), "think", "thinking", "reasoning")
        return bool(self.thinking) and _names(error_text, *words)

    def body(self, model: str, request: ModelRequest[Any]) -> dict[str, Any]:
        optional = {
            "temperature": request.temperature,
            "stream_options": {"include_usage": True} if self.stream else None,
            "prompt_cache_key": hashlib.sha256(_encodable(request.system).encode()).hexdigest()[
                :32
            ],
        }
        body = {
            "model": model,
            "messages": self._messages(request),
            "stream": self.stream,
            self.token_cap: request.max_tokens + self.reasoning_tokens,
            **{name: value for name, value in optional.items() if value is not None},
            **self._format(request),
        }
        kept = {name: value for name, value in body.items() if name not in self.dropped}
        return kept | self.thinking | self.profile.extra_body

    def _messages(self, request: ModelRequest[Any]) -> list[dict[str, str]]:
        """Puts the reply's schema last, so that every call has the same prefix."""
        turns = [[turn.role, turn.text] for turn in (*request.examples, *request.turns)]
        if not turns or (turns[-1][0] != "user" and not request.plain):
            turns.append(["user", ""])
        if not request.plain:
            turns[-1][1] = f"{turns[-1][1]}\n\n{shape_instruction(request.reply)}".lstrip()
        if request.system and "system" in self.dropped:
            turns[0][1] = f"{request.system}\n\n{turns[0][1]}"
        elif request.system:
            turns.insert(0, ["system", request.system])
        return [{"role": role, "content": _encodable(text)} for role, text in turns]

    def _format(self, request: ModelRequest[Any]) -> dict[str, Any]:
        if request.plain or self.output == "text":
            return {}
        if self.output == "json_object":
            return {"response_format": {"type": "json_object"}}
        if self.output == "json_schema":
            shape = {"name": _TOOL, "strict": True, "schema": schema_of(request.reply, strict=True)}
            return {"response_format": {"type": "json_schema", "json_schema": shape}}
        tool = {
            "name": _TOOL,
            "description": "Give the reply.",
            "parameters": schema_of(request.reply),
        }
        return {
            "tools": [{"type": "function", "function": tool}],
            "tool_choice": {"type": "function", "function": {"name": _TOOL}},
        }

    def alternatives(self, error_text: str, body: dict[str, Any]) -> Iterator[Self]:
        """What to try after a refusal of `body`: first what the refusal names, then guesses."""

        def named(*words: str) -> bool:
            return _names(error_text, *words)

        formatted = "response_format" in body or "tools" in body
        plainer = replace(self, output=(*_OUTPUTS, "text")[_OUTPUTS.index(self.output) + 1])
        if named(*_OTHER_CAP) and _LIMIT_TOO_LOW.search(error_text):
            yield self.with_reasoning_tokens()
            return
        if named(self.token_cap):
            if _LIMIT_TOO_HIGH.search(error_text):
                yield replace(
                    self,
                    reasoning_tokens=self.reasoning_tokens // 2
                    if self.reasoning_tokens > 1024
                    else 0,
                )
            else:
                yield replace(self, token_cap=_OTHER_CAP[self.token_cap])
        for name in (*_OPTIONAL, "tool_choice"):
            if name in body and named(name):
                yield self._without(name)
        if named("stream", "streaming", "non-streaming"):
            yield replace(self, stream=not self.stream)
        if formatted and named("response_format", "json_schema", "json_object", "json", "tools?"):
            yield plainer
        if self.refused_thinking(error_text) and not self.must_think:
            if self.thinking.get("reasoning_effort") == "none":
                tokens = self.profile.reasoning_tokens
                yield replace(self, thinking={"reasoning_effort": "low"}, reasoning_tokens=tokens)
            yield replace(self, thinking={}, reasoning_tokens=self.profile.reasoning_tokens)
        if named("system", "developer instruction"):
            yield self._without("system")
        if formatted:
            yield plainer
        # The refusal was not about the format, so that gets its chance again.
        bare = replace(self._without(*_OPTIONAL), output=self.profile.output)
        yield bare
        if not self.must_think:
            yield replace(bare, thinking={})

    def _without(self, *names: str) -> Self:
        return replace(self, dropped=self.dropped | set(names))


def _names(error_text: str, *words: str) -> bool:
    return any(re.search(rf"(?<![a-z_]){word}(?![a-z_])", error_text) for word in words)


def _encodable(text: str) -> str:
    """Replaces half of a surrogate pair, as a cut emoji leaves, which cannot be sent."""
    return text.encode("utf-8", "replace").decode()
