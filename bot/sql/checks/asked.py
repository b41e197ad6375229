"""What a query is meant to answer: the question, the values that it names and what was agreed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from bot.text.tokens import plain, stem

_NEGATIONS = (
    "not|no|t|never|without|except|excepting|excluding|exclude|excluded|outside|besides|apart|"
    "other|others|but|ignoring|ignore|omit|omitting|leave|leaving|minus|less|net|neither|nor|"
    r"non|mai|senza|tranne|eccetto|salvo|esclu\w+|fuori|divers[aeio]|altr[aeio]|meno|netto|ne"
)
_LEAVES_OUT = (
    "not including|not counting|not|without|except|excluding|exclude|outside|"
    "senza contare|other than|apart from|ignoring|leave out|"
    r"leaving out|non|senza|tranne|eccetto|esclu\w+|fuori|divers[aeio] da\w*"
)
_FILLERS = "in|from|of|the|for|any|those|i|gli|le|la|il|lo|l|di|da|dal|dalla|dall|quell[ie]"


@dataclass(frozen=True)
class StoredValue:
    schema: str
    table: str
    column: str
    value: str
    may_write: bool = True
    """A fix may hold it: the asker typed it, or a model may see it."""


@dataclass(frozen=True)
class NamedValue:
    """Words of the question, with every stored value that they may stand for."""

    words: str
    stored: tuple[StoredValue, ...]


@dataclass(frozen=True)
class Agreed:
    """One typed part of an agreed meaning. Its SQL qualifies columns by their table."""

    kind: Literal["filter", "value", "all_rows", "column", "date", "join", "table", "period"]
    label: str
    """The meaning as people were shown it."""
    instruction: str
    """The meaning as a model is told it."""
    sql: tuple[str, ...] = ()
    """The condition, the join, the table, or the columns of which one must be used."""
    term: str = ""
    rivals: tuple[str, ...] = ()
    """The columns of the readings that were not chosen, as `table.column` with its label."""
    days: tuple[date, date] | None = None
    """The first and last day of a period."""
    is_own: bool = True
    """It was settled for this question, rather than inherited or remembered."""


@dataclass(frozen=True)
class Asked:
    question: str = ""
    corrections: str = ""
    """What people typed since, which may overrule the question."""
    notes: str = ""
    """What the team wrote about the warehouse and about the question's terms."""
    defined: tuple[str, ...] = ()
    """Terms that the glossary or an agreed meaning defines, which need not mean what they say."""
    values: tuple[NamedValue, ...] = ()
    periods: Mapping[str, tuple[date, date]] = field(default_factory=dict)
    """The first and last day that words such as "last month" meant on the day of the question."""
    meanings: tuple[Agreed, ...] = ()

    @cached_property
    def words(self) -> str:
        return plain(self.question)

    def says(self, pattern: str) -> bool:
        """Whether the question or a correction has whole words that match, in lower case."""
        return bool(re.search(rf"\b(?:{pattern})\b", f"{self.words} {plain(self.corrections)}"))

    def names(self, term: str) -> bool:
        return mentions(self.question, term)

    def defines(self, words: str) -> bool:
        return any(mentions(term, words) or mentions(words, term) for term in self.defined)

    @property
    def has_negation(self) -> bool:
        return self.says(_NEGATIONS)

    def negates(self, words: str) -> bool:
        """Whether the question plainly leaves these words out, as in "except in Germany"."""
        return self.says(rf"(?:{_LEAVES_OUT})(?: (?:{_FILLERS})){{0,2}} {re.escape(plain(words))}")


def mentions(text: str, term: str) -> bool:
    """Whether a text has the words of a term in a row, whatever their case and endings."""
    said, wanted = (" ".join(map(stem, plain(part).split())) for part in (text, term))
    return bool(wanted) and f" {wanted} " in f" {said} "
