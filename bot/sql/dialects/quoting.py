"""Names and values as SQL text, for prompts and for statements that are built from strings."""

from sqlglot import exp

from bot.sql.catalogue import Catalogue, Table
from bot.sql.dialects import dialect_of


def identifier(name: str, dialect: str) -> str:
    """A stored name as SQL, quoted only if it must be."""
    rules = dialect_of(dialect)
    return rules.quoted(name) if rules.needs_quotes(name) else name


def table_name(table: Table, catalogue: Catalogue) -> str:
    parts = [table.name] if table.schema == catalogue.default_schema else [table.schema, table.name]
    return ".".join(identifier(part, catalogue.dialect) for part in parts)


def column_name(table: Table, column: str, catalogue: Catalogue) -> str:
    return f"{table_name(table, catalogue)}.{identifier(column, catalogue.dialect)}"


def literal(value: str | int, dialect: str) -> str:
    return exp.convert(value).sql(dialect)
