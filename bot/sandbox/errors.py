"""The sandbox's exceptions."""

from typing import Any


class ApiError(Exception):
    """A Web API error. `violation` marks one that a correct app never causes."""

    def __init__(self, error: str, *details: str, violation: bool = False, **extra: str) -> None:
        super().__init__("; ".join((error, *details)))
        self.error = error
        self.details = details
        self.violation = violation
        self.extra = extra

    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = {"ok": False, "error": self.error, **self.extra}
        if self.details:
            body["errors"] = list(self.details)
            body["response_metadata"] = {"messages": [f"[ERROR] {d}" for d in self.details]}
        return body


def violation(error: str, *details: str) -> ApiError:
    return ApiError(error, *details, violation=True)


class NotAllowed(Exception):
    """A person tried something that Slack's clients do not offer."""


class NeverHappened(AssertionError):
    """A wait ran out of time."""
