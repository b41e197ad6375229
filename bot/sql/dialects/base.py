"""How each engine reads names."""

import re
from functools import cache
from string import ascii_lowercase, ascii_uppercase

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect

WHOLE_ROWS = {"postgres", "duckdb", "bigquery", "redshift", "snowflake"}
"""Dialects in which a table's name alone can stand for all its columns."""
OPTIONAL_RECURSIVE = {"sqlite", "snowflake"}
DATE_UNITS = {
    *("YEAR", "ISOYEAR", "QUARTER", "MONTH", "WEEK", "ISOWEEK", "DAY", "DAYOFWEEK", "DAYOFYEAR"),
    *("DATE", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND", "EPOCH"),
    *("MONDAY", "SUNDAY", "DOW", "DOY", "YY", "MM", "DD"),
}

_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def stored_key(name: str, dialect: str, *, table: bool = False) -> str:
    """Equal for two stored names exactly when the engine takes them for the same."""
    if dialect == "postgres" or (table and dialect == "mysql"):
        return name
    return name.lower() if dialect == "mysql" else name.translate(_ASCII_LOWER)


def stored_name(name: exp.Expr, dialect: str) -> str:
    """The name that an identifier stands for: PostgreSQL folds one that has no quotes."""
    folds = dialect == "postgres" and not name.args.get("quoted")
    return name.name.translate(_ASCII_LOWER) if folds else name.name


def key(name: exp.Expr, dialect: str, *, table: bool = False) -> str:
    return stored_key(stored_name(name, dialect), dialect, table=table)


def identifier(name: str, dialect: str) -> exp.Identifier:
    """An identifier for a stored name, quoted only if it might need to be."""
    plain = re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) and name.upper() not in _reserved(dialect)
    folds = dialect == "postgres" and name != name.lower()
    return exp.Identifier(this=name, quoted=folds or not plain)


def quoted(name: str, dialect: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(dialect)


def as_typed(label: str, dialect: str) -> str:
    """A dotted name for a suggestion, with the quotes that PostgreSQL needs around capitals."""
    return re.sub(r"[^.]*[A-Z ][^.]*", r'"\g<0>"', label) if dialect == "postgres" else label


@cache
def _reserved(dialect: str) -> frozenset[str]:
    """sqlglot lists reserved words for few dialects, and a needless quote does no harm."""
    words = {"USER", "TRANSACTION", "COMMIT", "NOTHING", "ESCAPE", "ISNULL", "NOTNULL", "RAISE"}
    for name in (dialect, "duckdb", "mysql"):
        words |= {w.upper() for w in Dialect.get_or_raise(name).generator_class.RESERVED_KEYWORDS}
    return frozenset(words)
