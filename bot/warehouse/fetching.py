"""Reading a result within bounds, into memory or into a CSV file."""

import csv
import io
import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from bot.config.workspace import Database
from bot.errors import OutsideError
from bot.phrases import phrase
from bot.warehouse.engine import Result
from bot.warehouse.rows import Export, Row, Rows, size, to_text

BATCH_BYTES = 1_000_000
BATCH_ROWS = 2_000

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?")


class _Kept:
    """The first rows, as far as both caps allow."""

    def __init__(self, most_rows: int, most_bytes: int) -> None:
        self.rows: list[Row] = []
        self.truncated = False
        self._most_rows = most_rows
        self._room = most_bytes

    def add(self, row: Row) -> None:
        self._room -= size(row)
        self.truncated = len(self.rows) >= self._most_rows or self._room < 0
        if not self.truncated:
            self.rows.append(row)


def collect(result: Result, most_rows: int, most_bytes: int, go_on: Callable[[], None]) -> Rows:
    kept = _Kept(most_rows, most_bytes)
    for row in _stream(result, most_rows + 1, go_on):
        kept.add(row)
        if kept.truncated:
            break
    return Rows(result.columns, tuple(kept.rows), kept.truncated)


def export(
    result: Result, path: Path, keep: int, limits: Database, go_on: Callable[[], None]
) -> Export:
    """The file appears whole or not at all."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    kept = _Kept(min(keep, limits.max_rows), limits.max_bytes)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                total, cut = _write(result, file, kept, limits, go_on)
            go_on()
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        if error.errno is None:  # some drivers' network errors are OSErrors too
            raise
        raise OutsideError(
            phrase(
                "The result cannot be saved ({cause}). "
                "Ask an admin to check the disk and the folder's permissions.",
                cause=error.strerror or str(error),
            )
        ) from None
    return Export(Rows(result.columns, tuple(kept.rows), kept.truncated or cut), total, cut)


def defused(text: str) -> str:
    """Text that a spreadsheet will show rather than compute."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _write(
    result: Result, file: BinaryIO, kept: _Kept, limits: Database, go_on: Callable[[], None]
) -> tuple[int, bool]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)

    def line(row: Row) -> bytes:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow([_cell(value) for value in row])
        return buffer.getvalue().encode(errors="replace")

    # Without the byte order mark, Excel reads accents in the local code page.
    room = limits.max_export_bytes - file.write("\ufeff".encode() + line(result.columns))
    total = 0
    for row in _stream(result, limits.max_export_rows + 1, go_on):
        data = line(row)
        room -= len(data)
        if total >= limits.max_export_rows or room < 0:
            return total, True
        file.write(data)
        total += 1
        if not kept.truncated:
            kept.add(row)
    return total, False


def _cell(value: object) -> object:
    if isinstance(value, str):
        return defused(value)
    return value if type(value) in (int, float) else to_text(value)


def _stream(result: Result, most: int, go_on: Callable[[], None]) -> Iterator[Row]:
    """Batches start small and grow only as far as the size of the rows allows."""
    count = 32
    while most > 0:
        go_on()
        batch = result.fetch(min(count, most))
        if not batch:
            return
        yield from map(tuple, batch)
        most -= len(batch)
        largest = max(size(tuple(row)) for row in batch[:: max(1, len(batch) // 8)])
        count = max(1, min(count * 8, BATCH_ROWS, BATCH_BYTES // max(largest, 1)))
