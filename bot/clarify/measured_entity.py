"""What a question counts or adds up, and the tables that describe each such row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.catalogue.profiles import is_key
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.sql.catalogue import Catalogue, Column, Table
from bot.sql.join_graph import JoinPath, connect, neighbours
from bot.text.tokens import Term, name_stems, stems, subject_stems

DEPTH = 3
MOST_ROUTES = 60

MONEY = stems("revenue sales turnover takings income spend")
_MONEY_COLUMNS = stems("revenue sales turnover income ricavo fatturato vendite")
_AMOUNTS = stems("amount amt total value importo totale valore")
_BASES = stems("gross net lordo netto")
_NOT_MEASURES = stems("type status code flag date time year month level min max limit")
_NOT_AMOUNTS = stems("count qty quantity tax rate pct percent number num rank weight")


@dataclass(frozen=True)
class RelatedTable:
    """A table that gives each row of the subject at most one row, and the keys that lead to it."""

    table: Table
    path: JoinPath = ()


@dataclass(frozen=True)
class Subject:
    table: Table
    routes: tuple[RelatedTable, ...]
    """The table itself first, then the nearest."""

    def columns(self) -> Iterator[tuple[RelatedTable, Column]]:
        return ((route, column) for route in self.routes for column in route.table.columns)


def find_subject(snapshot: CatalogueSnapshot, question: MatchedQuestion) -> Subject | None:
    ranking = snapshot.rank(question, 20)
    tables = sorted((t for t in ranking.tables if ranking.score(t)), key=lambda t: t.is_view)
    focus: list[Table] = []
    for term in question.terms:
        found = None if term.weak else _table_for(snapshot, question, term, tables)
        if found and found not in focus:
            focus.append(found)
    focus.sort(key=ranking.score, reverse=True)
    subjects = [
        Subject(table, _routes(snapshot.catalogue, table))
        for table in connect(snapshot.catalogue, focus or tables[:1])
    ]

    def reached(subject: Subject) -> int:
        return sum(any(route.table is table for route in subject.routes) for table in focus)

    return max(subjects, key=reached, default=None)


def is_named(table: Table, meant: frozenset[str]) -> bool:
    words = subject_stems(table.name)
    return bool(words) and meant.issuperset(words)


def is_money(term: Term) -> bool:
    return any(map(term.means, MONEY))


def measures(snapshot: CatalogueSnapshot, table: Table, column: Column, term: Term) -> bool:
    """Whether a column holds the numbers that a word asks for."""
    if snapshot.profile(table, column).kind != "number" or is_key(table, column):
        return False
    words = set(name_stems(column.name))
    if not is_money(term):
        return any(map(term.means, name_stems(column.name)[-1:])) and not words & _NOT_MEASURES
    takings = words & _MONEY_COLUMNS or (words & _BASES and words - _BASES <= _AMOUNTS)
    return bool(takings) and not words & _NOT_AMOUNTS


def _table_for(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, term: Term, tables: Sequence[Table]
) -> Table | None:
    """The table that a word names, or that holds its numbers, or that it only suggests."""
    named = [table for table in tables if is_named(table, question.meant)]
    by_name = [table for table in named if any(map(term.means, subject_stems(table.name)))]
    holding = [
        table
        for table in (*named, *tables)
        if any(measures(snapshot, table, column, term) for column in table.columns)
    ]
    if by_name or holding:
        return (by_name or holding)[0]
    if not term.senses.keys() & stems("sale sell"):
        return None
    return next((t for t in tables if term.senses.keys() >= {*subject_stems(t.name)}), None)


def _routes(catalogue: Catalogue, start: Table) -> tuple[RelatedTable, ...]:
    routes = [RelatedTable(start)]
    for route in routes:  # grows as it is read: breadth first
        if len(route.path) == DEPTH or len(routes) >= MOST_ROUTES:
            break
        nearer = {id(other.table) for other in routes if len(other.path) <= len(route.path)}
        routes += [
            RelatedTable(hop.right, (*route.path, hop))
            for hop in neighbours(catalogue, route.table)
            if hop.to_one and id(hop.right) not in nearer
        ]
    return tuple(routes)
