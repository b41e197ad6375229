"""The program that runs SQLite's statements, in a process of its own.

SQLite cannot be interrupted while it prepares a statement, and both its memory limit and its time
zone hold for a whole process. This file imports only the standard library, so as to start quickly.
Requests and replies are marshalled tuples on standard input and output.
"""

import marshal
import os
import re
import select
import signal
import sqlite3
import sys
import time

IDLE_SECONDS = 2.0
"""An open file keeps its writers from removing their log, so it is closed soon after use."""
LARGEST_VALUE = 200_000_000
MEMORY_BYTES = 512_000_000

Rows = list[tuple[object, ...]]
Value = str | int | float | bytes | None

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_TIME_ARGUMENTS = {
    **dict.fromkeys(("date", "time", "datetime", "julianday", "unixepoch"), (0,)),
    "strftime": (1,),
    "timediff": (0, 1),
}
_KEYWORDS = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}
_READS_CLOCK = re.compile(
    r"""['"](?:now|subsec|subsecond)['"]|current_(?:date|time)"""
    r"|(?:date|time|julianday|unixepoch)\W?\s*\(\s*\)|strftime\W?\s*\(\s*'[^']*'\s*\)",
    re.IGNORECASE,
)


class LocalClock:
    """SQLite's date functions, with `now` in the process's time zone."""

    def __init__(self) -> None:
        self._plain = sqlite3.connect(":memory:").cursor()
        self._now: object = None
        self._instant: object = None

    def install(self, db: sqlite3.Connection) -> None:
        known = {name for (name,) in self._plain.execute("SELECT name FROM pragma_function_list")}
        for name in known & _TIME_ARGUMENTS.keys():
            # Deterministic, so that it is computed once for a filter, which can then use an index.
            db.create_function(name, -1, lambda *a, n=name: self._call(n, a), deterministic=True)
        for keyword, name in _KEYWORDS.items():
            db.create_function(keyword, 0, lambda n=name: self._call(n, ()), deterministic=True)

    def start_statement(self) -> None:
        local = "SELECT strftime('%Y-%m-%d %H:%M:%f', 'now', 'localtime'), julianday('now')"
        self._now, self._instant = self._plain.execute(local).fetchone()

    def _call(self, name: str, given: tuple[object, ...]) -> Value:
        places, values = _TIME_ARGUMENTS[name], list(given)
        first = places[0]
        if len(values) == first or (
            len(values) > first and _is(values[first], "subsec", "subsecond")
        ):
            values.insert(first, "now")
        for place in places:
            if place < len(values) and _is(values[place], "now"):
                epoch = name == "unixepoch" or (name == "strftime" and values[0] == "%s")
                values[place:] = self._localised(values[place + 1 :], epoch)
        call = f"SELECT {name}({','.join('?' * len(values))})"
        found: Value = self._plain.execute(call, values).fetchone()[0]
        return found

    def _localised(self, modifiers: list[object], epoch: bool) -> list[object]:
        """The arguments that replace `now`. Seconds since 1970 are the same in every zone."""
        kept = [m for m in modifiers if not _is(m, "localtime")]
        if not epoch or any(_is(m, "localtime", "utc") for m in modifiers):
            return [self._now, *kept]
        if any(str(m).lower().startswith(("start of", "weekday")) for m in kept):
            return [self._now, *kept, "utc"]
        return [self._instant, *kept]


def _is(value: object, *words: str) -> bool:
    return isinstance(value, str) and value.lower() in words


class DatabaseReader:
    """Keeps a file open between statements: opening it means parsing every table's definition."""

    def __init__(self) -> None:
        self._source: tuple[str, object, str] | None = None
        self._connections: dict[bool, sqlite3.Connection] = {}
        self._cursor: sqlite3.Cursor | None = None
        self._clock = LocalClock()
        self._views: list[str] = []
        self._wait = 0.0

    def begin(self, uri: str, stamp: object, zone: str, wait: float, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds)  # ends the process, should Thoth be gone
        self._wait = wait
        if stamp is None or self._source != (uri, stamp, zone):
            self.close()
            os.environ["TZ"] = zone
            time.tzset()
            self._source = (uri, stamp, zone)
            views = self.ask("SELECT name, sql FROM sqlite_master WHERE type = 'view'", ())
            if any(_READS_CLOCK.search(str(sql)) for _, sql in views):
                self._views = [re.split("[\"'`]", str(name))[0].lower() for name, _ in views]

    def ask(self, sql: str, values: tuple[object, ...]) -> Rows:
        """All the rows of one of Thoth's own statements."""
        return self._connection(local=False).execute(sql, values).fetchall()

    def execute(self, sql: str) -> tuple[str, ...]:
        """Starts a statement. `LocalClock` is slower, so it is used only if the clock is read."""
        lowered = sql.lower()
        reads_clock = _READS_CLOCK.search(sql) or any(name in lowered for name in self._views)
        local = bool(reads_clock) and os.environ["TZ"] != "UTC"
        db = self._connection(local)
        if local:
            self._clock.start_statement()
        db.set_authorizer(_authorize)
        self._cursor = db.execute(sql)
        return tuple(column[0] for column in self._cursor.description or ())

    def fetch(self, count: int) -> Rows:
        assert self._cursor is not None
        return self._cursor.fetchmany(count)

    def end(self) -> None:
        """Closes the cursor, since unread rows would keep the file locked."""
        if self._cursor:
            self._cursor.close()
            self._cursor = None
        for db in self._connections.values():
            db.set_authorizer(None)
        signal.setitimer(signal.ITIMER_REAL, 0)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()
        self._source, self._views = None, []

    def _connection(self, local: bool) -> sqlite3.Connection:
        if local not in self._connections:
            assert self._source is not None
            db = sqlite3.connect(self._source[0], self._wait, uri=True, isolation_level=None)
            self._connections[local] = db
            db.text_factory = lambda data: data.decode(errors="replace")
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_VALUE)
            db.execute(f"PRAGMA hard_heap_limit = {MEMORY_BYTES}")
            if local:
                self._clock.install(db)
        return self._connections[local]


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer"):
        return sqlite3.SQLITE_DENY
    # Asked when json_each and its like declare their columns. Nothing is written.
    if action == sqlite3.SQLITE_UPDATE and first == "sqlite_master":
        return sqlite3.SQLITE_IGNORE
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def write_message(descriptor: int, message: tuple[object, ...]) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    with open(descriptor, "wb", closefd=False) as pipe:
        pipe.write(len(data).to_bytes(8))
        pipe.write(data)


def read_message(descriptor: int) -> bytes:
    """The one message that is under way. Raises EOFError once the other process is gone."""
    with open(descriptor, "rb", closefd=False) as pipe:
        length = int.from_bytes(pipe.read(8))
        data = pipe.read(length)
    if not length or len(data) < length:
        raise EOFError
    return data


def serve() -> None:
    reader, method = DatabaseReader(), ""
    while True:
        if method == "end" and not select.select([0], [], [], IDLE_SECONDS)[0]:
            reader.close()
        method, *arguments = marshal.loads(read_message(0))
        try:
            write_message(1, ("", getattr(reader, method)(*arguments)))
        except MemoryError:
            write_message(1, ("SQLITE_NOMEM", ""))
        except (sqlite3.Error, UnicodeError) as error:
            write_message(1, (getattr(error, "sqlite_errorname", "SQLITE_MISUSE"), str(error)))
            if method == "begin":
                reader.close()


if __name__ == "__main__":
    try:
        serve()
    except (EOFError, BrokenPipeError):
        sys.exit()
