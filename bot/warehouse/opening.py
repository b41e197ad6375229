"""From a workspace's URL to its warehouse."""

from pathlib import Path

from bot.config.workspace import Workspace
from bot.errors import ConfigError
from bot.phrases import phrase
from bot.warehouse.engine import Engine
from bot.warehouse.warehouse import Warehouse

__all__ = ["Warehouse", "open_warehouse"]


def open_warehouse(workspace: Workspace) -> Warehouse:
    """Connects to nothing until the warehouse is first used."""
    return Warehouse(workspace, _engine(workspace))


def _engine(workspace: Workspace) -> Engine:
    scheme, _, rest = workspace.database.url.get_secret_value().strip().partition("://")
    kind = scheme.partition("+")[0].lower()
    if kind == "sqlite":
        from bot.warehouse.engines.sqlite import SqliteEngine

        return SqliteEngine(_file(kind, rest))
    from bot.warehouse.engines.duckdb import DuckdbEngine

    return DuckdbEngine(_file(kind, rest), workspace.timezone)


def _file(kind: str, rest: str) -> Path:
    name = rest.removeprefix("/")
    if not rest.startswith("/") or name in ("", ":memory:"):
        raise ConfigError(
            phrase(
                "The workspace's database.url names no file. Write it like {example}.",
                example=f"{kind}:///data/shop.db",
            )
        )
    path = Path(name).absolute()
    # Options after a question mark are ignored: none may loosen the read-only session.
    return path if path.exists() else Path(name.partition("?")[0]).absolute()
