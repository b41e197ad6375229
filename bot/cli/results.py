"""Prints rows and results in a terminal."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from bot.phrases import Language, phrase
from bot.results.cells import Cells
from bot.results.guessed import display_of
from bot.results.origin import origin
from bot.review.session import Session
from bot.workflow.document_parts import StoredResult, TablePart

_ROWS_SHOWN = 20
_CELL_WIDTH = 40


def table_text(part: TablePart, language: Language) -> str:
    """Aligns the first rows, with numbers to the right, and says how many more there are."""
    if not part.rows:
        return language.say(phrase("No rows match."))
    shown, display = part.rows[:_ROWS_SHOWN], display_of(part)
    cells = Cells(display, shown, language)
    grid = [cells.headings, *(cells.row(row, _CELL_WIDTH) for row in shown)]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]

    def padded(text: str, place: int) -> str:
        room = " " * (widths[place] - cell_len(text))
        return text + room if display[place].kind == "label" else room + text

    lines = ["  ".join(map(padded, row, range(len(row)))).rstrip() for row in grid]
    if part.total is None:
        lines.append(language.say(phrase("There are more rows.")))
    elif part.total > len(shown):
        cut = phrase("The first {shown} of {total} rows.", shown=len(shown), total=part.total)
        lines.append(language.say(cut))
    return "\n".join(lines)


def answer_text(result: StoredResult, warnings: Iterable[str], language: Language) -> list[str]:
    """The sentence, its warnings, and the table unless the sentence has said all that is in it."""
    table = [table_text(result.table(_ROWS_SHOWN), language)] if result.needs_table else []
    return [result.sentence, *warnings, *table]


def result_text(session: Session, result: StoredResult, warnings: Iterable[str]) -> Iterator[str]:
    """Yields the paragraphs of a session's result."""
    yield from answer_text(result, warnings, session.maker.language)
    csv = result.needs_csv and session.csv
    source = origin(result, result.approved_by, stands=not session.cautions())
    lines = [session.maker.language.say(source), result.reach, f"CSV: {csv}" if csv else None]
    yield "\n".join(filter(None, lines))
