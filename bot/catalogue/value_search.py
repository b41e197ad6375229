"""Finds the stored values that a question's words stand for."""

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bot.catalogue.profiles import Place
from bot.text import vocabulary
from bot.text.tokens import MOST_WORDS, STOP_WORDS, is_common, plain, written

LONGEST_PHRASE = 8
CATEGORY = 300
"""A column with at most so many values holds categories, whose spelling people only guess."""

_TABLES = """
CREATE VIRTUAL TABLE stored USING fts5(
    words, value UNINDEXED, schema UNINDEXED, tab UNINDEXED, col UNINDEXED, size UNINDEXED,
    tokenize = 'ascii', columnsize = 0);
CREATE VIRTUAL TABLE stored_words USING fts5vocab(stored, 'row');
"""
# Rows were inserted shortest first, so the first hits are the closest.
_FIND = "SELECT words, value, schema, tab, col, size FROM stored WHERE stored MATCH ? LIMIT 60"
_Row = tuple[str, str, str, str, str, int]


@dataclass(frozen=True)
class Match:
    place: Place
    value: str
    text: str
    """The question's words."""
    span: range
    """Their positions in the question."""
    score: float
    """1 for the same words; less for another spelling or a part of the value."""
    whole: bool


def store_values(db: sqlite3.Connection, values: Mapping[Place, Sequence[str]]) -> None:
    rows = [
        (words, value, *place, len(texts))
        for place, texts in values.items()
        for value in texts
        if (words := plain(value))
    ]
    rows.sort(key=lambda row: (len(row[0]), row[-1]))
    db.executescript(_TABLES)
    db.executemany("INSERT INTO stored VALUES (?, ?, ?, ?, ?, ?)", rows)


class StoredValues:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._words: dict[str, list[str]] = {}

    def find(self, question: str, names_something: Callable[[str], bool]) -> list[Match]:
        """The matches, best first. `names_something` tells if a word names a table or column."""
        finder = _Finder(self, written(question)[:MOST_WORDS], names_something)
        found = [match for start in range(len(finder.words)) for match in finder.starting_at(start)]
        covering: dict[int, list[Match]] = defaultdict(list)
        for match in found:
            for position in match.span:
                covering[position].append(match)
        best: dict[tuple[Place, str], Match] = {}
        for match in sorted(found, key=lambda match: (-match.score, -len(match.span))):
            if not any(_supersedes(other, match) for other in covering[match.span.start]):
                best.setdefault((match.place, match.value), match)
        return list(best.values())

    def spelled_in(self, text: str) -> list[tuple[Place, str]]:
        """The stored values that a text holds letter for letter."""
        matches = self.find(text, lambda _: False)
        return [(m.place, m.value) for m in matches if m.whole and m.value in text]

    def of(self, place: Place) -> list[str]:
        sql = "SELECT value FROM stored WHERE schema = ? AND tab = ? AND col = ?"
        return [value for (value,) in self._rows(sql, *place)]

    def holding(self, phrase: str) -> list[_Row]:
        return self._rows(_FIND, f'"{phrase}"')

    def words_beginning(self, letter: str) -> list[str]:
        if letter not in self._words:
            sql = "SELECT term FROM stored_words WHERE term >= ? AND term < ?"
            rows = self._rows(sql, letter, chr(ord(letter) + 1))
            self._words[letter] = [term for (term,) in rows]
        return self._words[letter]

    def _rows(self, sql: str, *parameters: str) -> list[Any]:
        with self._lock:  # questions are read in threads, which share the connection
            return self._db.execute(sql, parameters).fetchall()


def _supersedes(other: Match, match: Match) -> bool:
    """Whether `other` is the better match for the same words, as “New York” is beside “York”."""
    if not other.whole or not set(match.span) <= set(other.span):
        return False
    if len(other.span) > len(match.span):
        return other.score == 1 or other.score >= match.score
    return not match.whole or (other.place == match.place and other.score > match.score)


class _Finder:
    def __init__(
        self, stored: StoredValues, texts: list[str], names_something: Callable[[str], bool]
    ) -> None:
        self._stored = stored
        self._texts = texts
        self.words = [plain(text) for text in texts]
        self._ordinary = [is_common(word) or names_something(word) for word in self.words]

    def starting_at(self, start: int) -> Iterator[Match]:
        phrases = {"": 1.0}
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(self.words)) + 1):
            span = range(start, end)
            spellings = self._spellings(end - 1) if phrases else {}
            longer = {
                f"{phrase} {word}".strip(): min(score, likeness)
                for phrase, score in phrases.items()
                for word, likeness in spellings.items()
            }
            phrases = {}
            for phrase, score in longer.items():
                if rows := self._stored.holding(phrase):
                    phrases[phrase] = score
                    yield from self._matches(rows, phrase, span, score)
            if self._is_meaningful(span):
                yield from self._other_names(span)

    def _spellings(self, position: int) -> dict[str, float]:
        word = self.words[position]
        if len(word) < 5 or not word.isalpha() or word in STOP_WORDS:
            return {word: 1.0}
        cutoff = 0.85 if self._ordinary[position] else 0.79
        near = process.extract(
            word,
            self._stored.words_beginning(word[0]),
            scorer=OSA.normalized_similarity,
            score_cutoff=cutoff,
            limit=4,
        )
        return {**{term: score for term, score, _ in near}, word: 1.0}

    def _matches(self, rows: list[_Row], phrase: str, span: range, score: float) -> Iterator[Match]:
        if not self._is_meaningful(span):
            return
        ordinary = all(self._ordinary[n] for n in span)
        named = all(self._texts[n][0].isupper() and n > 0 for n in (span[0], span[-1]))
        text = " ".join(self._texts[span.start : span.stop])
        for words, value, schema, table, column, size in rows:
            place, category = (schema, table, column), size <= CATEGORY
            if not category and (score < 0.85 or (ordinary and not named)):
                continue
            if words == phrase:
                yield Match(place, value, text, span, score, whole=True)
            elif score == 1 and not ordinary and named and len(phrase) * 4 >= len(words):
                yield Match(place, value, text, span, 0.4 + 0.3 * len(phrase) / len(words), False)

    def _other_names(self, span: range) -> Iterator[Match]:
        text = " ".join(self._texts[span.start : span.stop])
        if len(text) == 2 and not text.isupper():
            return
        for name in _places().get(plain(text), ()):
            for words, value, schema, table, column, size in self._stored.holding(name):
                # Two letters are a country only in a column of countries: CA is also California.
                fits = len(name) > 2 or any(w in column.lower() for w in ("countr", "paes", "naz"))
                if words == name and size <= CATEGORY and fits:
                    yield Match((schema, table, column), value, text, span, 0.95, whole=True)

    def _is_meaningful(self, span: range) -> bool:
        """Whether it has more than stop words and numbers. `US` and `IT` in capitals count."""
        return any(
            (self._texts[n].isupper() and len(self._texts[n]) > 1)
            or not (self.words[n] in STOP_WORDS or self.words[n].isdigit())
            for n in span
        )


@cache
def _places() -> dict[str, list[str]]:
    groups = [line.split(", ") for line in vocabulary.PLACES.strip().splitlines()]
    return {name: [other for other in group if other != name] for group in groups for name in group}
