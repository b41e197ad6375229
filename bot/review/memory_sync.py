"""Writes a session's memories when it is finalized, and retires them when it is retracted.

Both follow from the ledger alone and can be done twice, so a crash neither loses nor doubles any.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bot.catalogue.privacy.gateway import sends_values
from bot.catalogue.privacy.literals import quotes_values
from bot.config.workspace import Workspace
from bot.files import atomic
from bot.memory.conflicts import agree
from bot.memory.record import TEXT_LIMIT, Kind, Mark, Memory, MemorySource
from bot.memory.store import MemoryStore
from bot.phases.source_session import was_corrected
from bot.phrases import Phrase
from bot.review.session import Session
from bot.store.manifest import Manifest, Thread, read_manifest
from bot.workflow.answer_status import standing_warnings
from bot.workflow.assumptions import claims, instruction
from bot.workflow.meanings import agreed_meanings, statement
from bot.workflow.proposals import FILTERS, Ambiguity
from bot.workflow.records import Record, digest
from bot.workflow.state import State, meaning_of


def follow(store: MemoryStore, workspace: Workspace, session: Session) -> None:
    with store.changing():
        present = store.read().memories
        if retraction := session.state.retracted:
            own = [memory for memory in present if memory.source.session == session.id]
            mark = Mark(by=retraction.actor, at=retraction.at, reason="retracted")
            retire(store, own, mark, admin="admin" in retraction.data)
        elif not session.state.repeating:
            for memory in _memories_of(workspace, session):
                # Each approval of a query is kept, since a repeat cites one.
                if memory.sql or not twin_of(memory, present):
                    store.add(memory)
            if consent := session.state.shared:
                for memory in store.read().memories:
                    if memory.source.session == session.id and memory.private_to:
                        store.share(memory, Mark(by=consent.actor, at=consent.at))


def twin_of(memory: Memory, others: Sequence[Memory]) -> Memory | None:
    """An active memory that says the same and is visible wherever this one would be."""
    reaching = (m for m in others if m.reaches(memory.owner, memory.private_to) and not m.retired)
    return next((other for other in reaching if agree(memory, other)), None)


def retire(store: MemoryStore, memories: Sequence[Memory], mark: Mark, *, admin: bool) -> None:
    """Retires memories and their duplicates, which would replace them. Needs the store's lock.

    What an admin has certified stays, unless an admin does this.
    """
    live = [memory for memory in memories if not memory.retired]
    duplicates = [
        other
        for other in store.read().memories
        if not other.retired and other not in live
        if any(m.private_to == other.private_to and agree(m, other) for m in live)
    ]
    for memory in (*duplicates, *live):
        if admin or not memory.certified:
            store.mark(memory, "retired", mark)


def answered_question(state: State) -> str:
    """The question as asked, or as restated if it is a follow-up or was corrected."""
    changed = any(r.detail and r.subject in ("clarify", "rewrite") for r in state.corrections)
    restated = state.facts("rewrite").question if changed or state.opening.inherited else None
    return restated or state.opening.question


def link_to(thread: Thread | None) -> str:
    if thread is None or not thread.ts:
        return ""
    return f"https://slack.com/archives/{thread.channel}/p{thread.ts.replace('.', '')}"


def _memories_of(workspace: Workspace, session: Session) -> Iterator[Memory]:
    state, approval = session.state, session.state.sql_approval
    private = list(_private_threads(session))
    # One person's consent must be enough to share all that a session leaves.
    if not (approval and session.sql) or any(asker != state.asker for asker, _ in private):
        return
    source = MemorySource(session=session.id, link=link_to(session.manifest.thread))
    shared = {"owner": state.asker, "private_to": private[0][1] if private else ""}
    for ambiguity in state.facts("clarify").ambiguities:
        picks = state.decided("concept_clarified", ambiguity.key)
        # Approving a card does not make what was only assumed on it a decision of the team's.
        if picks and not all(pick.data.get("memory") or pick.data.get("assumed") for pick in picks):
            asked = source.model_copy(update={"question": " ".join(state.opening.question.split())})
            meaning = _meaning(workspace, session, ambiguity, picks)
            yield meaning.model_copy(update={**shared, "source": asked})
    question, say = answered_question(state), session.maker.language.say
    agreed: list[Phrase | str] = [
        *agreed_meanings(state),
        *(meaning.label for meaning in state.remembered),
        *(record.detail for record in state.corrections if record.detail),
    ]
    judged = {
        "by_reviewer": bool(session.maker.rules.reviewers.get(approval.phase or "")),
        "warned": bool(standing_warnings(state)),
        "corrected": was_corrected(workspace, state),
    }
    yield Memory(
        id=_id(session, "query"),
        kind="query",
        text=question[:TEXT_LIMIT],
        columns=tuple(_read_by(session)),
        agreed=tuple(map(say, agreed)),
        sql=session.sql,
        # A model that restates a question works the agreed values into it.
        stored_values=sends_values(workspace) and question != state.opening.question,
        approved=Mark(by=approval.actor, at=approval.at),
        source=source.model_copy(update=judged),
    ).model_copy(update=shared)


def _meaning(
    workspace: Workspace, session: Session, ambiguity: Ambiguity, picks: Sequence[Record]
) -> Memory:
    assumptions = tuple(one for pick in picks for one in meaning_of(pick).assumptions)
    chosen = [r for r in ambiguity.readings if claims(r.assumptions) <= claims(assumptions)]
    all_columns = dict.fromkeys(column for r in ambiguity.readings for column in r.columns)
    rule = instruction(*assumptions)
    # A typed meaning depends on whichever of the query's columns it names.
    named = [c for c in _read_by(session) if "." in c and c.casefold() in rule.casefold()]
    columns = dict.fromkeys([c for r in chosen for c in r.columns] if chosen else named)
    kind: Kind = "join" if ambiguity.kind == "join" else "meaning"
    said = statement(ambiguity.term, [pick.detail or "" for pick in picks], ambiguity)
    return Memory(
        id=_id(session, ambiguity.key),
        kind="filter" if ambiguity.kind in FILTERS else kind,
        text=session.maker.language.say(said)[:TEXT_LIMIT],
        term="" if ambiguity.kind in FILTERS else ambiguity.term,
        assumptions=assumptions,
        columns=tuple(columns),
        instead_of=tuple(column for column in all_columns if column not in columns),
        stored_values=sends_values(workspace) and bool(chosen) and quotes_values(rule),
        approved=Mark(by=picks[0].actor, at=picks[0].at),
    )


def _read_by(session: Session) -> Iterator[str]:
    linking = session.files.read(session.state.proposals["link"].document.file)
    for table in json.loads(linking)["tables"]:
        yield from [f"{table['name']}.{column}" for column in table["columns"]] or [table["name"]]


def _private_threads(session: Session) -> Iterator[tuple[str, str]]:
    """The asker and channel of each private thread among the session and those it follows."""
    manifest: Manifest | None = session.manifest
    seen = set()
    while manifest and manifest.id not in seen:
        if manifest.thread and manifest.thread.private:
            yield manifest.asker, manifest.thread.channel or "unknown"
        seen.add(manifest.id)
        parent, manifest = manifest.follows, None
        if parent:
            with suppress(atomic.Damaged):
                manifest = read_manifest(session.directory.parent / parent)


def _id(session: Session, what: str) -> str:
    return "m" + digest(session.id, what)[:10]
