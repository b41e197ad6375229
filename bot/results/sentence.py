"""Sums up a result's rows in one sentence, with the figure, its unit and its period."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from bot.phrases import Language, Phrase, Value, phrase
from bot.results import shape
from bot.results.cells import Cells
from bot.results.shape import LONGEST_LABEL
from bot.results.values import Row, is_numeric, number, size
from bot.text.names import capitalised, is_plural
from bot.workflow.document_parts import TablePart

TABLE_ROWS = 12
"""The rows in a result's message. The sentence rounds its figures as their table does."""
_MOST_FIGURES, _MOST_VALUES, _MOST_NAMES, _SHORT_LIST = 4, 3, 3, 5
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class FigureName:
    """What a figure is, in the words that a sentence uses."""

    name: str
    values: str = ""
    """What it is limited to, such as "(Spain)"."""
    period: str = ""
    is_past: bool = False
    span: shape.Span = (None, None)

    @property
    def scope(self) -> str:
        """A period that is in brackets is a remark, and goes beside the values."""
        return f"{self.values} {self.period}".strip().replace(") (", ", ")


@dataclass(frozen=True)
class Wording:
    """What the query adds to the rows."""

    figures: dict[int, FigureName]
    """By their columns' indexes, the likeliest answer first."""
    rows: FigureName = field(default_factory=lambda: FigureName(""))
    """What the rows are, in the plural. Its name is empty if that is unknown."""
    leads: Literal["highest", "lowest"] | None = None
    """The rows are ordered by the first figure, from this end."""
    keeps: Literal["first", "other"] | None = None
    """Which rows a limit or a rank keeps."""


def sentence(table: TablePart, wording: Wording, language: Language) -> tuple[str, bool]:
    """The sentence about one row or more, and whether it gives every value."""
    writer = _Writer(table, wording, language)
    if wording.figures and table.total == 1:
        return writer.one_row()
    said = writer.ranking_or_series() if wording.figures else None
    return (said, False) if said else writer.listing()


class _Writer:
    def __init__(self, table: TablePart, wording: Wording, language: Language) -> None:
        self._table, self._wording, self._language = table, wording, language
        self._rows, self._say = table.rows, language.say
        self._has_all = table.total == len(table.rows)
        self._dimensions = shape.dimensions(table.display, table.rows)
        self._cells = self._cells_with()

    def one_row(self) -> tuple[str, bool]:
        [row], wording = self._rows, self._wording
        stated = list(wording.figures)[: 1 if len(wording.figures) > _MOST_FIGURES else None]
        named = self._dimensions[:_MOST_VALUES]
        is_masked = any(shape.is_masked(self._rows, n) for n in range(len(row)))
        is_top = wording.leads and wording.keeps == "first" and (named or is_masked)
        if is_top and (said := self._ranking(named)):
            stated = stated[:1]
        else:
            said = capitalised("; ".join(self._clauses(row, stated, named))) + "."
        given = {*stated, *(place for each in named for place in each.places)}
        return said, self._gives_all(given, LONGEST_LABEL)

    def ranking_or_series(self) -> str | None:
        place, subject = next(iter(self._wording.figures.items()))
        values = [row[place] for row in self._rows]
        if not is_numeric(values):
            return None
        if self._has_all and all(value is None for value in values):
            empty = phrase("{measure} has no value in any row.", measure=_titled(subject))
            return capitalised(self._say(empty))
        is_series = [each.is_time for each in self._dimensions] == [True]
        is_series = is_series and self._has_all and not self._are_records()
        if is_series and not self._wording.leads and (said := self._series()):
            return said
        return self._ranking(self._dimensions[:_MOST_VALUES])

    def _are_records(self) -> bool:
        """Whether the rows are separate things with a date each, such as orders or people."""
        return any(
            (column.kind == "identifier" and len({repr(row[n]) for row in self._rows}) > 1)
            or shape.is_masked(self._rows, n)
            for n, column in enumerate(self._table.display)
        )

    def listing(self) -> tuple[str, bool]:
        table, rows, about = self._table, self._rows, self._wording.rows
        places = range(len(table.columns))
        if masked := [n for n in places if shape.is_masked(rows, n)]:
            if len(masked) == len(places):
                said = phrase(
                    "{rows} The values are personal, so they are masked here.", rows=self._counted()
                )
                return self._say(said), True
            if table.total == 1:
                return self._counted(), False
        if table.total == 1 and len(places) <= _MOST_VALUES:
            pairs = [
                (self._cells.headings[n], self._cells.cell(rows[0], n, _LONGEST_VALUE))
                for n in places
            ]
            pairs[0] = f"{pairs[0][0]} {about.scope}".strip(), pairs[0][1]
            text = "; ".join(f"{heading}: {value}" for heading, value in pairs)
            return _ended(text), self._gives_all(set(places), _LONGEST_VALUE)
        if self._has_all and len(rows) <= _SHORT_LIST and len(places) == 1:
            names = [self._cells.cell(row, 0, LONGEST_LABEL) for row in rows]
            heading = f"{self._cells.headings[0]} {about.scope}".strip()
            return _ended(f"{heading}: {self._say(names)}"), self._gives_all({0}, LONGEST_LABEL)
        named = [each for each in self._dimensions if self._are_names([each])][:1]
        if not named or len(rows) <= _MOST_NAMES:
            return self._counted(), False
        first = [shape.label(named, row, self._cells) for row in rows[:_MOST_NAMES]]
        among = phrase("{rows}, among them {names}", rows=self._counted()[:-1], names=first)
        return _ended(self._say(among)), False

    def _counted(self) -> str:
        total, about = self._table.total, self._wording.rows
        if total == 1:
            return self._say(phrase("One row."))
        things = f"{about.name or self._say(phrase('rows'))} {about.scope}".strip()
        if total is None:
            more = phrase("More than {count} {things}.", count=len(self._rows), things=things)
            return self._say(more)
        if self._wording.keeps:
            return self._say(phrase("A selection of {count} {things}.", count=total, things=things))
        return f"{self._say(total)} {things}."

    def _clauses(
        self, row: Row, stated: Sequence[int], named: Sequence[shape.ResultDimension]
    ) -> list[str]:
        """One for each figure. A scope that several share is said with the first."""
        subjects = [self._wording.figures[place] for place in stated]
        subjects[0] = self._with_labels(subjects[0], row, named)
        shared = len({self._wording.figures[place].scope for place in stated}) == 1
        clauses = []
        for n, (place, subject) in enumerate(zip(stated, subjects, strict=True)):
            words = subject.name if n and shared else _titled(subject)
            is_past = subjects[0].is_past if shared else subject.is_past
            value = self._cells.with_unit(row, place, LONGEST_LABEL)
            if row[place] is None:
                clauses.append(phrase("{measure}: no value", measure=words))
            else:
                clauses.append(_statement(words, value, is_plural(subject.name), is_past))
        return [self._say(clause) for clause in clauses]

    def _with_labels(
        self, subject: FigureName, row: Row, named: Sequence[shape.ResultDimension]
    ) -> FigureName:
        """Puts the labels of a single row into the subject, a date as its period."""
        time = next((each for each in named if each.is_time), None)
        period = subject.period
        if time and not shape.overhangs(time, row, self._table.display, subject.span):
            period = self._say(shape.when(time, row, self._cells))
        others = shape.label([each for each in named if each is not time], row, self._cells)
        if others and subject.values.strip("()") not in others:
            others = f"{subject.values.strip('()')}, {others}"
        values = f"({others})" if others else subject.values
        return FigureName(subject.name, values, period, subject.is_past or time is not None)

    def _series(self) -> str | None:
        [time], (place, subject) = self._dimensions, next(iter(self._wording.figures.items()))
        timed = ((shape.start(time, row, self._table.display), row) for row in self._rows)
        points = [(shape.position(at), row) for at, row in timed if at and row[place] is not None]
        if len(points) < 2 or len({at for at, _ in points}) < len(points):
            return None
        rows = [row for _, row in sorted(points, key=lambda point: point[0])]
        peak = max((rows[0], rows[-1], *rows), key=lambda row: size(row[place]))
        cells = self._cells_with(rows[0], rows[-1], peak)
        first, last, high = (
            f"{cells.with_unit(row, place)} {self._say(shape.when(time, row, cells))}"
            for row in (rows[0], rows[-1], peak)
        )
        lacks_year = self._table.display[time.places[-1]].calendar in (
            "month_number",
            "quarter_number",
        )
        display, span = self._table.display, subject.span
        is_cut = any(shape.overhangs(time, row, display, span) for row in (rows[0], rows[-1]))
        keeps_period = lacks_year or is_cut or subject.period.startswith("(")
        measure = _titled(subject if keeps_period else FigureName(subject.name, subject.values))
        ends = {"measure": measure, "first": first, "last": last}
        if len({size(row[place]) for row in rows}) == 1:
            value = cells.with_unit(peak, place)
            said = phrase("{measure}: {value} in every row.", measure=_titled(subject), value=value)
        elif peak is rows[0] or peak is rows[-1]:
            said = phrase("{measure} went from {first} to {last}.", **ends)
        else:
            said = phrase(
                "{measure} went from {first} to {last}, with a high of {peak}.", peak=high, **ends
            )
        return capitalised(self._say(said))

    def _ranking(self, named: Sequence[shape.ResultDimension]) -> str | None:
        wording, (place, subject) = self._wording, next(iter(self._wording.figures.items()))
        rows = [row for row in self._rows if number(row[place]) is not None]
        own = self._table.display[place].currency_at
        # Amounts in different currencies have no order.
        if not rows or (own is not None and len({row[own] for row in rows}) > 1):
            return None
        if not (self._has_all or wording.leads):
            return None
        extreme = (min if wording.leads == "lowest" else max)(size(row[place]) for row in rows)
        holders = [row for row in rows if size(row[place]) == extreme]
        cells = self._cells_with(holders[0])
        names = [shape.label(named, row, cells) for row in holders]
        found: Value = cells.with_unit(holders[0], place)
        if len(holders) > _MOST_NAMES and self._has_all:
            found = phrase("{value}, shared by {count} rows", value=found, count=len(holders))
        elif len(holders) <= _MOST_NAMES and self._are_names(named):
            found = phrase("{who}, with {value}", who=names, value=found)
        measure: Value = _titled(subject)
        opening = ""
        if wording.keeps == "other" or (wording.keeps and not wording.leads):
            measure = phrase("{measure}, among these rows", measure=measure)
        elif wording.rows.name and not wording.keeps:
            opening, measure = f"{self._counted()} ", subject.name
        if wording.leads == "lowest":
            return opening + self._say(
                phrase("Lowest {measure}: {found}.", measure=measure, found=found)
            )
        return opening + self._say(
            phrase("Highest {measure}: {found}.", measure=measure, found=found)
        )

    def _are_names(self, named: Sequence[shape.ResultDimension]) -> bool:
        """Whether the labels tell the rows apart. Masked ones do not."""
        return bool(named) and shape.count_keys(named, self._rows) == len(self._rows)

    def _gives_all(self, given: set[int], limit: int) -> bool:
        currencies = {self._table.display[place].currency_at for place in given}
        is_uncut = all(len(self._cells.cell(row, n)) <= limit for row in self._rows for n in given)
        return is_uncut and set(range(len(self._table.columns))) <= given | currencies

    def _cells_with(self, *rows: Row) -> Cells:
        return Cells(self._table.display, [*self._rows[:TABLE_ROWS], *rows], self._language)


def _titled(subject: FigureName) -> str:
    return f"{subject.name} {subject.scope}".strip()


def _statement(measure: str, value: str, plural: bool, is_past: bool) -> Phrase:
    values = {"measure": measure, "value": value}
    if is_past:
        return phrase("{measure} were {value}" if plural else "{measure} was {value}", **values)
    return phrase("{measure} are {value}" if plural else "{measure} is {value}", **values)


def _ended(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."
