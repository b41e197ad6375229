"""The drafter for a capable model, which assesses, restates and drafts in a call each."""

from collections.abc import Sequence

from bot.drafting import brief, prompts
from bot.drafting.assessment import Assessment, assess_with_model
from bot.drafting.attempts import DraftAttempts
from bot.drafting.candidate import Candidate, checked
from bot.drafting.context import DraftContext, Services
from bot.drafting.restatement import must_restate, restate_with_model
from bot.drafting.second_draft import compare_with_second_draft

_STYLE = (
    "If the question takes several steps, give each a CTE with a telling name. "
    "Give the result's columns names that a person can read."
)


class StandardDrafter:
    longest_example = 3000

    def notes(self, services: Services) -> str:
        return f"Today is {services.now().date()}."

    async def warm(self, services: Services) -> None:
        await services.model.warm(await brief.prefix(services))

    async def assess(self, context: DraftContext, asked: Sequence[str]) -> Assessment:
        return await assess_with_model(context, asked)

    async def restate(self, context: DraftContext) -> str:
        state = context.state
        if state.clarified or state.remembered or must_restate(state):
            return await restate_with_model(context)
        return state.opening.question

    async def draft(self, context: DraftContext) -> Candidate:
        style = f"{self.notes(context.services)} {_STYLE}"
        attempts = DraftAttempts(context, await prompts.draft_request(context, style))
        draft = await attempts.best()
        if context.services.workspace.review.second_draft:
            return await compare_with_second_draft(attempts, draft)
        return draft

    async def check(self, context: DraftContext, candidate: Candidate) -> Candidate:
        return await checked(context, candidate)
