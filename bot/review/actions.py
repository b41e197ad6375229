"""The blocking form of `SessionService`, until its last callers have moved."""

from typing import Any

from bot.review.session_list import fresh_index
from bot.review.session_service import SessionService


class SessionActions:
    def __init__(self, workspace: Any, *args: Any, **kwargs: Any) -> None:
        own = isinstance(workspace, SessionService)
        self._service = workspace if own else SessionService(workspace, *args, **kwargs)

    @property
    def listing(self) -> Any:
        return fresh_index(self.repository)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._service, name)
        return found.__wrapped__.__get__(self._service) if hasattr(found, "__wrapped__") else found
