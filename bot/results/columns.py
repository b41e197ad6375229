"""Works out what each column of a result is: its heading, unit, codes, and whether it is a figure.

The order of the figures is a guess at what was asked for. A wrong guess cannot hide a column.
"""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from bot.config.languages import load_language
from bot.config.workspace import Workspace
from bot.phrases import Language
from bot.results.guessed import label_display
from bot.results.headings import computed_heading, derived_heading, misnames_median
from bot.results.units import PERCENT_WORDS, UnitClues, is_currency, unit_of
from bot.results.values import is_figure, is_identifier, is_numeric, plain_text
from bot.sql.date_values import date_part
from bot.sql.describe.labels import key_in_words
from bot.sql.output_roles import Output, behind, outputs, stored_column
from bot.sql.output_scope import OutputScope, scope_of
from bot.sql.output_units import measure_of
from bot.sql.query import Query
from bot.text.names import capitalised, in_words, name_in_words, singular, without_periods
from bot.text.period_words import during, period_name
from bot.text.tokens import meanings, name_stems, plain, terms
from bot.workflow.document_parts import CalendarUnit, ColumnDisplay, TablePart
from bot.workflow.drafts import ColumnLabel, Labels

_LONGEST_HEADING, _LONGEST_UNIT = 60, 20
_VAGUE = {"Name", "Title", "ID"}
_NUMBERED: dict[str, CalendarUnit] = {"month": "month_number", "quarter": "quarter_number"}


@dataclass(frozen=True)
class ResultContext:
    """What is known of a result besides its query and its rows."""

    workspace: Workspace
    question: str
    today: date
    labels: Labels = field(default_factory=Labels)

    @cached_property
    def language(self) -> Language:
        return load_language(self.workspace.language)


@dataclass(frozen=True)
class ResultColumn:
    display: ColumnDisplay
    output: Output = field(default_factory=Output)
    scope: OutputScope = field(default_factory=OutputScope)
    counts: bool = False
    """It is a count of things."""


def read_columns(
    query: Query, table: TablePart, context: ResultContext
) -> tuple[list[ResultColumn], tuple[int, ...]]:
    """The columns, and the indexes of the figures with the likeliest answer first."""
    reader = _Reader(query, table, context)
    figures = reader.figures()
    places = range(len(table.columns))
    columns = [reader.figure(n) if n in figures else reader.label(n) for n in places]
    return reader.told_apart(columns), figures


class _Reader:
    def __init__(self, query: Query, table: TablePart, context: ResultContext) -> None:
        self._query, self._names, self._context = query, table.columns, context
        self._values = [[row[n] for row in table.rows] for n in range(len(table.columns))]
        self._outputs = outputs(query, len(table.columns))
        firsts = [output.values[0] if output.values else None for output in self._outputs]
        self._parts = [date_part(behind(value, query)) if value else None for value in firsts]
        self._stored = [
            stored_column(output.values[0], query) if len(output.values) == 1 else None
            for output in self._outputs
        ]

    def figures(self) -> tuple[int, ...]:
        found: list[int] = []
        grouped: list[int] = []
        for place, output in enumerate(self._outputs):
            stored, values = self._stored[place], self._values[place]
            if output.role == "aggregate":
                found.append(place)
            elif output.role == "identifier" or self._parts[place] or (stored and stored[1].labels):
                continue
            elif is_figure(self._names[place], values) or self._is_missing_total(place):
                (grouped if output.role == "group" else found).append(place)
        # A price that is grouped by beside its product is a figure. A rating alone names its row.
        rest = [values for n, values in enumerate(self._values) if n not in (*found, *grouped)]
        if rest and len({repr(row) for row in zip(*rest, strict=True)}) == len(rest[0]):
            found += grouped
        asked = meanings(terms(self._context.question))

        def likelihood(place: int) -> tuple[int, ...]:
            words = name_stems(self._names[place])
            named = sum(word in asked for word in words)
            sorts, numeric = self._outputs[place].sorts, is_numeric(self._values[place])
            return 0 < named == len(words), sorts, named, place not in grouped, numeric

        return tuple(sorted(found, key=likelihood, reverse=True))

    def figure(self, place: int) -> ResultColumn:
        context, output = self._context, self._outputs[place]
        measure = measure_of(output.values, self._query)
        scope = scope_of(output.values, self._query, context.today)
        labelled = " ".join(self._given(place).unit.split())[:_LONGEST_UNIT]
        currencies = {
            stored[1].name: n
            for n, stored in enumerate(self._stored)
            if stored and all(map(is_currency, self._values[n]))
        }
        clues = UnitClues(
            self._names[place], labelled, measure, scope, currencies, context.workspace.currency
        )
        unit = unit_of(clues, context.language)
        said = {unit.get("currency", "").lower(), *(PERCENT_WORDS if "share" in unit else ())}
        heading = _without_last(self._heading(place), said)
        display = ColumnDisplay(heading=heading, kind="figure", **unit)
        return ResultColumn(display, output, scope, bool(measure and measure.is_count))

    def label(self, place: int) -> ResultColumn:
        name, output, stored = self._names[place], self._outputs[place], self._stored[place]
        heading, part = self._heading(place), self._parts[place]
        if codes := self._codes(place):
            heading = _without_last(heading, {"id", "code"})
            return ResultColumn(ColumnDisplay(heading=heading, codes=codes), output)
        computed = (_NUMBERED[part.unit] if part.numbered else part.unit) if part else None
        if (
            stored
            and stored[1].name.lower() in ("month", "mese")
            and is_numeric(self._values[place])
        ):
            computed = "month_number"
        identifies = output.role == "identifier" or is_identifier(name)
        display = label_display(name, heading, self._values[place], identifies, computed)
        return ResultColumn(display, output)

    def told_apart(self, columns: list[ResultColumn]) -> list[ResultColumn]:
        """Heads figures of different periods with them, and makes equal headings differ."""
        say, today = self._context.language.say, self._context.today
        spans = [(p.first, p.last) if (p := column.scope.period) else None for column in columns]
        headings = [column.display.heading for column in columns]
        for place, span in enumerate(spans):
            if span and len({*filter(None, spans)}) > 1:
                name = period_name(span[0], span[1]) if span[0] and span[1] else during(*span)
                headings[place] = f"{without_periods(headings[place], today)} {say(name)}"
        own = [self._own_name(n) if headings.count(h) > 1 else h for n, h in enumerate(headings)]
        headings = [
            f"{h} {own[:n].count(h) + 1}" if own.count(h) > 1 else h for n, h in enumerate(own)
        ]
        return [
            replace(column, display=column.display.model_copy(update={"heading": heading}))
            for column, heading in zip(columns, headings, strict=True)
        ]

    def _is_missing_total(self, place: int) -> bool:
        """Whether it is an amount without any value, as `MAX(price)` over no rows is."""
        if any(value is not None for value in self._values[place]):
            return False
        measure = measure_of(self._outputs[place].values, self._query)
        return bool(measure and measure.has_money)

    def _given(self, place: int) -> ColumnLabel:
        name = self._names[place].casefold()
        given = (v for key, v in self._context.labels.columns.items() if key.casefold() == name)
        return next(given, ColumnLabel(label=""))

    def _heading(self, place: int) -> str:
        label = " ".join(self._given(place).label.split())
        fits, values = 0 < len(label) <= _LONGEST_HEADING, self._outputs[place].values
        heading = capitalised(label) if fits else self._own_name(place)
        if values and misnames_median(heading, values[0], self._query):
            return computed_heading(values[0], self._query, self._context.language)
        return heading

    def _own_name(self, place: int) -> str:
        name, values, stored = self._names[place], self._outputs[place].values, self._stored[place]
        if values and (
            own := derived_heading(name, values[0], self._query, self._context.language)
        ):
            return own
        heading = name_in_words(name, self._context.question)
        if stored and name == stored[1].name and (key := key_in_words(name, stored[0].name)):
            return capitalised(key)
        if stored and ((heading in _VAGUE and self._names.count(name) > 1) or heading == "ID"):
            return name_in_words(f"{singular(in_words(stored[0].name))} {name}")
        return heading

    def _codes(self, place: int) -> dict[str, str]:
        stored = self._stored[place]
        codes = {plain_text(value) for value in self._values[place] if value is not None}
        known = dict(stored[1].labels) if stored else {}
        found = {code: known[code] for code in sorted(codes) if code in known}
        said = set(found.values())
        if not found or any(said <= {*map(str, values)} for values in self._values):
            return {}
        asked = {"id", "ids", "code", "codes", "codice", "codici"}
        if len(said) < len(found) or asked.intersection(plain(self._context.question).split()):
            return {code: f"{meaning} ({code})" for code, meaning in found.items()}
        return found


def _without_last(heading: str, words: set[str]) -> str:
    start, _, last = heading.rpartition(" ")
    return start.removesuffix(" in") if start and last.lower().strip("()") in words else heading
