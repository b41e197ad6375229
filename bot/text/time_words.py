"""The words for time in English and Italian, and whether a question uses any."""

import re
from typing import Literal

Unit = Literal["day", "week", "month", "quarter", "year"]

UNITS: dict[Unit, str] = {
    "day": "days?|giorn[oi]",
    "week": "weeks?|settiman[ae]",
    "month": "months?|mes[ei]",
    "quarter": "quarters?|trimestr[ei]",
    "year": "years?|ann[oi]",
}
MONTHS = (
    "january|gennaio",
    "february|febbraio",
    "march|marzo",
    "april|aprile",
    r"(?:(?<=in )|(?<=of )|(?<=last ))may|may(?= \d)|maggio",
    "june|giugno",
    "july|luglio",
    "august|agosto",
    "september|settembre",
    "october|ottobre",
    "november|novembre",
    "december|dicembre",
)
YEAR = r"(?:19|20)\d\d"

_UNIT = "|".join(UNITS.values())
_MONTH = "|".join(MONTHS)
_LAST = "last|previous|past|scors[oaie]|ultim[oaie]|passat[oa]|precedente"
_THIS = "this|current|quest[oa]?|corrente"
_TIME = re.compile(
    rf"\b(?:(?:(?:{_LAST}|{_THIS}|per|by|each|every|which|what|ogni|al|quale) (?:\w+ )?)(?:{_UNIT})"
    rf"|(?:{_LAST}) \w+ (?:full|whole|complete|completed|calendar) (?:{_UNIT})"
    rf"|(?:{_UNIT}) (?:{_LAST}|{_THIS}|ago|fa|to date|in corso)|(?:{_MONTH})(?: {YEAR})?|{YEAR}"
    r"|q[1-4]|today|yesterday|daily|weekly|monthly|quarterly|yearly|annual(?:ly)?|[yqm]td|trend"
    r"|over time|oggi|ieri|giornalier[oaie]|settimanal[ei]|mensil[ei]|annual[ei]|andamento"
    r"|nel tempo)\b"
)
_OPEN_ENDED = re.compile(
    r"\b(?:before|after|since|until|till|from|between|compared?|versus|vs|than|growth|not|never"
    r"|q[1-4]|prima|dopo|dal|dall|dalla|da|fino|tra|fra|rispetto|confront\w+|crescita|non|mai)\b"
)


def time_words(question: str) -> str:
    """The first words that bring in time; empty if there are none."""
    found = _TIME.search(_words(question))
    return found[0] if found else ""


def is_open_ended(question: str) -> bool:
    """Whether a period may be only one end of the range, as in "since last year"."""
    return bool(_OPEN_ENDED.search(_words(question)))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
