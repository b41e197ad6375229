"""From a workspace's URL to its warehouse. Only the driver that is needed gets imported."""

from pathlib import Path
from urllib.parse import unquote

from bot.config.workspace import Workspace
from bot.errors import ConfigError
from bot.phrases import phrase
from bot.warehouse.adapters.base import Adapter
from bot.warehouse.warehouse import Warehouse

__all__ = ["Warehouse", "database_file", "open_warehouse"]

OTHER_DIALECTS = {
    "awsathena": "athena",
    "bigquery": "bigquery",
    "clickhouse": "clickhouse",
    "databricks": "databricks",
    "mssql": "tsql",
    "oracle": "oracle",
    "redshift": "redshift",
    "snowflake": "snowflake",
}
"""SQLAlchemy's name and sqlglot's."""


def open_warehouse(workspace: Workspace) -> Warehouse:
    """Connects to nothing until the warehouse is first used."""
    return Warehouse(workspace, _engine(workspace))


def _engine(workspace: Workspace) -> Adapter:
    scheme, _, rest = workspace.database.url.get_secret_value().strip().partition("://")
    kind = scheme.partition("+")[0].lower() if rest else ""
    if kind == "sqlite":
        from bot.warehouse.adapters.sqlite import SqliteAdapter

        return SqliteAdapter(database_file(workspace), workspace.timezone)
    if kind == "duckdb":
        from bot.warehouse.adapters.duckdb import DuckdbAdapter

        return DuckdbAdapter(database_file(workspace), workspace.timezone)
    if kind in ("postgresql", "postgres"):
        from bot.warehouse.adapters.postgres import PostgresAdapter

        return PostgresAdapter(workspace)
    if kind in ("mysql", "mariadb"):
        from bot.warehouse.adapters.mysql import MysqlAdapter

        return MysqlAdapter(workspace)
    if kind == "trino":
        from bot.warehouse.adapters.trino import TrinoAdapter

        return TrinoAdapter(workspace)
    if kind in OTHER_DIALECTS:
        from bot.warehouse.adapters.generic import GenericAdapter

        return GenericAdapter(workspace, OTHER_DIALECTS[kind])
    known = ["sqlite", "duckdb", "postgresql", "mysql", "mariadb", "trino", *OTHER_DIALECTS]
    raise ConfigError(
        phrase(
            "The workspace's database.url begins with “{kind}”, which Thoth does not know. "
            "It knows {known}.",
            kind=kind,
            known=known,
        )
    )


def database_file(workspace: Workspace) -> Path:
    """Options after a question mark are ignored: none may loosen the read-only session."""
    rest = workspace.database.url.get_secret_value().strip().partition("://")[2]
    return Path(unquote(rest.removeprefix("/").partition("?")[0])).absolute()
