"""A call's arguments, which arrive typed from JSON and as strings from forms and queries."""

import base64
import json
from collections.abc import Sequence
from typing import Any, TypeVar

from bot.sandbox.errors import ApiError, violation
from bot.sandbox.records import Json
from bot.sandbox.workspace import SlackWorkspace

T = TypeVar("T")
_SCOPE_FAMILIES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


class Arguments:
    def __init__(self, values: Json) -> None:
        self.values = {key: value for key, value in values.items() if value is not None}

    def optional(self, name: str) -> str:
        if not isinstance(value := self.values.get(name, ""), str):
            raise violation("invalid_arguments", f"{name} must be a string")
        return value

    def required(self, name: str) -> str:
        if not (value := self.optional(name)):
            raise violation("invalid_arguments", f"missing required field: {name}")
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        return str(self.values.get(name, default)).lower() in ("1", "true")

    def number(self, name: str, default: int) -> int:
        text = str(self.values.get(name, default))
        if not text.isdecimal():
            raise violation("invalid_arguments", f"{name} must be a whole number")
        return int(text)

    def structure(self, name: str, error: str = "invalid_arguments") -> Any:
        value = self.values.get(name)
        try:
            return json.loads(value) if isinstance(value, str) else value
        except ValueError:
            raise violation(error, f"{name} is not JSON") from None

    def page(self, items: Sequence[T], size: int) -> tuple[Sequence[T], Json]:
        """The page that `cursor` and `limit` ask for, and the keys that lead to the next."""
        try:
            cursor = base64.b64decode(self.optional("cursor"), validate=True) or b"next:0"
            start = int(cursor.removeprefix(b"next:"))
        except ValueError:
            raise violation("invalid_cursor") from None
        end = start + min(self.number("limit", size) or size, 1000)
        following = base64.b64encode(b"next:%d" % end).decode() if end < len(items) else ""
        more = {"has_more": bool(following), "response_metadata": {"next_cursor": following}}
        return items[start:end], more


def need_scope(team: SlackWorkspace, scope: str) -> None:
    if scope not in team.app.scopes:
        provided = ",".join(sorted(team.app.scopes))
        detail = f"the manifest lacks {scope}"
        raise ApiError("missing_scope", detail, violation=True, needed=scope, provided=provided)
    team.app.used_scopes.add(scope)


def need_channel_scope(team: SlackWorkspace, channel_type: str, access: str) -> None:
    need_scope(team, f"{_SCOPE_FAMILIES[channel_type]}:{access}")
