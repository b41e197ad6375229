"""How a result differs from the one before, in words."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from pydantic import JsonValue

from bot.phrases import Language, Phrase, phrase
from bot.results.cells import Cells
from bot.results.guessed import display_of
from bot.results.values import Row, number, size
from bot.warehouse.rows import as_number
from bot.workflow.document_parts import ColumnDisplay, StoredResult

_MOST_FIGURES, _MOST_LABELS, _CELL = 5, 3, 40
_Key = tuple[str, ...]


def same_rows(before: StoredResult, after: StoredResult) -> bool:
    """Compares the stored rows, ignoring their order."""
    shapes = {(result.columns, result.total) for result in (before, after)}
    return len(shapes) == 1 and _counted(before) == _counted(after)


def changes(before: StoredResult, after: StoredResult, language: Language) -> list[Phrase]:
    """Describes how two different results differ."""
    if before.columns != after.columns:
        return [phrase("The columns are different, so the results were not compared.")]
    said = []
    if before.total != after.total:
        said.append(phrase("Rows: from {old} to {new}", old=before.total, new=after.total))
    if before.truncated or after.truncated:
        return [*said, phrase("There are too many rows to compare them one by one.")]
    display = display_of(after.table(len(after.rows)))
    figures = [i for i, column in enumerate(display) if column.kind == "figure"]
    labels = [i for i in range(len(display)) if i not in figures]
    old, new = _by_label(before, labels), _by_label(after, labels)
    if old is None or new is None:
        came, went = _counted(after) - _counted(before), _counted(before) - _counted(after)
        counts = phrase(
            "Rows that are new or different: {came}. Rows that no longer appear: {went}.",
            came=came.total(),
            went=went.total(),
        )
        return [*said, counts]
    reader = _Describer(display, labels, language)
    said += reader.moved([(old[key], new[key]) for key in new if key in old], figures)
    if came_rows := [row for key, row in new.items() if key not in old]:
        said.append(phrase("New: {rows}", rows=reader.named(came_rows)))
    if went_rows := [row for key, row in old.items() if key not in new]:
        said.append(phrase("No longer there: {rows}", rows=reader.named(went_rows)))
    return said


class _Describer:
    def __init__(
        self, display: Sequence[ColumnDisplay], labels: Sequence[int], language: Language
    ) -> None:
        self._display, self._labels, self._language = display, labels, language

    def named(self, rows: Sequence[Row]) -> list[Phrase | str]:
        places = self._labels or range(len(self._display))
        names: list[Phrase | str] = [self._cells(row, places) for row in rows[:_MOST_LABELS]]
        left = len(rows) - _MOST_LABELS
        return [*names, phrase("{count} more", count=left)] if left > 0 else names

    def moved(self, pairs: Sequence[tuple[Row, Row]], figures: Sequence[int]) -> list[Phrase]:
        """Describes the figures that changed, largest change first."""
        found = [(a, b, i) for a, b in pairs for i in figures if _plain(a[i]) != _plain(b[i])]
        found.sort(key=lambda move: -abs(size(move[1][move[2]]) - size(move[0][move[2]])))
        said = [self._move(*move) for move in found[:_MOST_FIGURES]]
        if (left := len(found) - _MOST_FIGURES) > 0:
            said.append(phrase("Further figures that changed: {count}", count=left))
        return said

    def _move(self, before: Row, after: Row, index: int) -> Phrase:
        column, cells = self._display[index], Cells(self._display, [before, after], self._language)
        what = " · ".join(filter(None, (self._cells(after, self._labels), column.heading)))
        old, new = (
            phrase("no value") if row[index] is None else cells.with_unit(row, index, _CELL)
            for row in (before, after)
        )
        start, end = number(before[index]), number(after[index])
        if start is None or end is None:
            return phrase("{what}: from {old} to {new}", what=what, old=old, new=new)
        by: Phrase | str = self._signed(after, index, end - start)
        if column.share:
            by = phrase("{change} points", change=str(by).removesuffix("%"))
        # A share of nothing, or of a negative figure, would mislead.
        elif start > 0 and 0.05 <= abs(share := 100 * (end - start) / start) < 1e6:
            by = f"{by}, {'+' * (share > 0)}{self._language.say(round(float(share), 1))}%"
        return phrase("{what}: from {old} to {new} ({by})", what=what, old=old, new=new, by=by)

    def _signed(self, row: Row, index: int, step: Decimal) -> str:
        changed = [f"{step:f}" if i == index else value for i, value in enumerate(row)]
        text = Cells(self._display, [changed], self._language).cell(changed, index)
        return "+" * (step > 0) + text

    def _cells(self, row: Row, places: Sequence[int]) -> str:
        cells = Cells(self._display, [row], self._language)
        return " / ".join(cells.cell(row, i, _CELL) for i in places)


def _plain(value: JsonValue) -> str:
    """Makes a comparison key. Floats are rounded, since their last digits vary between runs."""
    found = as_number(value)
    if found is not None and not isinstance(found, int):
        rounded = float(f"{found:.13g}")
        return repr(int(rounded) if rounded.is_integer() else rounded)
    return repr(value)


def _counted(result: StoredResult) -> Counter[_Key]:
    return Counter(tuple(map(_plain, row)) for row in result.rows)


def _by_label(result: StoredResult, labels: Sequence[int]) -> dict[_Key, Row] | None:
    """Indexes the rows by their labels. Returns None if those are not unique."""
    found: dict[_Key, Row] = {tuple(_plain(row[i]) for i in labels): row for row in result.rows}
    return found if len(found) == len(result.rows) else None
