"""Lists the columns by which a total can be split: those with few values, within reach by keys."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from bot.catalogue.column_roles import is_id, is_label, words_of
from bot.catalogue.profiles import is_key
from bot.catalogue.snapshot import CatalogueSnapshot
from bot.catalogue.stats.types import stats_of
from bot.changes.row_sources import RowSource
from bot.sql.catalogue import Column, Table
from bot.sql.describe.labels import VAGUE, identified, spoken, table_words
from bot.sql.join_graph import neighbours
from bot.sql.output_roles import stored_column
from bot.sql.query import Query
from bot.text.names import singular

MOST_DIMENSIONS = 24
MOST_SEGMENTS = 100
_MOST_HOPS, _MOST_TABLES, _LONGEST_CODE = 3, 40, 12
_CODED = re.compile(
    r"\b(status|state|type|kind|tier|level|class|category|priority|code|cd|flag|is|has"
    r"|stato|tipo|livello|classe|categoria|codice)\b"
)
_NAME_WORD = re.compile(r"\b(name|label|title|description|nome|descrizione|denominazione)\b")


@dataclass(frozen=True, eq=False)
class Reach:
    """A table that the query reads, or one that a many-to-one key leads to from there."""

    table: Table
    role: str
    """What a row of it is to the total, such as "billing country"."""
    source: RowSource | None = None
    parent: "Reach | None" = None
    pairs: tuple[tuple[str, str], ...] = ()
    """A column of the parent, and the column here that it equals."""

    def has(self, name: str) -> bool:
        return name in self.source.columns if self.source else bool(self.table.column(name))

    @property
    def path(self) -> list["Reach"]:
        return [*self.parent.path, self] if self.parent else [self]


@dataclass(frozen=True, eq=False)
class Dimension:
    label: str
    reach: Reach
    column: Column

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for the same dimension of two totals."""
        return self.reach.table.schema, self.reach.table.name, self.column.name, self.reach.role


def dimensions_of(
    sources: Sequence[RowSource], query: Query, snapshot: CatalogueSnapshot
) -> list[Dimension]:
    """The nearest first. Personal columns are left out, as hidden ones are."""
    found = [
        Dimension(_label(reach, column), reach, column)
        for reach in _reaches(sources, query)
        for column in reach.table.columns
        if reach.has(column.name) and _is_dimension(reach, column, snapshot)
    ]
    # A key's labels would repeat the column that they come from.
    places = [(one.reach.table.schema, one.reach.table.name, one.column.name) for one in found]
    found = [
        one
        for one, place in zip(found, places, strict=True)
        if not ((codes := snapshot.codes.get(place)) and codes.source in places)
    ][:MOST_DIMENSIONS]
    for depth in (1, 2):
        counts = Counter(one.label for one in found)
        found = [_qualified(one, depth) if counts[one.label] > 1 else one for one in found]
    return found


def _reaches(sources: Sequence[RowSource], query: Query) -> list[Reach]:
    found = [Reach(source.table, _thing(source.table), source) for source in sources]
    whole = {s.table.name for s in sources if len(s.columns) == len(s.table.columns)}
    joined = set(_joined_columns(query))
    for reach in found:
        table, path = reach.table, reach.path
        if len(path) > _MOST_HOPS or len(found) > _MOST_TABLES:
            break
        key = table.primary_key
        if key and all(map(reach.has, key)) and reach.source and table.name not in whole:
            found.append(Reach(table, reach.role, None, reach, tuple(zip(key, key, strict=True))))
            continue
        for hop in neighbours(query.catalogue, table):
            target, (own, theirs) = hop.right, hop.pairs[0]
            is_read = target.name in whole and (table.name, own, target.name, theirs) in joined
            if (
                hop.to_one
                and not (is_read or target.versions or target.deprecated)
                and all(reach.has(a) and target.column(b) for a, b in hop.pairs)
                and not any(target is step.table for step in path[:-1])
            ):
                role = (identified(own) if len(hop.pairs) == 1 else "") or _thing(target)
                found.append(Reach(target, role, None, reach, hop.pairs))
    return found


def _joined_columns(query: Query) -> Iterator[tuple[str, str, str, str]]:
    for test in query.resolved.find_all(exp.EQ):
        left, right = stored_column(test.this, query), stored_column(test.expression, query)
        if left and right:
            yield left[0].name, left[1].name, right[0].name, right[1].name
            yield right[0].name, right[1].name, left[0].name, left[1].name


def _is_dimension(reach: Reach, column: Column, snapshot: CatalogueSnapshot) -> bool:
    table, gateway = reach.table, snapshot.gateway
    is_same_row = reach.parent and reach.parent.table is table and len({*reach.pairs[0]}) == 1
    if is_same_row and reach.parent and reach.parent.has(column.name):
        return False
    profile, measured = snapshot.profile(table, column), stats_of(snapshot.stats, table)
    stats = measured.of(column)
    values = stats.values or profile.values
    count = stats.distinct if stats.distinct is not None else len(values)
    if profile.kind != "boolean" and not 0 < count <= MOST_SEGMENTS:
        return False
    if stats.is_date or stats.json_keys or profile.kind in ("date", "other"):
        return False
    is_lookup = reach.parent or any(not h.to_one for h in neighbours(snapshot.catalogue, table))
    if count == measured.rows and not (is_lookup and is_label(column)):
        return False
    if column.labels:
        fits = True
    elif profile.kind == "number":
        fits = bool(_CODED.search(words_of(column))) and not is_key(table, column)
    else:
        is_short = bool(values) and all(len(str(value)) <= _LONGEST_CODE for value in values)
        fits = is_short or not is_id(table, column)
    return fits and not (gateway.is_personal(table, column) or gateway.is_free_text(table, column))


def _thing(table: Table) -> str:
    return singular(table_words(table.name))


def _label(reach: Reach, column: Column) -> str:
    words = identified(column.name) or spoken(column.name)
    if column.labels:
        words = re.sub(r" (code|cd)$", "", words)
    words = " ".join(_NAME_WORD.sub("", words).split())
    if not words or words == _thing(reach.table):
        return reach.role
    return f"{reach.role} {words}" if words in VAGUE else words


def _qualified(dimension: Dimension, depth: int) -> Dimension:
    """Puts the role of its table before the label, or that of the table which leads there."""
    roles = [step.role for step in reversed(dimension.reach.path)][:depth]
    role = next((role for role in roles if role not in dimension.label), "")
    return replace(dimension, label=f"{role} {dimension.label}".strip())
