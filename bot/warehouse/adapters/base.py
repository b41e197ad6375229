"""What Thoth needs of a kind of database. Everything here blocks; `Warehouse` adds the policy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from bot.warehouse.reflection import Schema


@dataclass(frozen=True)
class Cursor:
    columns: tuple[str, ...]
    fetch: Callable[[int], Sequence[Sequence[Any]]]
    """Up to so many further rows; none at the end."""


class StatementRejected(Exception):
    """The engine refuses a statement; the text is the engine's own."""


class Unreachable(Exception):
    """The engine cannot be reached, or fails for a reason that is not the statement's."""


class TimedOut(Exception):
    """The time limit ended the statement."""


class Connection(ABC):
    """A read-only session that serves one piece of work."""

    @abstractmethod
    def execute(self, sql: str) -> Cursor:
        """Start one statement that nobody has vouched for, and stream its rows."""

    @abstractmethod
    def cancel(self) -> None:
        """End the running statement. Called from another thread, and perhaps repeatedly."""

    @abstractmethod
    def estimate(self, sql: str) -> int | None:
        """Have the statement planned but not run: the most rows that a part of it handles."""

    @abstractmethod
    def schema(self, *, counts: bool) -> Schema:
        """All that the account can see. Row counts may be left out unless asked for."""

    def write_access(self) -> str | None:
        """How the account could change data, if it could."""
        return None


class Adapter(ABC):
    dialect: str
    tls_waiver = ""
    """The option with which a URL does without verified TLS."""

    @abstractmethod
    def connect(self, timeout: float) -> AbstractContextManager[Connection]:
        """Driver errors leave this context as `StatementRejected`, `Unreachable` or `TimedOut`."""

    def stamp(self) -> object | None:
        """Something cheap that changes whenever the database does, where there is such a thing."""
        return None

    @abstractmethod
    def close(self) -> None:
        """Let go of idle connections. The engine can be used again."""


def result_of(cursor: Any) -> Cursor:
    """The rows of a DB-API cursor that has run a statement."""
    if not cursor.description:
        raise StatementRejected("the statement is not a query")
    return Cursor(tuple(str(column[0]) for column in cursor.description), cursor.fetchmany)
