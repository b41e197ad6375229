"""The candidate readings of a word, and whether the question already chooses among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.clarify.measured_entity import RelatedTable, Subject, is_money, is_named
from bot.sql.catalogue import Column, Table
from bot.text.tokens import (
    Term,
    is_italian,
    name_stems,
    name_words,
    plain,
    stem,
    stems,
    subject_stems,
    terms,
    written,
)

Kind = Literal["measure", "column", "value", "join", "date", "status", "table"]

DATE = stem("date")
_FILLER = stems("id key code name at on of di date time timestamp ts dt utc")
_NOWHERE = -9
_OF = {"of", "the", "s", "di", "d", "del", "dell", "della", "dello"}
_DEDUCTIONS = r"(?:\w+ )?(?:discount|refund|return|tax|vat|scont|rimbors|resi|iva|tass)"
_IMPLIED = (
    (rf"\b(?:after|less|minus|dopo|tolt[ie]) {_DEDUCTIONS}", "net"),
    (rf"\b(?:before|prima) {_DEDUCTIONS}", "gross"),
    (r"\b(?:placed|effettuat[oi])\b", "ordered created"),
    (r"\b(?:depart|leav|partenz|partit)", "source origin departure"),
    (r"\b(?:arriv|land(?:s|ed|ing))", "destination arrival"),
)
_DIRECTIONS = {
    **dict.fromkeys(("from", "da", "dal", "dalla"), "from source origin departure sender"),
    **dict.fromkeys(("to", "into", "verso"), "to destination arrival target receiver ship"),
}
"""What a preposition says when a stored value follows it."""


@dataclass(frozen=True)
class ReadingCandidate:
    route: RelatedTable
    column: Column
    value: str | None = None
    """The stored value that the question names."""
    excluded: tuple[str, ...] | None = None
    """The status values whose rows are left out: empty for a flag or a date, None to keep all."""

    @property
    def table(self) -> Table:
        return self.route.table


@dataclass(frozen=True)
class AmbiguityCandidate:
    kind: Kind
    term: str
    options: tuple[ReadingCandidate, ...]
    """The likeliest first."""


@lru_cache(maxsize=10_000)
def head(column: Column) -> str:
    """The head noun of a column's name: `country` in `billing_country`."""
    words = [word for word in name_words(column.name) if stem(word) not in _FILLER]
    if not words:
        return ""
    return stem(words[0] if is_italian(words[0]) else words[-1])


class Chooser:
    """Reads a question, and the glossary entries that it uses, for words that pick an option."""

    def __init__(
        self, snapshot: CatalogueSnapshot, question: MatchedQuestion, subject: Subject
    ) -> None:
        self._question = question
        text = plain(question.text)
        self._words = [plain(word) for word in written(question.text)]
        implied = " ".join(words for pattern, words in _IMPLIED if re.search(pattern, text))
        self._said = [*question.terms, *(_without_position(term) for term in terms(implied))]
        starts = {match.span.start for match in question.matches}
        for position, word in enumerate(self._words):
            if word.isdigit():
                self._said.append(Term(word, position, {word: 1}, weak=True))
            elif word in _DIRECTIONS and starts & {position + 1, position + 2}:
                senses = dict.fromkeys(stems(_DIRECTIONS[word]), 1)
                self._said.append(Term(word, _NOWHERE, senses, weak=True))
        self._defined = [
            _without_position(term) for term in terms(" ".join(question.glossary.values()))
        ]
        self._beside = [
            (a, [b for b in question.terms if self._together(a, b)]) for a in question.terms
        ]
        self._tied_to: dict[int, set[str]] = {}
        for route, column in subject.columns():
            dated = snapshot.profile(route.table, column).kind == "date"
            self._tie(column, DATE if dated else head(column))

    def open_among(
        self, options: Sequence[ReadingCandidate], about: str, at: int
    ) -> list[ReadingCandidate]:
        """The options still possible for the word `about` at a position. One means settled."""
        said = [self._support(o, options, about, self._said) for o in options]
        if max(said, default=0) > 0:  # also when it names several: then it wants them all
            return [options[said.index(max(said))]]
        named = [o for o in options if is_named(o.table, self._question.meant)]
        nearest = min((self._distance(option.table, at) for option in named), default=0)
        remaining = [o for o in named if self._distance(o.table, at) == nearest] or list(options)
        defined = [o for o in remaining if self._support(o, options, about, self._defined) > 0]
        remaining = defined or remaining
        # Beside `price`, nobody means `list_price` by "price".
        exact = [o for o in remaining if not _qualifiers(o, remaining, about)]
        near = all(len(e.route.path) <= len(o.route.path) for e in exact for o in remaining)
        return exact if len(exact) == 1 and near and about != DATE else remaining

    def is_compound(self, term: Term, options: Sequence[ReadingCandidate]) -> bool:
        """Whether a noun before the term narrows it, as in "device type"."""
        before = [t for t in self._question.terms if t.position == term.position - 1]
        known = {w for o in options for w in name_stems(o.column.name) + name_stems(o.table.name)}
        nouns = [t for t in before if not t.weak and not t.text.endswith(("s", "ing"))]
        return any(not any(map(t.means, known)) for t in nouns) and not is_money(term)

    def _distance(self, table: Table, at: int) -> int:
        words = subject_stems(table.name)
        return min(abs(t.position - at) for t in self._question.terms if any(map(t.means, words)))

    def picks(self, option: ReadingCandidate, about: str) -> bool:
        return self._support(option, [option], about, self._said) > 0

    def _tie(self, column: Column, about: str) -> None:
        """Ties words to a column: in "shipping country", `shipping` cannot pick the ship date."""
        words = {*name_stems(column.name), about} - (_FILLER - {about})
        for near in (near for anchor, near in self._beside if anchor.means(about)):
            if len(words) > 1 and all(any(t.means(word) for t in near) for word in words):
                for term in near:
                    if any(map(term.means, words)):
                        self._tied_to.setdefault(term.position, set()).add(about)

    def _together(self, a: Term, b: Term) -> bool:
        """Whether two terms are adjacent, or linked as in "date of the order"."""
        first, last = sorted((a.position, b.position))
        return _OF.issuperset(self._words[first + 1 : last])

    def _support(
        self,
        option: ReadingCandidate,
        rivals: Sequence[ReadingCandidate],
        about: str,
        words: Iterable[Term],
    ) -> float:
        own = set(subject_stems(option.table.name))
        total = 0.0
        for qualifier in _qualifiers(option, rivals, about):
            weights = [0.0]
            for term in words:
                tied = self._tied_to.get(term.position)
                if (tied and about not in tied) or (is_money(term) and not term.means(qualifier)):
                    continue
                # "Orders" names the table. Only "ordered" or "order date" picks `order_date`.
                verb = re.search(r"(ed|at[aeio])$", term.text.lower())
                if qualifier not in own or tied or (verb and about == DATE):
                    weights.append(_likeness(term, qualifier, about))
            total += max(weights)
        return total


def _likeness(term: Term, qualifier: str, about: str) -> float:
    """How well a term matches a qualifier. A prefix counts, as `dest` of "destination" does."""
    if about == DATE and term.text in _DIRECTIONS:
        return 0
    begins = len(qualifier) > 3 and any(
        s.startswith(qualifier) for s in term.senses if term.means(s)
    )
    return max(term.senses.get(qualifier, 0), 0.8 * begins)


def _without_position(term: Term) -> Term:
    return Term(term.text, _NOWHERE, term.senses, term.weak)


def _qualifiers(
    option: ReadingCandidate, rivals: Sequence[ReadingCandidate], about: str
) -> set[str]:
    """The words that set an option apart, in its name and in the keys that lead to it."""

    def key_words(other: ReadingCandidate) -> set[str]:
        return {word for hop in other.route.path for word in name_stems(hop.pairs[0][0])}

    words = set(name_stems(option.column.name))
    other_paths = [o for o in rivals if o.table is option.table and o.route is not option.route]
    if other_paths:
        words |= key_words(option) - set.intersection(*map(key_words, other_paths))
    if len(rivals) > 1:
        words -= set.intersection(*(set(name_stems(o.column.name)) for o in rivals))
    return words - _FILLER - {about}
