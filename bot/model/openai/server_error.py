"""Parses a server's error: its message, its kind, and how long it asks to wait."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "credit", "rate", "overflow", "filter", "access", "model", "option", "address", "busy", "other"
]

_READ = 20_000
_NO_CREDIT = re.compile(
    r"insufficient[_ ](balance|credits)|credit balance|arrearage|billoverdue"
    r"|free allocated quota|freetieronly"
)
_QUOTA_PER_MINUTE = re.compile(r"#token-limit|allocated quota exceeded")
_QUOTA_PER_DAY = re.compile(r'"quotaid": "\w*perday')
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|exceed_context|(prompt|input) is too long|input length"
    r"|input token count|prompt exceeds max|maximum model length"
)
_FILTERED = re.compile(r"content_filter|content management policy|data_inspection_failed")
_BAD_KEY = re.compile(r"api[ _-]key")
_NO_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|model.{0,80}(not found|not exist)|not a valid model"
    r'|(invalid|unknown|no such) model|"model: |no endpoints found for|模型不存在'
)
_UNSUPPORTED = re.compile(r"not support|unsupported|--jinja|requested parameters|tool use")

_NUMBER = r"\d{1,9}(?:\.\d{1,12})?"
_SECONDS_IN = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = re.compile(
    rf"({_NUMBER}) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|h)(?![a-z])"
)
_WAIT_IN_WORDS = re.compile(
    rf'(?:(?:retry|again) (?:in|after)|wait|retry_?delay\\?": \\?") ?((?:{_SPAN.pattern} ?)+)'
)
_WAIT_IN_FIELD = re.compile(rf'"retry_?after(?:_seconds)?": "?({_NUMBER})')


class ServerError(Exception):
    """An error sent with an HTTP status, or inside a reply whose status was 200."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        body = body[0] if isinstance(body, list) and body else body
        self.error_text = _as_text(body)[:_READ].lower()
        error = body.get("error", body) if isinstance(body, dict) else None
        code = str(error.get("code")) if isinstance(error, dict) else ""
        stated = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
        self.status = status if status >= 300 else stated
        waits = [*_waits_in_headers(headers or {}), *_waits_in_body(self.error_text)]
        self.wait = max(waits, default=None)
        """In seconds."""
        super().__init__(_message(body)[:_READ])

    def kind(self, quota_per_minute: bool = False) -> Kind:
        status, error_text = self.status, self.error_text
        if status == 402 or _NO_CREDIT.search(error_text):
            return "credit"
        if "insufficient_quota" in error_text or "insufficient quota" in error_text:
            # OpenAI means the balance by it, and DashScope the tokens of one minute.
            return "rate" if quota_per_minute or _QUOTA_PER_MINUTE.search(error_text) else "credit"
        # A rate limit's text often mentions the key or the input's size.
        if status == 429 or (status >= 500 and "rate_limit" in error_text):
            return "rate"
        if status == 413 or _TOO_LONG.search(error_text):
            return "overflow"
        if _FILTERED.search(error_text):
            return "filter"
        if status in (401, 403) or _BAD_KEY.search(error_text):
            return "access"
        if _NO_MODEL.search(error_text):
            return "model"
        if status in (400, 422) or (status in (404, 500, 501) and _UNSUPPORTED.search(error_text)):
            return "option"
        if status < 400 or (status in (404, 405) and "no endpoints found" not in error_text):
            return "address"
        return "busy" if status in (408, 409) or status >= 500 else "other"

    def names(self, model: str) -> bool:
        """Whether the message names the model, other than as part of the address."""
        return bool(re.search(rf"(?<![\w/-]){re.escape(model)}(?![\w/-])", str(self)))

    @property
    def is_daily_quota(self) -> bool:
        """Whether the day's quota is spent. Gemini names a wait of seconds even then."""
        return bool(_QUOTA_PER_DAY.search(self.error_text))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _message(body: object) -> str:
    if not isinstance(body, dict):
        return _as_text(body)
    said = [_message(body[key]) for key in ("error", "message", "detail") if body.get(key)]
    # OpenRouter's own message is only "Provider returned error".
    if isinstance(more := body.get("metadata"), dict) and more.get("raw"):
        said.append(_as_text(more["raw"]))
    return ": ".join(dict.fromkeys(said)) or ("" if "message" in body else _as_text(body))


def _waits_in_headers(headers: Mapping[str, str]) -> list[float]:
    if re.fullmatch(_NUMBER, exact := headers.get("retry-after-ms", "")):
        return [float(exact) / 1000]
    if re.fullmatch(_NUMBER, stated := headers.get("retry-after", "")):
        return [float(stated)]
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(stated)
        until = until.replace(tzinfo=until.tzinfo or UTC)
        return [max((until - datetime.now(UTC)).total_seconds(), 0)]
    return [
        _seconds(headers.get(f"x-ratelimit-reset-{what}", ""))
        for what in ("requests", "tokens")
        if headers.get(f"x-ratelimit-remaining-{what}") == "0"
    ]


def _waits_in_body(error_text: str) -> list[float]:
    in_words = [_seconds(found[1]) for found in _WAIT_IN_WORDS.finditer(error_text)]
    return [*in_words, *map(float, _WAIT_IN_FIELD.findall(error_text))]


def _seconds(spans: str) -> float:
    """Parses a duration such as `1m30.5s` or `2 minutes`."""
    return sum(
        float(number) * (_SECONDS_IN.get(unit[:3]) or _SECONDS_IN[unit[0]])
        for number, unit in _SPAN.findall(spans)
    )
