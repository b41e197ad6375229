"""Samples a second draft and compares its rows with the first's, to show when the model guessed."""

import asyncio
from dataclasses import replace

from bot.drafting.candidate import UNCONFIRMED, Candidate
from bot.drafting.context import DraftContext
from bot.drafting.retries import objection
from bot.errors import OutsideError, SqlError
from bot.model.types import UnusableReply
from bot.phrases import Phrase, phrase
from bot.results.compare import same_rows
from bot.small_model.attempts import DraftAttempts
from bot.sql.checks.findings import Severity
from bot.sql.describe.query import explain
from bot.sql.syntax.navigate import clause
from bot.warehouse.rows import Rows
from bot.workflow.proposals import StoredFinding

_MOST_TRIES = 2
_TEMPERATURE = 1
"""Sampling temperature for the second draft."""
_SPARE_TOKENS = 30
_MOST_ROWS = 20_000
_MOST_DIFFERENCES = 2


async def compare_with_second_draft(attempts: DraftAttempts, draft: Candidate) -> Candidate:
    """Returns the draft, with a warning unless another draft gives the same rows.

    If the other fails or has warnings of its own, the model gets one more try.
    """
    context, first, state = attempts.context, attempts.first, attempts.context.state
    # After a warning or a rejection people look closely anyway. A held draft may not run.
    if draft.warnings or draft.held or state.rejected("draft") or objection(state, draft):
        return draft
    context.doing(phrase("Writing a second draft to compare"))
    # A token is about three characters, so this stops only a reply that is much longer.
    tokens = min(first.max_tokens, len(draft.text) // 2 + _SPARE_TOKENS)
    request = replace(first, temperature=_TEMPERATURE, max_tokens=tokens)
    for _ in range(_MOST_TRIES):
        try:
            other = await attempts.from_reply((await context.ask(request)).sql)
            agrees = await _agree(context, draft, other)
        except (UnusableReply, SqlError):
            continue
        except OutsideError:
            agrees = None
        if agrees is None:
            return _with_finding(context, draft, phrase("No second draft was compared."), "note")
        if agrees:
            return draft
        if not (other.warnings or objection(state, other)):
            return _with_alternative(context, draft, other)
    message = phrase("The model is unsure: asked twice more, it did not arrive at this result.")
    return _with_finding(context, draft, message, "warning")


def _with_finding(
    context: DraftContext, draft: Candidate, why: Phrase, severity: Severity, **fix: str
) -> Candidate:
    finding = StoredFinding(kind=UNCONFIRMED, severity=severity, message=context.say(why), **fix)
    return replace(draft, findings=(*draft.findings, finding))


def _with_alternative(context: DraftContext, draft: Candidate, other: Candidate) -> Candidate:
    message = phrase(
        "Asked twice, the model wrote two queries with different results. {difference}",
        difference=_difference(context, draft, other),
    )
    label = context.say(phrase("Use the other query"))
    return _with_finding(
        context, draft, message, "warning", fix_label=label, fix_sql=other.query.text
    )


async def _agree(context: DraftContext, draft: Candidate, other: Candidate) -> bool | None:
    """Whether the rows are equal, or None if unknown. Raises `SqlError` if the other fails."""
    if other.hash == draft.hash:
        return True
    if other.held:
        return None
    theirs = await _rows(context, other)
    try:
        ours = await _rows(context, draft)
    except SqlError:
        return None
    if ours.truncated and theirs.truncated:
        return None
    ordered = all(clause(candidate.query.tree, "order") for candidate in (draft, other))
    return await asyncio.to_thread(same_rows, ours.rows, theirs.rows, ordered=ordered)


async def _rows(context: DraftContext, candidate: Candidate) -> Rows:
    return await context.services.warehouse.run(
        candidate.query,
        purpose="check",
        session=context.session,
        max_rows=_MOST_ROWS,
        timeout=context.services.workspace.database.check_seconds,
    )


def _difference(context: DraftContext, draft: Candidate, other: Candidate) -> Phrase:
    told = [explain(candidate.query, context.services.language) for candidate in (draft, other)]
    ours, theirs = (explanation.statements() for explanation in told)
    if added := [line for line in theirs if line not in ours][:_MOST_DIFFERENCES]:
        return phrase("The other: {lines}", lines=" ".join(added))
    if dropped := [line for line in ours if line not in theirs][:_MOST_DIFFERENCES]:
        return phrase("The other lacks this: {lines}", lines=" ".join(dropped))
    if told[0].tables != told[1].tables:
        return phrase("The other: {lines}", lines=phrase("From {tables}", tables=told[1].tables))
    return phrase("Only their SQL shows how they differ.")
