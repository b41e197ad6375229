"""Converts the MySQL and MariaDB values that the driver would read wrongly."""

from datetime import datetime, tzinfo
from functools import partial
from typing import Any

from pymysql import converters
from pymysql.constants import FIELD_TYPE

from bot.warehouse.adapters.base import StatementRejected
from bot.warehouse.adapters.conversion import Convert

CONVERSIONS = {**converters.conversions, FIELD_TYPE.TIME: converters.through}
"""A TIME can be negative or exceed a day, and stays the server's text."""


def converter(field: Any, offset: tzinfo | None, zone: tzinfo) -> Convert | None:
    """The converter for a column. `offset` is the session's, if the server lacks `zone`."""
    if field.type_code == FIELD_TYPE.BIT:
        return partial(_bits, field)
    if field.type_code == FIELD_TYPE.TIMESTAMP and offset:
        return lambda v: v.replace(tzinfo=offset).astimezone(zone) if isinstance(v, datetime) else v
    return None


def _bits(field: Any, data: bytes) -> int:
    """A BIT as a number. A stored one arrives as bytes, but a computed one may arrive as digits."""
    number = int.from_bytes(data)
    if not data.isdigit():
        return number
    if len(data) != (field.length + 7) // 8 or number >> field.length:
        return int(data)
    if field.db:  # only a stored column has one
        return number
    raise StatementRejected(
        f"the server sends the BIT value of {field.name} ambiguously. Add + 0 to it"
    )
