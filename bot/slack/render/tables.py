"""Rows as a table with every column that Slack has room for, and a note on what was left out."""

from collections.abc import Sequence

from bot.phrases import Language, Phrase, phrase
from bot.results.cells import Cells
from bot.results.guessed import display_of
from bot.slack.render.blocks import Json, aside, code
from bot.slack.render.text import clip, line
from bot.text.masking import MASK
from bot.workflow.document_parts import TablePart

_PHONE_WIDTH = 40
"""In characters, of which each column's padding takes `_PADDING`."""
_PADDING = 3
_CELL = 60
_WORD = 18
_MOST_COLUMNS = 20
"""Slack's limit. A table that is wider than the screen scrolls."""


def table(
    rows: TablePart, language: Language, most: int, *, figures: Sequence[int] = ()
) -> list[Json]:
    """One table block and its note. `figures` are places of columns, the most wanted first."""
    if not rows.rows or not rows.columns:
        return [aside(language.say(phrase("No rows.")))]
    grid = _grid(rows, language, most)
    shown, count = _chosen(rows, figures), len(grid) - 1
    if count == 1 and len(shown) > 2 and _width(grid) > _PHONE_WIDTH:
        # One wide row reads better on its side.
        names = [language.say(phrase("Column")), language.say(phrase("Value"))]
        block = _block([names, *([grid[0][i], grid[1][i]] for i in shown)], [False, False])
    else:
        display = display_of(rows)
        numbers = [display[i].kind != "label" for i in shown]
        block = _block([[row[i] for i in shown] for row in grid], numbers)
    left = [name for i, name in enumerate(grid[0]) if i not in shown]
    masked = any(MASK in row for row in grid)
    legend = aside(language.say(phrase("{mask} stands for personal data.", mask=MASK)))
    return [block, *_note(rows, count, left, language), *[legend] * masked]


def listing(rows: TablePart, language: Language, most: int) -> list[Json]:
    """Draws rows as plain text, for a modal, where Slack allows no table."""
    if not rows.rows or not rows.columns:
        return [aside(language.say(phrase("No rows.")))]
    names, *body = _grid(rows, language, most)
    widths = [max(len(row[i]) for row in (names, *body)) for i in range(len(names))]
    if sum(widths) + 2 * len(widths) <= _PHONE_WIDTH:
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (names, *body)]
    else:
        pairs = (zip(names, row, strict=True) for row in body)
        lines = ["".join(f"{name}: {value}\n" for name, value in pair) for pair in pairs]
    return [*code("\n".join(lines).strip()), *_note(rows, len(body), (), language)]


def _grid(rows: TablePart, language: Language, most: int) -> list[list[str]]:
    cells = Cells(display_of(rows), rows.rows[:most], language)
    body = [[clip(text, _CELL) for text in cells.row(row, _CELL)] for row in rows.rows[:most]]
    return [[line(name, _CELL) for name in cells.headings], *body]


def _width(grid: list[list[str]]) -> int:
    words = (" ".join(column).split() for column in zip(*grid, strict=True))
    return sum(min(max(map(len, column), default=1), _WORD) + _PADDING for column in words)


def _chosen(rows: TablePart, figures: Sequence[int]) -> list[int]:
    """Picks columns to fit Slack's limit: those that tell rows apart, figures, then the first."""
    places = range(len(rows.columns))
    if len(places) <= _MOST_COLUMNS:
        return list(places)
    values = list(zip(*rows.rows, strict=True))
    display = display_of(rows)
    # Without an order of the figures, prefer the last columns, which are usually computed.
    figures = figures or [i for i in places[::-1] if display[i].kind == "figure"]
    labels, keys = [], [""] * len(rows.rows)
    others = [i for i in places if i not in figures]
    for index in others:
        finer = [key + repr(value) for key, value in zip(keys, values[index], strict=True)]
        if len(set(finer)) > len(set(keys)):
            labels.append(index)
            keys = finer
    wanted = dict.fromkeys([*figures[:1], *labels, *others[:2], *figures, *others])
    return sorted(list(wanted)[:_MOST_COLUMNS])


def _block(grid: Sequence[Sequence[str]], figures: Sequence[bool]) -> Json:
    return {
        "type": "table",
        "column_settings": [
            {"align": "right" if f else "left", "is_wrapped": True} for f in figures
        ],
        "rows": [[{"type": "raw_text", "text": text} for text in row] for row in grid],
    }


def _note(rows: TablePart, count: int, left: Sequence[str], language: Language) -> list[Json]:
    notes: list[Phrase] = []
    if rows.total is None:
        notes.append(phrase("Rows shown: {count}. There are more.", count=count))
    elif rows.total > count:
        notes.append(phrase("Rows shown: {count} of {total}.", count=count, total=rows.total))
    if left:
        total = len(rows.columns)
        shown = total - len(left)
        notes.append(phrase("Columns shown: {count} of {total}.", count=shown, total=total))
        notes.append(phrase("Not shown: {columns}", columns=line(", ".join(left), 300)))
    return [aside(" ".join(map(language.say, notes)))] if notes else []
