"""F1: finds what in the question could mean several things, or why this data cannot answer it."""

from collections.abc import Sequence

from bot.drafting import brief
from bot.drafting.drafter import Assessment
from bot.phases import memory_lookup
from bot.phases.context import WorkContext
from bot.phases.f2_memory import memories_to_tick
from bot.phases.outcome import DocumentVersion, Outcome, markdown_page
from bot.phases.settled_meanings import without_settled
from bot.phrases import Phrase, phrase
from bot.workflow.document_parts import Bullets, Text, View
from bot.workflow.meanings import agreed_meanings
from bot.workflow.proposals import Ambiguity, Reading
from bot.workflow.records import digest

MOST_AMBIGUITIES = 4


async def clarify(context: WorkContext) -> Outcome:
    told: list[Reading] = []

    async def recall(guesses: Sequence[Ambiguity]) -> list[Reading]:
        told.extend(await memories_to_tick(context, guesses))
        return told

    return await proposal(context, await context.drafter.assess(context, recall), told)


async def proposal(
    context: WorkContext, assessment: Assessment, told: Sequence[Reading] = ()
) -> Outcome:
    """Makes F1's proposal from what the drafter found. `told` are the memories in its prompt."""
    state, declined = context.state, await _declined(context, assessment)
    found = await memory_lookup.with_memories(context, _unsettled(context, assessment.ambiguities))
    still_open, settling = await without_settled(context, found)
    ambiguities = () if declined else (*assessment.settled, *still_open)
    pages = {ambiguity.key: _page(ambiguity) for ambiguity in ambiguities}
    corrections = brief.corrections(state, "clarify")
    view = View(lead=declined or state.opening.question)
    hash = digest(declined, [ambiguity.key for ambiguity in ambiguities], corrections)
    memories = tuple(dict.fromkeys([*(memory.id for memory in told), *settling]))
    facts = assessment.facts.model_copy(
        update={"ambiguities": ambiguities, "declined": declined, "settling": memories}
    )
    return Outcome(markdown_page(view, hash), facts, pages, work="clarify")


def _page(ambiguity: Ambiguity) -> DocumentVersion:
    """Lists the readings in the file only, since a card shows them as options."""
    items = tuple(f"{r.id}: {r.label}. {r.detail}".strip() for r in ambiguity.readings)
    text = markdown_page(View(lead=ambiguity.question, parts=(Bullets(items=items),))).text
    return DocumentVersion(ambiguity.key, text, ".md", View(lead=""))


def _unsettled(context: WorkContext, candidates: Sequence[Ambiguity]) -> tuple[Ambiguity, ...]:
    earlier = context.state.opening.inherited
    inherited = {meaning.instruction for meaning in earlier.meanings} if earlier else set()
    kept: dict[str, Ambiguity] = {}
    for candidate in candidates:
        if not any(reading.instruction in inherited for reading in candidate.readings):
            kept.setdefault(
                candidate.key if candidate.stated else candidate.question.casefold(), candidate
            )
    return tuple(kept.values())[:MOST_AMBIGUITIES]


async def _declined(context: WorkContext, reply: Assessment) -> str | None:
    """Returns why the data cannot answer, unless it can or that has been overruled."""
    state, missing = context.state, " ".join(reply.missing.split())
    if reply.answerable or state.rejected("clarify"):
        return None
    # The model has read the corrections and the memories. Code has not.
    if not reply.reason and (
        brief.corrections(state, "clarify")
        or await memory_lookup.is_defined(context, missing or state.opening.question)
    ):
        return None
    reason: Phrase | str = reply.reason or (
        phrase("Nothing in this data covers “{what}”.", what=missing)
        if missing
        else phrase("Nothing in this data matches the question.")
    )
    nearest = " ".join(reply.nearest_question.split())
    if not nearest or nearest.casefold() == state.opening.question.casefold():
        nearest = next(iter(context.services.workspace.questions), "")
    if not nearest:
        return context.say(reason)
    return context.say(
        phrase(
            "{reason} The nearest that it can answer: “{question}”", reason=reason, question=nearest
        )
    )


async def summarise(context: WorkContext) -> Outcome:
    state = context.state
    if declined := state.facts("clarify").declined:
        return Outcome(markdown_page(View(lead=declined)))
    parts = (
        *context.bullets(phrase("Agreed meanings"), agreed_meanings(state)),
        *context.bullets(phrase("Corrections"), brief.corrections(state, "clarify")),
    )
    nothing = Text(text=context.say(phrase("Nothing in it needs clarifying.")), quiet=True)
    return Outcome(markdown_page(View(lead=state.opening.question, parts=parts or (nothing,))))
