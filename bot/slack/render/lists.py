"""Rows of sessions for the list command and App Home, and buttons that turn a list's pages."""

from dataclasses import dataclass
from datetime import datetime

from bot.config.workspace import Workspace
from bot.phrases import Language, Phrase, phrase
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import Json, beside, bold, button, link, menu, paragraph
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
    facts = f"{line(say(_status(listed)), max(120 * scale, 30))}\n{day} · {listed.id}"
    entries = [(say(label), action) for label, action in _actions(listed)]
    title = {**link(row.url, name), "style": {"bold": True}} if row.url else bold(name)
    question = ["\n", line(listed.question, 140 * scale)] if scale > 0.2 else []
    return [
        paragraph(title, *question),
        beside(facts, menu("menu", entries), Ref(row.workspace.name, listed.id).block()),
    ]


def paged(
    action: str, start: int, size: int, count: int, language: Language, words: str = ""
) -> tuple[int, list[Json]]:
    """Clamps a page's start, and draws buttons whose values are another start and `words`."""
    start = max(min(start, (count - 1) // size * size), 0)
    return start, [
        button(language.say(label), f"{action}:{to}", value=f"{to} {words}".strip())
        for label, to in ((phrase("Previous"), start - size), (phrase("Next"), start + size))
        if 0 <= to < count
    ]


def _status(listed: Listed) -> Phrase | str:
    if listed.damaged:
        return phrase("🔴 Damaged")
    if listed.retracted:
        return phrase("🔴 Retracted")
    if listed.archived:
        return phrase("📦 Archived")
    if listed.flag_waits_for:
        return phrase("⚠️ In doubt: its approver must keep or retract it")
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
