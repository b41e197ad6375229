"""One conversation with the model: look-ups, a draft, and a bounded number of corrections."""

import asyncio
from dataclasses import dataclass, replace

from bot.catalogue.ddl import count_tokens
from bot.drafting import brief
from bot.drafting.candidate import Candidate, checked
from bot.drafting.context import DraftContext
from bot.drafting.lookups import Lookup, LookupBudget, LookupGateway
from bot.drafting.metric_checks import metric_hints
from bot.drafting.retries import (
    MOST_RETRIES,
    SAMPLING_TEMPERATURE,
    no_working_query,
    objection,
    problems,
)
from bot.drafting.standard.edits import followed_first
from bot.drafting.standard.metric_picks import with_compiled_picks
from bot.drafting.standard.reply import DraftReply
from bot.drafting.standard.request import FirstPrompt
from bot.drafting.standard.trials import Trials
from bot.errors import InputError, SqlError
from bot.model.types import ModelError, Turn
from bot.phrases import Phrase, phrase
from bot.sql.repair.pipeline import advice
from bot.warehouse.failures import TimeZoneMissing

_MOST_TABLE_REQUESTS = 2
_LEAST_ROOM_TO_LOOK = 400
_LEAST_ROOM_EACH = 200
_SPARE_TOKENS = 100
_CHARACTERS_A_TOKEN = 0.85
"""Of a look-up's rows at worst, when they are all digits and punctuation."""
_NO_LOOKING = "No look-ups can be run now."
_MAY_ASK_FOR_TABLES = (
    "Not every table is described. To see others, reply with their names in `tables`. "
    "Do that before you conclude that the data cannot answer."
)
_DRAFT_NOW = "Reply with the whole draft, including its `sql`."
_READINGS_OUT_OF_ORDER = (
    "An assumption's first reading has `edits`. The first must be the one that your `sql` follows, "
    "and only the others have `edits`."
)
_KEEP_OR_CORRECT = (
    "A check can be mistaken. If it has found a real fault, correct the query. If the query is "
    "what the question asks for, keep it as it is. Either way, reply with the whole draft."
)


@dataclass(frozen=True)
class ConversationResult:
    """How a conversation ended: with a query that runs, or else with no query at all."""

    reply: DraftReply
    """As the model wrote it, with placeholders for withheld values."""
    sql: str = ""
    """The reply's SQL, with those values put back."""
    candidate: Candidate | None = None

    @property
    def declines(self) -> bool:
        return self.candidate is None and bool(self.reply.cannot_answer.strip())


@dataclass(frozen=True)
class QuestionContext:
    """What all conversations about one question share."""

    context: DraftContext
    lookups: LookupGateway
    trials: Trials
    needs_draft: bool
    """Whether a reply with neither a query nor a reason to decline is sent back."""


class Conversation:
    """Talks to the model until it drafts or declines.

    One `in_background` shows nothing in the session's status, and its query is not checked.
    """

    def __init__(
        self, shared: QuestionContext, opening: FirstPrompt, *, in_background: bool = False
    ) -> None:
        self._shared, self._context, self._opening = shared, shared.context, opening
        self._in_background = in_background
        self._budget = LookupBudget.of(shared.context.services.workspace)
        self._table_requests = 0 if opening.whole_schema else _MOST_TABLE_REQUESTS
        self._exchanges: list[tuple[str, str]] = []
        """Each earlier reply, with what the model was told next."""
        self._failures = 0
        self._objected = False
        self._asked_for_order = False
        self._warned: ConversationResult | None = None
        self.seen: list[str] = []
        """The results of its look-ups, as the model got them."""

    async def run(self) -> ConversationResult:
        """Returns the last query that ran, or no query. Raises `OutsideError`."""
        self._doing(phrase("Writing the query"))
        while True:
            try:
                request = self._opening.request(*self._turns())
                reply = await self._context.ask_redacted(request, shown=not self._in_background)
                outcome = await self._respond(reply)
            except ModelError:
                if self._warned:
                    return self._warned
                raise
            if isinstance(outcome, ConversationResult):
                return outcome
            if any(reply.as_turn() == earlier for earlier, _ in self._exchanges):
                self._opening = replace(self._opening, temperature=SAMPLING_TEMPERATURE)
            self._exchanges.append((reply.as_turn(), outcome))

    async def _respond(self, reply: DraftReply) -> ConversationResult | str:
        """Returns the conversation's end, or what to tell the model next."""
        if found := await self._look(reply):
            self._doing(phrase("Writing the query"))
            return found
        try:
            reply = await with_compiled_picks(self._context, reply)
        except InputError as error:
            if self._warned:
                return self._warned
            self._count_failure(error.message)
            return f"{error}\nCorrect `metric`. Write `sql` only if no pick can answer."
        if reply.sql.strip():
            if self._asks_for_order(reply):
                return f"{_READINGS_OUT_OF_ORDER}\n{_DRAFT_NOW}"
            return await self._try(reply)
        overruled = bool(self._context.state.rejected("clarify"))
        if reply.cannot_answer.strip() and not overruled:
            return ConversationResult(reply)
        if self._warned:
            return self._warned
        wanted_more = reply.lookups or reply.tables or self._exchanges
        if not (self._shared.needs_draft or wanted_more):
            return ConversationResult(reply.model_copy(update={"cannot_answer": ""}))
        self._count_failure(reply.cannot_answer or phrase("It wrote none."))
        return _DRAFT_NOW

    def _asks_for_order(self, reply: DraftReply) -> bool:
        """Whether to ask, once, which reading the query follows: a card could name the other."""
        if self._asked_for_order or self._in_background:
            return False
        self._asked_for_order = any(
            followed_first(one, reply.sql) != one.readings for one in reply.assumptions
        )
        return self._asked_for_order

    async def _look(self, reply: DraftReply) -> str:
        """Returns the tables and the results that the reply asks for, as far as they may be had."""
        room, texts = self._room - count_tokens(reply.as_turn()) - _SPARE_TOKENS, []
        if reply.tables and self._table_requests and self._has_room:
            self._table_requests -= 1
            share = room // 2 if reply.lookups else room
            described = await brief.describe_tables(self._context, reply.tables, tokens=share)
            texts.append(described or "No such tables were found.")
            room -= count_tokens(described)
        if reply.lookups and self._may_look:
            room = max(room, _LEAST_ROOM_EACH)
            wanted = reply.lookups[: room // _LEAST_ROOM_EACH]
            batch = [Lookup(purpose=one.purpose, sql=one.sql) for one in wanted]
            most = int(room * _CHARACTERS_A_TOKEN)
            texts.append(await self._shared.lookups.run(batch, self._budget, most))
            self.seen.append(brief.paragraphs(*(one.sql for one in wanted), texts[-1]))
            if len(wanted) < len(reply.lookups):
                texts.append("There was no room for the other look-ups.")
        return brief.paragraphs(*texts)

    async def _try(self, reply: DraftReply) -> ConversationResult | str:
        context, trials = self._context, self._shared.trials
        sql = (await context.redaction()).into_sql(reply.sql)
        self._doing(phrase("Checking the query"))
        try:
            candidate = await trials.candidate(sql)
            await trials.rows(candidate)
        except TimeZoneMissing:  # any workaround would give wrong figures
            raise
        except SqlError as error:
            return self._warned or await self._after_error(sql, error)
        if objected := objection(context.state, candidate):
            if self._warned or self._objected:
                return self._warned or await self._checked(
                    ConversationResult(reply, sql, candidate)
                )
            self._objected = True
            return f"{objected}\n{_DRAFT_NOW}"
        attempt = await self._checked(ConversationResult(reply, sql, candidate))
        if self._warned or not (attempt.candidate and attempt.candidate.warnings):
            return attempt
        self._warned = attempt
        self._doing(phrase("Correcting the query"))
        found = await problems(context, attempt.candidate, with_evidence=True)
        listed = brief.listed("The query runs, but checks doubt its result:", found)
        return f"{listed}\n{_KEEP_OR_CORRECT}"

    async def _checked(self, attempt: ConversationResult) -> ConversationResult:
        assert attempt.candidate
        earlier = self._warned
        if earlier and earlier.candidate and earlier.candidate.hash == attempt.candidate.hash:
            # A model that keeps its query may not trouble to repeat the rest.
            more = len(attempt.reply.assumptions) > len(earlier.reply.assumptions)
            return replace(attempt, candidate=earlier.candidate) if more else earlier
        if self._in_background:
            return attempt
        terms = [assumption.term for assumption in attempt.reply.assumptions]
        candidate = await checked(self._context, attempt.candidate, terms)
        hints = await metric_hints(self._context, candidate.query)
        return replace(attempt, candidate=replace(candidate, hints=hints))

    async def _after_error(self, sql: str, error: SqlError) -> str:
        self._count_failure(error.message)
        self._doing(phrase("Correcting the query"))
        catalogue = await self._context.services.catalogues.catalogue()
        return f"{await asyncio.to_thread(advice, error, sql, catalogue)}\n{_DRAFT_NOW}"

    def _count_failure(self, problem: Phrase | str) -> None:
        self._failures += 1
        if self._failures > MOST_RETRIES:
            raise no_working_query(problem)

    def _turns(self) -> list[Turn]:
        """The conversation so far, without its earliest exchanges if the window is full."""
        exchanges = self._exchanges
        while len(exchanges) > 1 and self._tokens(exchanges) > self._opening.room:
            exchanges = exchanges[1:]
        turns = [Turn("user", self._opening.text)]
        for reply, answer in exchanges:
            turns += [Turn("assistant", reply), Turn("user", answer)]
        may_ask = self._table_requests and self._has_room and not self._exchanges
        last = brief.paragraphs(
            turns[-1].text,
            _MAY_ASK_FOR_TABLES if may_ask else "",
            "" if self._may_look else f"{_NO_LOOKING} Work from what you have.",
        )
        return [*turns[:-1], Turn("user", last)]

    def _tokens(self, exchanges: list[tuple[str, str]]) -> int:
        texts = [self._opening.text, *(text for exchange in exchanges for text in exchange)]
        return sum(map(count_tokens, texts)) + _SPARE_TOKENS

    @property
    def _room(self) -> int:
        return self._opening.room - self._tokens(self._exchanges)

    @property
    def _has_room(self) -> bool:
        return self._room >= _LEAST_ROOM_TO_LOOK

    @property
    def _may_look(self) -> bool:
        return self._budget.is_open and self._has_room

    def _doing(self, what: Phrase) -> None:
        if not self._in_background:
            self._context.doing(what)
