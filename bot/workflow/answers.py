"""Validates an answer to a gate and turns it into ledger entries."""

import unicodedata
from collections.abc import Sequence

from bot.errors import InputError
from bot.phrases import Phrase, phrase
from bot.workflow.gates import Gate, GateAnswer
from bot.workflow.records import Entry, Record
from bot.workflow.state import State

TEXT_LIMIT = 3000
"""The longest question, correction or reason, in characters. It is a Slack text box's limit."""


class StaleAnswer(InputError):
    """An answer to a gate that is not the open one."""

    def __init__(self, earlier: Record | None) -> None:
        self.earlier = earlier
        message = phrase("That is not the open gate, so nothing was changed.")
        if earlier:
            message = phrase(
                "{actor} already answered that gate at {time}, so nothing was changed.",
                actor=earlier.actor,
                time=f"{earlier.at:%Y-%m-%d %H:%M %Z}",
            )
        super().__init__(message)


class InvalidAnswer(InputError):
    """An answer that the gate does not accept. Show the gate again with this message."""


def clean_text(text: str | None, *, limit: int = TEXT_LIMIT) -> str:
    """Strips control characters and surrounding space. Raises `InvalidAnswer` if too long."""
    if text and len(text) > limit:
        raise InvalidAnswer(
            phrase(
                "That text has {length} characters, and the limit is {limit}. Shorten it.",
                length=len(text),
                limit=limit,
            )
        )
    lines = (text or "").replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    kept = "".join(c for c in lines if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs"))
    return kept.strip() if any(unicodedata.category(c)[0] not in "CZ" for c in kept) else ""


def open_gate(state: State, gate: Gate | None, gate_id: str) -> Gate:
    if gate is None or gate.id != gate_id:
        raise StaleAnswer(state.answers.get(gate_id))
    return gate


def entries_for(gate: Gate, answer: GateAnswer) -> list[Entry]:
    """The entries that an answer records. Raises `InvalidAnswer`."""
    text = clean_text(answer.text)
    if answer.control is not None and answer.choices is None:
        return [_control(gate, answer.control, text)]
    if answer.control is not None or not _is_valid_choice(gate, answer.choices):
        raise InvalidAnswer(_choices_message(gate))
    chosen = [option for option in gate.accepted if option.id in (answer.choices or ())]
    if [option.id for option in chosen] == ["reject"]:
        return [chosen[0].entries[0].model_copy(update={"detail": text or None})]
    if text:
        raise InvalidAnswer(phrase("Only a rejection takes a text. Send a correction by itself."))
    if clashing := [o.label for o in chosen if set(o.excludes) & set(answer.choices or ())]:
        raise InvalidAnswer(phrase("These conflict, so tick only one: {rows}", rows=clashing))
    if gate.kind == "tables":
        if chosen == [option for option in gate.options if option.recommended]:
            return [Entry(type="picker_closed")]
        return [table_correction([str(option.label) for option in chosen])]
    return [*(entry for option in chosen for entry in option.entries), *gate.closing]


def table_correction(tables: Sequence[str], *further: str) -> Entry:
    """A correction that names the tables to use. It is for the model, so always in English."""
    detail = " ".join([f"Use these tables, and no others: {', '.join(tables)}.", *further])
    return Entry(
        type="correction_given", subject="draft", detail=detail, data={"tables": list(tables)}
    )


def _is_valid_choice(gate: Gate, choices: object) -> bool:
    ids = [option.id for option in gate.accepted]
    if not isinstance(choices, tuple | list) or any(choice not in ids for choice in choices):
        return False
    if gate.widget == "multiselect":
        return bool(choices) or gate.allow_empty
    return len(choices) == 1


def _choices_message(gate: Gate) -> Phrase:
    others = [o for one in gate.switchable for o in one.options if o.id not in one.chosen]
    ids = ", ".join(option.id for option in (*gate.options, *others))
    if gate.widget != "multiselect":
        return phrase("That is no answer to this gate. Choose one of: {choices}.", choices=ids)
    if gate.allow_empty:
        return phrase("That is no answer to this gate. Choose any of: {choices}.", choices=ids)
    return phrase("That is no answer to this gate. Choose at least one of: {choices}.", choices=ids)


def _control(gate: Gate, control: str, text: str) -> Entry:
    if control == "back":
        return Entry(type="picker_opened", subject="back")
    if control == "exit":
        return Entry(type="session_closed", subject="exit")
    if control != "freetext":
        raise InvalidAnswer(_choices_message(gate))
    if not text:
        raise InvalidAnswer(phrase("The text is empty. Write what should be different."))
    if gate.kind == "clarification":
        return Entry(type="meaning_typed", subject=gate.decisions[0].subject, detail=text)
    work = "draft" if gate.revises == "build" else gate.revises
    return Entry(type="correction_given", subject=work, detail=text)


def single_decision(gate: Gate | None, type: str, subject: str, detail: str | None) -> list[Entry]:
    """The entries for one decision of the open gate. A card's decisions must be added in order."""
    possible = list(gate.decisions) if gate else []
    skips: list[Entry] = []
    if gate and gate.kind == "repeat":
        skips = [entry for entry in possible if not entry.repeats]
        possible = [entry for entry in possible if entry.repeats]
    if gate and gate.kind in ("express", "quick"):
        first = next(i for i, entry in enumerate(possible) if entry.type != "phase_skipped")
        skips, possible = possible[:first], [possible[first]]
    matches = [entry for entry in possible if (entry.type, entry.subject) == (type, subject)]
    if type == "concept_clarified" and matches:
        readings = "; ".join(entry.detail or "" for entry in matches)
        matches = [entry for entry in matches if entry.detail == detail]
        if not matches:
            raise InvalidAnswer(f"Name the reading with --detail, one of: {readings}")
    if not matches:
        allowed = ", ".join(dict.fromkeys(f"{entry.type} {entry.subject}" for entry in possible))
        raise InvalidAnswer(
            f"{type} {subject} cannot be recorded now. "
            + (f"The open gate can record: {allowed}." if allowed else "No open gate records one.")
        )
    return [*skips, matches[0].model_copy(update={"detail": matches[0].detail or detail})]


def signed(entries: Sequence[Entry], actor: str, gate: Gate | None) -> list[Entry]:
    """Fills in each entry's actor, gate, phase and document hash."""
    result = []
    for entry in entries:
        fields = {
            "gate_id": gate and gate.id,
            "phase": entry.phase or (gate and gate.phase),
            "document_hash": entry.document_hash or (gate and gate.document_hash),
        }
        if entry.type not in ("phase_skipped", "document_proposed"):
            fields["actor"] = actor
        result.append(entry.model_copy(update=fields))
    return result
