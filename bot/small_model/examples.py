"""Makes worked examples from a schema: questions with their SQL, for a small model to imitate.

They show the common shapes of a query on the workspace's own tables and joins. They depend on no
question, so a model with a prefix cache reads them once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TypeVar

from bot.catalogue import ddl
from bot.catalogue.profiles import event_dates, is_key
from bot.catalogue.snapshot import CatalogueSnapshot
from bot.sql.catalogue import Column, Table
from bot.sql.dialects import dialect_of
from bot.sql.dialects.quoting import column_name, identifier, literal, table_name
from bot.sql.join_graph import Hop, neighbours, parallel_hops
from bot.text import vocabulary
from bot.text.names import singular
from bot.text.tokens import name_words

S = TypeVar("S")

_TOKENS_A_TURN = 5


@dataclass(frozen=True)
class Example:
    question: str
    sql: str


def worked_examples(snapshot: CatalogueSnapshot, tokens: int) -> tuple[Example, ...]:
    """Returns as many as fit in `tokens`, leaving out shapes that suit no table."""
    tables = [_Subject(snapshot, t) for t in snapshot.catalogue.tables if not t.is_view]
    tables = sorted((t for t in tables if t.table.row_count != 0), key=lambda t: -t.richness)
    by_name = {(t.table.schema, t.table.name): t for t in tables}
    links = [
        _Link(parent, child, hop)
        for parent in tables
        for hop in neighbours(snapshot.catalogue, parent.table)
        if (child := by_name.get((hop.right.schema, hop.right.name)))
        and not hop.to_one
        and child is not parent
        and len(hop.pairs) == 1
        and hop is parallel_hops(snapshot.catalogue, hop)[0]
        and parent.label
    ]
    found = []
    # The simplest come last: a small model imitates what it read most recently.
    for example in (*_in_turn(_OF_LINKS, links), *_in_turn(_OF_TABLES, tables[:3]))[::-1]:
        tokens -= ddl.count_tokens(f"{example.question} {example.sql}") + 2 * _TOKENS_A_TURN
        if tokens >= 0:
            found.append(example)
    return tuple(reversed(found))


class _Subject:
    """A table, with the columns that play each part in an example."""

    def __init__(self, snapshot: CatalogueSnapshot, table: Table) -> None:
        self.table, self.catalogue = table, snapshot.catalogue
        self.sql = table_name(table, self.catalogue)
        self.one = singular(_words(table.name))
        self.many = _plural(self.one)
        plain = [c for c in table.columns if not is_key(table, c)]
        kinds = {c: snapshot.profile(table, c).kind for c in plain}
        texts = [c for c in plain if kinds[c] == "text" and not _holds_digits(snapshot, table, c)]
        named = [c for c in texts if {*name_words(c.name)} & {*vocabulary.LABELS.split()}]
        self.label = next(iter(named or texts), None)
        self.numbers = [c for c in plain if kinds[c] == "number"]
        self.date = next(iter(event_dates(snapshot.profiles, table)), None)
        others = [c for c in texts if c is not self.label]
        others.sort(key=lambda c: len(ddl.listable(snapshot, table, c)) < 2)
        self.kind = next(iter(others), None)
        self.values = [
            (value, literal(value, self.catalogue.dialect))
            for value in (ddl.listable(snapshot, table, self.kind) if self.kind else ())
        ]
        self.richness = sum(map(bool, (self.label, self.numbers, self.kind, self.values)))

    def bare(self, column: Column) -> str:
        return identifier(column.name, self.catalogue.dialect)

    def full(self, name: str) -> str:
        return column_name(self.table, name, self.catalogue)


@dataclass(frozen=True)
class _Link:
    parent: _Subject
    child: _Subject
    hop: Hop

    @property
    def key(self) -> str:
        return self.parent.full(self.hop.pairs[0][0])

    @property
    def joined(self) -> str:
        on = f"{self.key} = {self.child.full(self.hop.pairs[0][1])}"
        return f"{self.parent.sql} JOIN {self.child.sql} ON {on}"

    @property
    def label(self) -> tuple[str, str]:
        assert self.parent.label
        return _words(self.parent.label.name), self.parent.full(self.parent.label.name)


def _holds_digits(snapshot: CatalogueSnapshot, table: Table, column: Column) -> bool:
    values = snapshot.profile(table, column).values
    return 2 * sum(value[:1].isdigit() for value in values) > len(values)


def _words(name: str) -> str:
    return " ".join(name_words(name)) or name


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _in_turn(
    shapes: Sequence[Callable[[S], Example | None]], subjects: Sequence[S]
) -> Iterator[Example]:
    """Yields one example of each shape, rotating the subjects so that many are shown."""
    for start, shape in enumerate(shapes):
        tried = map(shape, islice(cycle(subjects), start, start + len(subjects)))
        yield from islice(filter(None, tried), 1)


def _with_most(link: _Link) -> Example:
    said, label = link.label
    return Example(
        f"What is the {said} of the {link.parent.one} with the most {link.child.many}?",
        f"SELECT {label} FROM {link.joined} GROUP BY {link.key} ORDER BY COUNT(*) DESC LIMIT 1",
    )


def _with_several(link: _Link) -> Example:
    said, label = link.label
    return Example(
        f"Show the {said} of the {link.parent.many} that have at least two {link.child.many}.",
        f"SELECT {label} FROM {link.joined} GROUP BY {link.key} HAVING COUNT(*) >= 2",
    )


def _without(link: _Link) -> Example:
    parent, child, dialect = link.parent, link.child, link.parent.catalogue.dialect
    assert parent.label
    key, reference = (identifier(name, dialect) for name in link.hop.pairs[0])
    return Example(
        f"List the {link.label[0]} of the {parent.many} that do not have any {child.one}.",
        f"SELECT {parent.bare(parent.label)} FROM {parent.sql} "
        f"WHERE {key} NOT IN (SELECT {reference} FROM {child.sql})",
    )


def _count_for_each(link: _Link) -> Example:
    said, label = link.label
    return Example(
        f"For each {link.parent.one}, give its {said} and the number of {link.child.many}.",
        f"SELECT {label}, COUNT(*) FROM {link.joined} GROUP BY {link.key}",
    )


def _filtered_by_parent(link: _Link) -> Example | None:
    parent, child = link.parent, link.child
    if not (parent.kind and parent.values):
        return None
    value, sql = parent.values[0]
    return Example(
        f"How many {child.many} belong to {parent.many} with {_words(parent.kind.name)} {value}?",
        f"SELECT COUNT(*) FROM {link.joined} WHERE {parent.full(parent.kind.name)} = {sql}",
    )


def _filtered_by_child(link: _Link) -> Example | None:
    parent, child = link.parent, link.child
    if not child.numbers:
        return None
    (said, label), number = link.label, child.numbers[0].name
    return Example(
        f"Find the {said} of the {parent.many} that have a {child.one} "
        f"with {_words(number)} above 10.",
        f"SELECT {label} FROM {link.joined} WHERE {child.full(number)} > 10",
    )


def _with_both(link: _Link) -> Example | None:
    parent, child = link.parent, link.child
    if not child.numbers:
        return None
    (said, label), number = link.label, child.numbers[-1].name
    rows = f"SELECT {label} FROM {link.joined} WHERE {child.full(number)}"
    return Example(
        f"Give the {said} of the {parent.many} that have both {child.many} "
        f"with {_words(number)} under 3 and over 20.",
        f"{rows} < 3 INTERSECT {rows} > 20",
    )


def _by_month(t: _Subject) -> Example | None:
    if not t.date:
        return None
    month = dialect_of(t.catalogue.dialect).month_of.format(t.bare(t.date))
    return Example(
        f"How many {t.many} are there by month?",
        f"SELECT {month} AS month, COUNT(*) FROM {t.sql} GROUP BY 1 ORDER BY 1",
    )


def _above_average(t: _Subject) -> Example | None:
    if not (t.label and t.numbers):
        return None
    number = t.bare(t.numbers[-1])
    return Example(
        f"Give the {_words(t.label.name)} of the {t.many} whose {_words(t.numbers[-1].name)} "
        "is above the average.",
        f"SELECT {t.bare(t.label)} FROM {t.sql} "
        f"WHERE {number} > (SELECT AVG({number}) FROM {t.sql})",
    )


def _most_common(t: _Subject) -> Example | None:
    if not (column := t.kind or t.label):
        return None
    name = t.bare(column)
    return Example(
        f"What is the most common {_words(column.name)} of {t.many}?",
        f"SELECT {name} FROM {t.sql} GROUP BY {name} ORDER BY COUNT(*) DESC LIMIT 1",
    )


def _grouped(t: _Subject) -> Example | None:
    if not (t.kind and t.numbers):
        return None
    kind, number = t.bare(t.kind), t.numbers[0]
    return Example(
        f"What is the maximum {_words(number.name)} for each {_words(t.kind.name)}?",
        f"SELECT {kind}, MAX({t.bare(number)}) FROM {t.sql} GROUP BY {kind}",
    )


def _lowest(t: _Subject) -> Example | None:
    if not (t.label and t.numbers):
        return None
    number, shown = t.numbers[0], [t.label, *t.numbers[1:], *filter(None, [t.kind])][:2]
    return Example(
        f"What is the {' and '.join(_words(c.name) for c in shown)} of the {t.one} "
        f"with the lowest {_words(number.name)}?",
        f"SELECT {', '.join(map(t.bare, shown))} FROM {t.sql} "
        f"ORDER BY {t.bare(number)} ASC LIMIT 1",
    )


def _different(t: _Subject) -> Example | None:
    if not (column := t.kind or t.label):
        return None
    return Example(
        f"How many different {_plural(singular(_words(column.name)))} do {t.many} have?",
        f"SELECT COUNT(DISTINCT {t.bare(column)}) FROM {t.sql}",
    )


def _average_of_some(t: _Subject) -> Example | None:
    if not (t.kind and t.values and t.numbers):
        return None
    (value, sql), number = t.values[-1], t.numbers[-1]
    return Example(
        f"What is the average {_words(number.name)} of {t.many} "
        f"whose {_words(t.kind.name)} is {value}?",
        f"SELECT AVG({t.bare(number)}) FROM {t.sql} WHERE {t.bare(t.kind)} = {sql}",
    )


def _sorted(t: _Subject) -> Example | None:
    if not (t.label and (by := next(iter(t.numbers), t.kind))):
        return None
    return Example(
        f"List the {_words(t.label.name)} of all {t.many} "
        f"in descending order of {_words(by.name)}.",
        f"SELECT {t.bare(t.label)} FROM {t.sql} ORDER BY {t.bare(by)} DESC",
    )


def _count(t: _Subject) -> Example:
    return Example(f"How many {t.many} are there?", f"SELECT COUNT(*) FROM {t.sql}")


_OF_LINKS = (
    _with_both,
    _with_several,
    _filtered_by_child,
    _count_for_each,
    _without,
    _filtered_by_parent,
    _with_most,
)
_OF_TABLES = (
    _by_month,
    _above_average,
    _grouped,
    _most_common,
    _different,
    _lowest,
    _average_of_some,
    _sorted,
    _count,
)
