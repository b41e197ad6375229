"""Rows of sessions for the list command and App Home, and buttons that turn a list's pages."""

from dataclasses import dataclass
from datetime import datetime

from bot.config.workspace import Workspace
from bot.phrases import Language, Phrase, phrase
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import Json, beside, bold, button, link, menu, paragraph
from bot.slack.render.text import is_person, line
from bot.store.index import Listed
from bot.workflow.permissions import TERMINAL, Actor


@dataclass(frozen=True)
class SessionRow:
    workspace: Workspace
    listed: Listed
    reader: Actor
    url: str | None = None
    asker: str = ""
    """A name, as are `questioner` and `awaited`."""
    questioner: str = ""
    awaited: Phrase | str = ""

    @property
    def is_questioned(self) -> bool:
        """Whether the asker has yet to answer a question."""
        return self.listed.questioner is not None and self.listed.asker_answer is None

    @property
    def needs_reader(self) -> bool:
        waits_for, barred = self.listed.waits_for.split(), (self.listed.barred or "").split()
        return self.reader.id not in barred and ("*" in waits_for or self.reader.among(waits_for))


def row(
    row: SessionRow, language: Language, scale: float, place: str = "", part: str = ""
) -> list[Json]:
    """Draws a row of the list at `place`. A row with a `part` is one that waits for its reader."""
    listed, say = row.listed, language.say
    name = line(listed.name, max(80 * scale, 20))
    day = datetime.fromisoformat(listed.updated_at).astimezone(row.workspace.zone).date()
    asked = phrase("Asked in the terminal")
    if is_person(listed.asker):
        asked = phrase("Asked by {person}", person=line(row.asker, 60))
    facts = [line(say(fact), max(200 * scale, 40)) for fact in (_status(row), _answer(row)) if fact]
    facts.append(f"{say(asked)} · {day} · {listed.id}")
    control = menu("menu", [(say(label), action) for label, action in _actions(listed)])
    if part and row.is_questioned and row.reader.id == listed.asker:
        control = button(say(phrase("Answer")), "answer_question", style="primary")
    title = {**link(row.url, name), "style": {"bold": True}} if row.url else bold(name)
    question = ["\n", line(listed.question, 140 * scale)] if scale > 0.2 else []
    return [
        paragraph(title, *question),
        beside("\n".join(facts), control, Ref(row.workspace.name, listed.id).block(part, place)),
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


def _status(row: SessionRow) -> Phrase:
    listed = row.listed
    if listed.damaged:
        return phrase("🔴 Damaged")
    if listed.retracted:
        return phrase("🔴 Retracted")
    if listed.archived:
        return phrase("📦 Archived")
    if listed.flag_waits_for:
        return phrase("⚠️ In doubt: its approver must keep or retract it")
    if row.is_questioned:
        person, text = line(row.questioner, 60), listed.asker_question or ""
        if row.reader.id == listed.asker:
            return phrase("❓ {person} asks you: {text}", person=person, text=text)
        return phrase("❓ Waiting for {person} to answer a question", person=line(row.asker, 60))
    if listed.gate_id:
        return _turn(row)
    return {
        "open": phrase("🟠 Working"),
        "closed": phrase("⏸️ Paused"),
        "declined": phrase("⚪ Ended without an answer"),
    }.get(listed.status, phrase("🟢 Finished"))


def _turn(row: SessionRow) -> Phrase:
    waits_for = row.listed.waits_for.split()
    if row.needs_reader:
        return phrase("🟠 Needs your decision")
    if row.awaited:
        return phrase("🟠 Waiting for {people}", people=row.awaited)
    if waits_for == [TERMINAL]:
        return phrase("⚠️ Nobody can approve it: see its thread")
    return phrase(
        "🟠 Waiting for a second person" if "*" in waits_for else "🟠 Waiting for a decision"
    )


def _answer(row: SessionRow) -> Phrase | None:
    """Words the asker's answer, for whoever put the question."""
    if (text := row.listed.asker_answer) and row.reader.id == row.listed.questioner:
        return phrase("💬 {person} answered: {text}", person=line(row.asker, 60), text=text)
    return None


def _actions(listed: Listed) -> list[tuple[Phrase, str]]:
    resumable = listed.status in ("open", "closed") and not (
        listed.archived or listed.damaged or listed.retracted
    )
    return [
        *([(phrase("Resume"), "resume")] if resumable else []),
        (phrase("Documents"), "documents"),
        (phrase("Rename or group"), "label"),
        (phrase("Unarchive"), "unarchive") if listed.archived else (phrase("Archive"), "archive"),
        (phrase("Delete"), "delete"),
    ]
