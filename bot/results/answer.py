"""Turns a query's rows into an answer: a sentence, and a table that people can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import JsonValue
from sqlglot import exp

from bot.phrases import Language, Phrase, phrase
from bot.results import no_rows, shape
from bot.results.cells import Cells
from bot.results.columns import ResultColumn, ResultContext, read_columns
from bot.results.headings import row_table, things
from bot.results.sentence import FigureName, Wording, sentence
from bot.results.values import Row, number
from bot.sql.output_roles import behind, first_select, keeps_only_some
from bot.sql.output_scope import OutputScope, ScopePeriod, is_grouped, scope_of
from bot.sql.query import Query
from bot.text.names import capitalised, is_plural, lowered, name_in_words, without_periods
from bot.text.period_words import during
from bot.text.tokens import plain
from bot.warehouse.rows import Rows, to_json
from bot.workflow.document_parts import TablePart
from bot.workflow.drafts import ReadingFigure

__all__ = ["Answer", "ResultContext", "short_figures", "table_of"]

_SHORT_LABEL, _COMPARED_ROWS, _MOST_VALUES = 30, 50, 3


def table_of(found: Rows) -> TablePart:
    rows = tuple(tuple(map(to_json, row)) for row in found.rows)
    return TablePart(columns=found.columns, rows=rows, total=None if found.truncated else len(rows))


class Answer:
    """What the rows of a query say. They may be only its first rows, as the table's total tells."""

    def __init__(self, query: Query, table: TablePart, context: ResultContext) -> None:
        self._query, self._context, self._say = query, context, context.language.say
        self._columns, self.figures = read_columns(query, table, context)
        display = tuple(column.display for column in self._columns)
        self.table = table.model_copy(update={"display": display})

    @property
    def period(self) -> ScopePeriod | None:
        """Of the first figure, or else of the rows."""
        return self._scope.period

    @property
    def scope(self) -> str:
        """The values and the period that all figures are limited to, as in "(Spain) in 2025"."""
        shared = all(self._columns[place].scope == self._scope for place in self.figures)
        return self._subject("", self._scope).scope if shared else ""

    @property
    def is_empty(self) -> bool:
        """Whether there are no rows, or only a total of nothing."""
        rows = self.table.rows
        return not rows or (len(rows) == 1 and all(v is None or number(v) == 0 for v in rows[0]))

    def summary(self, span: no_rows.DataSpan | None = None) -> "Summary":
        """`span` is that of the period's column, which may explain an empty answer."""
        rows, today = self.table.rows, self._context.today
        shared = all(self._columns[place].scope.period == self.period for place in self.figures)
        if self.is_empty and shared and (why := no_rows.outside_the_data(self.period, span)):
            return Summary(self._say(why), complete=True, gives_span=True)
        if not rows:
            why = no_rows.no_rows(self._query, self.period, self.scope, today)
            return Summary(self._say(why), complete=True)
        if self.table.total == 1 and all(value is None for value in rows[0]):
            return Summary(capitalised(self._say(self._no_value())), complete=True)
        return Summary(*sentence(self.table, self._wording(), self._context.language))

    @cached_property
    def _scope(self) -> OutputScope:
        return self._columns[self.figures[0]].scope if self.figures else self._scope_of_rows

    @cached_property
    def _scope_of_rows(self) -> OutputScope:
        select = first_select(self._query)
        if select is None or isinstance(select.parent, exp.SetOperation):
            return OutputScope()
        return scope_of([select], self._query, self._context.today)

    def _no_value(self) -> Phrase:
        column = self._columns[self.figures[0] if self.figures else 0]
        subject = self._subject(column.display.heading, self._scope)
        divides = any(behind(value, self._query).find(exp.Div) for value in column.output.values)
        return no_rows.no_value(f"{subject.name} {subject.scope}".strip(), divides)

    def _wording(self) -> Wording:
        select = first_select(self._query)
        is_list = select and not (is_grouped(select) or select.args.get("distinct"))
        table = (
            row_table(select, self._query) if is_list and select is self._query.resolved else None
        )
        rows = replace(
            self._subject("", self._scope_of_rows), name=self._say(things(table)) if table else ""
        )
        return Wording(
            {place: self._figure_subject(self._columns[place]) for place in self.figures},
            rows,
            self._columns[self.figures[0]].output.leads if self.figures else None,
            keeps_only_some(self._query),
        )

    def _figure_subject(self, column: ResultColumn) -> FigureName:
        subject = self._subject(column.display.heading, column.scope)
        if column.counts and is_plural(subject.name) and not subject.name.startswith("total "):
            return replace(
                subject, name=self._say(phrase("number of {things}", things=subject.name))
            )
        return subject

    def _subject(self, heading: str, scope: OutputScope) -> FigureName:
        period, today = scope.period, self._context.today
        values = self._named_values(scope, heading)
        if period is None:
            return FigureName(lowered(heading), values)
        words = self._say(during(period.first, period.last))
        name = without_periods(heading.removesuffix(f" {words}"), today)
        name = name.removesuffix(f" {words.partition(' ')[2]}")
        if not period.dates_the_figure:
            column = re.sub(" (at|on|il)$", "", lowered(name_in_words(period.name)))
            words = f"({column} {words})"
        is_past = bool(period.last and period.last < today)
        return FigureName(lowered(name), values, words, is_past, (period.first, period.last))

    def _named_values(self, scope: OutputScope, heading: str) -> str:
        """The values that the query keeps and the question names, unless the heading has them."""
        question, said = f" {plain(self._context.question)} ", f" {plain(heading)} "
        named = []
        for column, values in scope.values:
            meanings = [column.label_of(value) or value for value in values]
            words = [f" {plain(meaning)} " for meaning in meanings]
            is_text = all(any(map(str.isalpha, word)) and len(word) > 4 for word in words)
            if is_text and all(word in question and word not in said for word in words):
                named += meanings
        return f"({', '.join(named)})" if 0 < len(named) <= _MOST_VALUES else ""


@dataclass(frozen=True)
class Summary:
    sentence: str
    complete: bool
    """It gives every value, so a table would only repeat it."""
    gives_span: bool = False
    """It says where the data starts or ends."""


def short_figures(
    results: Sequence[tuple[Query, Rows]], context: ResultContext
) -> list[ReadingFigure]:
    """A few words on each of several results, chosen and rounded to show how they differ."""
    answers = [Answer(query, table_of(found), context) for query, found in results]
    longest = min(max((len(answer.table.rows) for answer in answers), default=0), _COMPARED_ROWS)
    choices = (_short_texts(answers, index, context.language) for index in range(longest or 1))
    texts = max(choices, key=lambda texts: len({*texts}))
    return [
        ReadingFigure(text=text, value=_single_figure(answer))
        for answer, text in zip(answers, texts, strict=True)
    ]


def _single_figure(answer: Answer) -> JsonValue:
    is_single = answer.table.total == 1 and answer.figures
    return answer.table.rows[0][answer.figures[0]] if is_single else None


def _short_texts(answers: Sequence[Answer], index: int, language: Language) -> list[str]:
    """Words one row of each result, or its last if it has fewer."""
    rows = [
        a.table.rows[min(index, len(a.table.rows) - 1)] if a.table.rows else () for a in answers
    ]
    leads = [row[a.figures[0]] for a, row in zip(answers, rows, strict=True) if row and a.figures]
    sizes_differ = len({answer.table.total for answer in answers}) > 1
    texts = []
    for answer, row in zip(answers, rows, strict=True):
        text = _short_row(answer, row, leads, language) if row else ""
        if answer.table.total != 1 and (sizes_differ or not text):
            size = language.say(_size(answer.table))
            text = f"{text} ({size})" if text else size
        texts.append(text)
    return texts


def _short_row(answer: Answer, row: Row, leads: Sequence[JsonValue], language: Language) -> str:
    table = answer.table
    place = answer.figures[0] if answer.figures else None
    beside = [[lead if n == place else v for n, v in enumerate(row)] for lead in leads]
    cells = Cells(table.display, [row, *beside], language)
    name = shape.label(shape.dimensions(table.display, table.rows)[:2], row, cells, _SHORT_LABEL)
    if place is None:
        return name if table.total == 1 else ""
    if row[place] is None:
        value = language.say(phrase("no value"))
    else:
        value = cells.with_unit(row, place, _SHORT_LABEL)
    return f"{name}: {value}" if name else value


def _size(table: TablePart) -> Phrase:
    if table.total is None:
        return phrase("more than {count} rows", count=len(table.rows))
    return phrase("{count} rows", count=table.total) if table.total else phrase("no rows")
