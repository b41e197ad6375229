"""URLs and connection pooling for the adapters of database servers."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy
from sqlalchemy.pool import PoolProxiedConnection

from bot.config.workspace import Database
from bot.errors import ConfigError
from bot.phrases import phrase
from bot.warehouse.adapters.base import StatementRejected, Unreachable

CONNECT_SECONDS = 10
MARGIN_SECONDS = 2
"""The server's own limit comes this much after Thoth's, in case Thoth is no longer there."""

_QUERY = re.compile(r"(?:\s|\(|--[^\r\n]*+|/\*.*?\*/)*+(?:select|with|values)\b", re.I | re.S)


def parse_url(database: Database) -> sqlalchemy.URL:
    try:
        return sqlalchemy.make_url(database.url.get_secret_value().strip())
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise unreadable_url("postgresql://reader:${PASSWORD}@host:5432/shop") from None


def unreadable_url(example: str) -> ConfigError:
    return ConfigError(
        phrase(
            "The workspace's database.url cannot be read. Write it like {example}.", example=example
        )
    )


def ca_file(database: Database) -> str | None:
    if database.ca_file and not database.ca_file.is_file():
        raise ConfigError(
            phrase(
                "The workspace's database.ca_file is {path}, which does not exist. "
                "Correct the path.",
                path=str(database.ca_file),
            )
        )
    return str(database.ca_file) if database.ca_file else None


def require_query(sql: str) -> None:
    if not _QUERY.match(sql):
        raise StatementRejected("only one SELECT statement can run")


def unterminated(sql: str) -> str:
    return sql.rstrip("; \t\r\n")


class Pool:
    """A pool that tests each connection before use, and replaces one that was dropped."""

    def __init__(self, url: sqlalchemy.URL, size: int, **options: Any) -> None:
        self._url = url
        self._options = {"pool_size": size, "max_overflow": -1, **options}
        self._lock = threading.Lock()
        self._engine: sqlalchemy.Engine | None = None

    def engine(self) -> sqlalchemy.Engine:
        with self._lock:
            if self._engine is None:
                try:
                    self._engine = sqlalchemy.create_engine(
                        self._url, pool_pre_ping=True, **self._options
                    )
                except (ImportError, sqlalchemy.exc.NoSuchModuleError):
                    raise ConfigError(
                        phrase(
                            "No driver for {kind} is installed. "
                            "Install its SQLAlchemy package beside Thoth.",
                            kind=self._url.drivername,
                        )
                    ) from None
            return self._engine

    @contextmanager
    def borrow(self) -> Iterator[PoolProxiedConnection]:
        """A connection, which is always rolled back afterwards."""
        try:
            connection = self.engine().raw_connection()
        except ConfigError:
            raise
        except Exception as error:  # each driver has its own, for bad options too
            raise Unreachable(str(getattr(error, "orig", None) or error)) from None
        try:
            yield connection
        finally:
            try:
                if connection.is_valid:
                    connection.rollback()
            except Exception:  # it is lost, and with it the transaction
                connection.invalidate()
            connection.close()

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()
