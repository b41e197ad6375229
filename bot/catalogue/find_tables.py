"""Finds a question's tables: those that its words match, and those that it only implies."""

import re
from collections.abc import Iterator, Sequence

from bot.catalogue.column_roles import MONEY, is_money
from bot.catalogue.knowledge.mentions import names_in
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.sql.catalogue import Catalogue, Table
from bot.sql.join_graph import JoinPath, neighbours, turns
from bot.text.tokens import name_stems, name_words, plain, stems

FARTHEST_AMOUNT = 3
"""In joins, from the table that holds a value of the question."""
_MOST_VALUES = 2
_MOST_AMOUNTS = 2
_KEPT_FIRST = 2
"""The best matches, which stay ahead of the tables that are only implied."""

_HOW_MUCH = re.compile(r"\b(how much|quanto|worth)\b")
_EARNING = MONEY | stems(
    "earn earnings turnover takings spend sell pay bill guadagno speso venduto"
)
_OLD_WORDS = re.compile(r"\b(table|tabella|old|legacy|deprecated|vecchi[aoe]?|deprecat[ao])\b")


def find_tables(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, limit: int
) -> tuple[Table, ...]:
    """The tables, best first. A deprecated one gives way to its successor, unless it is named."""
    catalogue = snapshot.catalogue
    ranked = snapshot.rank(question, limit).tables
    if spare := sum(table.deprecated is not None for table in ranked):
        ranked = snapshot.rank(question, limit + spare).tables
    implied = [*_amounts(snapshot, question), *_with_json_key(snapshot, question)]
    found: dict[int, Table] = {}
    for table in (*ranked[:_KEPT_FIRST], *implied[: limit // 2], *ranked[_KEPT_FIRST:]):
        if table.deprecated and not names_table(question.text, table):
            successor = catalogue.labelled(table.deprecated.successor)
            if not successor or successor.deprecated:
                continue
            table = successor
        found.setdefault(id(table), table)
    return tuple(found.values())[:limit]


def names_table(text: str, table: Table) -> bool:
    """Whether a text names a deprecated table. "Refunds" alone may mean the subject instead."""
    words = " ".join(name_words(table.name))
    said = f" {' '.join(word for name, _ in names_in(text) for word in name_words(name))} "
    if f" {words} " not in said:
        return False
    is_quoted = re.search(rf"""(?i)[`"“«.]{re.escape(table.name)}\b""", text)
    is_replaced = table.deprecated and table.deprecated.successor
    is_written = " " in words and table.name.casefold() in text.casefold()
    return bool(is_written or is_quoted or _OLD_WORDS.search(plain(text)) or not is_replaced)


def _amounts(snapshot: CatalogueSnapshot, question: MatchedQuestion) -> Iterator[Table]:
    """For a question about money: the tables from each value that it names to the amounts."""
    if not (_HOW_MUCH.search(plain(question.text)) or question.meant & _EARNING):
        return
    catalogue = snapshot.catalogue
    scores = snapshot.rank(question, 10)
    best: dict[range, list[Table]] = {}
    for match in question.matches:
        table = catalogue.find(match.place[1], match.place[0])
        if table and not table.is_view and not table.deprecated:
            best.setdefault(match.span, []).append(table)
    for holders in list(best.values())[:_MOST_VALUES]:
        start = max(holders, key=scores.score)
        paths = [path for path in _paths(catalogue, start) if _has_amount(path[-1].right)]
        # What was earned or spent is in the rows that refer to the value, however far down.
        paths.sort(key=lambda p: (turns(p), p[-1].to_one, -scores.score(p[-1].right), len(p)))
        yield from {
            id(table): table
            for path in paths[:_MOST_AMOUNTS]
            for table in (start, *(hop.right for hop in path))
        }.values()


def _paths(catalogue: Catalogue, start: Table) -> Iterator[JoinPath]:
    """One shortest path to each table within reach."""
    seen = {id(start)}
    frontier: Sequence[JoinPath] = [()]
    for _ in range(FARTHEST_AMOUNT):
        reached = []
        for path in sorted(frontier, key=turns):
            for hop in neighbours(catalogue, path[-1].right if path else start):
                if id(hop.right) not in seen and not (hop.right.is_view or hop.right.deprecated):
                    seen.add(id(hop.right))
                    reached.append((*path, hop))
        yield from reached
        frontier = reached


def _has_amount(table: Table) -> bool:
    return any(is_money(table, column) for column in table.columns)


def _with_json_key(snapshot: CatalogueSnapshot, question: MatchedQuestion) -> list[Table]:
    """The tables with a JSON key or value for a word that matches no name or description."""
    words = snapshot.once(_json_words, 0)
    found = (
        table
        for term in question.terms
        if not term.weak and any(word in words for word in term.senses)
        if not snapshot.search.knows(term)
        for word in filter(term.means, term.senses)
        for table in words.get(word, ())[:2]
    )
    return list({id(table): table for table in found}.values())


def _json_words(snapshot: CatalogueSnapshot, _: int) -> dict[str, list[Table]]:
    found: dict[str, list[Table]] = {}
    for table in snapshot.catalogue.tables:
        texts = (t for c in table.columns for key in c.json_keys for t in (*key.path, *key.values))
        for word in dict.fromkeys(word for text in texts for word in name_stems(text)):
            found.setdefault(word, []).append(table)
    return found
