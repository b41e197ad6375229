"""Builds the first request about a question, within the model's window."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from bot.catalogue.ddl import count_tokens
from bot.drafting import brief, prompts
from bot.drafting.context import DraftContext, Services
from bot.drafting.standard.instructions import instructions
from bot.drafting.standard.metric_picks import MetricDraftReply, metrics_offer
from bot.drafting.standard.reply import DraftReply
from bot.model.structured_output import shape_instruction
from bot.model.types import ModelRequest, Turn
from bot.text.periods import relative_periods
from bot.workflow.assumptions import DateRange, instruction
from bot.workflow.proposals import Ambiguity, Reading

_REPLY_TOKENS = (700, 6000)
_MOST_BRIEF_TOKENS = 40_000
_MOST_METRIC_TOKENS = 6000
_BRIEF_SHARE = 2 / 3
"""Of the room beside the instructions and the reply. The rest is for the question and look-ups."""
_MOST_TABLES_IN_USE = 8
_RETRY_TEMPERATURE = 0.5
_tokens_of_prefix = lru_cache(8)(count_tokens)


@dataclass(frozen=True)
class FirstPrompt:
    """The start of a conversation about a question, which each draft frames in its own way."""

    system: str
    facts: str
    """What is known about this question's tables, and what the team has decided."""
    guesses: str
    task: str
    whole_schema: bool
    temperature: float
    reply_tokens: int
    room: int
    """The tokens that all turns may have together."""
    reply: type[DraftReply] = DraftReply

    def request(self, *turns: Turn) -> ModelRequest[DraftReply]:
        return ModelRequest(self.system, turns, self.reply, self.reply_tokens, self.temperature)

    @property
    def text(self) -> str:
        return brief.paragraphs(self.facts, self.guesses, self.task)

    def reframed(self, framing: str, temperature: float = 0) -> "FirstPrompt":
        """The same question with a further instruction, and without code's guesses."""
        return replace(
            self,
            guesses="",
            task=brief.paragraphs(self.task, framing),
            temperature=max(temperature, self.temperature),
        )


async def prefix(services: Services) -> str:
    """Returns the text with which every prompt of the workspace begins."""
    describe = brief.full_prefix if services.workspace.drafting.full_brief else brief.prefix
    known = await describe(services, tokens=_brief_tokens(services))
    return brief.paragraphs(known, instructions(services))


async def opening(
    context: DraftContext, guesses: Sequence[Ambiguity], assumed: Sequence[Ambiguity]
) -> FirstPrompt:
    """Gathers the prompt. `assumed` are the last draft's assumptions that nobody has settled."""
    services, state = context.services, context.state
    # Only people's own words: the brief may quote the personal values that this text names.
    about = " ".join([brief.whole_question(state), *prompts.corrections(state)])
    tables = [*prompts.chosen_tables(state), *await _tables_in_use(context)]
    gather = brief.gather_full if services.workspace.drafting.full_brief else brief.gather
    await services.catalogues.catalogue(context.doing)
    metrics = await metrics_offer(context, about, _metric_tokens(services))
    shape = MetricDraftReply if metrics else DraftReply
    known = await gather(context, about, tables, tokens=_brief_tokens(services))
    system = brief.paragraphs(known.system, instructions(services))
    remembered = (memory.instruction for memory in context.memories if not memory.example)
    return FirstPrompt(
        system=system,
        facts=brief.paragraphs(
            known.background,
            metrics,
            *(memory.example for memory in context.memories),
            brief.listed("The team has decided:", remembered),
        ),
        guesses=brief.listed("Guesses by code, which may be wrong:", _guesses(context, guesses)),
        task=_task(context, assumed),
        whole_schema=known.whole,
        temperature=_RETRY_TEMPERATURE if prompts.wants_another(state) else 0,
        reply_tokens=_reply_tokens(services),
        room=_room(services, shape) - _tokens_of_prefix(system),
        reply=shape,
    )


async def _tables_in_use(context: DraftContext) -> list[str]:
    """The labels of the tables that an agreed meaning, a memory or an earlier query names."""
    catalogue, earlier = (
        await context.services.catalogues.catalogue(),
        context.state.opening.inherited,
    )
    texts = [instruction(*context.agreed), earlier.sql if earlier else "", _last_draft(context)]
    words = dict.fromkeys(re.findall(r"\w+", " ".join(texts)))
    named = (table for word in words for table in catalogue.named(word) if not table.deprecated)
    return list(dict.fromkeys(map(catalogue.label, named)))[:_MOST_TABLES_IN_USE]


def _reply_tokens(services: Services) -> int:
    least, most = _REPLY_TOKENS
    return max(least, min(services.model.context_tokens // 6, most))


def _room(services: Services, reply: type[DraftReply] = DraftReply) -> int:
    shape = _tokens_of_prefix(shape_instruction(reply))
    return services.model.context_tokens - _reply_tokens(services) - shape


def _brief_tokens(services: Services) -> int:
    free = _room(services) - _tokens_of_prefix(instructions(services))
    return max(0, min(int(free * _BRIEF_SHARE), _MOST_BRIEF_TOKENS))


def _metric_tokens(services: Services) -> int:
    free = _room(services, MetricDraftReply) - _tokens_of_prefix(instructions(services))
    return min((free - _brief_tokens(services)) * 2 // 3, _MOST_METRIC_TOKENS)


def _guesses(context: DraftContext, guesses: Sequence[Ambiguity]) -> Iterator[str]:
    for period in relative_periods(context.state.opening.question, context.today):
        yield instruction(DateRange.of(period))
    for guess in guesses:
        about = "Which rows count" if guess.kind == "status" else f'"{guess.term}"'
        yield f"{about} may be open. Either: {' Or: '.join(map(_guess, guess.readings))}"


def _guess(reading: Reading) -> str:
    return f"[{reading.label}] {reading.instruction}"


def _task(context: DraftContext, assumed: Sequence[Ambiguity]) -> str:
    state, earlier, now = context.state, context.state.opening.inherited, context.services.now()
    open_ones = (f'"{a.term}": {" / ".join(r.label for r in a.readings)}' for a in assumed)
    return brief.paragraphs(
        f"Today is {now:%A}, {now.date()} ({context.services.workspace.timezone}).",
        f"Earlier question: {earlier.question}\nIts query:\n{earlier.sql}" if earlier else "",
        f"{'Follow-up' if earlier else 'Question'}: {state.opening.question}",
        prompts.if_asked_why(state),
        brief.listed(
            "Agreed meanings, which are no longer assumptions:",
            (meaning.instruction for meaning in state.clarified),
        ),
        brief.listed("Corrections, all of which must hold:", prompts.corrections(state)),
        _last_draft(context),
        brief.listed(
            "Your last assumptions. State again, in these words, those that stay open:", open_ones
        ),
        _rejection(context),
    )


def _last_draft(context: DraftContext) -> str:
    """Quotes the current draft if people have worked on it. Otherwise the model starts afresh."""
    state = context.state
    edited = state.authors or state.facts("draft").author == "person"
    criticised = any(record.subject == "draft" for record in state.corrections)
    if "draft" not in state.proposals or not (edited or criticised):
        return ""
    if state.hash_of("draft") in state.rejected("draft"):
        return f"This query was rejected. Write a different one:\n{context.statement()}"
    return (
        "This query is the last draft. Change only what the decisions, meanings and corrections "
        f"above now call for, and drop what they no longer do:\n{context.statement()}"
    )


def _rejection(context: DraftContext) -> str:
    if not context.state.rejected("clarify"):
        return ""
    return (
        "A person rejected your last reading of the question, or that the data cannot answer it. "
        "Think again, and draft. If something must stand in for what was asked, say so as an "
        "assumption."
    )
