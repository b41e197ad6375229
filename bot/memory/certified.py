"""Tells which certified memories bear on a question although they are worded unlike it."""

from collections.abc import Iterable

from bot.memory.equivalence import senses, usage
from bot.memory.record import Memory
from bot.sql.catalogue import Catalogue
from bot.sql.team_rules.bind import owners_under
from bot.text.names import in_words
from bot.text.tokens import EQUIVALENT, stems, terms

_SAYS_NOTHING = stems(
    "never always count counted exclude include leave ignore only number total all "
    "mai sempre contare conta escludere escludi solo numero totale"
)


def bearing_on(question: str, memories: Iterable[Memory], catalogue: Catalogue) -> list[Memory]:
    """Those that share a word with the question, or name a table that its subject belongs to.

    A memory that defines a term is left to that term.
    """
    said = senses(question)
    general = (m for m in memories if m.certified and not (m.sql or m.subject))
    return [m for m in general if _shares_a_word(m, said) or _names_an_owner(m, said, catalogue)]


def _shares_a_word(memory: Memory, said: dict[str, float]) -> bool:
    own = (t for t in terms(memory.text) if not t.weak and not stems(t.text) <= _SAYS_NOTHING)
    return any(usage(term.text, said) >= EQUIVALENT for term in own)


def _names_an_owner(memory: Memory, said: dict[str, float], catalogue: Catalogue) -> bool:
    written = senses(" ".join([memory.text, *map(in_words, memory.columns)]))
    named = (t for t in catalogue.tables if usage(in_words(t.name), written) >= EQUIVALENT)
    return any(
        usage(in_words(name), said) >= EQUIVALENT
        for table in named
        for _, name in owners_under(catalogue, table)
    )
