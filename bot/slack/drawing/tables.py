"""Rows as a table that fits a phone, with a note on whatever was left out."""

from collections.abc import Sequence

from bot.phases.results import cell
from bot.phrases import Language, Phrase, phrase
from bot.slack.drawing.blocks import Json, aside, code
from bot.slack.drawing.text import line
from bot.workflow.views import Rows

_PHONE_WIDTH = 40
"""In characters, of which each column's padding takes `_PADDING`."""
_PADDING = 3
_CELL = 60
_WORD = 18
_LISTED_COLUMNS = 12


def table(rows: Rows, language: Language, most: int, *, keep: str = "") -> list[Json]:
    """One table block and its note. `keep` names a column that must be among those shown."""
    if not rows.rows or not rows.columns:
        return [aside(language.say(phrase("No rows.")))]
    grid = _grid(rows, language, most)
    figures = [_is_figure(rows, index, most) for index in range(len(rows.columns))]
    shown = _narrow(grid, figures, rows.columns.index(keep) if keep in rows.columns else 0)
    count = len(grid) - 1
    if count == 1 and len(shown) < len(rows.columns):
        # One wide row reads better on its side.
        shown = list(range(min(len(rows.columns), _LISTED_COLUMNS, most * 2)))
        names = [language.say(phrase("Column")), language.say(phrase("Value"))]
        block = _block([names, *([grid[0][i], grid[1][i]] for i in shown)], [False, False])
    else:
        block = _block([[row[i] for i in shown] for row in grid], [figures[i] for i in shown])
    return [block, *_note(rows, count, len(shown), language)]


def listing(rows: Rows, language: Language, most: int) -> list[Json]:
    """For a view, which takes no table: every column, a row at a time."""
    if not rows.rows or not rows.columns:
        return [aside(language.say(phrase("No rows.")))]
    names, *body = _grid(rows, language, most)
    widths = [max(len(row[i]) for row in (names, *body)) for i in range(len(names))]
    if sum(widths) + 2 * len(widths) <= _PHONE_WIDTH:
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (names, *body)]
    else:
        pairs = (zip(names, row, strict=True) for row in body)
        lines = ["".join(f"{name}: {value}\n" for name, value in pair) for pair in pairs]
    return [*code("\n".join(lines).strip()), *_note(rows, len(body), len(names), language)]


def _grid(rows: Rows, language: Language, most: int) -> list[list[str]]:
    body = [
        [
            line(cell(value, name, language, _CELL), _CELL)
            for name, value in zip(rows.columns, row, strict=True)
        ]
        for row in rows.rows[:most]
    ]
    return [[line(name, _CELL) for name in rows.columns], *body]


def _is_figure(rows: Rows, index: int, most: int) -> bool:
    values = [row[index] for row in rows.rows[:most] if row[index] is not None]
    return bool(values) and all(type(value) in (int, float) for value in values)


def _narrow(grid: list[list[str]], figures: list[bool], keep: int) -> list[int]:
    """The first column, the kept one, and as many of the next as fit."""

    def width(index: int) -> int:
        words = [word for row in grid for word in row[index].split()]
        longest = max(map(len, words), default=1)
        return (longest if figures[index] else min(longest, _WORD)) + _PADDING

    shown = {0, keep}
    for index in range(len(figures)):
        if len(shown) > 1 and sum(map(width, shown | {index})) > _PHONE_WIDTH:
            break
        shown.add(index)
    return sorted(shown)


def _block(grid: Sequence[Sequence[str]], figures: Sequence[bool]) -> Json:
    return {
        "type": "table",
        "column_settings": [
            {"align": "right" if f else "left", "is_wrapped": True} for f in figures
        ],
        "rows": [[{"type": "raw_text", "text": text} for text in row] for row in grid],
    }


def _note(rows: Rows, count: int, columns: int, language: Language) -> list[Json]:
    notes: list[Phrase] = []
    if rows.total is None:
        notes.append(phrase("Rows shown: {count}. There are more.", count=count))
    elif rows.total > count:
        notes.append(phrase("Rows shown: {count} of {total}.", count=count, total=rows.total))
    if columns < len(rows.columns):
        total = len(rows.columns)
        notes.append(phrase("Columns shown: {count} of {total}.", count=columns, total=total))
    return [aside(" ".join(map(language.say, notes)))] if notes else []
