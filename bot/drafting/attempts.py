"""Asks the model for a query, checks it, and asks again with what was wrong."""

import asyncio
from dataclasses import replace

from bot.catalogue.privacy.gateway import is_named
from bot.drafting import brief, prompts, redaction
from bot.drafting.candidate import Candidate, repaired, tried
from bot.drafting.context import DraftContext
from bot.drafting.prompts import SqlReply, correction_request
from bot.errors import OutsideError, SqlError
from bot.model.types import ModelError, ModelRequest
from bot.phrases import phrase
from bot.sql.repair.pipeline import advice
from bot.sql.usage import link
from bot.warehouse.failures import TimeZoneMissing
from bot.workflow.state import State

MOST_RETRIES = 3
SAMPLING_TEMPERATURE = 0.7
"""For a request whose reply should differ from the last."""


class DraftAttempts:
    """The attempts at one draft. A subclass may change how replies are used and retries worded."""

    samples_late_retries = False
    """Whether each retry after the first is sampled, even if the model has not repeated itself."""

    def __init__(self, context: DraftContext, first: ModelRequest[SqlReply]) -> None:
        self.context, self.first = context, first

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
                    request = await self.after_warnings(sql, await _problems(context, candidate))
            # At temperature 0, a model that has repeated itself once would do so for ever.
            if sql in seen or (attempt and self.samples_late_retries):
                request = replace(request, temperature=SAMPLING_TEMPERATURE)
            seen.add(sql)
        if best:
            return best
        raise OutsideError(
            phrase(
                "The model could not write a query that works. The last problem: {problem}",
                problem=failure.message if failure else "",
            )
        )

    async def from_reply(self, sql: str) -> Candidate:
        """Puts withheld values back into the model's SQL, then repairs and checks it."""
        self.context.doing(phrase("Checking the query"))
        return await self.prepare((await self.context.redaction()).into_sql(sql))

    async def prepare(self, sql: str) -> Candidate:
        """Repairs and checks a query. Raises `SqlError` for what cannot be repaired."""
        return await tried(self.context, await repaired(self.context, sql))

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


def objection(state: State, candidate: Candidate) -> str:
    """Returns what people have already said against this query, in words for the model."""
    if candidate.hash in state.rejected("draft"):
        return "That is the query that was rejected. Answer the question in another way."
    if chosen := ignored_table_choice(state, candidate):
        return f"The query must use these tables and no others: {', '.join(chosen)}."
    if "draft" in state.pending and candidate.hash == state.hash_of("draft"):
        return f"Nothing changed. Apply this: {state.pending['draft'][-1].detail}"
    return ""


def ignored_table_choice(state: State, candidate: Candidate) -> list[str]:
    """Returns the tables that a person chose, unless the query reads exactly those."""
    chosen = prompts.chosen_tables(state)
    return [] if {table.name for table in link(candidate.query).tables} == set(chosen) else chosen


async def _problems(context: DraftContext, candidate: Candidate) -> list[str]:
    """Returns the warnings, with the nearest stored values where policy lets the model see them."""
    problems, gateway = candidate.warnings, await context.services.catalogues.gateway()
    # If the model guessed at a personal value, the finding would tell it the real spelling.
    said = redaction.typed(context.state)
    guesses = [
        value for value in gateway.personal_in_sql(candidate.text) if not is_named(value, said)
    ]
    if gateway.sends_values and candidate.report and not guesses:
        values = (f for f in candidate.report.findings if f.kind == "unknown_value")
        problems += [str(finding.message) for finding in values]
    return problems
