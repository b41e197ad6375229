"""Reads a result within its caps, into memory or into a CSV file."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, cast

from bot.config.workspace import Database
from bot.errors import OutsideError
from bot.files.atomic import staging
from bot.phrases import phrase
from bot.warehouse.adapters.base import Cursor
from bot.warehouse.rows import Export, Row, Rows, size, to_text
from bot.warehouse.timeouts import Deadline

BATCH_BYTES = 1_000_000
BATCH_ROWS = 2_000

Batch = Sequence[Sequence[object]]

_WRITTEN_AS_IS = {int, float, date, type(None)}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_CLOCK = r"\d+:\d\d:\d\d(?:\.\d+)?"
_SPAN = r"\d+ (?:year|mon|month|day)s?"
_NEGATIVE = re.compile(
    r"-(?:[$€£]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?|infinity"  # a number or money
    rf"|(?:\d+ )?{_CLOCK}|{_SPAN}(?: [+-]?{_SPAN})*(?: [+-]?{_CLOCK})?)"  # an interval
)


class _Kept:
    """The first rows, as far as both caps allow."""

    def __init__(self, most_rows: int, most_bytes: int) -> None:
        self.rows: list[Row] = []
        self.truncated = False
        self._most_rows = most_rows
        self._room = most_bytes

    def extend(self, batch: Batch) -> None:
        for row in map(tuple, () if self.truncated else batch):
            self._room -= size(row)
            self.truncated = len(self.rows) >= self._most_rows or self._room < 0
            if self.truncated:
                return
            self.rows.append(row)


def collect(result: Cursor, most_rows: int, most_bytes: int, deadline: Deadline) -> Rows:
    kept = _Kept(most_rows, most_bytes)
    for batch in _batches(result, most_rows + 1, deadline):
        kept.extend(batch)
        if kept.truncated:
            break
    return Rows(_headings(result), tuple(kept.rows), kept.truncated)


def export(result: Cursor, path: Path, keep: int, limits: Database, deadline: Deadline) -> Export:
    """Writes the CSV file, whole or not at all, and keeps the first rows."""
    kept = _Kept(min(keep, limits.max_rows), limits.max_bytes)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with staging(path, durable=False) as temporary, temporary.open("xb") as file:
            total, cut = _write(result, file, kept, limits, deadline)
            deadline.check()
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
    return Export(Rows(_headings(result), tuple(kept.rows), kept.truncated or cut), total, cut)


def _headings(result: Cursor) -> tuple[str, ...]:
    """The column names, each on one line: some engines name a column after its indented SQL."""
    return tuple(re.sub(r"\n +", " ", name) for name in result.columns)


def defused(text: str) -> str:
    """Escapes text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def _write(
    result: Cursor, file: BinaryIO, kept: _Kept, limits: Database, deadline: Deadline
) -> tuple[int, bool]:
    # Without the byte order mark, Excel reads accents in the local code page.
    room = limits.max_export_bytes - file.write(codecs.BOM_UTF8 + _lines([_headings(result)]))
    total = 0
    for batch in _batches(result, limits.max_export_rows + 1, deadline):
        with deadline.paused():
            rows = batch[: limits.max_export_rows - total]
            data = _lines(rows)
            if len(data) > room:
                ends = accumulate(len(_lines([row])) for row in rows)
                rows = rows[: sum(end <= room for end in ends)]
                data = _lines(rows)
            room -= file.write(data)
            total += len(rows)
            kept.extend(rows)
        if len(rows) < len(batch):
            return total, True
    return total, False


def _lines(rows: Batch) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(zip(*map(_cells, zip(*rows, strict=True)), strict=True))
    return buffer.getvalue().encode(errors="replace")


def _cells(column: tuple[object, ...]) -> Sequence[object]:
    """A column's values for the CSV. Most columns need no conversion."""
    kinds = set(map(type, column))
    texts = cast("tuple[str, ...]", column)
    if kinds <= _WRITTEN_AS_IS or (kinds == {str} and not any(map(_FORMULA.match, texts))):
        return column
    return [defused(value) if isinstance(value, str) else to_text(value) for value in column]


def _batches(result: Cursor, most: int, deadline: Deadline) -> Iterator[Batch]:
    """Batches of rows, which start small and grow as far as the size of the rows allows."""
    count = 32
    while most > 0:
        deadline.check()
        batch = result.fetch(min(count, most))
        if not batch:
            return
        yield batch
        most -= len(batch)
        largest = max(size(tuple(row)) for row in batch[:: max(1, len(batch) // 8)])
        count = max(1, min(count * 8, BATCH_ROWS, BATCH_BYTES // max(largest, 1)))
