"""Corrects the inferred keys by the data, then by the descriptions, then by dbt's tests."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from bot.catalogue.column_roles import is_id
from bot.catalogue.knowledge.mentions import names_in, sentences, table_named
from bot.catalogue.profiles import kind_of
from bot.catalogue.stats.types import Stats, stats_of
from bot.dbt.descriptions import described_tables
from bot.dbt.keys import TestedKey
from bot.sql.catalogue import Catalogue, Column, ForeignKey, Table

_JOIN_WORD = re.compile(
    r"\b(refer(s|ence[sd]?|encing|ring)?|joins?|joined|foreign key|fk|links?|linked|points? (to|at)"
    r"|match(es)?|riferi\w+|rimanda|punta a\w*|chiave esterna|collega\w*|corrisponde)\b|->|→",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"(\b(not|never|non|mai|unrelated|nothing to do|rather than|instead of|anzich[eé]|invece)|n't)"
    r"\b[^,;:()]{0,40}$",
    re.IGNORECASE,
)
_SOMETIMES = re.compile(
    r"\b(always|yet|every|all|if|when|may|might|some|null|sempre|ancora|se|quando|può|alcun\w)\b",
    re.IGNORECASE,
)
_NO_KEY = re.compile(
    r"\bnot an? (foreign key|key|reference)"
    r"|(\bnot|n't|\bnever) (be )?join(ed)?( on)?( (it|this)\b|\W*$)"
    r"|\bnon è una chiave|\bnon (va )?usa\w+ (per|in|nei) (i |le |il )?join",
    re.IGNORECASE,
)

_Target = tuple[str, str, str]
"""A schema, a table and a column. The column is empty where a note names only the table."""


def with_revised_keys(catalogue: Catalogue, stats: Stats, tested: Iterable[TestedKey]) -> Catalogue:
    tables = {(t.schema, t.name): _by_data(t, stats) for t in catalogue.tables}
    measured = replace(catalogue, tables=tuple(tables.values()))
    notes = _Notes(measured, stats)
    tables = {at: notes.revised(table) for at, table in tables.items()}
    for key in tested:
        for table in described_tables(key.table, measured):
            at = (table.schema, table.name)
            tables[at] = _by_test(tables[at], key, measured, stats)
    return replace(catalogue, tables=tuple(tables.values()))


def _with_key(table: Table, column: str, key: ForeignKey | None) -> Table:
    """The table with another key on a column, or with none, unless the database declares one."""
    own = [known for known in table.foreign_keys if known.columns == (column,)]
    if own == [key] or not all(known.inferred or known.noted for known in own):
        return table
    if key and own:
        keys = (key if known is own[0] else known for known in table.foreign_keys)
        return replace(table, foreign_keys=tuple(k for k in keys if k not in own[1:]))
    others = (known for known in table.foreign_keys if known not in own)
    return replace(table, foreign_keys=(*others, key) if key else tuple(others))


def _by_data(table: Table, stats: Stats) -> Table:
    measured = stats_of(stats, table)
    for join in measured.joins:
        target = (join.target_schema, join.target_table, (join.target_column,))
        key = ForeignKey((join.column,), *target, inferred=True)
        # `orders.order_no` is a second id of an order, and refers to no other.
        is_own_id = target[:2] == (table.schema, table.name) and key.columns in measured.unique_sets
        table = _with_key(table, join.column, None if is_own_id else key)
    return table


def _repeats(table: Table, column: Column, stats: Stats) -> bool:
    """Whether the data shows that two rows share a value."""
    measured = stats_of(stats, table)
    own = measured.of(column)
    filled = round((measured.rows or 0) * (1 - own.nulls))
    return own.distinct is not None and own.distinct < filled


def _by_test(table: Table, test: TestedKey, catalogue: Catalogue, stats: Stats) -> Table:
    """Adds a tested key, unless its columns are hidden or the data shows that it is none."""
    columns = [column for name in test.columns if (column := table.column(name))]
    names = tuple(column.name for column in columns)
    if len(columns) < len(test.columns):
        return table
    if test.target is None:
        is_known = names in (table.primary_key, *table.unique_keys)
        fails = stats_of(stats, table).duplicates and not stats_of(stats, table).duplicates_ignore
        if is_known or fails or (len(columns) == 1 and _repeats(table, columns[0], stats)):
            return table
        return replace(table, unique_keys=(*table.unique_keys, names))
    targets = described_tables(test.target, catalogue)
    targets = [target for target in targets if target.schema == table.schema] or targets
    column = targets[0].column(test.target_column) if len(targets) == 1 else None
    if column is None or _repeats(targets[0], column, stats):
        return _with_key(table, names[0], None)
    key = ForeignKey(names, targets[0].schema, targets[0].name, (column.name,), noted=True)
    return _with_key(table, names[0], key)


@dataclass
class _Said:
    """What the descriptions say that one column refers to."""

    affirmed: list[_Target] = field(default_factory=list)
    denied: list[_Target] = field(default_factory=list)
    denies_any: bool = False


class _Notes:
    def __init__(self, catalogue: Catalogue, stats: Stats) -> None:
        self._catalogue, self._stats = catalogue, stats

    def revised(self, table: Table) -> Table:
        guesses = {key.columns: key for key in table.foreign_keys if key.inferred}
        found = table
        for column in table.columns:
            guess = guesses.get((column.name,))
            if guess or column.description or (table.description and is_id(table, column)):
                key = self._key(table, column, guess)
                found = found if key == guess else _with_key(found, column.name, key)
        return found

    def _key(self, table: Table, column: Column, guess: ForeignKey | None) -> ForeignKey | None:
        """The guess if the notes allow it; else the one target that they name; else none."""
        parent = self._catalogue.find(guess.target_table, guess.target_schema) if guess else None
        said = _Said()
        for sentence, is_own in self._sentences(table, column, parent):
            said.denies_any |= is_own and bool(_NO_KEY.search(sentence))
            self._read(sentence, table, column, parent, said, is_own)
        said.affirmed += self._pointing_back(table, column, parent) if parent else ()
        exact = [target for target in said.affirmed if target[2]]
        named = {*exact, *(t for t in said.affirmed if not any(t[:2] == e[:2] for e in exact))}
        if guess:
            at = (guess.target_schema, guess.target_table)
            guessed = {(*at, guess.target_columns[0]), (*at, "")}
            agrees = not named or (named & guessed and all(t[:2] == at for t in named))
            is_denied = not guessed.isdisjoint(said.denied) and guessed.isdisjoint(exact)
            if agrees and not is_denied and not said.denies_any:
                return replace(guess, noted=bool(named))
            named -= guessed
        return (
            self._to(table, column, *named) if len(named) == 1 == len({*exact} or named) else None
        )

    def _sentences(
        self, table: Table, column: Column, parent: Table | None
    ) -> Iterator[tuple[str, bool]]:
        """The sentences about a column's joins, each with whether it is the column's own."""
        yield from ((sentence, True) for sentence in sentences(column.description))
        wanted = {column.name.casefold(), f"{table.name}.{column.name}".casefold()}
        ids = {c.name.casefold() for c in table.columns if is_id(table, c)} - wanted
        for holder in (table, parent) if parent else (table,):
            for sentence in sentences(holder.description):
                words = {name.casefold() for name, _ in names_in(sentence)}
                names_table = holder is table or any(
                    word.partition(".")[0] == table.name.casefold() for word in words
                )
                # Beside a second id, it is unclear which of them a target belongs to.
                is_alone = words.isdisjoint(ids) or re.search(r"(?i)\b(not|non)\b", sentence)
                if words & wanted and names_table and is_alone:
                    yield sentence, False

    def _read(
        self,
        sentence: str,
        table: Table,
        column: Column,
        parent: Table | None,
        said: _Said,
        is_own: bool,
    ) -> None:
        is_join = bool(_JOIN_WORD.search(sentence))
        for name, before in names_in(sentence):
            is_denied = bool(_DENIAL.search(before)) and not _SOMETIMES.search(sentence)
            if name.casefold() == column.name.casefold():
                said.denies_any |= is_denied and is_join and not is_own
            elif target := self._resolved(name, table, column, parent):
                if is_denied:
                    said.denied.append(target)
                elif is_join or (target[2] and is_id(table, column)):
                    said.affirmed.append(target)

    def _resolved(
        self, name: str, table: Table, column: Column, parent: Table | None
    ) -> _Target | None:
        """The table, or the unique column like `column`, that a name in a description means."""
        owner, _, last = name.rpartition(".")
        if (whole := table_named(self._catalogue, name, table)) and whole is not table:
            return whole.schema, whole.name, ""
        holder = table_named(self._catalogue, owner, table) if owner else parent
        other = holder.column(last) if holder else None
        if not holder or not other or other is column:
            return None
        if not owner and not is_id(holder, other):  # an ordinary word, such as "name"
            return None
        is_fit = self._is_key(holder, other) and self._could_hold(table, column, holder, other)
        return (holder.schema, holder.name, other.name) if is_fit else None

    def _pointing_back(self, table: Table, column: Column, parent: Table) -> list[_Target]:
        """The parent's columns whose own description names the column."""
        name = f"{table.name}.{column.name}".casefold()
        return [
            (parent.schema, parent.name, other.name)
            for other in parent.columns
            for word, before in names_in(other.description)
            if word.casefold() == name
            and not _DENIAL.search(before)
            and self._is_key(parent, other)
        ]

    def _to(self, table: Table, column: Column, target: _Target) -> ForeignKey | None:
        parent = self._catalogue.find(target[1], target[0])
        names = (target[2],) if target[2] else parent.primary_key if parent else ()
        key = parent.column(names[0]) if parent and len(names) == 1 else None
        if not parent or not key or not self._could_hold(table, column, parent, key):
            return None
        if not target[2] and (not is_id(table, column) or table.primary_key == (column.name,)):
            return None
        return ForeignKey((column.name,), *target[:2], names, inferred=True, noted=True)

    def _is_key(self, table: Table, column: Column) -> bool:
        stats = stats_of(self._stats, table)
        if (column.name,) in (table.primary_key, *table.unique_keys):
            return True
        is_counted = stats.of(column).distinct is not None
        return not _repeats(table, column, self._stats) if is_counted else is_id(table, column)

    def _could_hold(self, table: Table, column: Column, parent: Table, key: Column) -> bool:
        """Whether the two have the same kind of type and, as numbers, ranges that meet."""
        if column.type and key.type and kind_of(column.type) != kind_of(key.type):
            return False
        own, theirs = stats_of(self._stats, table).of(column), stats_of(self._stats, parent).of(key)
        if not (own.low and theirs.low and theirs.range_is_exact) or own.is_date or theirs.is_date:
            return True
        return float(own.low) <= float(theirs.high) and float(theirs.low) <= float(own.high)
