"""Turns a work's outcome into hash-named files and the ledger entry that points at them."""

from dataclasses import asdict
from pathlib import Path

from bot.model.types import Usage
from bot.phases.outcome import DocumentVersion, Outcome
from bot.store.documents import content_hash
from bot.workflow.planner import Task
from bot.workflow.proposals import Document, Proposal
from bot.workflow.records import Entry


def proposed(
    task: Task, basis: str, outcome: Outcome, usage: Usage
) -> tuple[Entry, dict[str, bytes | Path]]:
    files: dict[str, bytes | Path] = {}

    def keep(content: bytes | Path, suffix: str) -> str:
        name = content_hash(content) + suffix
        files[name] = content
        return name

    def document(page: DocumentVersion) -> Document:
        view = keep(page.view.model_dump_json().encode(), ".json")
        return Document(hash=page.hash, file=keep(page.text.encode(), page.suffix), view=view)

    proposal = Proposal(
        basis=basis,
        document=document(outcome.page),
        parts={key: document(page) for key, page in outcome.parts.items()},
        attachments={
            name: keep(content, Path(name).suffix or ".json")
            for name, content in outcome.attachments.items()
        },
        folder={name: keep(content, Path(name).suffix) for name, content in outcome.folder.items()},
        facts=outcome.facts,
        notices=outcome.notices,
        usage=asdict(usage) if usage.calls else {},
    )
    data = proposal.model_dump(
        mode="json", exclude={"facts"} if outcome.folder else {"facts", "folder"}
    )
    data["facts"] = outcome.facts.model_dump(mode="json", exclude_defaults=True)
    entry = Entry(
        type="document_proposed",
        subject=task.work,
        phase=task.phase,
        document_hash=outcome.page.hash,
        data=data,
    )
    return entry, files
