"""Ranks tables for a question, by their names, columns, descriptions, values and keys."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from bot.catalogue.value_search import Match
from bot.sql.catalogue import Catalogue, Table
from bot.sql.join_graph import neighbours
from bot.text.tokens import Term, is_common, name_stems, plain, stem, text_stems

# How much a word says about a table, by where it is found.
TABLE_NAME = 3.0
COLUMN_NAME = 1.4
REFERENCE = 0.7
TABLE_TEXT = 0.7
COLUMN_TEXT = 0.45
VALUE = 1.6

WEAK = 0.25
NEARBY = (0.5, 0.25)
"""The weight of a word that is found one join, and two joins, away from a table."""
CANDIDATES = 40
LONGEST_PATH = 3

Scores = dict[int, float]
"""By a table's position in the catalogue."""


@dataclass(frozen=True)
class Ranking:
    tables: tuple[Table, ...]
    """Best first, with the tables that join them."""
    scores: Mapping[tuple[str, str], float]
    """Each table's own score, without its neighbours'."""

    def score(self, table: Table) -> float:
        return self.scores.get((table.schema, table.name), 0.0)


class TableSearch:
    def __init__(self, catalogue: Catalogue) -> None:
        self._tables = catalogue.tables
        self._postings: dict[str, Scores] = defaultdict(dict)
        self._names: set[str] = set()
        numbers = {(t.schema, t.name): n for n, t in enumerate(self._tables)}
        self._numbers = numbers
        self._links = [
            sorted({numbers[h.right.schema, h.right.name] for h in neighbours(catalogue, t)} - {n})
            for n, t in enumerate(self._tables)
        ]
        for number, table in enumerate(self._tables):
            self._add(number, table)
        self._name_list = sorted(self._names)

    def names_something(self, word: str) -> bool:
        return stem(word) in self._names

    def knows(self, term: Term) -> bool:
        return bool(self._evidence(term))

    def rank(self, terms: Sequence[Term], matches: Sequence[Match], limit: int) -> Ranking:
        distinct = {tuple(term.senses): term for term in terms}.values()
        clues = [clue for term in distinct if (clue := self._evidence(term))]
        clues += self._value_evidence(matches)
        own: Scores = defaultdict(float)
        for clue in clues:
            for number, score in clue.items():
                own[number] += score
        best = sorted(own, key=lambda n: (-own[n], n))[: max(CANDIDATES, limit)]
        total = {number: self._in_context(number, clues) for number in best}
        chosen = self._choose(total, clues, limit)
        return Ranking(
            tuple(self._tables[number] for number in chosen),
            {(self._tables[n].schema, self._tables[n].name): own[n] for n in best},
        )

    def _add(self, number: int, table: Table) -> None:
        def post(words: Iterable[str], weight: float) -> None:
            for word in words:
                posting = self._postings[word]
                posting[number] = max(posting.get(number, 0), weight)

        words = name_stems(table.name)
        self._names.update(words)
        post(words, COLUMN_NAME + (TABLE_NAME - COLUMN_NAME) / max(len(words), 1))
        post(name_stems(table.schema), COLUMN_TEXT)
        post(text_stems(table.description), TABLE_TEXT)
        references = {name for key in table.foreign_keys for name in key.columns}
        for column in table.columns:
            words = name_stems(column.name)
            self._names.update(words)
            weight = REFERENCE if column.name in references else COLUMN_NAME
            post(words, weight * (0.7 + 0.3 / max(len(words), 1)))
            if column.description:
                post(text_stems(column.description), COLUMN_TEXT)

    def _evidence(self, term: Term) -> Scores:
        found: Scores = {}
        for word, likeness in {**self._resembling(term), **term.senses}.items():
            for number, weight in self._postings.get(word, {}).items():
                found[number] = max(found.get(number, 0), weight * likeness)
        sure = sum(score >= REFERENCE for score in found.values())
        rarity = self._rarity(max(sure, len(found) // 3)) * (WEAK if term.weak else 1)
        return {
            number: score * rarity * (0.8 if self._tables[number].is_view else 1)
            for number, score in found.items()
        }

    def _resembling(self, term: Term) -> dict[str, float]:
        """The names that contain the term, abbreviate it or differ from it by a typo."""
        root = max(term.senses, key=term.senses.__getitem__)
        if term.weak or len(root) < 4:
            return {}
        found = {}
        for name in self._name_list:
            if root in name:
                found[name] = 0.6 if name.startswith(root) or name.endswith(root) else 0.4
            elif len(name) >= 4 and (root.startswith(name) or root.endswith(name)):
                found[name] = 0.5
        if root not in self._names and not is_common(plain(term.text)):
            near = process.extract(root, self._name_list, scorer=fuzz.ratio, score_cutoff=82)
            found |= {name: 0.7 for name, _, _ in near}
        return found

    def _value_evidence(self, matches: Sequence[Match]) -> list[Scores]:
        by_span: dict[range, Scores] = defaultdict(dict)
        for match in matches:
            found, number = by_span[match.span], self._numbers[match.place[:2]]
            weight = (
                VALUE * match.score**2 * (0.5 if self.names_something(plain(match.text)) else 1)
            )
            found[number] = max(found.get(number, 0), weight)
        return [{n: w * self._rarity(len(f)) for n, w in f.items()} for f in by_span.values()]

    def _rarity(self, tables: int) -> float:
        return math.log(2 + len(self._tables) / (tables + 1))

    def _in_context(self, number: int, clues: Sequence[Scores]) -> float:
        """A table's score, raised where the rest of the question is found a join or two away."""
        near = set(self._links[number])
        far = {n for link in near if len(self._links[link]) < 30 for n in self._links[link]}
        total = 0.0
        for clue in clues:
            around = (
                share * max((clue[n] for n in ring & clue.keys() if n != number), default=0)
                for share, ring in zip(NEARBY, (near, far), strict=True)
            )
            total += max(clue.get(number, 0), *around) + clue.get(number, 0) / 2
        return total

    def _choose(self, total: Scores, clues: Sequence[Scores], limit: int) -> list[int]:
        """Picks tables one by one, each the best for the words that earlier ones do not match."""
        chosen: list[int] = []
        explained = [0.0] * len(clues)

        def worth(number: int) -> float:
            gains = (c.get(number, 0) - known for c, known in zip(clues, explained, strict=True))
            return total[number] + sum(gain for gain in gains if gain > 0)

        while len(chosen) < limit and (waiting := [n for n in total if n not in chosen]):
            best = max(waiting, key=worth)
            between = self._between(best, chosen, total)
            for number in [best, *between] if len(chosen) + len(between) < limit else [best]:
                chosen.append(number)
                explained = [
                    max(k, c.get(number, 0)) for c, k in zip(clues, explained, strict=True)
                ]
        around = dict.fromkeys(link for number in chosen for link in self._links[number])
        return [*chosen, *(number for number in around if number not in chosen)][:limit]

    def _between(self, start: int, goals: Sequence[int], total: Scores) -> list[int]:
        """The tables on the shortest way to any goal, preferring those that match by themselves."""
        paths: dict[int, list[int]] = {start: []}
        frontier = [start]
        for _ in range(LONGEST_PATH if goals else 0):
            reached = []
            for number in sorted(frontier, key=lambda n: -sum(total.get(m, 0) for m in paths[n])):
                for link in self._links[number]:
                    if link in goals:
                        return paths[number]
                    if link not in paths:
                        paths[link] = [*paths[number], link]
                        reached.append(link)
            frontier = reached
        return []
