"""Gathers what the checks compare a query with: the question, its values and what was agreed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.drafting.context import DraftContext
from bot.sql.checks.asked import Agreed, Asked, NamedValue, StoredValue
from bot.text.tokens import plain
from bot.workflow import assumptions as typed
from bot.workflow.assumptions import Assumption, instruction, join_of
from bot.workflow.proposals import Meaning, Reading
from bot.workflow.state import State

SURE_MATCH = 0.95
"""The score of the same words, or of a known other name. A lower one may be another word."""
_DAY = timedelta(days=1)
_DEFINING = (typed.Definition, typed.FreeText, typed.DateRange, typed.ValueMeaning)


async def asked_in(context: DraftContext, *, is_stored: bool) -> Asked:
    """What a session asks. Of a follow-up, only its own words: it may undo the earlier ones.

    `is_stored` says that the query to check is the session's draft, rather than a candidate.
    """
    state = context.state
    snapshot, matched = await context.services.catalogues.read(state.opening.question)
    asked = asked_by(snapshot, matched, context.services.workspace.description)
    redefined = (a for a in state.assumptions if isinstance(a, (*_DEFINING, typed.ColumnMeaning)))
    typed_texts = (
        a.text for a in state.assumptions if isinstance(a, typed.FreeText) and not a.term
    )
    stated = (one.term for one in state.facts("clarify").ambiguities if one.stated)
    return replace(
        asked,
        corrections=" ".join(record.detail for record in state.corrections if record.detail),
        notes=" ".join([asked.notes, *typed_texts]),
        defined=(*asked.defined, *(one.term for one in redefined), *stated),
        periods={p.term: (p.first, p.after - _DAY) for p in state.facts("rewrite").periods},
        meanings=tuple(_agreed(state, context.memories, is_stored)),
    )


def asked_by(snapshot: CatalogueSnapshot, matched: MatchedQuestion, description: str = "") -> Asked:
    """What a question asks by itself. `description` is the workspace's."""
    found: dict[str, list[StoredValue]] = {}
    for match in matched.matches:
        is_plural = plain(match.text) == f"{plain(match.value)}s"
        if match.whole and (match.score >= SURE_MATCH or is_plural):
            may_write = match.value in matched.text or (
                snapshot.gateway.may_send(match.place, match.value, matched.text)
            )
            found.setdefault(match.text, []).append(
                StoredValue(*match.place, match.value, may_write)
            )
    return Asked(
        matched.text,
        notes=" ".join([description, *(f"{t}: {m}" for t, m in matched.glossary.items())]),
        defined=tuple(matched.glossary),
        values=tuple(NamedValue(words, tuple(stored)) for words, stored in found.items()),
    )


def _agreed(state: State, in_prompt: Iterable[Reading], is_stored: bool) -> Iterator[Agreed]:
    draft, built_in = state.facts("draft"), set[Assumption]()
    rivals: dict[Assumption, list[str]] = {}
    for ambiguity in state.facts("clarify").ambiguities:
        chosen = state.chosen(ambiguity)
        own = {column for reading in chosen for column in reading.columns}
        others = [c for reading in ambiguity.readings for c in reading.columns if c not in own]
        rivals |= {one: others for reading in chosen for one in reading.assumptions}
        # The model's own reading is its SQL with that reading's edits; the record only retells it.
        is_edited = is_stored and draft.author == "model" and draft.model_draft is None
        if is_edited and ambiguity.stated and any(reading.edits for reading in ambiguity.readings):
            built_in.update(one for reading in chosen for one in reading.assumptions)
    offered = (Meaning(term=m.id, label=m.label, assumptions=m.assumptions) for m in in_prompt)
    meanings = (*state.clarified, *state.remembered, *offered)
    for one, meaning in {one: m for m in reversed(meanings) for one in m.assumptions}.items():
        if one not in built_in:
            yield from agreed_parts(meaning, one, rivals.get(one))


def agreed_parts(
    meaning: Meaning, assumption: Assumption, rivals: Sequence[str] | None = None
) -> Iterable[Agreed]:
    """What can be checked of an assumption. `rivals` is None if this session did not settle it."""
    base = Agreed(
        "join",
        meaning.label,
        instruction(assumption),
        (join_of(assumption),),
        getattr(assumption, "term", ""),
        tuple(rivals or ()),
        is_own=rivals is not None,
    )
    joined = [base] if join_of(assumption) else []
    match assumption:
        case typed.RowFilter():
            return [replace(base, kind="filter", sql=(assumption.condition,))]
        case typed.ValueMeaning():
            return [replace(base, kind="value", sql=(assumption.condition,)), *joined]
        case typed.AllRows():
            return [replace(base, kind="all_rows", sql=(assumption.column,))]
        case typed.ColumnMeaning():
            return [replace(base, kind="column", sql=(assumption.column,)), *joined]
        case typed.DateColumn():
            return [replace(base, kind="date", sql=(assumption.column,)), *joined]
        case typed.Definition() if assumption.columns:
            return [replace(base, kind="column", sql=assumption.columns)]
        case typed.IncludedTable():
            return [replace(base, kind="table", sql=(assumption.table,))]
        case typed.DateRange():
            days = assumption.first, assumption.after - _DAY
            return [replace(base, kind="period", sql=(), days=days)]
    return joined
