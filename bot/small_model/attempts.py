"""Asks a small model for a query, checks it, and asks again with what was wrong."""

import asyncio
from dataclasses import replace

from bot.drafting import brief
from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext
from bot.drafting.prompts import SqlReply
from bot.drafting.retries import (
    MOST_RETRIES,
    SAMPLING_TEMPERATURE,
    no_working_query,
    objection,
    problems,
)
from bot.errors import SqlError
from bot.model.types import ModelError, ModelRequest, Turn, UnusableReply
from bot.phrases import phrase
from bot.small_model.improve import improved
from bot.small_model.prompts import correction_request
from bot.small_model.question import read_question
from bot.sql.repair.pipeline import advice
from bot.warehouse.failures import TimeZoneMissing

_MOST_HINTS = 3


class DraftAttempts:
    """The attempts at one draft. A subclass may change how retries are worded."""

    samples_late_retries = False
    """Whether each retry after the first is sampled, even if the model has not repeated itself."""

    def __init__(self, context: DraftContext, first: ModelRequest[SqlReply]) -> None:
        # A reply that reaches the token limit is repeating itself, and would do so again.
        self.context, self.first = context, replace(first, retry_if_cut_off=False)

    async def best(self) -> Candidate:
        """Returns the query with the fewest warnings. One with warnings gets one more attempt."""
        context, request, seen = self.context, self.first, set[str]()
        best, failure = None, None
        for attempt in range(1 + MOST_RETRIES):
            context.doing(
                phrase("Correcting the query") if attempt else phrase("Writing the query")
            )
            try:
                sql = (await context.ask(request)).sql
            except ModelError as error:
                if best:
                    return best
                request = await self.after_model_error(error, attempt)
                continue
            try:
                candidate = await self.from_reply(sql)
            except SqlError as error:
                if best:
                    return best
                if isinstance(error, TimeZoneMissing):  # any workaround would give wrong figures
                    raise
                failure, request = error, await self.after_failure(sql, error)
            else:
                if objected := objection(context.state, candidate):
                    if attempt:
                        return best or candidate
                    request = correction_request(self.first, sql, objected)
                elif best or not candidate.warnings:
                    return min(best or candidate, candidate, key=lambda c: len(c.warnings))
                else:
                    best = candidate
                    request = await self.after_warnings(sql, await problems(context, candidate))
            # At temperature 0, a model that has repeated itself once would do so for ever.
            if sql in seen or (attempt and self.samples_late_retries):
                request = replace(request, temperature=SAMPLING_TEMPERATURE)
            seen.add(sql)
        if best:
            return best
        raise no_working_query(failure.message if failure else "")

    async def from_reply(self, sql: str) -> Candidate:
        """Puts withheld values back, then rewrites and checks the query. Raises `SqlError`."""
        self.context.doing(phrase("Checking the query"))
        return await improved(self.context, (await self.context.redaction()).into_sql(sql))

    async def after_model_error(self, error: ModelError, attempt: int) -> ModelRequest[SqlReply]:
        """Returns the next request, or raises the error to give up."""
        raise error

    async def after_failure(self, sql: str, error: SqlError) -> ModelRequest[SqlReply]:
        catalogue = await self.context.services.catalogues.catalogue()
        problem = await asyncio.to_thread(advice, error, sql, catalogue)
        return correction_request(self.first, sql, problem)

    async def after_warnings(self, sql: str, problems: list[str]) -> ModelRequest[SqlReply]:
        problem = brief.listed("The query runs, but its result looks wrong:", problems)
        return correction_request(self.first, sql, problem)


class FreshAttempts(DraftAttempts):
    """Asks the question again with hints, since the model would copy a faulty query."""

    samples_late_retries = True
    _had_unusable_reply = False

    async def after_model_error(self, error: ModelError, attempt: int) -> ModelRequest[SqlReply]:
        if self._had_unusable_reply or not isinstance(error, UnusableReply):
            raise error
        self._had_unusable_reply, request = True, await self._with_hints([])
        return replace(request, temperature=SAMPLING_TEMPERATURE) if attempt else request

    async def after_failure(self, sql: str, error: SqlError) -> ModelRequest[SqlReply]:
        return await self._with_hints([])

    async def after_warnings(self, sql: str, problems: list[str]) -> ModelRequest[SqlReply]:
        return await self._with_hints(problems[:_MOST_HINTS])

    async def _with_hints(self, hints: list[str]) -> ModelRequest[SqlReply]:
        catalogues, first = self.context.services.catalogues, self.first
        asked = await read_question(catalogues, brief.whole_question(self.context.state))
        added = " ".join(dict.fromkeys([*filter(None, [asked.names_hint()]), *hints]))
        return replace(
            first,
            turns=(Turn("user", f"{first.turns[0].text}\n{added}".rstrip()),),
            temperature=first.temperature if added else SAMPLING_TEMPERATURE,
        )
