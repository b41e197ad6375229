"""Reads from a question's words which tables, columns and values it names, and what it asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.catalogue.profiles import is_key
from bot.catalogue.service import CatalogueService
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.catalogue.value_search import Match
from bot.small_model import cue_words
from bot.sql.catalogue import Column, Table
from bot.sql.dialects.quoting import column_name, table_name
from bot.text.tokens import (
    STOP_WORDS,
    Term,
    is_common,
    is_italian,
    name_words,
    plain,
    stem,
    stems,
    terms,
    written,
)

MOST_TABLES = 12
MOST_POINTERS = 5
QUOTED = re.compile(r"""(?<!\w)["“'‘]([^"“”'‘’]{1,60})["”'’](?!\w)""")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?!\w)")
_ID = "id"
_FILLER = stems("num number list data info ref dim fact fct tbl is has")

Place = tuple[Table, Column]
"""A column with its table."""


def numbers_in(text: str) -> dict[str, float]:
    return {figure: float(figure.replace(",", "")) for figure in _NUMBER.findall(text)}


def as_text(item: Sequence[Term]) -> str:
    return " ".join(dict.fromkeys(term.text for term in item))


def sole_key(table: Table) -> Column | None:
    """Returns the table's primary key, if that is one column."""
    return table.column(table.primary_key[0]) if len(table.primary_key) == 1 else None


def key_stems(name: str) -> set[str]:
    """Returns the stems of a name, without filler such as `tbl` or `info`."""
    words = {stem(word) for word in name_words(name) if word not in STOP_WORDS}
    return words - _FILLER or words


def matches_stem(term: Term, word: str) -> bool:
    """Whether a term means the stem, or one starts the other, as `desc` does "description"."""
    root = stem(plain(term.text))
    return term.means(word) or (
        min(len(root), len(word)) >= 4 and (root.startswith(word) or word.startswith(root))
    )


def share_matched(words: set[str], said: Sequence[Term]) -> float:
    return sum(any(matches_stem(term, word) for term in said) for word in words) / max(
        len(words), 1
    )


@dataclass(frozen=True)
class QuestionWords:
    """A question, matched to the catalogue."""

    snapshot: CatalogueSnapshot
    question: MatchedQuestion
    agreed: str
    """Everything else that the model was told to follow: meanings, dates, the glossary."""

    @cached_property
    def is_english(self) -> bool:
        italian = cue_words.ITALIAN.search(self.words) or any(map(is_italian, self.words.split()))
        return bool(cue_words.ENGLISH.search(self.words)) or not italian

    @cached_property
    def columns(self) -> list[Place]:
        """The columns of the tables that are relevant to the question."""
        tables = self.snapshot.rank(self.question, MOST_TABLES).tables
        return [(table, column) for table in tables for column in table.columns]

    @cached_property
    def words(self) -> str:
        return plain(self.question.text)

    @cached_property
    def values(self) -> list[Match]:
        """The stored values that the question surely names."""
        quoted = {plain(text) for text in QUOTED.findall(self.question.text)}
        return [
            match
            for match in self.question.matches
            if match.whole
            and match.score >= 0.95
            and (plain(match.text) in quoted or self._is_name(match))
        ]

    def _is_name(self, match: Match) -> bool:
        words = plain(match.text).split()
        ordinary = all(is_common(w) or self.snapshot.search.names_something(w) for w in words)
        capitals = all(word[0].isupper() for word in match.text.split()) and match.span.start > 0
        return not ordinary or (capitals and len(words) > 1)

    @cached_property
    def terms(self) -> list[Term]:
        """The terms that are not part of a value."""
        inside = {position for match in self.values for position in match.span}
        quoted = {word for text in QUOTED.findall(self.question.text) for word in written(text)}
        return [t for t in self.question.terms if t.position not in inside and t.text not in quoted]

    @cached_property
    def cue_text(self) -> str:
        """The text without its values and names, since "highest" or "no" inside those is no cue."""
        text = plain(QUOTED.sub(" _ ", self.question.text))
        names = (name_words(column.name) for _, column in self.columns)
        phrases = [" ".join(words) for words in names if len(words) > 1]
        for words in [*phrases, *(plain(match.text) for match in self.values)]:
            text = re.sub(rf"\b{re.escape(words)}(?:e?s)?\b", "_", text)
        return text

    def cue(self, pattern: re.Pattern[str]) -> str:
        found = pattern.search(self.cue_text)
        return found[0] if found else ""

    def allows(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f"{self.words} {plain(self.agreed)}"))

    def named(self, place: Place, said: Sequence[Term]) -> bool:
        """Whether the terms hold most of a column's words, apart from its table's name."""
        words = key_stems(place[1].name)
        own = words - key_stems(place[0].name)
        if _ID in words and not share_matched({_ID}, said):
            return False
        is_table_said = share_matched(words - own, self.terms) > 0
        return share_matched(words, said) > 0.5 or (is_table_said and share_matched(own, said) == 1)

    def mentioned(self, name: str) -> bool:
        """Whether the question has any word of the name, or a related word."""
        said = (*self.question.terms, *terms(self.agreed))
        squeezed = self.words.replace(" ", "")
        return any(
            (len(word) > 4 and word in squeezed)
            or any(word in t.senses or matches_stem(t, word) for t in said)
            for word in key_stems(name)
        )

    @cached_property
    def lists(self) -> list[list[tuple[Term, ...]]]:
        """Each listing of what the answer should show, as the words of its items."""
        text = self.question.text
        listings = [
            found["wanted"]
            for cue in (cue_words.ASKING, cue_words.WHICH)
            for found in cue.finditer(text)
        ]
        items = ((terms(item) for item in re.split(r",|\band\b", words)) for words in listings)
        return [list(filter(None, found)) for found in items]

    @cached_property
    def wanted(self) -> list[tuple[Term, ...]]:
        return [item for items in self.lists for item in items]

    def after(self, words: str) -> list[Term]:
        """Returns the terms among the two words that follow these."""
        following = self.words.partition(words)[2].split()[:2]
        return [term for term in self.terms if plain(term.text) in following]

    def is_amount(self, place: Place) -> bool:
        return self.snapshot.profile(*place).kind == "number" and not is_key(*place)

    def sql(self, place: Place) -> str:
        return column_name(place[0], place[1].name, self.snapshot.catalogue)

    def names_hint(self) -> str:
        """Tells the model which columns and tables the words name, one for each word."""
        found: dict[str, None] = {}
        for term in (term for term in self.terms if not term.weak):
            near = [t for t in self.terms if abs(t.position - term.position) <= 2]
            tables = [t for t, _ in self.columns if self.names_table(t, term)]
            places = [p for p in self.columns if self.names_column(p, term) and self.named(p, near)]
            places.sort(key=lambda p: (-len(key_stems(p[1].name)), not self.mentioned(p[0].name)))
            if places and (not tables or len(key_stems(places[0][1].name)) > 1):
                found[self.sql(places[0])] = None
            elif tables:
                found[table_name(tables[0], self.snapshot.catalogue)] = None
        names = [n for n in found if not any(other.startswith(f"{n}.") for other in found)]
        return f"Use {', '.join(names[:MOST_POINTERS])}." if names else ""

    def names_table(self, table: Table, term: Term) -> bool:
        words = key_stems(table.name)
        return any(map(term.means, words)) and share_matched(words, self.terms) == 1

    def names_column(self, place: Place, term: Term) -> bool:
        return any(map(term.means, key_stems(place[1].name))) and self.named(place, self.terms)


async def read_question(
    catalogues: CatalogueService, question: str, agreed: str = ""
) -> QuestionWords:
    """Matches the question's words to the catalogue's names, values and glossary."""
    snapshot, matched = await catalogues.read(question)
    return QuestionWords(snapshot, matched, " ".join([agreed, *matched.glossary.values()]).strip())
