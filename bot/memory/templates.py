"""Matches a question with an approved one, word for word except at its period and its values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from bot.memory.equivalence import wording
from bot.text.periods import periods

PERIOD = "\ue000"
"""The token that stands for a question's only period, with its preposition."""

_PREPOSITION = re.compile(
    r"(?<!\w)(?:(?:(?:in|during|for|over(?=\s+the))\s+)?(?:the\s+)?"
    r"|(?:durante\s+)?(?:(?:il|lo|la|gli|a|ad|di|(?:ne|de)(?:l|llo|lla|gli|lle))\s+"
    r"|(?:nel|del)?l['’]\s*))$",
    re.I,
)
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


@lru_cache(maxsize=_CACHED)
def shape(question: str) -> Words:
    """A question's tokens, with `PERIOD` for its period if it has exactly one."""
    found = periods(question, _ANY_DAY)
    places = [*re.finditer(rf"\b{re.escape(found[0].words)}\b", question)] if found else []
    if len(found) != 1 or len(places) != 1 or PERIOD in question:
        return wording(question.replace(PERIOD, PERIOD * 2))
    start, end = places[0].span()
    before = _PREPOSITION.sub("", question[:start], count=1)
    tokens = wording(f"{before} {PERIOD} {question[end:]}")
    return tokens if PERIOD in tokens else wording(question)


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
                    same = unwrapped(words) == unwrapped(part.words)
                    yield rest if same else {part.value: words, **rest}
            return
        if asked[at : at + 1] != (part,):
            return
    if len(template) == len(asked):
        yield {}
