"""Guesses a display from rows alone, as for those that an earlier version stored."""

from collections.abc import Sequence

from pydantic import JsonValue

from bot.phrases import Language, phrase
from bot.results.sentence import FigureName, Wording, sentence
from bot.results.values import calendar_unit, is_figure, is_identifier
from bot.text.names import lowered, name_in_words
from bot.workflow.document_parts import CalendarUnit, ColumnDisplay, StoredResult, TablePart


def display_of(table: TablePart) -> tuple[ColumnDisplay, ...]:
    """A table's own display, or else a guess."""
    if table.display:
        return table.display
    found = []
    for place, name in enumerate(table.columns):
        values, heading = [row[place] for row in table.rows], name_in_words(name)
        if is_figure(name, values):
            found.append(ColumnDisplay(heading=heading, kind="figure"))
        else:
            found.append(label_display(name, heading, values, is_identifier(name)))
    return tuple(found)


def label_display(
    name: str,
    heading: str,
    values: Sequence[JsonValue],
    identifies: bool,
    computed: CalendarUnit | None = None,
) -> ColumnDisplay:
    """The display of a column that is no figure. `computed` is the part of a date that it is."""
    calendar = calendar_unit(name, values, computed)
    is_id = identifies and not calendar and not any(isinstance(value, str) for value in values)
    return ColumnDisplay(
        heading=heading, kind="identifier" if is_id else "label", calendar=calendar
    )


def restated(result: StoredResult, language: Language) -> StoredResult:
    """A result of an earlier version, with a display and a sentence made from its rows alone."""
    table = result.table(len(result.rows))
    display = display_of(table)
    figures = tuple(n for n, column in enumerate(display) if column.kind == "figure")
    said, complete = language.say(phrase("No rows match.")), True
    if result.rows:
        wording = Wording({n: FigureName(lowered(display[n].heading)) for n in figures})
        said, complete = sentence(table.model_copy(update={"display": display}), wording, language)
    if result.csv_truncated:
        said = language.say(
            phrase("More than {count} rows; the rest were cut off.", count=result.total)
        )
    update = {"sentence": said, "display": display, "figures": figures, "complete": complete}
    return result.model_copy(update=update)
