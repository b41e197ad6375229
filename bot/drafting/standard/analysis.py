"""Has a question drafted twice, side by side, and settles a disagreement between the drafts."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from bot.catalogue.ddl import count_tokens
from bot.drafting import brief
from bot.drafting.candidate import UNCONFIRMED, Candidate
from bot.drafting.lookups import Lookup, LookupBudget
from bot.drafting.standard.agreement import same_answer
from bot.drafting.standard.assumptions import Stated, one_line, stated_assumptions
from bot.drafting.standard.conversation import Conversation, ConversationResult, QuestionContext
from bot.drafting.standard.instructions import SECOND_FRAMING, SETTLING
from bot.drafting.standard.labels import labels_of
from bot.drafting.standard.request import FirstPrompt
from bot.errors import ThothError
from bot.phrases import phrase
from bot.workflow.drafts import Labels
from bot.workflow.proposals import StoredFinding

log = logging.getLogger(__name__)

_SECOND_TEMPERATURE = 0.6
_RESULT_CHARACTERS = 3000
_LONGEST_REASON = 300


@dataclass(frozen=True)
class Analysis:
    """The answer to a question: a checked query with its assumptions, or no query."""

    attempt: ConversationResult
    labels: Labels
    assumptions: Sequence[Stated]
    second_draft: Literal["agrees", "differs"] | None = None
    warnings: tuple[StoredFinding, ...] = ()


async def analyse(shared: QuestionContext, opening: FirstPrompt) -> Analysis:
    """Raises `OutsideError` if the first draft fails. The second never causes an error."""
    context, first = shared.context, Conversation(shared, opening)
    workspace = context.services.workspace
    if not workspace.review.second_draft or context.held_by_policy:
        return await _analysis(shared, await first.run())
    second = Conversation(
        shared, opening.reframed(SECOND_FRAMING, _SECOND_TEMPERATURE), in_background=True
    )
    clock = asyncio.get_running_loop().time
    started, drafting = clock(), asyncio.create_task(_quietly(second))
    try:
        ours = await _analysis(shared, await first.run())
        drafted = ours.attempt.candidate
        if not (ours.attempt.declines or (drafted and await shared.trials.rows(drafted))):
            return ours
        if not drafting.done():
            context.doing(phrase("Comparing with a second draft"))
        patience = max(workspace.drafting.second_draft_seconds, 2 * (clock() - started))
        done, _ = await asyncio.wait([drafting], timeout=patience)
    finally:
        drafting.cancel()
        await asyncio.wait([drafting])
    theirs = drafting.result() if done else None
    agrees = await _agree(shared, ours, theirs) if theirs else None
    if theirs is None or agrees is None:
        return ours
    if agrees:
        return replace(ours, second_draft="agrees")
    if not await _is_offered(shared, ours, theirs):
        ours = await _settled(shared, opening, ours, theirs, [*first.seen, *second.seen])
    return replace(ours, second_draft="differs")


async def _quietly(conversation: Conversation) -> ConversationResult | None:
    try:
        return await conversation.run()
    except ThothError as error:
        log.info("There is no second draft (%s).", type(error).__name__)
    except Exception:
        log.exception("The second draft failed")
    return None


async def _analysis(shared: QuestionContext, attempt: ConversationResult) -> Analysis:
    worded = (await shared.context.redaction()).into_words(attempt.reply)
    labels = labels_of(worded, attempt.candidate.query) if attempt.candidate else Labels()
    return Analysis(attempt, labels, await stated_assumptions(shared, attempt, labels))


async def _agree(
    shared: QuestionContext, ours: Analysis, theirs: ConversationResult
) -> bool | None:
    """Whether both give the same answer, or both decline. None if that cannot be known."""
    if ours.attempt.candidate and theirs.candidate:
        return await _same(shared, ours.attempt.candidate, theirs.candidate, ours.labels)
    if theirs.candidate or theirs.declines:
        return ours.attempt.declines and theirs.declines
    return None


async def _is_offered(shared: QuestionContext, ours: Analysis, theirs: ConversationResult) -> bool:
    """Whether the other draft gives what one of our assumptions' other readings does."""
    for query in (query for stated in ours.assumptions for query in stated.queries[1:]):
        if query and theirs.candidate and await _same(shared, query, theirs.candidate, ours.labels):
            return True
    return False


async def _same(
    shared: QuestionContext, one: Candidate, other: Candidate, labels: Labels
) -> bool | None:
    if one.hash == other.hash:
        return True
    ours, theirs = await shared.trials.rows(one), await shared.trials.rows(other)
    if not (ours and theirs) or (ours.truncated and theirs.truncated):
        return None
    return ours.truncated == theirs.truncated and await asyncio.to_thread(
        same_answer,
        ours,
        theirs,
        rounded=any(candidate.query.tree.find(exp.Round) for candidate in (one, other)),
        shares=any(column.unit in ("percent", "ratio") for column in labels.columns.values()),
    )


async def _settled(
    shared: QuestionContext,
    opening: FirstPrompt,
    ours: Analysis,
    theirs: ConversationResult,
    seen: Sequence[str],
) -> Analysis:
    """Shows the model both drafts. If it cannot decide, the first stands, with a warning."""
    shared.context.doing(phrase("Two drafts disagree. Finding out why"))
    try:
        framing = await _both_drafts(shared, opening, ours.attempt, theirs, seen)
        deciding = Conversation(replace(shared, needs_draft=True), opening.reframed(framing))
        return await _analysis(shared, await deciding.run())
    except ThothError as error:
        log.info("Two drafts were not reconciled (%s).", type(error).__name__)
    if ours.attempt.candidate is None:
        return ours
    return replace(ours, warnings=(await _disagreement(shared, ours, theirs),))


async def _both_drafts(
    shared: QuestionContext,
    opening: FirstPrompt,
    ours: ConversationResult,
    theirs: ConversationResult,
    seen: Sequence[str],
) -> str:
    """Quotes the drafts, then their results and earlier look-ups as far as there is room."""
    named = {"Analyst A": ours, "Analyst B": theirs}
    quoted = (
        f"{name}: {attempt.reply.model_dump_json(exclude_defaults=True, exclude={'labels'})}"
        for name, attempt in named.items()
    )
    text = brief.paragraphs(SETTLING, *quoted)
    budget = LookupBudget.of(shared.context.services.workspace)
    batch = [
        Lookup(purpose=shared.context.say(phrase("A draft's result")), sql=attempt.reply.sql)
        for attempt in named.values()
        if attempt.candidate
    ]
    further = [f"A look-up by one of them:\n{found}" for found in dict.fromkeys(seen)]
    if budget.is_open:
        extra = replace(budget, rounds=budget.rounds + 1, statements=budget.statements + len(batch))
        results = await shared.lookups.run(batch, extra, _RESULT_CHARACTERS)
        further.insert(0, f"What their queries give, in that order:\n{results}")
    # Half of the room stays free for look-ups of its own.
    room = (opening.room - count_tokens(opening.text) - count_tokens(text)) // 2
    for part in further:
        if (cost := count_tokens(part)) <= room:
            text, room = brief.paragraphs(text, part), room - cost
    return text


async def _disagreement(
    shared: QuestionContext, ours: Analysis, theirs: ConversationResult
) -> StoredFinding:
    say = shared.context.say
    if theirs.candidate is None:
        reason = (await shared.context.redaction()).into_words(theirs.reply).cannot_answer
        doubt = phrase(
            "Asked a second time, the model found that the data cannot answer this: {reason}",
            reason=one_line(reason, _LONGEST_REASON),
        )
        return StoredFinding(kind=UNCONFIRMED, severity="warning", message=say(doubt))
    figures = await shared.trials.figures([ours.attempt.candidate, theirs.candidate], ours.labels)
    this, other = (figure.text if figure else "?" for figure in figures)
    return StoredFinding(
        kind=UNCONFIRMED,
        severity="warning",
        message=say(
            phrase(
                "Two drafts gave different results. This one: {this}. The other: {other}.",
                this=this,
                other=other,
            )
        ),
        fix_label=say(phrase("Use the other query")),
        fix_sql=theirs.candidate.query.text,
    )
