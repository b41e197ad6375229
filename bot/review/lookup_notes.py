"""What the model looked at in a session, as its ledger notes it."""

from collections.abc import Iterable, Sequence

from bot.phrases import Language, Phrase, phrase
from bot.workflow.document_parts import Bullets, Code, Part
from bot.workflow.drafts import LookupNote
from bot.workflow.records import Record


def session_lookups(records: Iterable[Record]) -> list[LookupNote]:
    """Each distinct look-up, also of works that failed, were stopped or were redone."""
    stored = (
        note
        for record in records
        if record.type in ("document_proposed", "work_failed", "work_dropped")
        for note in record.data.get("facts", record.data).get("lookups", ())
    )
    return list(dict.fromkeys(map(LookupNote.model_validate, stored)))


def lookup_parts(notes: Sequence[LookupNote], language: Language) -> list[Part]:
    """The look-ups in words, and then their SQL. Both parts are folded."""
    if not notes:
        return []
    items = tuple(f"{n}. {language.say(_outcome(note))}" for n, note in enumerate(notes, 1))
    sql = "\n\n".join(f"-- {n}\n{note.sql}" for n, note in enumerate(notes, 1))
    return [
        Bullets(title=language.say(phrase("What the model looked at")), items=items, folded=True),
        Code(title=language.say(phrase("The SQL of those look-ups")), text=sql, folded=True),
    ]


def _outcome(note: LookupNote) -> Phrase:
    purpose = note.purpose or phrase("No purpose given")
    if note.outcome == "answered":
        return phrase("{purpose} (rows seen: {rows})", purpose=purpose, rows=note.rows)
    if note.outcome == "refused":
        return phrase("{purpose}: refused. {reason}", purpose=purpose, reason=note.reason)
    return phrase("{purpose}: failed. {reason}", purpose=purpose, reason=note.reason)
