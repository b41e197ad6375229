"""Recognises a question about the data, as opposed to one that the data answers.

Only whole questions of a few fixed forms count. Anything else is a data question.
"""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from bot.text.periods import periods
from bot.text.tokens import plain

Kind = Literal["definition", "subject"]

_X = r"(?P<topic>.+?)"
_DATA = r"(?P<noun>data|information|info|tables|columns|fields|metrics)"
_DATI = r"(?P<noun>dati|informazioni|tabelle|colonne|campi|metriche)"
_ABOUT = r"(?:on|about|regarding)"
_SU = r"(?:su|sul|sull|sullo|sulla|sui|sugli|sulle|riguardo a\w{0,3})"
_DI = r"(?:di|del|dell|dello|della|dei|degli|delle)"
_FORMS: dict[Kind, tuple[str, ...]] = {
    "definition": (
        rf"how (?:is|are|s) {_X} (?:defined|calculated|computed|worked out)",
        rf"how do (?:we|you) (?:define|calculate|compute) {_X}",
        rf"(?:what (?:is|s) )?(?:the|our) (?P<noun>definition|meaning|formula) (?:of|for) {_X}",
        rf"what (?:does|do) {_X} (?:mean|stand for)",
        rf"what (?:do (?:we|you) mean|is meant) by {_X}",
        rf"what counts as {_X}",
        rf"(?:define|definition of|definisci) {_X}",
        rf"com(?:e)? (?:e|sono|viene|vengono) (?:definit|calcolat)[oaie] {_X}",
        rf"come (?:si (?:definisc(?:e|ono)|calcola(?:no)?)|definiamo|calcoliamo) {_X}",
        rf"(?:qual e )?la (?P<noun>definizione|formula) {_DI} {_X}",
        rf"(?:che cosa|cosa|che) (?:significa(?:no)?|vuol dire|(?:si intende|intendiamo) per) {_X}",
    ),
    "subject": (
        rf"what do (?:we|you) (?:have|know) {_ABOUT} {_X}",
        rf"(?:what|which) (?:kind of )?{_DATA} "
        rf"(?:do (?:we|you) have|(?:is|are) (?:there|available))(?: {_ABOUT} {_X})?",
        rf"(?:do (?:we|you) have|is there|are there) (?:any )?{_DATA} {_ABOUT} {_X}",
        rf"(?:what|which) (?P<noun>tables?) (?:holds?|stores?|covers?|(?:is|are) about) {_X}",
        rf"what (?:(?:can|could) i ask(?: you)?|questions can i ask)(?: about(?: {_X})?)?",
        rf"(?:what|which) (?P<noun>rules) (?:apply to|do we have (?:for|on|about)) {_X}",
        rf"(?:che cosa|cosa|che) (?:abbiamo|sappiamo) {_SU} {_X}",
        rf"(?:che|quali) {_DATI} (?:abbiamo|ci sono)(?: {_SU} {_X})?",
        rf"(?:abbiamo|ci sono) (?:dei |delle )?{_DATI} {_SU} {_X}",
        rf"(?:che cosa|cosa|che) posso chieder(?:e|ti)(?: {_SU} {_X})?",
        rf"(?:che|quali) (?P<noun>regole) (?:valgono per|si applicano a\w{{0,3}}) {_X}",
    ),
}
_POLITE = re.compile(r"^(?:(?:please|hi|hey|hello|ciao|per favore) )+| (?:please|per favore|here)$")
_ARTICLE = re.compile(r"^(?:(?:the|an?|our|il|lo|la|l|i|gli|le|un[oa]?|nostr[oaie]) )+")
_IDIOMS = re.compile(
    r"on (?:order|back ?order|hand|sale|offer|hold|stock|loan|file|record|display|promotion|special"
    r"|clearance|discount|consignment|deposit|account|credit|lease|trial|call|duty|leave|site|tap"
    r"|schedule|shift|the \w+)$|(?:sul conto|sullo scaffale|sugli scaffali)$"
)
"""“What do we have on order?” asks for rows."""
_NARROWING = re.compile(
    r"\b(?:by|for|in|from|with|without|where|which|who|that|when|since|before|after|between|than"
    r"|each|every|and|or|not|top|most|least|highest|lowest|best|worst|latest|biggest|largest|my|s"
    r"|on|at|to|today|yesterday|tomorrow|tonight|now|this|last|next|\w+day"
    r"|da(?:l|ll[oae]?|i|gli)?|nel\w{0,2}|nei|con|senza|dove|che|ogni|e|o|non|tra|fra|dopo|prima|piu|meno"
    r"|oggi|ieri|domani|scors[oaie]|quest[oaie]|ultim[oaie]|miglior[ei]|mi[oae]|miei)\b|\b\d"
)
"""A word that narrows a subject down to some rows, or begins a second question."""
_MOST_WORDS = 4
_LONGEST = 200


@dataclass(frozen=True)
class AboutQuestion:
    kind: Kind
    topic: str
    """In lower case, without accents. Empty if it is about all of the data."""
    noun: str
    """Its word for the data's structure, such as “tables”, which a warehouse may have rows of."""


def about_question(text: str, today: date) -> AboutQuestion | None:
    if (asked := _in_a_form(text)) is None:
        return None
    narrowed = _NARROWING.search(asked.topic) or periods(asked.topic, today)
    return None if narrowed or len(asked.topic.split()) > _MOST_WORDS else asked


def definition_question(text: str) -> AboutQuestion | None:
    """Takes any topic, such as "sales to date". It counts only if the team has defined that."""
    asked = _in_a_form(text)
    return asked if asked and asked.kind == "definition" else None


def as_topic(name: str) -> str:
    return _ARTICLE.sub("", plain(name).replace("_", " "))


def _in_a_form(text: str) -> AboutQuestion | None:
    if len(text) > _LONGEST or "```" in text or re.search(r"[?;:.!]\s+\w|[=<>%$€@#]", text):
        return None
    words = _POLITE.sub("", plain(text))
    for kind, forms in _FORMS.items():
        for form in forms:
            if found := re.fullmatch(form, words):
                topic, noun = _ARTICLE.sub("", found["topic"] or ""), found.groupdict().get("noun")
                is_idiom = kind == "subject" and not noun and _IDIOMS.search(words)
                return None if is_idiom else AboutQuestion(kind, topic, noun or "")
    return None
