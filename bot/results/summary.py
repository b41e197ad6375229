"""Writes a single cell without its column."""

from pydantic import JsonValue

from bot.phrases import Language
from bot.results.cells import Cells
from bot.results.guessed import display_of, restated
from bot.workflow.document_parts import TablePart

__all__ = ["cell", "restated"]


def cell(value: JsonValue, column: str, language: Language, limit: int | None = None) -> str:
    table = TablePart(columns=(column,), rows=((value,),))
    return Cells(display_of(table), table.rows, language).cell(table.rows[0], 0, limit)
