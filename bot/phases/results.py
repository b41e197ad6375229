"""Reads a result's rows: their shape, a sentence about them, and how a cell is written."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import JsonValue

from bot.phrases import Language, Phrase, Value, phrase

Row = Sequence[JsonValue]

_DATE = re.compile(r"\d{4}(-(\d\d|Q\d|W\d\d)(-\d\d([T ][\d:.+-]+Z?)?)?)?")
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[T ]00:00(:00(\.0+)?)?")
_NO_QUANTITY = re.compile(
    r"(?i:(^|[\W_])(id|key|year|yr|month|quarter|week|day|code|zip|rank|anno|mese)$)|[a-z](Id|ID|Year)$"
)
_PERIOD = re.compile(r"(^|[\W_])(year|yr|anno)$", re.I)
_NAMED_VALUES = 4
_SENTENCE_CELL = 60


@dataclass(frozen=True)
class Series:
    """One figure for each label."""

    kind: Literal["time", "ranking"]
    measure: str
    labels: tuple[str, ...]
    values: tuple[float, ...]


def cell(value: JsonValue, column: str, language: Language, limit: int | None = None) -> str:
    """Never empty. Rounded for reading; the CSV has every digit."""
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        text = _number(value, column, language)
    else:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if day := _MIDNIGHT.fullmatch(text):
        return day[1]
    text = " ".join(text.split()) or language.say(phrase("(empty)"))
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def _number(value: float, column: str, language: Language) -> str:
    if isinstance(value, int) or (value.is_integer() and abs(value) < 1e21):
        return str(int(value)) if _NO_QUANTITY.search(column) else language.say(int(value))
    if 1 <= abs(value) < 1e21:
        return language.say(Decimal(f"{value:.2f}"))
    return language.say(float(f"{value:.4g}"))


def series(columns: Sequence[str], rows: Sequence[Row], language: Language) -> Series | None:
    """For rows that are distinct labels with a figure; of several figures, the one they follow."""
    figures = [i for i, name in enumerate(columns) if is_figure(name, [row[i] for row in rows])]
    others = [i for i in range(len(columns)) if i not in figures]
    # Beside a name, an id adds nothing to a label.
    texts = [i for i in others if any(isinstance(row[i], str) for row in rows)]
    named = [i for i in others if i in texts or _PERIOD.search(columns[i])] if texts else others
    if len(rows) < 2 or not figures or not 1 <= len(named) <= 2:
        return None
    labels = [
        " ".join(cell(row[i], columns[i], language, _SENTENCE_CELL) for i in named) for row in rows
    ]
    if len(set(labels)) < len(labels):
        return None
    numbers = {i: [float(str(row[i])) for row in rows] for i in figures}
    measure = next(
        (i for i in figures if numbers[i] == sorted(numbers[i], reverse=True)), figures[-1]
    )
    points = list(zip(labels, numbers[measure], strict=True))
    dated = len(named) == 1 and all(_DATE.fullmatch(label) for label in labels)
    timed = dated and (
        all(len(label) > 4 for label in labels) or all("1900" < x < "2200" for x in labels)
    )
    if timed:
        points.sort()
    return Series(
        "time" if timed else "ranking",
        columns[measure],
        tuple(label for label, _ in points),
        tuple(value for _, value in points),
    )


def is_figure(name: str, values: list[JsonValue]) -> bool:
    numeric = all(isinstance(v, int | float) and not isinstance(v, bool) for v in values)
    return numeric and not _NO_QUANTITY.search(name)


def sentence(
    columns: Sequence[str], rows: Sequence[Row], total: int, capped: bool, language: Language
) -> Phrase:
    """Says nothing about highest or latest unless it has seen every row."""
    if capped:
        return phrase("More than {count} rows; the rest were cut off.", count=total)
    if not total:
        return phrase("No rows match.")
    if total == len(rows) == 1 and len(columns) <= _NAMED_VALUES:
        pairs = zip(columns, rows[0], strict=True)
        values = "; ".join(
            f"{name}: {cell(v, name, language, _SENTENCE_CELL)}" for name, v in pairs
        )
        return phrase("{values}.", values=values)
    found = series(columns, rows, language) if total == len(rows) else None
    if found is None:
        return phrase("One row.") if total == 1 else phrase("{count} rows.", count=total)
    return _about(found, language)


def _about(found: Series, language: Language) -> Phrase:
    figures = [_number(value, "", language) for value in found.values]
    if found.kind == "time":
        return phrase(
            "{measure} goes from {first} in {start} to {last} in {end}.",
            measure=found.measure,
            first=figures[0],
            start=found.labels[0],
            last=figures[-1],
            end=found.labels[-1],
        )
    # Rows that rise were asked for from the bottom: "the five smallest".
    rising = list(found.values) == sorted(found.values) and len(found.values) > 2
    extreme = min(found.values) if rising else max(found.values)
    holders = [label for label, v in zip(found.labels, found.values, strict=True) if v == extreme]
    values: dict[str, Value] = {
        "count": len(found.values),
        "measure": found.measure,
        "value": figures[found.values.index(extreme)],
        "label": holders if len(holders) <= 3 else phrase("{count} rows", count=len(holders)),
    }
    if rising:
        return phrase("Of {count} rows, the lowest {measure} is {value}, for {label}.", **values)
    return phrase("Of {count} rows, the highest {measure} is {value}, for {label}.", **values)
