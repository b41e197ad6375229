"""Splits questions and identifiers into words, and stems them for comparison."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from bot.text import vocabulary

MOST_WORDS = 300
LONGEST_NAME = 40
EQUIVALENT = 0.9
"""The weight of a translation or another spelling. Merely related words weigh less."""
RELATED = 0.5

STOP_WORDS = frozenset(vocabulary.STOP_WORDS.split())

_WORD = re.compile(r"[^\W_]+")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)")


@dataclass(frozen=True)
class Term:
    """A word of a question that may name something."""

    text: str
    position: int
    """Its index among all the question's words."""
    senses: Mapping[str, float]
    """The stems that it may stand for, each with a weight from 0 to 1."""
    weak: bool

    def means(self, word: str) -> bool:
        return self.senses.get(word, 0) >= EQUIVALENT


def meanings(said: Iterable[Term]) -> frozenset[str]:
    """The stems that any of the terms means."""
    return frozenset(word for term in said for word in term.senses if term.means(word))


def written(text: str) -> list[str]:
    """The words of a text, in their own letter case."""
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def plain(text: str) -> str:
    """Words in lower case, without accents or punctuation."""
    if text.isascii():
        return " ".join(_WORD.findall(text.lower()))
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(_WORD.findall("".join(c for c in letters if not unicodedata.combining(c))))


@lru_cache(maxsize=100_000)
def name_words(name: str) -> tuple[str, ...]:
    """Split an identifier, so that `InvoiceLineID` and `invoicelineid` give the same words."""
    words = plain(_WORD_BOUNDARY.sub(" ", name)).split()
    return tuple(part for word in words for part in _parts(word) or (word,))


@lru_cache(maxsize=100_000)
def name_stems(name: str) -> tuple[str, ...]:
    return tuple(map(stem, name_words(name)))


def subject_stems(table: str) -> tuple[str, ...]:
    """A table's name without the prefix that says only what kind of table it is."""
    words = name_stems(table)
    return words[1:] if len(words) > 1 and words[0] in stems(vocabulary.PREFIXES) else words


def text_stems(text: str) -> set[str]:
    return {
        stem(word)
        for word in plain(_WORD_BOUNDARY.sub(" ", text)).split()
        if word not in STOP_WORDS
    }


@cache
def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Remove English inflections, and the final vowels that inflect an Italian word.

    Equal stems count as the same name when keys are inferred and memories compared. Snowball
    removes more, and would equate `product` with `production` and `customer` with `customs`.
    """
    word = vocabulary.IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    for _ in range(2):
        if len(word) > 3 and word[-1] in "aeio":
            word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def terms(question: str) -> tuple[Term, ...]:
    found = []
    for position, text in enumerate(written(question)[:MOST_WORDS]):
        if plain(text) in STOP_WORDS or text.isdigit():
            continue
        for word in dict.fromkeys((plain(text), *name_words(text))):
            if len(word) > 1 and word not in STOP_WORDS and not word.isdigit():
                found.append(Term(text, position, _senses(word), stem(word) in _weak()))
    return tuple(found)


def is_common(word: str) -> bool:
    """Whether a word is known to be general language rather than somebody's name."""
    root = stem(word)
    known = (_weak(), _same(), _related(), _translations())
    return word in STOP_WORDS or any(root in words for words in known)


def is_italian(word: str) -> bool:
    return re.search(rf"\s{re.escape(word)}=", vocabulary.ITALIAN) is not None


def _parts(word: str) -> tuple[str, ...]:
    """Split a run-together name such as `orderdate`. Empty unless every part is a known word."""
    if word in _english() or word.removesuffix("s") in _english() or word == "id":
        return (word,)
    for cut in range(len(word) - 2 if len(word) <= LONGEST_NAME else 0, 2, -1):
        if word[:cut] in _english() and (rest := _parts(word[cut:])):
            return (word[:cut], *rest)
    return ()


@cache
def _english() -> frozenset[str]:
    translations = re.sub(r"\w+=", " ", vocabulary.ITALIAN)
    texts = (translations, vocabulary.SAME, vocabulary.RELATED, vocabulary.NAME_PARTS)
    return frozenset(word for word in _WORD.findall(" ".join(texts)) if len(word) > 2)


def _senses(word: str) -> dict[str, float]:
    root = stem(word)
    # Stems of the two languages collide ("state", "stato"); whole Italian words end in a vowel.
    italian = _translations().get(root, set()) if word[-1] in "aeio" else set()
    equal = {root} | italian | _english_to_italian().get(root, set())
    equal |= {other for sense in equal for other in _same().get(sense, ())}
    related = {other for sense in equal for other in _related().get(sense, ())}
    return {**dict.fromkeys(related, RELATED), **dict.fromkeys(equal, EQUIVALENT), root: 1.0}


@cache
def _weak() -> frozenset[str]:
    return stems(vocabulary.WEAK_WORDS)


@cache
def _same() -> dict[str, set[str]]:
    return _groups(vocabulary.SAME)


@cache
def _related() -> dict[str, set[str]]:
    return _groups(vocabulary.RELATED)


def _groups(lines: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for line in lines.splitlines():
        members, _, further = line.partition(">")
        for member in stems(members):
            found[member] |= stems(members) | stems(further)
    return dict(found)


@cache
def _translations() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for entry in vocabulary.ITALIAN.split():
        italian, _, english = entry.partition("=")
        found[stem(italian)] |= stems(english.replace(",", " "))
    return dict(found)


@cache
def _english_to_italian() -> dict[str, set[str]]:
    """The Italian stems of each English stem, for tables with Italian names."""
    found: dict[str, set[str]] = defaultdict(set)
    for italian, english in _translations().items():
        for word in english if len(italian) > 4 else ():  # short stems are English words too
            found[word].add(italian)
    return dict(found)
