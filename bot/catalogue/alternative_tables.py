"""Finds tables that a query could have read instead of those that it does."""

from collections.abc import Sequence

from bot.catalogue.profiles import is_key
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.sql.catalogue import Table
from bot.text.tokens import name_stems

MOST = 4


def near_misses(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, used: Sequence[Table]
) -> tuple[Table, ...]:
    """The unused tables whose name, non-key column or stored value the question mentions."""
    ranking = snapshot.rank(question, 20)
    top = max(ranking.scores.values(), default=0)
    valued = {match.place[:2] for match in question.matches if match.whole}

    def is_mentioned(table: Table) -> bool:
        names = [table.name, *(c.name for c in table.columns if not is_key(table, c))]
        words = {word for name in names for word in name_stems(name)}
        named = any(term.means(w) for term in question.terms if not term.weak for w in words)
        return named or (table.schema, table.name) in valued

    found = [t for t in ranking.tables if t not in used and ranking.score(t) >= top / 4]
    found = [table for table in found if not table.deprecated]
    return tuple(sorted(filter(is_mentioned, found), key=ranking.score, reverse=True)[:MOST])
