"""Reads as text the types that DuckDB's driver would change, such as a month to 30 days."""

from decimal import Decimal
from typing import Any

import duckdb

from bot.warehouse.adapters import conversion
from bot.warehouse.adapters.base import Cursor, result_of
from bot.warehouse.adapters.conversion import Convert

_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_EXACT = {
    *_INTEGERS,
    *(f"u{name}" for name in _INTEGERS),
    *("null", "boolean", "double", "decimal", "varchar", "enum", "blob", "bit", "uuid"),
}
_NESTED = ("list", "array", "map", "struct", "tuple")


def run(cursor: duckdb.DuckDBPyConnection, sql: str) -> Cursor:
    described = cursor.sql(sql)  # bound, not run
    names, readings = tuple(described.columns), [_reading(kind) for kind in described.types]
    converters = [convert for _, convert in readings]
    if not any(converters):
        return result_of(cursor.execute(sql))
    outputs = ", ".join(
        f"CAST(#{number} AS {kind})" if convert else f"#{number}"
        for number, (kind, convert) in enumerate(readings, 1)
    )
    cursor.execute(f"SELECT {outputs} FROM query(?)", [sql])
    return conversion.converted(Cursor(names, cursor.fetchmany), converters)


def _reading(kind: Any) -> tuple[str, Convert | None]:
    """The type to cast to, and the conversion afterwards; None where no cast is needed."""
    if kind.id in _EXACT:
        return str(kind), None
    if kind.id in ("list", "array"):
        item, convert = _reading(kind.children[0][1])
        return (f"{item}[]", conversion.each(convert)) if convert else (str(kind), None)
    if kind.id not in ("map", "struct", "tuple", "union"):
        return "VARCHAR", _from_text(kind.id)
    children = kind.children
    if kind.id == "map" and children[0][1].id in _NESTED:  # no dict can have such keys
        return "VARCHAR", str
    readings = [_reading(child) for _, child in children]
    kinds, converters = [k for k, _ in readings], [convert for _, convert in readings]
    if not any(converters):
        return str(kind), None
    if kind.id == "union":
        return "VARCHAR", str
    if kind.id == "map":
        return f"MAP({', '.join(kinds)})", conversion.entries(*converters)
    if kind.id == "struct":
        names = ('"' + name.replace('"', '""') + '"' for name, _ in children)
        kinds = [f"{name} {k}" for name, k in zip(names, kinds, strict=True)]
    return f"{kind.id}({', '.join(kinds)})", conversion.fields(converters)


def _from_text(name: str) -> Convert:
    if name.startswith("timestamp"):
        return conversion.to_datetime
    if name.startswith("time"):
        return conversion.to_time
    # Widened by the driver, the 32-bit 1.1 would be 1.100000023841858.
    known: dict[str, Convert] = {"date": conversion.to_date, "float": float, "bignum": Decimal}
    return known.get(name, str)
