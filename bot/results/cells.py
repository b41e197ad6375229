"""Writes a table's headings and cells as people read them, with one format for each column."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from datetime import date, datetime

from pydantic import JsonValue

from bot.phrases import Language, Value, WrittenDate, phrase
from bot.results.numbers import NumberFormat
from bot.results.values import Row, has_time, number, plain_text, start_time
from bot.text.period_words import unit_name
from bot.text.tokens import text_stems
from bot.workflow.document_parts import ColumnDisplay

NO_FIGURE = "–"


class Cells:
    """Formats are chosen so that the values of `rows`, those to be shown, stay apart."""

    def __init__(
        self, display: Sequence[ColumnDisplay], rows: Sequence[Row], language: Language
    ) -> None:
        self.display, self._language = display, language
        self._numbers: dict[int, NumberFormat] = {}
        self._clocks: dict[int, str] = {}
        for place, column in enumerate(display):
            values = [row[place] for row in rows]
            if column.kind == "figure":
                numbers = (n for n in map(number, values) if n is not None)
                self._numbers[place] = NumberFormat(column, numbers, language)
            if column.calendar == "day":
                self._clocks[place] = _clock([t for t in map(start_time, values) if t])

    @property
    def headings(self) -> list[str]:
        return [f"{c.heading} ({c.unit})" if unit_is_unsaid(c) else c.heading for c in self.display]

    def row(self, row: Row, limit: int | None = None) -> list[str]:
        return [self.cell(row, place, limit) for place in range(len(row))]

    def cell(self, row: Row, place: int, limit: int | None = None) -> str:
        """Never empty, and on one line."""
        text = self._language.say(self._written(row, place))
        text = re.sub(r"[^\S\xa0]+", " ", text).strip() or self._language.say(phrase("(empty)"))
        return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"

    def with_unit(self, row: Row, place: int, limit: int | None = None) -> str:
        """A cell for a sentence, where no heading gives its unit."""
        text, column = self.cell(row, place, limit), self.display[place]
        if not unit_is_unsaid(column) or number(row[place]) is None:
            return text
        is_one = text == "1" and len(column.unit) > 3 and self._language.code == "en"
        return f"{text} {column.unit.removesuffix('s') if is_one else column.unit}"

    def _written(self, row: Row, place: int) -> Value:
        value, column = row[place], self.display[place]
        if value is None:
            return NO_FIGURE if column.kind == "figure" else phrase("(none)")
        if plain_text(value) in column.codes:
            return column.codes[plain_text(value)]
        if isinstance(value, bool):
            return phrase("yes") if value else phrase("no")
        if column.calendar and (written := self._date(value, place)):
            return written
        if place in self._numbers and (found := number(value)) is not None:
            own = row[column.currency_at] if column.currency_at is not None else None
            return self._numbers[place].write(found, own if isinstance(own, str) else "")
        if isinstance(value, float):
            return plain_text(value).replace(".", self._language.decimal_point)
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def _date(self, value: JsonValue, place: int) -> Value | None:
        unit, text = self.display[place].calendar, plain_text(value)
        if unit == "month_number":
            return WrittenDate(date(2000, int(text), 1), "LLLL") if text.isdigit() else None
        if unit == "quarter_number":
            return phrase("Q{quarter}", quarter=int(text)) if text.isdigit() else None
        start = start_time(value)
        if start is None:
            return None
        if unit == "quarter" or unit == "year":
            return unit_name(start.date(), unit)
        day = WrittenDate(start.date(), "MMM y" if unit == "month" else "d MMM y")
        if clock := self._clocks.get(place):
            return f"{self._language.say(day)}, {start.strftime(clock)}".strip()
        return day


def unit_is_unsaid(column: ColumnDisplay) -> bool:
    """Whether the column has a unit in words that its heading lacks."""
    return bool(column.unit) and not (
        text_stems(column.unit) & text_stems(column.heading)
        or column.unit in column.heading.split()
    )


def _clock(moments: Sequence[datetime]) -> str:
    """The layout for times of day that tells these moments apart. Empty if all are midnight."""
    if not any(map(has_time, moments)):
        return ""
    layout = "%H:%M:%S" if any(moment.second for moment in moments) else "%H:%M"
    if len({moment.replace(microsecond=0) for moment in moments}) < len({*moments}):
        layout = "%H:%M:%S.%f"
    return f"{layout} %Z"
