"""Converts Trino's raw values. Its driver would round nanoseconds and refuse early years."""

from base64 import b64decode
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.warehouse.adapters import conversion
from bot.warehouse.adapters.conversion import Convert


def converter(signature: dict[str, Any]) -> Convert | None:
    name, inner = signature["rawType"], [part["value"] for part in signature["arguments"]]
    if name == "array":
        return conversion.each(converter(inner[0]))
    if name == "map":
        return conversion.entries(*map(converter, inner))
    if name == "row":
        return conversion.fields([converter(field["typeSignature"]) for field in inner])
    return _SCALARS.get(name)


def _zoned(text: str) -> object:
    clock, _, zone = text.rpartition(" ")
    try:
        if zone.startswith(("+", "-")):
            found = conversion.to_datetime(clock + zone)
            return found if isinstance(found, datetime) else text
        if isinstance(found := conversion.to_datetime(clock), datetime):
            first, second = (found.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
            # Of an hour that the clocks repeat, the text does not say which one it is.
            return first if first.utcoffset() == second.utcoffset() else text
    except ZoneInfoNotFoundError:
        return text
    return text


_SCALARS: dict[str, Convert] = {
    "real": float,
    "double": float,
    "decimal": Decimal,
    "number": Decimal,
    "varbinary": b64decode,
    "uuid": UUID,
    "date": conversion.to_date,
    "time": conversion.to_time,
    "time with time zone": conversion.to_time,
    "timestamp": conversion.to_datetime,
    "timestamp with time zone": _zoned,
}
