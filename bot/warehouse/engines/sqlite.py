"""SQLite: the file is opened read-only, and an authorizer allows nothing but reading."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlglot
from sqlglot import exp

from bot.warehouse.engine import Connection, Engine, Refused, Result, Unreachable, result_of
from bot.warehouse.engines import files
from bot.warehouse.reflection import Schema

MOST_COUNTED = 1_000_000
LARGEST_VALUE = 200_000_000

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_OUTSIDE = ("BUSY", "LOCKED", "IOERR", "CORRUPT", "NOTADB", "CANTOPEN", "FULL", "NOMEM")

_TABLES = r"""
SELECT name, type = 'view', sql FROM sqlite_master
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name
"""
_COLUMNS = 'SELECT name, type, NOT "notnull", pk FROM pragma_table_xinfo(?) WHERE hidden <> 1'
_UNIQUE = """
SELECT i.name, c.name FROM pragma_index_list(?) i, pragma_index_info(i.name) c
WHERE i."unique" AND NOT i.partial AND i.origin <> 'pk' ORDER BY i.name, c.seqno
"""
_FOREIGN = 'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'


class SqliteEngine(Engine):
    dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self._path = path

    @contextmanager
    def connect(self, timeout: float) -> Iterator[Connection]:
        files.require(self._path)
        uri = f"{self._path.as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(uri, min(timeout, 3), uri=True)) as db:
                db.isolation_level = None
                db.text_factory = lambda data: data.decode(errors="replace")
                db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_VALUE)
                db.execute("SELECT 1 FROM sqlite_master LIMIT 1")  # is it a database at all?
                yield _Connection(db)
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if code.startswith(_OUTSIDE):
                raise Unreachable(f"{self._path}: {error}") from None
            raise Refused(str(error)) from None

    def stamp(self) -> object | None:
        return files.stamp(self._path, "-wal")

    def close(self) -> None:
        """No connection outlives its statement."""


class _Connection(Connection):
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def execute(self, sql: str) -> Result:
        self._db.set_authorizer(_authorize)
        return result_of(self._db.execute(sql))

    def cancel(self) -> None:
        self._db.interrupt()

    def estimate(self, sql: str) -> int | None:
        """SQLite's plans hold no numbers, but scans at one level are loops inside each other."""
        self._db.set_authorizer(_authorize)
        steps = self._db.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()
        tables = _aliases(sql)
        loops: dict[int, list[int]] = defaultdict(list)
        outer: dict[int, int] = {}
        for number, parent, _, detail in steps:
            if detail.startswith("CORRELATED"):
                outer[number] = parent
            elif detail.startswith("SCAN "):
                name = detail.removeprefix("SCAN ").partition(" USING ")[0]
                count = self._count(tables.get(name.casefold(), name))
                loops[parent] += [] if count is None else [count]

        def rows(level: int) -> int:
            return math.prod(loops.get(level, ())) * (rows(outer[level]) if level in outer else 1)

        return max((rows(level) for level, counts in loops.items() if counts), default=None)

    def schema(self, *, counts: bool) -> Schema:
        tables: list[tuple[Any, ...]] = []
        columns: list[tuple[Any, ...]] = []
        keys: list[tuple[Any, ...]] = []
        for name, is_view, sql in self._db.execute(_TABLES).fetchall():
            try:
                found = self._db.execute(_COLUMNS, [name]).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                    raise
                continue  # a view of a dropped table, or a table of a missing extension
            at = ("main", name)
            count = self._count(name) if counts and not is_view else None
            tables.append((*at, is_view, sql if is_view else None, "", count))
            primary = [row[0] for row in sorted(found, key=lambda row: row[3]) if row[3]]
            columns += [(*at, c, kind, null and not pk, "") for c, kind, null, pk in found]
            keys += [(*at, "", "P", column, None, None, None) for column in primary]
            for index, column in self._db.execute(_UNIQUE, [name]):
                keys.append((*at, index, "U", column, None, None, None))
            for number, column, target, theirs in self._db.execute(_FOREIGN, [name]):
                keys.append((*at, number, "F", column, "main", target, theirs))
        return Schema("main", tables, columns, keys)

    def _count(self, name: str) -> int | None:
        """Exact for all but large tables, which are judged by their row ids."""
        table = exp.to_identifier(name, quoted=True).sql("sqlite")
        known = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE"
        if not self._db.execute(known, [name]).fetchone():
            return None
        first = f"SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT {MOST_COUNTED})"
        count: int = self._db.execute(first).fetchone()[0]
        if count == MOST_COUNTED:
            span = f"SELECT (SELECT max(rowid) FROM {table}) - (SELECT min(rowid) FROM {table}) + 1"
            with suppress(sqlite3.OperationalError):  # WITHOUT ROWID
                count = max(count, int(self._db.execute(span).fetchone()[0]))
        return count


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer"):
        return sqlite3.SQLITE_DENY
    # Asked when json_each and its like declare their columns. Nothing is written.
    if action == sqlite3.SQLITE_UPDATE and first == "sqlite_master":
        return sqlite3.SQLITE_IGNORE
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _aliases(sql: str) -> dict[str, str]:
    try:
        tables = sqlglot.parse_one(sql, dialect="sqlite").find_all(exp.Table)
    except sqlglot.errors.SqlglotError:
        return {}
    return {table.alias_or_name.casefold(): table.name for table in tables}
