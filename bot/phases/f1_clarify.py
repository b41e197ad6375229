"""F1: finds what in the question could mean several things, or why this data cannot answer it.

Code finds ambiguities in the data. The drafter may add some, which count only if they name real
columns.
"""

import re

from bot.clarify.detect import find_ambiguities
from bot.drafting import brief
from bot.drafting.assessment import Assessment, OfferedAmbiguity
from bot.phases import memory_lookup
from bot.phases.context import WorkContext
from bot.phases.outcome import DocumentVersion, Outcome, markdown_page
from bot.phrases import phrase
from bot.sql.catalogue import Catalogue
from bot.workflow.assumptions import Definition
from bot.workflow.document_parts import Bullets, Text, View
from bot.workflow.meanings import agreed_meanings
from bot.workflow.proposals import Ambiguity, Facts, Reading
from bot.workflow.records import digest

MOST_AMBIGUITIES = 4
_MOST_READINGS = 6


async def clarify(context: WorkContext) -> Outcome:
    state, catalogues = context.state, context.services.catalogues
    catalogue = await catalogues.catalogue(context.doing)
    context.doing(phrase("Looking for words that could mean several things"))
    from_data = await find_ambiguities(
        catalogues, state.opening.question, context.today, session=context.session
    )
    candidates = list(from_data)
    reply = await context.drafter.assess(context, [candidate.term for candidate in candidates])
    candidates += filter(None, (_from_model(context, a, catalogue) for a in reply.ambiguities))
    declined = _declined(context, reply)
    if declined and await memory_lookup.is_defined(
        context, reply.missing or state.opening.question
    ):
        declined = None
    ambiguities = () if declined else _unsettled(context, candidates)
    ambiguities = await memory_lookup.with_memories(context, ambiguities)
    pages = {ambiguity.key: _page(ambiguity) for ambiguity in ambiguities}
    corrections = brief.corrections(state, "clarify")
    view = View(lead=declined or state.opening.question)
    hash = digest(declined, [ambiguity.key for ambiguity in ambiguities], corrections)
    facts = Facts(ambiguities=ambiguities, declined=declined)
    return Outcome(markdown_page(view, hash), facts, pages)


def _page(ambiguity: Ambiguity) -> DocumentVersion:
    """Lists the readings in the file only, since a card shows them as options."""
    items = tuple(f"{r.id}: {r.label}. {r.detail}".strip() for r in ambiguity.readings)
    text = markdown_page(View(lead=ambiguity.question, parts=(Bullets(items=items),))).text
    return DocumentVersion(ambiguity.key, text, ".md", View(lead=""))


def _from_model(
    context: WorkContext, proposed: OfferedAmbiguity, catalogue: Catalogue
) -> Ambiguity | None:
    """Returns None unless the term is in the question and two readings name real columns."""
    term = proposed.term.strip()
    if not term or term.casefold() not in context.state.opening.question.casefold():
        return None
    readings: dict[object, Reading] = {}
    for offered in proposed.readings[:_MOST_READINGS]:
        label, columns = " ".join(offered.label.split()), ", ".join(offered.columns)
        if label and columns and all(_exists(name, catalogue) for name in offered.columns):
            meaning = Definition(
                term=term, name=label, columns=tuple(offered.columns), text=offered.rule
            )
            reading = Reading(
                label=label,
                detail=offered.rule or columns,
                assumptions=(meaning,),
                recommended=not readings,
                columns=tuple(re.sub('["`]', "", name) for name in offered.columns),
            )
            readings.setdefault((columns.casefold(), offered.rule), reading)
    if len(readings) < 2:
        return None
    question = context.say(phrase("What does “{term}” mean here?", term=term))
    return Ambiguity.of(term, question, readings.values(), multiple=proposed.several_can_hold)


def _exists(name: str, catalogue: Catalogue) -> bool:
    label, _, column = name.replace('"', "").replace("`", "").rpartition(".")
    table = catalogue.labelled(label)
    return table is not None and table.column(column) is not None


def _unsettled(context: WorkContext, candidates: list[Ambiguity]) -> tuple[Ambiguity, ...]:
    earlier = context.state.opening.inherited
    inherited = {meaning.instruction for meaning in earlier.meanings} if earlier else set()
    kept: dict[str, Ambiguity] = {}
    for candidate in candidates:
        if not any(reading.instruction in inherited for reading in candidate.readings):
            kept.setdefault(candidate.question.casefold(), candidate)
    return tuple(kept.values())[:MOST_AMBIGUITIES]


def _declined(context: WorkContext, reply: Assessment) -> str | None:
    """Returns why the data cannot answer, unless it can or a person has overruled that."""
    state, missing = context.state, " ".join(reply.missing.split())
    if reply.answerable or state.rejected("clarify") or brief.corrections(state, "clarify"):
        return None
    reason = (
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
