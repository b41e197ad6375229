"""The graph of a catalogue's foreign keys: how one table is reached from another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from weakref import finalize

from bot.sql.catalogue import Catalogue, Table

MOST_PATHS = 16
"""Equally short paths multiply in a dense schema, and nobody can weigh more than a few."""


@dataclass(frozen=True)
class Hop:
    """One foreign key, walked from `left` to `right`."""

    left: Table
    right: Table
    pairs: tuple[tuple[str, str], ...]
    """A column of `left` and the column of `right` that it equals."""
    to_one: bool
    """`left` holds the key, so each of its rows matches at most one row of `right`."""
    inferred: bool = False

    def condition(self, catalogue: Catalogue) -> str:
        """The equalities, for reading rather than running: names are not quoted."""
        left, right = catalogue.label(self.left), catalogue.label(self.right)
        return " AND ".join(f"{left}.{a} = {right}.{b}" for a, b in self.pairs)


JoinPath = tuple[Hop, ...]
_Key = tuple[str, str]
_Graph = dict[_Key, list[Hop]]

# Keyed by identity: hashing a catalogue would read every column of every table.
_graphs: dict[int, _Graph] = {}


def neighbours(catalogue: Catalogue, table: Table) -> tuple[Hop, ...]:
    """Every key that leaves or reaches `table`; one to itself appears in both directions."""
    return tuple(_graph(catalogue).get(_key(table), ()))


def parallel_hops(catalogue: Catalogue, hop: Hop) -> list[Hop]:
    """All keys between the same two tables, in column order. The main one tends to be first."""
    holder, side = (hop.left, 0) if hop.to_one else (hop.right, 1)
    names = [column.name for column in holder.columns]
    found = [
        h
        for h in neighbours(catalogue, hop.left)
        if h.right is hop.right and h.to_one == hop.to_one
    ]
    return sorted(found, key=lambda other: names.index(other.pairs[0][side]))


def join_path(catalogue: Catalogue, a: Table, b: Table) -> JoinPath | None:
    """The likeliest shortest path from `a` to `b`: empty for one table, None if there is none."""
    return next(iter(paths_from(catalogue, [a], b)), None)


def paths_from(catalogue: Catalogue, tables: Sequence[Table], b: Table) -> tuple[JoinPath, ...]:
    """The shortest paths to `b` from the nearest of `tables`, likeliest first."""
    return _shortest(_graph(catalogue), tables, [b])


def connect(catalogue: Catalogue, tables: Iterable[Table]) -> tuple[Table, ...]:
    """`tables` in their order, then those needed to join them. Unreachable ones are kept."""
    wanted = {_key(table): table for table in tables}
    for hop in connecting_hops(catalogue, wanted.values()):
        wanted.setdefault(_key(hop.right), hop.right)
    return tuple(wanted.values())


def connecting_hops(catalogue: Catalogue, tables: Iterable[Table]) -> tuple[Hop, ...]:
    """Keys that join `tables` without a cycle, found by adding the nearest table each time."""
    graph = _graph(catalogue)
    waiting = {_key(table): table for table in tables}
    hops: list[Hop] = []
    while waiting:
        joined = [waiting.pop(next(iter(waiting)))]
        while paths := _shortest(graph, joined, list(waiting.values())):
            hops += paths[0]
            joined += [hop.right for hop in paths[0]]
            del waiting[_key(joined[-1])]
    return tuple(hops)


def turns(path: JoinPath) -> int:
    """How often a path goes to a parent table and then to a child, which pairs unrelated rows."""
    return sum(path[i].to_one and not path[i + 1].to_one for i in range(len(path) - 1))


def _key(table: Table) -> _Key:
    return table.schema, table.name


def _graph(catalogue: Catalogue) -> _Graph:
    graph = _graphs.get(id(catalogue))
    if graph is None:
        graph = {}
        for hop in dict(_hops(catalogue)).values():
            graph.setdefault(_key(hop.left), []).append(hop)
        _graphs[id(catalogue)] = graph
        finalize(catalogue, _graphs.pop, id(catalogue), None)
    return graph


def _hops(catalogue: Catalogue) -> Iterator[tuple[object, Hop]]:
    """Both directions of each usable key, each with an id that duplicate keys share."""
    for table in catalogue.tables:
        for key in table.foreign_keys:
            target = catalogue.find(key.target_table, key.target_schema)
            if target is None:
                continue
            own = _visible(table, key.columns)
            theirs = _visible(target, key.target_columns or target.primary_key)
            if not own or len(own) != len(theirs):
                continue
            for left, right, pairs, to_one in (
                (table, target, tuple(zip(own, theirs, strict=True)), True),
                (target, table, tuple(zip(theirs, own, strict=True)), False),
            ):
                hop = Hop(left, right, pairs, to_one, key.inferred)
                yield (_key(left), _key(right), pairs), hop


def _visible(table: Table, names: Sequence[str]) -> list[str]:
    """The names as the table spells them; none if any is hidden, since no query could use it."""
    found = [column.name for name in names if (column := table.column(name))]
    return found if len(found) == len(names) else []


def _shortest(
    graph: _Graph, starts: Sequence[Table], goals: Sequence[Table]
) -> tuple[JoinPath, ...]:
    arrivals: dict[_Key, list[Hop]] = {_key(table): [] for table in starts}
    frontier = list(arrivals)
    while frontier and goals:
        if reached := [_key(goal) for goal in goals if _key(goal) in arrivals]:
            paths = [p for goal in reached for p in islice(_back(arrivals, goal), MOST_PATHS**2)]
            paths.sort(key=lambda path: (turns(path), sum(hop.inferred for hop in path)))
            return tuple(paths[:MOST_PATHS])
        level: dict[_Key, list[Hop]] = {}
        for key in frontier:
            for hop in graph.get(key, ()):
                if _key(hop.right) not in arrivals:
                    level.setdefault(_key(hop.right), []).append(hop)
        arrivals.update(level)
        frontier = list(level)
    return ()


def _back(arrivals: dict[_Key, list[Hop]], goal: _Key) -> Iterator[JoinPath]:
    """Every path into `goal`. Not recursive: a chain of keys can be thousands long."""
    stack: list[tuple[_Key, JoinPath]] = [(goal, ())]
    while stack:
        key, rest = stack.pop()
        if not arrivals[key]:
            yield rest
        stack += [(_key(hop.left), (hop, *rest)) for hop in reversed(arrivals[key])]
