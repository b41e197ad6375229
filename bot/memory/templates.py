"""Matches a question with an approved one, word for word except at its period and its values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from bot.memory.equivalence import wording
from bot.text.periods import Period, Rule, periods
from bot.text.time_words import YEAR

PERIOD = "\ue000"
"""The token that stands for a question's only period, with its preposition."""

_LEADING = (
    (r"\d{4}|q\d.*", r"in|during|for|nel|del|durante il"),
    (
        r"(?:\w+(?:aio|zo|gio|gno|lio|sto|bre)|aprile)(?: \d{4})?",
        r"a|ad|di|in|durante",
    ),
    (
        r".*\b(?:giorn[oi]|settiman[ae]|mes[ei]|trimestr[ei]|ann[oi]|ieri|oggi)\b.*",
        r"(?:durante )?(?:il|lo|la|gli|l['’])|di|in|(?:ne|de)(?:l|llo|lla|gli|lle|ll['’])",
    ),
    (r"\w+(?: \d{4})?", r"in|during|for"),
    (r".*", r"(?:(?:in|during|for|over) )?the|during|for"),
)
"""The words that may lead each kind of period: a year, an Italian month, any other Italian period,
an English month, and the rest. Elsewhere they may be a value, as “IL” and “A” are."""
_QUARTER = re.compile(rf"\bq(?P<number>[1-4])\s+(?P<year>{YEAR})\b", re.I)
_STRING = re.compile(r"'((?:[^']|'')*)'")
_ANY_DAY = date(2000, 1, 1)
_LONGEST_VALUE = 12
_CACHED = 20_000

Words = tuple[str, ...]


@dataclass(frozen=True)
class Slot:
    """A text of the SQL that its question names."""

    value: str
    words: Words


Filling = dict[str, Words]
"""For each value that a question replaces, the words in its place."""


def periods_in(question: str, day: date) -> list[Period]:
    """The periods of a question, where "Q3 2025" is one too."""
    found, quarter = periods(question, day), _QUARTER.search(question)
    if quarter and [period.words for period in found] == [quarter["year"]]:
        within = date(int(quarter["year"]), int(quarter["number"]) * 3, 1)
        return [Period.of(quarter[0], Rule(kind="fixed", unit="quarter"), within)]
    return found


def named_values(question: str, sql: str) -> list[str]:
    """The texts of the SQL that the question names."""
    return [part.value for part in _template(question, sql) if isinstance(part, Slot)]


@lru_cache(maxsize=_CACHED)
def shape(question: str) -> Words:
    """A question's tokens, with `PERIOD` for its period if it has exactly one."""
    found = periods_in(question, _ANY_DAY)
    places = [*re.finditer(rf"\b{re.escape(found[0].words)}\b", question)] if found else []
    if len(found) != 1 or len(places) != 1 or PERIOD in question:
        return wording(question.replace(PERIOD, PERIOD * 2))
    start, end = places[0].span()
    before = _without_preposition(question[:start], found[0].words)
    tokens = wording(f"{before} {PERIOD} {question[end:]}")
    return tokens if PERIOD in tokens else wording(question)


def _without_preposition(before: str, period: str) -> str:
    leading = next(words for kind, words in _LEADING if re.fullmatch(kind, period, re.I | re.S))
    before = " ".join(before.split())
    if re.fullmatch(leading, before, re.I):
        return ""
    return re.sub(rf"(?<!\w)(?:{leading})$", "", before)


def fillings(approved: str, sql: str, asked: str) -> list[Filling]:
    """Every way in which `asked` is the approved question with other values or another period.

    This reads only words. Whether the SQL can take the new values is decided elsewhere.
    """
    return list(_filled(_template(approved, sql), shape(asked)))


def value_words(value: str) -> Words:
    """The tokens by which a question names a value."""
    return wording(f"_ {value} _")[1:-1]


def unwrapped(words: Words) -> Words:
    """The words of a value without the quotes around them or an article before them."""
    if len(words) == 1 and len(words[0]) > 2 and words[0][0] in "\"'":
        return value_words(words[0][1:-1])
    return words[1:] if len(words) > 1 and words[0] == "the" else words


@lru_cache(maxsize=_CACHED)
def _template(question: str, sql: str) -> tuple[str | Slot, ...]:
    tokens = shape(question)
    values = {text.replace("''", "'") for text in _STRING.findall(sql)}
    folded = question.casefold()
    parts: list[str | Slot] = list(tokens)
    for value in sorted(values, key=lambda value: (-len(value), value)):
        if value.casefold() not in folded or not (words := value_words(value)):
            continue
        spans = [
            (start, end)
            for start in range(len(parts))
            for end in {start + 1, start + len(words)}
            if (own := _literal_words(parts[start:end])) and len(own) == end - start
            if words == own or (len(own) == 1 and words == unwrapped(own))
        ]
        # A value that is named twice may be meant in two senses, so it stays fixed.
        if len(spans) == 1:
            start, end = spans[0]
            start -= parts[start - 1 : start] == ["the"]
            parts[start:end] = [Slot(value, _literal_words(parts[start:end]))]
    return tuple(parts)


def _literal_words(parts: list[str | Slot]) -> Words:
    return tuple(part for part in parts if isinstance(part, str))


def _filled(template: tuple[str | Slot, ...], asked: Words) -> Iterator[Filling]:
    for at, part in enumerate(template):
        if isinstance(part, Slot):
            for end in range(at + 1, min(at + _LONGEST_VALUE, len(asked)) + 1):
                if PERIOD in (words := asked[at:end]):
                    break
                for rest in _filled(template[at + 1 :], asked[end:]):
                    yield rest if words == part.words else {part.value: words, **rest}
            return
        if asked[at : at + 1] != (part,):
            return
    if len(template) == len(asked):
        yield {}
