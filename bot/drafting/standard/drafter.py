"""The drafter for a capable model, which looks at the data, drafts and states its assumptions.

All of that happens in F1. Later phases take the question and the query from what F1 kept.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bot.clarify.detect import guess_ambiguities
from bot.drafting import brief
from bot.drafting.candidate import Candidate, checked
from bot.drafting.context import DraftContext, Services
from bot.drafting.drafter import Assessment, Recaller
from bot.drafting.lookups import LookupGateway
from bot.drafting.restatement import keeps_words, must_restate, restate_with_model
from bot.drafting.retries import NoWorkingQuery
from bot.drafting.standard import request
from bot.drafting.standard.analysis import Analysis, analyse
from bot.drafting.standard.assumptions import Stated, one_line
from bot.drafting.standard.carried import carried_over
from bot.drafting.standard.conversation import QuestionContext
from bot.drafting.standard.kept_draft import from_kept_draft
from bot.drafting.standard.trials import Trials
from bot.errors import OutsideError
from bot.memory.conflicts import Topic, topic_of
from bot.phrases import phrase
from bot.text.tokens import text_stems
from bot.workflow.answers import TEXT_LIMIT
from bot.workflow.assumptions import Assumption, claims
from bot.workflow.drafts import ModelDraft
from bot.workflow.proposals import Ambiguity, Facts, Reading
from bot.workflow.state import State

_MOST_ASKED = 4
_LONGEST_REASON = 400


class StandardDrafter:
    longest_example = 3000

    async def warm(self, services: Services) -> None:
        await services.model.warm(await request.prefix(services))

    async def assess(self, context: DraftContext, recall: Recaller) -> Assessment:
        services = context.services
        await services.catalogues.catalogue(context.doing)
        guesses: Sequence[Ambiguity] = ()
        if services.workspace.drafting.assumptions:
            question = context.state.opening.question
            guesses = await guess_ambiguities(services.catalogues, question, context.today)
        memories = await recall(guesses)
        with _drafting(context, memories, _settled(context.state)) as own:
            try:
                analysis = await _analysed(own, guesses, needs_draft=False)
            except NoWorkingQuery as error:
                # F4 reports it, where a person can also supply the SQL.
                failure = context.say(error.message)
                failed = _kept(own, sql="").model_copy(update={"failure": failure})
                return Assessment(facts=Facts(model_draft=failed, lookups=tuple(own.looked_up)))
            return await _assessment(own, analysis, _settled(context.state))

    async def restate(self, context: DraftContext) -> str:
        state = context.state
        kept, since = state.facts("clarify").model_draft, state.proposed_at.get("clarify", 0)
        revised = any(r.seq > since and r.subject == "rewrite" for r in state.corrections)
        if kept and kept.question and not revised and not _words_a_left_reading(state, kept):
            return kept.question
        return await restate_with_model(context) if must_restate(state) else state.opening.question

    async def draft(self, context: DraftContext) -> Candidate | Assessment:
        if candidate := await from_kept_draft(context):
            return candidate
        state, settled = context.state, _settled(context.state, chosen_too=True)
        with _drafting(context, state.applied_memories, settled) as own:
            analysis = await _analysed(own, (), needs_draft=True)
            if analysis.attempt.candidate is None:
                raise OutsideError(
                    phrase(
                        "The model found that the data cannot answer this: {reason}",
                        reason=(await _assessment(own, analysis, ())).reason,
                    )
                )
            approved = state.decided("phase_approved", state.hash_of("summarise"))
            if "clarify" in state.proposals and not approved:
                return _as_redraft(state, await _assessment(own, analysis, settled))
            return _with_notes(own, analysis, _unsettled(own, analysis, settled))

    async def check(self, context: DraftContext, candidate: Candidate) -> Candidate:
        return await checked(context, candidate)


def _settled(state: State, *, chosen_too: bool = False) -> list[Ambiguity]:
    """The ambiguities whose reading binds a new draft. The model may rethink the others.

    `chosen_too` adds those for which a reading other than the model's own is assumed.
    """
    found = state.facts("clarify")
    follows = found.model_draft.follows if found.model_draft else {}
    return [
        ambiguity
        for ambiguity in found.ambiguities
        if state.decided("concept_clarified", ambiguity.key)
        or (chosen_too and _ids(state.chosen(ambiguity)) not in ((), follows.get(ambiguity.key)))
    ]


def _words_a_left_reading(state: State, kept: ModelDraft) -> bool:
    """Whether the restated question has words from a reading that no longer holds."""
    added = text_stems(kept.question) - text_stems(brief.whole_question(state))
    return any(
        added & text_stems(reading.label)
        for ambiguity in state.facts("clarify").ambiguities
        if (chosen := state.chosen(ambiguity))
        for reading in ambiguity.readings
        if reading.id in kept.follows.get(ambiguity.key, ()) and reading not in chosen
    )


def _ids(readings: Sequence[Reading]) -> tuple[str, ...]:
    return tuple(sorted(reading.id for reading in readings))


@contextmanager
def _drafting(
    context: DraftContext, memories: Sequence[Reading], settled: Sequence[Ambiguity]
) -> Iterator[DraftContext]:
    """Gives a context in which these memories hold, and no assumption of an earlier draft does."""
    state = context.state.copy()
    for ambiguity in state.facts("clarify").ambiguities:
        if ambiguity not in settled:
            state.assumed.pop(ambiguity.key, None)
    own = replace(context, state=state, memories=tuple(memories))
    try:
        yield own
    finally:
        context.usage = own.usage


async def _analysed(
    context: DraftContext, guesses: Sequence[Ambiguity], *, needs_draft: bool
) -> Analysis:
    state = context.state
    earlier = state.facts("clarify").ambiguities
    assumed = [a for a in earlier if "draft" in state.proposals and not state.chosen(a)]
    guesses = [guess for guess in guesses if not _is_decided(context, guess)]
    opening = await request.opening(context, guesses, assumed)
    await context.redaction()
    notes = [memory.instruction for memory in context.memories if memory.instruction]
    shared = QuestionContext(
        context, LookupGateway(context, notes=notes), Trials(context), needs_draft
    )
    return await analyse(shared, opening)


def _is_decided(context: DraftContext, ambiguity: Ambiguity) -> bool:
    """Whether an agreed meaning or a memory in the prompt is one of its readings, or its topic."""
    known = claims(context.agreed)
    if any(claims(reading.assumptions) <= known for reading in ambiguity.readings):
        return True
    own = topic_of(ambiguity)
    topics = map(_topic, context.agreed)
    return bool(own.term) and any(map(own.matches, topics))


def _topic(assumption: Assumption) -> Topic:
    column = getattr(assumption, "column", "")
    columns = [column] if column else getattr(assumption, "columns", ())
    return Topic.of(getattr(assumption, "term", ""), (c.replace('"', "") for c in columns))


def _unsettled(
    context: DraftContext, analysis: Analysis, settled: Sequence[Ambiguity]
) -> list[Stated]:
    return [
        stated
        for stated in analysis.assumptions
        if not _is_decided(context, stated.ambiguity)
        and not any(topic_of(stated.ambiguity).matches(topic_of(other)) for other in settled)
    ]


async def _assessment(
    context: DraftContext, analysis: Analysis, settled: Sequence[Ambiguity]
) -> Assessment:
    """Returns what F1 proposes: the settled ambiguities, the new ones, and the draft to keep."""
    state, attempt, lookups = context.state, analysis.attempt, tuple(context.looked_up)
    reply = (await context.redaction()).into_words(attempt.reply)
    if attempt.declines:
        return Assessment(
            answerable=False,
            reason=one_line(reply.cannot_answer, _LONGEST_REASON),
            nearest_question=one_line(reply.nearest_question, _LONGEST_REASON),
            facts=Facts(lookups=lookups),
        )
    stated = _unsettled(context, analysis, settled)
    asked = [one for one in stated if one.is_open(context)][:_MOST_ASKED]
    new = tuple(one.ambiguity for one in asked)
    carried = tuple([await carried_over(context, analysis, ambiguity) for ambiguity in settled])
    if attempt.candidate is None:
        return Assessment(ambiguities=new, settled=carried, facts=Facts(lookups=lookups))
    drafted = _with_notes(context, analysis, [one for one in stated if one not in asked])
    follows = {a.key: _ids(state.chosen(a)) for a in settled}
    follows |= {ambiguity.key: _ids(ambiguity.readings[:1]) for ambiguity in new}
    kept = _kept(context, attempt.sql).model_copy(
        update={
            "labels": analysis.labels,
            "follows": follows,
            "question": _restated(state, reply.restated),
        }
    )
    facts = Facts(
        model_draft=kept,
        draft_checks=drafted.checks(context),
        second_draft=analysis.second_draft,
        lookups=lookups,
    )
    return Assessment(ambiguities=new, settled=carried, facts=facts)


def _as_redraft(state: State, assessment: Assessment) -> Assessment:
    """Marks F1's new proposal as made for F4, and keeps the question as it was restated."""
    kept = assessment.facts.model_draft
    assert kept
    question = state.facts("rewrite").question or kept.question
    again = kept.model_copy(update={"is_redraft": True, "question": question})
    return replace(assessment, facts=assessment.facts.model_copy(update={"model_draft": again}))


def _with_notes(context: DraftContext, analysis: Analysis, noted: Sequence[Stated]) -> Candidate:
    """Returns the draft, with these assumptions as notes on it."""
    candidate = analysis.attempt.candidate
    assert candidate
    facts = Facts(
        model_draft=_kept(context, analysis.attempt.sql),
        labels=analysis.labels,
        second_draft=analysis.second_draft,
        lookups=tuple(context.looked_up),
    )
    notes = (stated.as_note(context) for stated in noted)
    return replace(candidate, findings=(*analysis.warnings, *notes), facts=facts)


def _kept(context: DraftContext, sql: str) -> ModelDraft:
    return ModelDraft(sql=sql, day=context.today, memories=tuple(m.id for m in context.memories))


def _restated(state: State, offered: str) -> str:
    """Returns the model's wording of the question, or nothing if it drops part of it."""
    restated, follows = one_line(offered, TEXT_LIMIT), state.opening.inherited is not None
    corrected = bool(brief.corrections(state, "clarify", "rewrite"))
    return restated if corrected or keeps_words(state.opening.question, restated, follows) else ""
