"""Makes the draft from the one that F1 kept, under the readings that now hold, with no model."""

import asyncio
from dataclasses import replace

from bot.drafting.candidate import UNCONFIRMED, Candidate, checked
from bot.drafting.context import DraftContext
from bot.drafting.standard.assumptions import NOTE
from bot.drafting.standard.labels import after_switch
from bot.drafting.standard.trials import Trials
from bot.errors import OutsideError, SqlError
from bot.text.periods import relative_periods
from bot.workflow.drafts import ModelDraft, ReadingFigure, SqlEdit
from bot.workflow.proposals import Ambiguity, Checks, Facts, Reading
from bot.workflow.records import THOTH
from bot.workflow.state import State

_Edits = dict[str, tuple[SqlEdit, ...]]
"""The edits of the chosen readings, by their ambiguity's key."""


async def from_kept_draft(context: DraftContext) -> Candidate | None:
    """Returns None if the model must draft again. Raises `OutsideError` if F1's draft failed."""
    state = context.state
    found = state.facts("clarify")
    kept = found.model_draft
    if kept is None or _is_outdated(context, kept):
        return None
    retrying = state.moved.type == "retry_requested"
    if kept.failure:
        if retrying:
            return None
        raise OutsideError(kept.failure)
    chosen = {a.key: _edits(kept, a, state.chosen(a)) for a in found.ambiguities}
    edits = {key: own for key, own in chosen.items() if own is not None}
    if len(edits) < len(chosen):
        return None
    trials = Trials(context)
    if any(edits.values()):
        candidate = await _switched(context, trials, kept, edits)
    else:
        candidate = await _as_kept(context, trials, kept)
    return (
        None if retrying and candidate and candidate.hash in state.rejected("draft") else candidate
    )


async def _as_kept(context: DraftContext, trials: Trials, kept: ModelDraft) -> Candidate | None:
    found = context.state.facts("clarify")
    try:
        candidate = await trials.candidate(kept.sql)
    except SqlError:  # the tables or the policy have changed since
        return None
    figures = {a.key: {r.id: r.figure for r in a.readings if r.figure} for a in found.ambiguities}
    facts = Facts(
        labels=kept.labels,
        figures={} if candidate.held else {key: own for key, own in figures.items() if own},
        second_draft=found.second_draft,
        checks=found.draft_checks,
    )
    return replace(candidate, facts=facts)


def _is_outdated(context: DraftContext, kept: ModelDraft) -> bool:
    """Whether anything but the choice of readings has changed since the model drafted."""
    state, since = context.state, context.state.proposed_at["clarify"]
    if any(r.seq > since and (r.detail or r.subject == "draft") for r in state.corrections):
        return True
    drafted = state.facts("draft")
    revised = drafted.author == "person" or drafted.model_draft is not None
    if revised and state.proposed_at["draft"] > since:
        return True
    question = state.opening.question
    if relative_periods(question, kept.day) != relative_periods(question, context.today):
        return True
    if set(kept.memories) == {memory.id for memory in state.applied_memories}:
        return False
    # New assumptions can change the list of memories, which must not cause drafts without end.
    return not kept.is_redraft or _person_acted(state, since)


def _person_acted(state: State, since: int) -> bool:
    return any(record.seq > since and record.actor != THOTH for record in state.answers.values())


def _edits(
    kept: ModelDraft, ambiguity: Ambiguity, readings: tuple[Reading, ...]
) -> tuple[SqlEdit, ...] | None:
    """Returns what gives these readings, or None if only the model can say."""
    if tuple(sorted(reading.id for reading in readings)) == kept.follows.get(ambiguity.key):
        return ()
    return readings[0].edits if len(readings) == 1 and readings[0].edits else None


async def _switched(
    context: DraftContext, trials: Trials, kept: ModelDraft, edits: _Edits
) -> Candidate | None:
    candidate = await _variant(trials, kept, edits)
    if candidate is None:
        return None
    found = context.state.facts("clarify")
    figures = await asyncio.gather(*(_figures(trials, kept, edits, a) for a in found.ambiguities))
    # What the drafter had to say still holds, but its fixes are for the unedited query.
    remarks = tuple(
        finding.without_fix()
        for finding in (found.draft_checks or Checks()).findings
        if finding.kind in (NOTE, UNCONFIRMED)
    )
    switched = [a for a in found.ambiguities if edits[a.key]]
    left = [r for a in switched for r in a.readings if r.id in kept.follows.get(a.key, ())]
    taken = [reading for a in switched for reading in context.state.chosen(a)]
    facts = Facts(
        labels=after_switch(
            kept.labels, candidate.query, context.state.opening.question, left, taken
        ),
        figures={a.key: own for a, own in zip(found.ambiguities, figures, strict=True) if own},
    )
    return replace(await checked(context, candidate), findings=remarks, facts=facts)


async def _figures(
    trials: Trials, kept: ModelDraft, edits: _Edits, ambiguity: Ambiguity
) -> dict[str, ReadingFigure]:
    """The figure under each reading, with the other assumptions as they now stand."""
    queries = [
        None
        if (own := _edits(kept, ambiguity, (reading,))) is None
        else await _variant(trials, kept, {**edits, ambiguity.key: own})
        for reading in ambiguity.readings
    ]
    figures = await trials.figures(queries, kept.labels)
    return {r.id: figure for r, figure in zip(ambiguity.readings, figures, strict=True) if figure}


async def _variant(trials: Trials, kept: ModelDraft, edits: _Edits) -> Candidate | None:
    return await trials.variant(kept.sql, [edit for own in edits.values() for edit in own])
