"""The drafter for a small, slow model: it is asked as little as possible, and code does more."""

import asyncio
import re
from dataclasses import replace

from bot.clarify.detect import find_ambiguities
from bot.drafting import brief
from bot.drafting.candidate import Candidate, checked
from bot.drafting.context import DraftContext, Services
from bot.drafting.drafter import Assessment, Recaller
from bot.drafting.prompts import SqlReply, corrections, reply_tokens, wants_another
from bot.drafting.restatement import must_restate, restate_with_model
from bot.model.types import ModelRequest, Turn
from bot.phrases import phrase
from bot.small_model import prompts
from bot.small_model.attempts import DraftAttempts, FreshAttempts
from bot.small_model.examples import worked_examples
from bot.small_model.improve import with_mismatches
from bot.small_model.second_draft import compare_with_second_draft

_IDENTIFIER = re.compile(r"`([A-Za-z_][\w.]*)`")
_RETRY_TEMPERATURE = 0.8


class SmallModelDrafter:
    longest_example = 1000
    """A longer query would leave too little of the prompt for the tables."""

    async def warm(self, services: Services) -> None:
        await services.model.warm(await brief.prefix(services), await example_turns(services))

    async def assess(self, context: DraftContext, recall: Recaller) -> Assessment:
        """Leaves F1 to code, since the model takes longer over it than over the query."""
        catalogues = context.services.catalogues
        await catalogues.catalogue(context.doing)
        context.doing(phrase("Looking for words that could mean several things"))
        found = await find_ambiguities(
            catalogues, context.state.opening.question, context.today, session=context.session
        )
        return replace(await self._answerability(context), ambiguities=found)

    async def _answerability(self, context: DraftContext) -> Assessment:
        """Declines a question that names a column that does not exist, or matches nothing."""
        question = brief.whole_question(context.state)
        snapshot, matched = await context.services.catalogues.read(question, plain=True)
        tables = snapshot.catalogue.tables
        known = {table.name.casefold() for table in tables}
        known |= {column.name.casefold() for table in tables for column in table.columns}
        for quoted in _IDENTIFIER.findall(question):
            name = quoted.rpartition(".")[2]
            if name.casefold() not in known:
                found = await asyncio.to_thread(snapshot.read, name)
                if not (found.matches or found.glossary):
                    return Assessment(answerable=False, missing=quoted)
        return Assessment(answerable=not await asyncio.to_thread(snapshot.is_unrelated, matched))

    async def restate(self, context: DraftContext) -> str:
        """Keeps the asker's words where it can. Agreed meanings are listed beside them anyway."""
        if must_restate(context.state):
            return await restate_with_model(context)
        return context.state.opening.question

    async def draft(self, context: DraftContext) -> Candidate:
        attempts: DraftAttempts
        if examples := await example_turns(context.services):
            attempts = FreshAttempts(context, await _request_like_examples(context, examples))
        else:
            attempts = DraftAttempts(context, await prompts.draft_request(context))
        draft = await attempts.best()
        if context.services.workspace.review.second_draft is False:
            return draft
        return await compare_with_second_draft(attempts, draft)

    async def check(self, context: DraftContext, candidate: Candidate) -> Candidate:
        return await with_mismatches(context, await checked(context, candidate))


async def example_turns(services: Services) -> tuple[Turn, ...]:
    """Returns the worked examples as turns, or none unless the prompt holds the whole schema."""
    if not await brief.whole_schema(services):
        return ()
    snapshot, tokens = await services.catalogues.snapshot(), services.model.context_tokens // 4
    found = await asyncio.to_thread(lambda: snapshot.plain.once(worked_examples, tokens))
    return tuple(t for e in found for t in (Turn("user", e.question), Turn("assistant", e.sql)))


async def _request_like_examples(
    context: DraftContext, examples: tuple[Turn, ...]
) -> ModelRequest[SqlReply]:
    """Asks the bare question, as the worked examples do."""
    state = context.state
    known = await prompts.draft_brief(context)
    # The model copies a query that it is shown, so it sees one only with a correction to make.
    to_correct = prompts.query_to_replace(context) if corrections(state) else ""
    text = brief.paragraphs(
        known.background,
        *state.examples,
        to_correct or prompts.query_to_build_on(state),
        prompts.question(state),
        prompts.requirements(state),
    )
    return ModelRequest(
        known.system,
        (Turn("user", text),),
        SqlReply,
        reply_tokens(context.services.model) // 2,
        _RETRY_TEMPERATURE if wants_another(state) else 0,
        plain=True,
        examples=examples,
    )
