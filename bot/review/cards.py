"""A gate and its documents in the workspace's language, ready for a front end to draw."""

from dataclasses import dataclass

from bot.phrases import Language, Phrase
from bot.review.visibility import Visibility
from bot.store.documents import Documents
from bot.workflow.changes import changes
from bot.workflow.definition import Workflow
from bot.workflow.document_parts import Change, Code, Part, TablePart, View
from bot.workflow.gates import Gate, Widget
from bot.workflow.permissions import Rules
from bot.workflow.proposals import Document, Proposal, StoredFinding
from bot.workflow.records import Frozen
from bot.workflow.state import State, rank
from bot.workflow.tasks import current


class Choice(Frozen):
    id: str
    label: str
    detail: str = ""
    recommended: bool = False


class Card(Frozen):
    """All text is plain. Besides its options, every card has Go back, Exit and Other."""

    id: str
    widget: Widget
    kind: str
    phase: str
    phase_title: str
    subject: str
    title: str
    """What is being decided."""
    lead: str
    """The proposal in a sentence, or why an `error` gate opened. May be empty."""
    parts: tuple[Part, ...]
    changes: tuple[Change, ...]
    """What a correction changed in the document's words."""
    sql_changes: tuple[Change, ...]
    findings: tuple[StoredFinding, ...]
    options: tuple[Choice, ...]
    allow_empty: bool
    count_label: str
    confirm_label: str
    document: str | None
    """A path within the session's directory."""
    can_edit_sql: bool
    waits_for: tuple[str, ...]
    """User and group ids. Empty means anyone but the asker."""


def has_sql(workflow: Workflow, phase: str | None) -> bool:
    drafting = workflow.phase_of("draft")
    return drafting is not None and rank(phase) >= rank(drafting.id)


@dataclass(frozen=True)
class CardMaker:
    workflow: Workflow
    rules: Rules
    language: Language
    visibility: Visibility | None = None

    def card(self, state: State, gate: Gate, documents: Documents) -> Card:
        say = self.language.say
        shown = _shown(state.proposals.get(gate.shows or ""), gate.part)
        view = read_view(documents, shown) if shown else View(lead=gate.reason or "")
        before = _shown(state.replaced.get(gate.shows or ""), gate.part)
        changed: tuple[Change, ...] = ()
        if shown and before and before.hash != shown.hash and gate.shows != "run":
            old = read_view(documents, before)
            changed = changes(list(old.statements()), list(view.statements()))
        return Card(
            id=gate.id,
            widget=gate.widget,
            kind=gate.kind,
            phase=gate.phase,
            phase_title=say(Phrase(self.workflow.phase(gate.phase).title)),
            subject=gate.subject,
            title=say(gate.title),
            lead=view.lead,
            parts=(*view.parts, *_details(state, gate, documents)),
            changes=changed,
            sql_changes=_sql_changes(state, gate, documents),
            findings=gate.findings,
            options=tuple(
                Choice(id=o.id, label=say(o.label), detail=o.detail, recommended=o.recommended)
                for o in gate.options
            ),
            allow_empty=gate.allow_empty,
            count_label=say(gate.count_label),
            confirm_label=say(gate.confirm_label),
            document=self._document(gate, shown),
            can_edit_sql=has_sql(self.workflow, gate.phase),
            waits_for=self.rules.waits_for(state, gate),
        )

    def _document(self, gate: Gate, shown: Document | None) -> str | None:
        if shown is None:
            return None
        work = gate.details[-1] if gate.details else gate.shows
        name = None if gate.part else self.workflow.documents.get(work or "")
        return name or f"versions/{shown.file}"


def read_view(documents: Documents, document: Document) -> View:
    return View.model_validate_json(documents.read(document.view))


def _shown(proposal: Proposal | None, part: str | None) -> Document | None:
    if proposal is None:
        return None
    return proposal.parts.get(part) if part else proposal.document


def _details(state: State, gate: Gate, documents: Documents) -> list[Part]:
    """Lists the parts of the card's other documents: folded except for rows, and the SQL once."""
    parts: list[Part] = []
    for work in gate.details:
        if proposal := current(state, work):
            parts += [
                part if isinstance(part, TablePart) else part.model_copy(update={"folded": True})
                for part in read_view(documents, proposal.document).parts
                if not isinstance(part, Code) or work == gate.details[-1]
            ]
    return parts


def _sql_changes(state: State, gate: Gate, documents: Documents) -> tuple[Change, ...]:
    before, after = state.replaced.get("draft"), state.proposals.get("draft")
    if not (before and after and gate.revises == "draft" and gate.shows not in (None, "run")):
        return ()
    old, new = (documents.read(p.document.file).decode().split("\n") for p in (before, after))
    return changes(old, new)
