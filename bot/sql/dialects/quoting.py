"""Names and values as a dialect's SQL spells them."""

import re
from functools import cache

from sqlglot import Dialect, exp

from bot.sql.catalogue import Catalogue, Table
from bot.sql.dialects.base import quoted

_SIMPLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_KEYWORDS = """
add alter autoincrement between by commit cross current_date current_time current_timestamp
current_user delete drop escape exists full index inner insert is isnull join left like natural
notnull outer right set transaction update user values
"""
_FOLDS_CASE = ("postgres", "redshift", "snowflake", "oracle")


def identifier(name: str, dialect: str) -> str:
    """Quoted only where the dialect needs it."""
    bare = (
        _SIMPLE.fullmatch(name)
        and name.lower() not in _reserved(dialect)
        and (dialect not in _FOLDS_CASE or name == name.lower())
    )
    return name if bare else quoted(name, dialect)


def table_name(table: Table, catalogue: Catalogue) -> str:
    parts = [table.name] if table.schema == catalogue.default_schema else [table.schema, table.name]
    return ".".join(identifier(part, catalogue.dialect) for part in parts)


def column_name(table: Table, column: str, catalogue: Catalogue) -> str:
    return f"{table_name(table, catalogue)}.{identifier(column, catalogue.dialect)}"


def literal(value: str | int, dialect: str) -> str:
    return exp.convert(value).sql(dialect)


@cache
def _reserved(dialect: str) -> frozenset[str]:
    """DuckDB's reserved words are PostgreSQL's and more; sqlglot lists none for some dialects."""
    generators = (Dialect.get_or_raise(name).generator_class for name in (dialect, "duckdb"))
    listed = (word for generator in generators for word in generator.RESERVED_KEYWORDS)
    return frozenset([*(word.removesuffix("_p") for word in listed), *_KEYWORDS.split()])
