"""Decides whether two questions are the same question, and two words the same term."""

import re
import unicodedata
from functools import lru_cache

from bot.text.tokens import EQUIVALENT, STOP_WORDS, name_words, stem, terms

_TOKEN = re.compile(r"""(?P<quoted>"[^"]*"|(?<!\w)'[^']*'(?!\w))|\w+|\S""")
_QUOTES = str.maketrans("“”„«»‘’", '"""""\'\'')
_COURTESY = r"(?:please|thanks|thank you|per favore|per piacere|grazie)"
_OPENING = re.compile(r"^(?:(?:please|per favore|per piacere),?|(?:hi|hello|ciao)[,!])\s+", re.I)
_CLOSING = re.compile(rf"(?:[,.?!]\s*{_COURTESY})?[.?!\s]*$", re.I)


@lru_cache(maxsize=10_000)
def wording(question: str) -> tuple[str, ...]:
    """A question's tokens, without regard to letter case, spacing, end marks or courtesy.

    Any other change may change the answer, even that of an article, a sign or the order of words.
    """
    text = " ".join(unicodedata.normalize("NFC", question).translate(_QUOTES).split())
    text = _CLOSING.sub("", _OPENING.sub("", text), count=1)
    return tuple(found["quoted"] or found[0].casefold() for found in _TOKEN.finditer(text))


@lru_cache(maxsize=10_000)
def term_stems(term: str) -> frozenset[str]:
    return frozenset(stem(word) for word in name_words(term) if word not in STOP_WORDS)


def senses(text: str) -> dict[str, float]:
    """The stems that a text may mean, each with a confidence from 0 to 1."""
    found = dict.fromkeys(term_stems(text), 1.0)
    for term in terms(text):
        for word, weight in term.senses.items():
            found[word] = max(found.get(word, 0), weight)
    return found


def usage(term: str, said: dict[str, float]) -> float:
    """The confidence that a text with these `senses` uses every word of the term."""
    return min((said.get(word, 0) for word in term_stems(term)), default=0)


@lru_cache(maxsize=10_000)
def same_term(one: str, other: str, *, least: float = EQUIVALENT) -> bool:
    """Whether two terms are synonyms, as “revenue” and “fatturato” are, but not “gross revenue”."""
    if len(term_stems(one)) != len(term_stems(other)):
        return False
    return max(usage(one, senses(other)), usage(other, senses(one))) >= least
