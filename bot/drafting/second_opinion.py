"""A draft that passes every check may still be a guess. Asked again, a guessing model differs."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from bot.drafting.candidate import Candidate, from_reply
from bot.drafting.prompts import SqlReply
from bot.errors import OutsideError, SqlError
from bot.model.types import ModelRequest, UnusableReply
from bot.phases.context import WorkContext
from bot.phrases import Phrase, phrase
from bot.results.compare import same_rows
from bot.sql.checks.findings import Severity
from bot.sql.describe.query import summary, synthesise
from bot.sql.syntax.navigate import clause
from bot.warehouse.rows import Rows
from bot.workflow.proposals import StoredFinding

KIND = "unconfirmed_draft"
_MOST_TRIES = 2
_TEMPERATURE = 1
"""At which a model picks each word as often as it believes in it."""
_SPARE_TOKENS = 30
_MOST_ROWS = 20_000
_MOST_DIFFERENCES = 2


async def confirmed(
    context: WorkContext,
    first: ModelRequest[SqlReply],
    draft: Candidate,
    is_barred: Callable[[Candidate], object],
) -> Candidate:
    """The draft, with a warning unless another gives the same rows.

    Only a sound one counts against it. After one that is not, the model gets a further try.
    """
    if not _is_wanted(context, draft) or is_barred(draft):
        return draft
    context.doing(phrase("Writing a second draft to compare"))
    # A token is about three characters, so this stops only a reply that is much longer.
    room = min(first.max_tokens, len(draft.text) // 2 + _SPARE_TOKENS)
    request = replace(first, temperature=_TEMPERATURE, max_tokens=room)
    for _ in range(_MOST_TRIES):
        try:
            other = await from_reply(context, (await context.ask(request)).sql)
            agrees = await _agree(context, draft, other)
        except (UnusableReply, SqlError):
            continue
        except OutsideError:
            agrees = None
        if agrees is None:
            return _doubted(context, draft, phrase("No second draft was compared."), "note")
        if agrees:
            return draft
        if not (other.warnings or is_barred(other)):
            return _disputed(context, draft, other)
    message = phrase("The model is unsure: asked twice more, it did not arrive at this result.")
    return _doubted(context, draft, message, "warning")


def _is_wanted(context: WorkContext, draft: Candidate) -> bool:
    """After a warning or a rejection people look closely anyway. A held draft may not run."""
    chosen = context.services.workspace.review.second_draft
    is_on = context.services.model.small if chosen is None else chosen
    return is_on and not (draft.warnings or draft.held or context.state.rejected("draft"))


def _doubted(
    context: WorkContext, draft: Candidate, why: Phrase, severity: Severity, **fix: str
) -> Candidate:
    doubt = StoredFinding(kind=KIND, severity=severity, message=context.say(why), **fix)
    return replace(draft, doubts=(doubt,))


def _disputed(context: WorkContext, draft: Candidate, other: Candidate) -> Candidate:
    message = phrase(
        "Asked twice, the model wrote two queries with different results. {difference}",
        difference=_difference(context, draft, other),
    )
    label = context.say(phrase("Use the other query"))
    return _doubted(context, draft, message, "warning", fix_label=label, fix_sql=other.query.text)


async def _agree(context: WorkContext, draft: Candidate, other: Candidate) -> bool | None:
    """None where their rows cannot be compared. Raises `SqlError` if the other fails."""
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


async def _rows(context: WorkContext, candidate: Candidate) -> Rows:
    return await context.services.warehouse.run(
        candidate.text,
        purpose="check",
        session=context.session,
        max_rows=_MOST_ROWS,
        timeout=context.services.workspace.database.check_seconds,
    )


def _difference(context: WorkContext, draft: Candidate, other: Candidate) -> Phrase:
    ours, theirs = (list(map(context.say, _account(c))) for c in (draft, other))
    if added := [line for line in theirs if line not in ours][:_MOST_DIFFERENCES]:
        return phrase("The other: {lines}", lines=" ".join(added))
    if dropped := [line for line in ours if line not in theirs][:_MOST_DIFFERENCES]:
        return phrase("The other lacks this: {lines}", lines=" ".join(dropped))
    if (shown := summary(other.query)) != summary(draft.query):
        return phrase("The other: {lines}", lines=shown)
    return phrase("Only their SQL shows how they differ.")


def _account(candidate: Candidate) -> list[Phrase]:
    told = synthesise(candidate.query)
    return [*told.filters, *told.measures, *told.order, told.grain]
