"""Finds the columns that mark rows as cancelled: a status, a flag or a date."""

from collections.abc import Sequence

from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.clarify.candidates import ReadingCandidate
from bot.clarify.measured_entity import RelatedTable
from bot.text.tokens import STOP_WORDS, name_stems, name_words, plain, stem, stems

CANCELLED = ("cancel", "void", "annull", "storn", "delet", "eliminat", "reject", "declin", "fail")
REFUNDED = ("refund", "return", "revers", "chargeback", "rimbors", "restituit", "reso")

_OF_THE_ROW = stems("order ordine payment transaction current financial code")
_STATUS = stems("status state stage outcome result stato esito")


def marker(text: str, beginnings: Sequence[str] = CANCELLED + REFUNDED) -> str:
    """The first of `beginnings` that a word of the text starts with; empty if there is none."""
    words = name_words(text)
    if not {"not", "non", "no"}.isdisjoint(words) and len(words) <= 2:
        return ""
    return next((b for b in beginnings for word in words if word.startswith(b)), "")


def means_cancelled(name: str) -> bool:
    return bool(marker(name, CANCELLED))


def status_options(snapshot: CatalogueSnapshot, route: RelatedTable) -> list[ReadingCandidate]:
    """The options for a table's cancelled rows: leave them out (the likelier), or keep them."""
    for column in route.table.columns:
        values = snapshot.profile(route.table, column).values
        # `kyc_status` is the status of something else than the row.
        words = set(name_stems(column.name)) - set(name_stems(route.table.name)) - _OF_THE_ROW
        if not words or not words <= _STATUS:
            continue
        cancelled = tuple(value for value in values if means_cancelled(value))
        or_refunded = tuple(value for value in values if marker(value))
        sets = [s for s in dict.fromkeys((cancelled, or_refunded)) if 0 < len(s) < len(values)]
        if sets:
            return [
                *(ReadingCandidate(route, column, excluded=s) for s in sets),
                ReadingCandidate(route, column),
            ]
    for column in route.table.columns:
        profile = snapshot.profile(route.table, column)
        flag = profile.kind == "number" and name_words(column.name)[:1] == ("is",)
        timed = profile.kind == "date" and profile.has_nulls
        if (
            means_cancelled(column.name)
            and profile.has_values
            and (profile.kind == "boolean" or flag or timed)
        ):
            return [ReadingCandidate(route, column, excluded=()), ReadingCandidate(route, column)]
    return []


def is_settled(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, options: Sequence[ReadingCandidate]
) -> bool:
    """Whether the question or a glossary term in it mentions the status or one of its values."""
    table, column = options[0].table, options[0].column
    text = plain(question.text)
    words = {w for value in snapshot.profile(table, column).values for w in name_words(value)}
    keywords = {stem(word) for word in words - STOP_WORDS} - set(name_stems(table.name))
    keywords |= _STATUS.intersection(name_stems(column.name))
    for term in question.terms:
        # "Shipping country" is not about the status `shipped`.
        describes = term.text.lower().endswith(("ing", "zione")) and plain(term.text) not in words
        if (
            any(map(term.means, keywords))
            and not describes
            and not _in_name(question, term.position)
        ):
            return True
    own = {marker(name) for o in options for name in (*(o.excluded or ()), o.column.name)} - {""}
    return bool(marker(" ".join([text, *question.glossary.values()]), (*CANCELLED, *own)))


def _in_name(question: MatchedQuestion, position: int) -> bool:
    """Whether the word is part of a date's name, as `ship` is in "ship date"."""
    after = (term for term in question.terms if term.position == position + 1)
    return any(term.means(stem("date")) for term in after)
