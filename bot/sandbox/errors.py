"""The ways in which the sandbox says no."""

from typing import Any


class ApiError(Exception):
    """A Web API error. `breach` marks one that a correct app never meets."""

    def __init__(self, error: str, *details: str, breach: bool = False, **extra: str) -> None:
        super().__init__("; ".join((error, *details)))
        self.error = error
        self.details = details
        self.breach = breach
        self.extra = extra

    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = {"ok": False, "error": self.error, **self.extra}
        if self.details:
            body["errors"] = list(self.details)
            body["response_metadata"] = {"messages": [f"[ERROR] {d}" for d in self.details]}
        return body


def breach(error: str, *details: str) -> ApiError:
    return ApiError(error, *details, breach=True)


class NotAllowed(Exception):
    """A person tried something that Slack's clients do not offer."""


class NeverHappened(AssertionError):
    """A wait ran out of time."""
