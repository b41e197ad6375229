"""PostgreSQL's values: its own text, except for the types that Python holds exactly."""

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.types.string import TextLoader

_EXACT = {"bool", "int2", "int4", "int8", "oid", "float4", "float8", "numeric", "bytea", "uuid"}
_TEMPORAL = {"date", "timestamp", "timestamptz", "time", "timetz"}


def register_loaders(cursor: psycopg.Cursor[Any]) -> None:
    for kind in psycopg.postgres.types:
        if kind.name not in _EXACT:
            loader = _UsualOrText if kind.name in _TEMPORAL else TextLoader
            cursor.adapters.register_loader(kind.oid, loader)
        if kind.array_oid:
            cursor.adapters.register_loader(kind.array_oid, _UsualOrText)


class _UsualOrText(Loader):
    """Keeps as text what Python lacks: `infinity`, years before 1, 24:00 and array bounds."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, psycopg.pq.Format.TEXT) or TextLoader
        self._usual = usual(oid, context)
        self._text = TextLoader(oid, context)

    def load(self, data: Buffer) -> object:
        try:
            return (self._text if data[:1] == b"[" else self._usual).load(data)
        except psycopg.DataError:
            return self._text.load(data)
