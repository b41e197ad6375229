"""What changed between a card and the one before it."""

from collections.abc import Iterator, Sequence

from bot.phrases import Language
from bot.store.documents import Documents
from bot.workflow.changes import changes, paired_changes
from bot.workflow.document_parts import ChangePart, View
from bot.workflow.gates import Gate
from bot.workflow.meanings import statement
from bot.workflow.proposals import Ambiguity, Document, Proposal, Reading
from bot.workflow.records import Record
from bot.workflow.state import State
from bot.workflow.switches import is_switch

_NO_CHANGE_OF_THEIR_OWN = ("picker_opened", "picker_closed", "retry_requested")


def read_view(documents: Documents, document: Document) -> View:
    return View.model_validate_json(documents.read(document.view))


def shown_document(proposal: Proposal | None, part: str | None) -> Document | None:
    if proposal is None:
        return None
    return proposal.parts.get(part) if part else proposal.document


def word_changes(
    state: State, gate: Gate, documents: Documents, language: Language
) -> tuple[ChangePart, ...]:
    if gate.kind == "quick":
        return tuple(_since_last_answer(state, gate, documents, language))
    shown = shown_document(state.proposals.get(gate.shows or ""), gate.part)
    before = shown_document(state.replaced.get(gate.shows or ""), gate.part)
    if not (shown and before) or before.hash == shown.hash or gate.shows == "run":
        return ()
    return _between(read_view(documents, before), read_view(documents, shown))


def sql_changes(state: State, gate: Gate, documents: Documents) -> tuple[ChangePart, ...]:
    before, after = state.replaced.get("draft"), state.proposals.get("draft")
    if not (before and after and gate.revises == "draft" and gate.shows not in (None, "run")):
        return ()
    if gate.kind == "quick" and not _redone(state, "draft"):
        return ()
    old, new = (documents.read(p.document.file).decode().split("\n") for p in (before, after))
    return changes(old, new)


def _between(old: View, new: View) -> tuple[ChangePart, ...]:
    was, now = list(old.statements()), list(new.statements())
    if old.abridged or new.abridged or not (old.lead and new.lead) or old.lead == new.lead:
        return paired_changes(was, now)
    return ChangePart(added=True, text=new.lead, was=old.lead), *paired_changes(was[1:], now[1:])


def _last_answer(state: State) -> Record | None:
    answers = reversed(state.answers.values())
    return next((r for r in answers if r.type not in _NO_CHANGE_OF_THEIR_OWN), None)


def _redone(state: State, work: str) -> bool:
    """Whether the work has replaced an earlier proposal since a person last answered."""
    answer = _last_answer(state)
    return bool(answer and work in state.replaced and state.proposed_at[work] > answer.seq)


def _since_last_answer(
    state: State, gate: Gate, documents: Documents, language: Language
) -> Iterator[ChangePart]:
    """Yields what was switched, how the answer changed, and how its explanation did."""

    def views(work: str) -> tuple[View, View]:
        old, new = state.replaced[work], state.proposals[work]
        return read_view(documents, old.document), read_view(documents, new.document)

    answer, has_figures = _last_answer(state), False
    if answer and is_switch(answer) and answer.type == "choice_assumed":
        yield ChangePart(added=answer.data["applied"], text=answer.detail or "")
    elif answer and is_switch(answer):
        for ambiguity in state.facts("clarify").ambiguities:
            was = [r for r in state.readings(ambiguity) if r.id in answer.data["was"]]
            now = state.chosen(ambiguity)
            if ambiguity.key == answer.document_hash and was != list(now):
                figures = [_figure(state, ambiguity, readings) for readings in (was, now)]
                has_figures = all(figures)
                old_text, new_text = (
                    _described(ambiguity, readings, figure if has_figures else "", language)
                    for readings, figure in zip((was, now), figures, strict=True)
                )
                yield ChangePart(added=True, text=new_text, was=old_text)
    if gate.shows and _redone(state, gate.shows) and not has_figures:
        old, new = views(gate.shows)
        if new.lead and old.lead != new.lead:
            yield ChangePart(added=True, text=new.lead, was=old.lead)
    if _redone(state, gate.details[0]):
        yield from _between(*views(gate.details[0]))


def _figure(state: State, ambiguity: Ambiguity, readings: Sequence[Reading]) -> str:
    figures = state.facts("draft").figures.get(ambiguity.key, {})
    figure = figures.get(readings[0].id) if len(readings) == 1 else None
    return figure.text if figure else ""


def _described(
    ambiguity: Ambiguity, readings: Sequence[Reading], figure: str, language: Language
) -> str:
    said = language.say(statement(ambiguity.term, [r.label for r in readings], ambiguity))
    return f"{said} ({figure})" if figure else said
