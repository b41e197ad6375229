"""How a small model's replies are used, and how it is asked again."""

from dataclasses import replace

from bot.drafting import brief
from bot.drafting.attempts import SAMPLING_TEMPERATURE, DraftAttempts
from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext
from bot.drafting.prompts import SqlReply
from bot.errors import SqlError
from bot.model.types import ModelError, ModelRequest, Turn, UnusableReply
from bot.small_model.improve import improved
from bot.small_model.question import read_question

_MOST_HINTS = 3


class RewritingAttempts(DraftAttempts):
    """Rewrites each reply to fit the question, and applies the checks' safe fixes."""

    def __init__(self, context: DraftContext, first: ModelRequest[SqlReply]) -> None:
        # A reply that reaches the token limit is repeating itself, and would do so again.
        super().__init__(context, replace(first, retry_if_cut_off=False))

    async def prepare(self, sql: str) -> Candidate:
        return await improved(self.context, sql)


class FreshAttempts(RewritingAttempts):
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
