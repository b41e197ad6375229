"""Sessions in a list, for the command and for Home."""

from dataclasses import dataclass
from datetime import datetime

from bot.config.workspace import Workspace
from bot.phrases import Language, Phrase, phrase
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import Json, beside, bold, link, menu, paragraph
from bot.slack.render.text import line
from bot.store.index import Listed


@dataclass(frozen=True)
class SessionRow:
    workspace: Workspace
    listed: Listed
    url: str | None = None


def row(row: SessionRow, language: Language, scale: float) -> list[Json]:
    listed, say = row.listed, language.say
    name = line(listed.name, max(80 * scale, 20))
    day = datetime.fromisoformat(listed.updated_at).astimezone(row.workspace.zone).date()
    facts = f"{line(say(_standing(listed)), max(120 * scale, 30))}\n{day} · {listed.id}"
    entries = [(say(label), action) for label, action in _actions(listed)]
    title = {**link(row.url, name), "style": {"bold": True}} if row.url else bold(name)
    question = ["\n", line(listed.question, 140 * scale)] if scale > 0.2 else []
    return [
        paragraph(title, *question),
        beside(facts, menu("menu", entries), Ref(row.workspace.name, listed.id).block()),
    ]


def _standing(listed: Listed) -> Phrase | str:
    if listed.damaged:
        return phrase("🔴 Damaged")
    if listed.retracted:
        return phrase("🔴 Retracted")
    if listed.archived:
        return phrase("📦 Archived")
    if listed.gate_title:
        return f"🟠 {listed.gate_title}"
    return {
        "open": phrase("🟠 Working"),
        "closed": phrase("⏸️ Paused"),
        "declined": phrase("⚪ Ended without an answer"),
    }.get(listed.status, phrase("🟢 Finished"))


def _actions(listed: Listed) -> list[tuple[Phrase, str]]:
    resumable = listed.status in ("open", "closed") and not (listed.archived or listed.damaged)
    return [
        *([(phrase("Resume"), "resume")] if resumable else []),
        (phrase("Documents"), "documents"),
        (phrase("Rename or group"), "label"),
        (phrase("Unarchive"), "unarchive") if listed.archived else (phrase("Archive"), "archive"),
        (phrase("Delete"), "delete"),
    ]
