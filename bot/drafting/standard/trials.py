"""Guards the queries that a model writes for one question, and runs each of them once."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.drafting.candidate import Candidate, planned, repaired
from bot.drafting.context import DraftContext
from bot.drafting.standard.edits import edited, without_true
from bot.errors import OutsideError, SqlError
from bot.results.answer import short_figures
from bot.results.columns import ResultContext
from bot.sql.query import load
from bot.warehouse.rows import Rows
from bot.workflow.drafts import Labels, ReadingFigure, SqlEdit

_MOST_ROWS = 5000
_ROWS_FOR_A_FIGURE = 200


class Trials:
    def __init__(self, context: DraftContext) -> None:
        self._context = context
        self._rows: dict[str, Rows | None] = {}
        self._running: dict[str, asyncio.Lock] = {}

    async def candidate(self, sql: str) -> Candidate:
        """Repairs, guards and plans a query. Raises `SqlError`."""
        return await planned(self._context, await repaired(self._context, sql))

    async def variant(self, sql: str, edits: Iterable[SqlEdit]) -> Candidate | None:
        """Returns the edited query, or None if the edits do not give one that runs."""
        context, text = self._context, edited(sql, edits)
        if text is None:
            return None
        try:
            draft = await repaired(context, text)
            if (tidied := without_true(draft.query)) != draft.query.text:
                functions = context.services.workspace.database.functions
                query = await asyncio.to_thread(load, tidied, draft.query.catalogue, functions)
                draft = replace(draft, query=query)
            candidate = await planned(context, draft)
            await self.rows(candidate)
        except (SqlError, OutsideError):
            return None
        return candidate

    async def rows(self, candidate: Candidate) -> Rows | None:
        """Returns the unmasked rows, or None if it is held or slow. Raises `SqlError`."""
        if candidate.held:
            return None
        async with self._running.setdefault(candidate.hash, asyncio.Lock()):
            if candidate.hash not in self._rows:
                self._rows[candidate.hash] = await self._run(candidate)
        return self._rows[candidate.hash]

    async def figures(
        self, candidates: Sequence[Candidate | None], labels: Labels
    ) -> list[ReadingFigure | None]:
        """Returns what each query gives, in a few words, where that is known. Values are masked."""
        context = self._context
        gateway = await context.services.catalogues.gateway()
        known: dict[int, tuple[Candidate, Rows]] = {}
        for place, candidate in enumerate(candidates):
            if candidate and (found := await self.rows(candidate)):
                first = found.rows[:_ROWS_FOR_A_FIGURE]
                rows = await asyncio.to_thread(gateway.masked, candidate.text, found.columns, first)
                more = found.truncated or len(found.rows) > len(first)
                known[place] = candidate, Rows(found.columns, tuple(rows), more)
        about = ResultContext(
            context.services.workspace, context.state.opening.question, context.today, labels
        )
        results = [(candidate.query, rows) for candidate, rows in known.values()]
        found_figures = await asyncio.to_thread(short_figures, results, about) if results else []
        figures = {
            place: figure.model_copy(update={"sql": candidate.text})
            for (place, (candidate, _)), figure in zip(known.items(), found_figures, strict=True)
        }
        return [figures.get(place) for place in range(len(candidates))]

    async def _run(self, candidate: Candidate) -> Rows | None:
        services = self._context.services
        try:
            return await services.warehouse.run(
                candidate.query,
                purpose="trial",
                session=self._context.session,
                max_rows=_MOST_ROWS,
                timeout=services.workspace.database.check_seconds,
            )
        except SqlError as error:
            gateway = await services.catalogues.gateway()
            raise await asyncio.to_thread(gateway.refusal, error) from None
        except OutsideError:
            return None
