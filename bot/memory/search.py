"""Finds the memories that are worded like a question, in English or Italian, by their keywords."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from bot.memory.record import Memory
from bot.text.tokens import (
    EQUIVALENT,
    MOST_WORDS,
    Term,
    name_stems,
    plain,
    stem,
    terms,
    text_stems,
)
from bot.text.vocabulary import ITALIAN

_OPERATIONS = {
    "count": r"how many|(?:total )?number of|count(?:s|ed|ing)?|conta|quant[ie]|numero d\w+",
    "mean": r"average|avg|mean|medi[aoe]",
    "sum": r"total|sum|overall|totale|somma|complessiv\w",
    "most": r"most|highest|largest|biggest|greatest|max|maximum|top|best"
    r"|massim\w|maggior\w?|miglior\w|piu(?! di)",
    "least": r"least|lowest|smallest|fewest|min|minimum|bottom|worst|minim\w|minor[ei]|peggior\w",
    "each": r"each|per|every|ogni|ciascun\w?",
    "not": r"not|no|never|without|none|\w+n t|non|senza|mai|nessun\w?",
    "above": r"(?:more|greater|larger|higher|bigger) than|above|over|exceed\w*|piu di|oltre",
    "below": r"(?:less|fewer|smaller|lower) than|below|under|meno di|sotto",
    "distinct": r"distinct|different|unique|divers[ie]|distint[ie]",
    "sorted": r"sort\w*|order(?:ed)? by|in \w+ order|(?:a|de)scending|alphabetical\w*|in ordine",
    "either": r"or|either|oppure",
    "both": r"both|entramb[ie]",
}
"""The ways of saying what a question computes. Each operation counts as one keyword."""
_OPERATION = re.compile(
    "|".join(rf"\b(?P<{name}>{words})\b" for name, words in _OPERATIONS.items())
)
_COLUMN_WEIGHT = 0.4
_WEAK_WEIGHT = 0.5

Senses = Mapping[str, float]


class Search:
    """Cosine similarity over stems, rare ones weighing most."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self._memories = memories
        documents = [_document(memory) for memory in memories]
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for number, document in enumerate(documents):
            for word, weight in document.items():
                self._postings[word][number] = weight
        self._lengths = [
            math.hypot(*(weight * self._rarity(word) for word, weight in document.items())) or 1
            for document in documents
        ]

    def rank(self, question: str) -> list[tuple[Memory, float]]:
        """The memories that share a keyword with the question, best first, scored up to 1."""
        scores: dict[int, float] = defaultdict(float)
        length = 0.0
        for senses, weight in _keywords(question):
            known = [word for word in senses if word in self._postings]
            own = max(known, key=senses.__getitem__, default="")
            rarity = weight * self._rarity(own)
            best: dict[int, float] = {}
            for word in known:
                worth = senses[word] * rarity * min(self._rarity(word), self._rarity(own))
                for number, held in self._postings[word].items():
                    best[number] = max(best.get(number, 0), worth * held)
            for number, score in best.items():
                scores[number] += score
            length = math.hypot(length, rarity)
        ranked = sorted((-s / length / self._lengths[n], n) for n, s in scores.items())
        return [(self._memories[number], min(-score, 1)) for score, number in ranked]

    def _rarity(self, word: str) -> float:
        # The constant keeps scores meaningful while a team has only a handful of memories.
        return 1 + math.log((len(self._memories) + 5) / (len(self._postings.get(word, ())) + 1))


def _split(text: str) -> tuple[str, set[str]]:
    """Splits a text into its other words, and the set of its operations and numbers."""
    words = " ".join(plain(text).split()[:MOST_WORDS])
    operations = {f"#{match.lastgroup}" for match in _OPERATION.finditer(words)}
    return _OPERATION.sub(" ", words), operations | {
        word for word in words.split() if word.isdigit()
    }


def _document(memory: Memory) -> dict[str, float]:
    rest, marks = _split(f"{memory.term} {memory.text}")
    named = {word for column in memory.columns for word in name_stems(column)}
    around = named | text_stems(_split(memory.source.question)[0])
    return {
        **dict.fromkeys(around, _COLUMN_WEIGHT),
        **dict.fromkeys(text_stems(rest), 1),
        **dict.fromkeys(marks, 1),
    }


def _with_italian_synonyms(term: Term) -> Senses:
    """The term's senses, plus the Italian words that have the same English translation."""
    if term.text[-1] not in "aeio":
        return term.senses
    wider = {
        other: weight * EQUIVALENT
        for word, weight in sorted(term.senses.items(), key=lambda sense: sense[1])
        for other in _italian_for().get(word, ())
    }
    return {**wider, **term.senses}


@cache
def _italian_for() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for entry in ITALIAN.split():
        italian, _, english = entry.partition("=")
        for word in english.split(","):
            found[stem(word)].add(stem(italian))
    return found


def _keywords(question: str) -> list[tuple[Senses, float]]:
    rest, marks = _split(question)
    words = {frozenset(term.senses.items()): term for term in terms(rest)}.values()
    return [
        *((_with_italian_synonyms(term), _WEAK_WEIGHT if term.weak else 1) for term in words),
        *(({mark: 1}, 1) for mark in sorted(marks)),
    ]
