"""Reads a result's rows: their shape, a sentence about them, and how a cell is written."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from pydantic import JsonValue

from bot.phrases import Language, Phrase, Value, phrase
from bot.warehouse.rows import as_number
from bot.workflow.document_parts import StoredResult

Row = Sequence[JsonValue]

_DATE = re.compile(r"\d{4}(-(\d\d|Q\d|W\d\d)(-\d\d([T ][\d:.+-]+Z?)?)?)?")
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[T ]00:00(:00(\.0+)?)?")
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|key|code|zip|rank)$)|[a-z](Id|ID)$")
_PERIOD = re.compile(r"(?i:(^|[\W_])(year|yr|month|quarter|week|day|anno|mese)$)|[a-z]Year$")
_OF_A_PERIOD = re.compile(r"(?i).[\W_](per|last|this|next|prev|previous|prior|over|al)[\W_]")
_CALENDAR_NUMBER = re.compile(r"\d\d?|[1-3]\d\d|(19|20|21)\d\d(\d|[0-5]\d|[01]\d[0-3]\d)?")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_NAMED_VALUES, _NAMED_FIGURES = 4, 4
_SENTENCE_CELL = 60


@dataclass(frozen=True)
class Series:
    """One figure for each label; None where a row has none."""

    kind: Literal["time", "ranking"]
    measure: str
    labels: tuple[str, ...]
    """A line for each column that tells the rows apart."""
    values: tuple[Decimal | int | None, ...]
    others: tuple["Series", ...] = ()
    """The result's further figures, for the same labels."""


def cell(value: JsonValue, column: str, language: Language, limit: int | None = None) -> str:
    """A value as people see it: never empty, and rounded. The CSV has every digit."""
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        text = _number(value, column, language)
    elif isinstance(decimal := as_number(value), Decimal):
        text = figure_text(decimal, language)
    else:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if day := _MIDNIGHT.fullmatch(text):
        return day[1]
    text = " ".join(text.split()) or language.say(phrase("(empty)"))
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def _number(value: float, column: str, language: Language) -> str:
    if isinstance(value, int) or (value.is_integer() and abs(value) < 1e21):
        whole = int(value)
        return language.say(whole) if _is_quantity(column, whole) else str(whole)
    if 1 <= abs(value) < 1e21:
        return language.say(Decimal(f"{value:.2f}"))
    return language.say(float(f"{value:.4g}"))


def figure_text(value: Decimal | int | None, language: Language) -> str:
    if value is None:
        return cell(None, "", language)
    if value == int(value) and -1e308 < value < 1e308:
        return language.say(int(value))
    if not -1 < value < 1:
        return language.say(Decimal(f"{value:.2f}"))
    return cell(float(value), "", language)


def number(value: JsonValue) -> Decimal | None:
    """The number in a cell, also if it is stored as text."""
    if isinstance(value, str):
        return Decimal(value) if _DECIMAL.fullmatch(value) else None
    if isinstance(value, float):
        return Decimal(repr(value))
    return Decimal(value) if isinstance(value, int) and not isinstance(value, bool) else None


def is_numeric(values: Sequence[JsonValue]) -> bool:
    return all(number(value) is not None for value in values if value is not None)


def is_figure(name: str, values: Sequence[JsonValue]) -> bool:
    """Guesses from a column's name and values whether it is a figure rather than a label."""
    present = [as_number(value) for value in values if value is not None]
    if None in present or _IDENTIFIER.search(name):
        return False
    numbers = (found for found in present if found is not None)
    return any(found != int(found) or _is_quantity(name, int(found)) for found in numbers)


def _is_quantity(column: str, value: int) -> bool:
    if _PERIOD.search(column) and not _OF_A_PERIOD.search(column):
        return abs(value) > 1e8 or not _CALENDAR_NUMBER.fullmatch(str(value))
    return not _IDENTIFIER.search(column)


def figures_of(result: StoredResult) -> Sequence[int]:
    """The places of its figures, the likeliest answer first."""
    return _guessed(result.columns, result.rows) if result.figures is None else result.figures


def _guessed(columns: Sequence[str], rows: Sequence[Row]) -> list[int]:
    return [i for i, name in enumerate(columns) if is_figure(name, [row[i] for row in rows])]


def series(
    columns: Sequence[str], rows: Sequence[Row], figures: Sequence[int], language: Language
) -> Series | None:
    """The rows as a series, if they are distinct labels with figures."""
    numeric = [place for place in figures if is_numeric([row[place] for row in rows])]
    # Where the answer is no number, such as an interval, another figure must not pass for it.
    if not numeric or numeric[0] != figures[0]:
        return None
    places = [i for i in range(len(columns)) if i not in figures]
    varying = [i for i in places if any(row[i] != rows[0][i] for row in rows)]
    if len(rows) < 2 or not (labels := _labels(columns, rows, varying, language)):
        return None
    timed = all(map(_DATE.fullmatch, labels)) and (
        all(len(label) > 4 for label in labels) or all("1900" < x < "2200" for x in labels)
    )
    if not timed:
        # The top five may all be of one status, which is still part of what each row is.
        labels = _labels(columns, rows, places, language) or labels
    order = sorted(range(len(rows)), key=labels.__getitem__) if timed else range(len(rows))
    first, *others = (
        Series(
            "time" if timed else "ranking",
            columns[place],
            tuple(labels[n] for n in order),
            tuple(number(rows[n][place]) for n in order),
        )
        for place in numeric
    )
    return replace(first, others=tuple(others))


def _labels(
    columns: Sequence[str], rows: Sequence[Row], places: Sequence[int], language: Language
) -> list[str] | None:
    """A label for each row, or None if these columns do not tell the rows apart."""
    cells = {
        i: [cell(row[i], columns[i], language, _SENTENCE_CELL) for row in rows] for i in places
    }
    # Beside a name that tells the rows apart, an id adds nothing.
    texts = [i for i in cells if any(isinstance(row[i], str) for row in rows)]
    named = [i for i in cells if i in texts or not _IDENTIFIER.search(columns[i])]
    for chosen in (named, places):
        labels = ["\n".join(parts) for parts in zip(*(cells[i] for i in chosen), strict=True)]
        if len(set(labels)) == len(rows):
            return labels
    return None


def sentence(
    columns: Sequence[str],
    rows: Sequence[Row],
    total: int,
    capped: bool,
    language: Language,
    figures: Sequence[int] | None = None,
) -> Phrase:
    """Sums up a result. It names the highest or the latest only if it has every row."""
    if capped:
        return phrase("More than {count} rows; the rest were cut off.", count=total)
    if not total:
        return phrase("No rows match.")
    figures = _guessed(columns, rows) if figures is None else figures
    stated, unstated = figures[:_NAMED_FIGURES], [columns[i] for i in figures[_NAMED_FIGURES:]]
    if total == len(rows) == 1 and (figures or len(columns) <= _NAMED_VALUES):
        labels = [i for i in range(len(columns)) if i not in figures][:_NAMED_VALUES]
        values = "; ".join(
            f"{columns[i]}: {cell(rows[0][i], columns[i], language, _SENTENCE_CELL)}"
            for i in sorted([*labels, *stated])
        )
        said = [phrase("{values}.", values=values)]
    elif total == len(rows) and (found := series(columns, rows, figures, language)):
        told = (found, *found.others)[:_NAMED_FIGURES]
        said = [_about(each, language, each is found) for each in told]
        unstated = [columns[i] for i in figures if all(columns[i] != t.measure for t in told)]
    else:
        return phrase("One row.") if total == 1 else phrase("{count} rows.", count=total)
    if unstated:
        said.append(phrase("The table also has {figures}.", figures=unstated))
    return Phrase("{text}", {"text": " ".join(map(language.say, said))})


def restated(result: StoredResult, language: Language) -> StoredResult:
    """The result with its sentence written anew, about its `figures`."""
    said = sentence(
        result.columns, result.rows, result.total, result.csv_truncated, language, result.figures
    )
    return result.model_copy(update={"sentence": language.say(said)})


def _about(found: Series, language: Language, leads: bool) -> Phrase:
    pairs = zip(found.labels, found.values, strict=True)
    points = {label.replace("\n", " "): value for label, value in pairs if value is not None}
    labels, numbers = list(points), list(points.values())
    if not points:
        return phrase("{measure} has no value in any row.", measure=found.measure)
    if found.kind == "time":
        if len(points) == 1:
            return phrase(
                "{measure} is {value} in {label}.",
                measure=found.measure,
                value=figure_text(numbers[0], language),
                label=labels[0],
            )
        return phrase(
            "{measure} goes from {first} in {start} to {last} in {end}.",
            measure=found.measure,
            first=figure_text(numbers[0], language),
            start=labels[0],
            last=figure_text(numbers[-1], language),
            end=labels[-1],
        )
    # Rows that rise were asked for from the bottom: "the five smallest".
    rising = numbers == sorted(numbers) and len(numbers) > 2
    extreme = min(numbers) if rising else max(numbers)
    holders = [label for label, value in points.items() if value == extreme]
    values: dict[str, Value] = {
        "count": len(found.values),
        "measure": found.measure,
        "value": figure_text(extreme, language),
        "label": holders if len(holders) <= 3 else phrase("{count} rows", count=len(holders)),
    }
    if not leads:
        if rising:
            return phrase("The lowest {measure} is {value}, for {label}.", **values)
        return phrase("The highest {measure} is {value}, for {label}.", **values)
    if rising:
        return phrase("Of {count} rows, the lowest {measure} is {value}, for {label}.", **values)
    return phrase("Of {count} rows, the highest {measure} is {value}, for {label}.", **values)
