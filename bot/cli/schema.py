"""`tht schema`: the catalogue that Thoth keeps of a warehouse."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bot.cli.context import with_service
from bot.cli.options import Config, Json
from bot.cli.output import aligned, emit, remark

if TYPE_CHECKING:
    from bot.review.service import ReviewService


def index(config: Config = None, as_json: Json = False) -> None:
    """Read the warehouse's tables, keys and values again."""
    catalogue = with_service(config, lambda service: service.catalogues.reindex(remark))
    tables, columns = len(catalogue.tables), sum(len(t.columns) for t in catalogue.tables)
    emit(as_json, {"tables": tables, "columns": columns}, f"Tables: {tables}. Columns: {columns}.")


def search(
    question: str,
    limit: Annotated[int, Option(min=1, help="How many tables.")] = 10,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Rank the tables for a question."""
    from bot.review.service import checked_question

    async def act(service: ReviewService) -> list[tuple[str, str]]:
        catalogues, asked = service.catalogues, checked_question(question)
        catalogue = await catalogues.catalogue(remark)
        return [(catalogue.label(t), t.description) for t in await catalogues.search(asked, limit)]

    found = with_service(config, act)
    text = aligned(("TABLE", "DESCRIPTION"), found) if found else "No table fits."
    emit(as_json, {"tables": [{"name": name} for name, _ in found]}, text)


def coverage(config: Config = None, as_json: Json = False) -> None:
    """Show which dates the data covers, and example questions."""

    async def act(service: ReviewService) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
        spans = await service.catalogues.coverage()
        rows: list[tuple[str, ...]] = [
            (s.table, s.column, str(s.first), str(s.last)) for s in spans
        ]
        return rows, service.workspace.questions

    rows, questions = with_service(config, act)
    keys = ("table", "column", "first", "last")
    dates = [dict(zip(keys, row, strict=True)) for row in rows]
    text = "\n".join([aligned([key.upper() for key in keys], rows), "", *questions])
    emit(as_json, {"dates": dates, "questions": questions}, text.strip())


COMMANDS: dict[str, Callable[..., None]] = {"index": index, "search": search, "coverage": coverage}
