"""What a memory is about, and whether two that are about the same thing agree."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.memory.equivalence import same_term, wording
from bot.memory.record import Memory
from bot.text.tokens import EQUIVALENT, RELATED, name_stems
from bot.workflow.assumptions import claims
from bot.workflow.proposals import FILTERS, Ambiguity


@dataclass(frozen=True)
class Topic:
    """A word, or for a filter the columns among which the choice was made."""

    term: str
    columns: frozenset[str]

    @classmethod
    def of(cls, term: str, columns: Iterable[str]) -> "Topic":
        return cls(term, frozenset(column.casefold() for column in columns))

    def matches(self, other: "Topic") -> bool:
        shared = bool(self.columns & other.columns)
        if not (self.term and other.term):
            return shared and self.term == other.term
        if self.columns and other.columns and not shared:
            # The country of an order is not that of a supplier.
            return False
        # "Sales" is taken for "revenue" only if both are about the same columns.
        return same_term(self.term, other.term, least=RELATED if shared else EQUIVALENT)


def topic(memory: Memory) -> Topic:
    # A person's own definition is about its word, whichever columns it names.
    chosen = memory.instead_of or memory.kind == "filter"
    return Topic.of(memory.subject, (*memory.columns, *memory.instead_of) if chosen else ())


def topic_of(ambiguity: Ambiguity) -> Topic:
    columns = (column for reading in ambiguity.readings for column in reading.columns)
    return Topic.of("" if ambiguity.kind in FILTERS else ambiguity.term, columns)


def same_subject(one: Memory, other: Memory) -> bool:
    if "query" in (one.kind, other.kind):
        return one.kind == other.kind and wording(one.text) == wording(other.text)
    return topic(one).matches(topic(other))


def agree(one: Memory, other: Memory) -> bool:
    """Whether two memories say the same, so that one is redundant."""
    if one.sql or other.sql:
        return one.sql.split() == other.sql.split() and same_subject(one, other)
    if wording(one.text) == wording(other.text) and one.assumptions == other.assumptions:
        return True
    return claims(one.assumed) == claims(other.assumed) and same_subject(one, other)


def conflict(one: Memory, other: Memory) -> bool:
    """Whether two memories contradict each other. Queries never do: they are only examples."""
    return one.kind != "query" and same_subject(one, other) and not agree(one, other)


def names_other_reading(memory: Memory, said: dict[str, float]) -> bool:
    """Whether a question names a reading that the memory rejected, as "gross revenue" may."""
    own = {word for name in (memory.term, *memory.columns) for word in name_stems(name)}
    for column in memory.instead_of:
        distinctive = set(name_stems(column.rpartition(".")[2])) - own
        if distinctive and all(said.get(word, 0) >= EQUIVALENT for word in distinctive):
            return True
    return False
