"""What a warehouse gives back, and how its values are written down."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

from pydantic import JsonValue

Row = tuple[object, ...]


@dataclass(frozen=True)
class Rows:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    truncated: bool
    """The statement has more rows than these."""


@dataclass(frozen=True)
class Plan:
    rows: int | None
    """The most rows that the engine expects one part of the statement to handle."""
    heavy: bool


@dataclass(frozen=True)
class Export:
    rows: Rows
    total: int
    """Rows in the file."""
    truncated: bool
    """The statement has more rows than the file."""


def to_json(value: object) -> JsonValue:
    """Numbers stay numbers, unless that would lose digits; dates are ISO; binary is `0x…`."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Decimal):
        return _json_decimal(value)
    if isinstance(value, Mapping):
        return {to_text(key): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else to_text(value)


def to_text(value: object) -> str:
    """A value in full, as a CSV holds it. NULL is empty."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime):
        return value.isoformat(sep=" ")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | bytearray | memoryview):
        return "0x" + value.hex()
    if isinstance(value, Mapping | list | tuple):
        return json.dumps(to_json(value), ensure_ascii=False)
    return str(value)


def size(row: Row) -> int:
    """Roughly the bytes of a row's values."""
    return sum(map(_size, row))


def _size(value: object) -> int:
    if isinstance(value, str):
        return len(value) if value.isascii() else len(value.encode(errors="replace"))
    if isinstance(value, bytes | bytearray | memoryview):
        return len(value)
    if isinstance(value, dict):
        return size(tuple(value.items()))
    return size(tuple(value)) if isinstance(value, list | tuple) else 8


def _json_decimal(value: Decimal) -> JsonValue:
    if not value.is_finite():
        return str(value)
    if value == value.to_integral_value():
        return int(value)
    number = float(value)
    # Digits far behind the point come from a division. Those up to the cents are data.
    exact = Decimal(repr(number)) == value
    return number if exact or abs(number) < 1e13 else format(value, "f")
