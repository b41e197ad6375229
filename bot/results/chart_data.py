"""Chooses the chart that suits a result, and arranges its rows for drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from bot.phrases import Language, phrase
from bot.results import shape
from bot.results.cells import Cells, unit_is_unsaid
from bot.results.guessed import display_of
from bot.results.shape import ResultDimension
from bot.results.values import Row, is_numeric, number, size
from bot.text.names import capitalised, lowered
from bot.workflow.document_parts import ColumnDisplay, StoredResult

_FEWEST_ROWS, _FEWEST_POINTS = 3, 4
_BARS, _BAR_GROUPS, _BARS_IN_A_GROUP, _LINES, _GRID_COLUMNS, _FIGURES = 12, 8, 3, 6, 6, 4
_LABEL = 40
_LARGEST = Decimal("1e21")
_COMPARABLE = 10
"""Figures share an axis if the larger is at most this many times the smaller."""


@dataclass(frozen=True)
class Plot:
    """A line, a set of bars or a column of a grid, with a value for each label."""

    name: str
    values: tuple[Decimal | None, ...]
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Panel:
    """Plots in the same unit, which share an axis."""

    title: str
    display: ColumnDisplay
    plots: tuple[Plot, ...]


@dataclass(frozen=True)
class Chart:
    title: str
    kind: Literal["lines", "bars", "grid"]
    labels: tuple[str, ...]
    panels: tuple[Panel, ...]
    positions: tuple[float, ...] = ()
    """Of the labels of lines, so that periods without a row keep their room."""
    note: str = ""
    """What was left out."""


def chart_for(result: StoredResult, language: Language) -> Chart | None:
    """None if a chart could not show the answer, or would mislead, as one of some rows would."""
    if result.truncated or len(result.rows) < _FEWEST_ROWS:
        return None
    display = display_of(result.table(len(result.rows)))
    figures = result.figures
    if figures is None:
        figures = tuple(n for n, column in enumerate(display) if column.kind == "figure")
    drawable = [place for place in figures if _can_be_drawn(result.rows, place, display[place])]
    dimensions = shape.dimensions(display, result.rows)
    # Where the answer is no number, such as an interval, another figure must not pass for it.
    if not drawable or drawable[0] != figures[0]:
        return None
    if shape.count_keys(dimensions, result.rows) < len(result.rows):
        return None
    arranger = _Arranger(result, display, drawable[:_FIGURES], language)
    chart = arranger.crossed(dimensions) or arranger.simple(dimensions)
    names = chart.labels, *([plot.name for plot in panel.plots] for panel in chart.panels)
    return chart if all(len({*each}) == len(each) for each in names) else None


def _can_be_drawn(rows: Sequence[Row], place: int, column: ColumnDisplay) -> bool:
    values = [row[place] for row in rows]
    numbers = [found for found in map(number, values) if found is not None]
    if column.currency_at is not None and len({row[column.currency_at] for row in rows}) > 1:
        return False
    return is_numeric(values) and len(numbers) > 1 and all(abs(n) < _LARGEST for n in numbers)


class _Arranger:
    def __init__(
        self,
        result: StoredResult,
        display: Sequence[ColumnDisplay],
        figures: Sequence[int],
        language: Language,
    ) -> None:
        self._rows, self._scope, self._display = result.rows, result.scope, display
        self._figures, self._language = figures, language
        self._cells = Cells(display, result.rows, language)

    def simple(self, dimensions: Sequence[ResultDimension]) -> Chart:
        """A line over time, or a bar for each row."""
        rows, note = list[Row](self._rows), ""
        positions: list[float] = []
        if (
            len(dimensions) == 1
            and self._is_in_time(dimensions[0], rows)
            and not self._is_ranking(dimensions[0])
        ):
            rows, positions = self._in_time(dimensions[0], rows)
        shared = self._sharing_an_axis()
        if not positions:
            most = _BARS if all(len(places) == 1 for places in shared) else _BAR_GROUPS
            rows, note = rows[:most], self._first(most, len(rows))
        panels = [
            self._panel(places[0], [self._plot(self._display[n].heading, rows, n) for n in places])
            for places in shared
        ]
        unique = [
            each for each in dimensions if shape.count_keys([each], self._rows) == len(self._rows)
        ]
        named = unique[:1] if len(dimensions) > 2 and unique else dimensions
        chart = self._chart(named, rows, named, self._figures, panels)
        return replace(
            chart, kind="lines" if positions else "bars", positions=tuple(positions), note=note
        )

    def crossed(self, dimensions: Sequence[ResultDimension]) -> Chart | None:
        """A chart of two dimensions, if most pairs of their values have a row."""
        if len(dimensions) != 2:
            return None
        across, along = sorted(dimensions, key=lambda each: len(self._one_of_each(each)))
        if self._is_in_time(across, self._rows, _FEWEST_POINTS):
            across, along = along, across
        rows, groups = self._one_of_each(along), self._one_of_each(across)
        if len(rows) * len(groups) > 2 * len(self._rows) or len(rows) == len(self._rows):
            return None
        if self._is_in_time(across, groups, 2):
            groups, _ = self._in_time(across, groups)
        positions: list[float] = []
        kind: Literal["lines", "bars", "grid"] = "lines"
        if self._is_in_time(along, rows, _FEWEST_POINTS):
            rows, positions = self._in_time(along, rows)
            note, groups = self._largest(across, groups)
        elif len(groups) <= _GRID_COLUMNS:
            kind, most = (
                ("bars", _BAR_GROUPS) if len(groups) <= _BARS_IN_A_GROUP else ("grid", _BARS)
            )
            rows, note = rows[:most], self._first(most, len(rows))
        else:
            return None
        found = {(along.key(row), across.key(row)): row for row in self._rows}
        columns = [[found.get((along.key(row), across.key(g))) for row in rows] for g in groups]
        names = [shape.label([across], group, self._cells, _LABEL) for group in groups]
        figures = self._figures[:2]
        panels = [
            self._panel(place, self._plots(names, columns, place), crossed=True)
            for place in figures
        ]
        chart = self._chart([along], rows, dimensions, figures, panels)
        return replace(chart, kind=kind, positions=tuple(positions), note=note)

    def _chart(
        self,
        named: Sequence[ResultDimension],
        rows: Sequence[Row],
        dimensions: Sequence[ResultDimension],
        figures: Sequence[int],
        panels: list[Panel],
    ) -> Chart:
        headings = self._cells.headings if len(panels) == 1 else [c.heading for c in self._display]
        words = phrase(
            "{measures} by {dimensions} {scope}",
            measures=[lowered(headings[place]) for place in figures],
            dimensions=[lowered(self._display[each.places[0]].heading) for each in dimensions],
            scope=self._scope,
        )
        labels = tuple(shape.label(named, row, self._cells, _LABEL) for row in rows)
        panels = panels if len(panels) > 1 else [replace(panels[0], title="")]
        return Chart(capitalised(self._language.say(words).strip()), "bars", labels, tuple(panels))

    def _panel(self, place: int, plots: Sequence[Plot], *, crossed: bool = False) -> Panel:
        column = self._display[place]
        if column.currency_at is not None:
            column = column.model_copy(update={"currency": self._rows[0][column.currency_at]})
        title = self._cells.headings[place]
        if len(plots) > 1 and not crossed:  # the legend names them
            title = column.unit if unit_is_unsaid(column) else ""
        return Panel(title, column, tuple(plots))

    def _plot(self, name: str, rows: Sequence[Row], place: int) -> Plot:
        return self._plots([name], [rows], place)[0]

    def _plots(
        self, names: Sequence[str], columns: Sequence[Sequence[Row | None]], place: int
    ) -> list[Plot]:
        cells = Cells(
            self._display, [row for rows in columns for row in rows if row], self._language
        )
        return [
            Plot(
                name,
                tuple(number(row[place]) if row else None for row in rows),
                tuple(cells.cell(row, place) if row else "" for row in rows),
            )
            for name, rows in zip(names, columns, strict=True)
        ]

    def _sharing_an_axis(self) -> list[list[int]]:
        found: list[list[int]] = []
        for place in self._figures:
            fitting = (each for each in found if self._are_comparable(each, place))
            if (places := next(fitting, None)) is None:
                found.append([place])
            else:
                places.append(place)
        return found

    def _are_comparable(self, places: Sequence[int], place: int) -> bool:
        """Whether figures have one known unit, or are one figure for several periods."""
        first, other = (self._display[n] for n in (places[0], place))
        if (
            other.model_copy(update={"heading": first.heading}) != first
            or len(places) == _BARS_IN_A_GROUP
        ):
            return False
        stems = {column.heading.rstrip("0123456789") for column in (first, other)}
        sizes = sorted(max(abs(size(row[n])) for row in self._rows) for n in (places[0], place))
        is_known = bool(first.currency or first.share or first.unit) or len(stems) == 1
        return is_known and sizes[1] <= _COMPARABLE * sizes[0]

    def _one_of_each(self, dimension: ResultDimension) -> list[Row]:
        return list({dimension.key(row): row for row in self._rows}.values())

    def _is_in_time(
        self, dimension: ResultDimension, rows: Sequence[Row], fewest: int = _FEWEST_ROWS
    ) -> bool:
        if not dimension.is_time or shape.count_keys([dimension], rows) < fewest:
            return False
        return all(shape.start(dimension, row, self._display) for row in rows)

    def _in_time(
        self, dimension: ResultDimension, rows: Sequence[Row]
    ) -> tuple[list[Row], list[float]]:
        starts = ((shape.start(dimension, row, self._display), row) for row in rows)
        pairs = sorted(((shape.position(at), row) for at, row in starts if at), key=lambda p: p[0])
        return [row for _, row in pairs], [at for at, _ in pairs]

    def _is_ranking(self, time: ResultDimension) -> bool:
        """Whether periods are in the order of their figure, as the best months are."""
        in_time, _ = self._in_time(time, self._rows)
        values = [size(row[self._figures[0]]) for row in self._rows]
        is_sorted = sorted(values) in (values, values[::-1])
        return is_sorted and list(self._rows) not in (in_time, in_time[::-1])

    def _largest(self, dimension: ResultDimension, groups: list[Row]) -> tuple[str, list[Row]]:
        sizes = dict.fromkeys(map(dimension.key, groups), Decimal(0))
        for row in self._rows:
            sizes[dimension.key(row)] += abs(size(row[self._figures[0]]))
        ranked = sorted(groups, key=lambda row: -sizes[dimension.key(row)])
        note = phrase("The largest {shown} of {count}", shown=_LINES, count=len(groups))
        return self._language.say(note) if len(groups) > _LINES else "", ranked[:_LINES]

    def _first(self, most: int, count: int) -> str:
        note = phrase("The first {shown} of {count}", shown=most, count=count)
        return self._language.say(note) if count > most else ""
