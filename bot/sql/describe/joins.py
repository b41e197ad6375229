"""Tells the joins that go without saying from those that a reader should know of."""

import re

from sqlglot import exp

from bot.sql.describe.labels import spoken
from bot.sql.describe.outline import is_link
from bot.sql.describe.words import Words
from bot.sql.syntax.navigate import in_join, source_of

_EXCHANGE = re.compile(r"\b(FX|exchange|currenc\w+|cambi[oi]?|conversion)\b")


def is_plain_link(words: Words, condition: exp.Expr) -> bool:
    """Whether a condition joins two sources by the one key that a reader would expect."""
    if not is_link(condition):
        return False
    one, other = words.see(condition.this), words.see(condition.expression)
    if not (isinstance(one, exp.Column) and isinstance(other, exp.Column)):
        values = (words.say(words.value(side)) for side in (one, other))
        return _reads_step(words, condition) and len(set(values)) == 1
    if _needs_saying(words, [one, other]):
        return False
    target, entity = words.names.target(one), words.names.entity(one)
    if (target and target is words.names.target(other)) or (
        entity and entity == words.names.entity(other)
    ):
        return True
    return one.name == other.name and (in_join(condition) or _reads_step(words, condition))


def is_minor_link(words: Words, condition: exp.Expr) -> bool:
    """Whether a join is unusual only in its keys, or looks up an exchange rate."""
    columns = [words.see(column) for column in condition.find_all(exp.Column)]
    stored = [column for column in columns if isinstance(column, exp.Column)]
    if _needs_saying(words, stored):
        return False
    tables = filter(None, map(words.query.table_of, stored))
    if in_join(condition) and any(_EXCHANGE.search(spoken(table.name)) for table in tables):
        return is_link(condition)
    join = condition.find_ancestor(exp.Join, exp.Select)
    of_columns = all(isinstance(side, exp.Column) for side in condition.iter_expressions())
    optional = isinstance(join, exp.Join) and bool(join.side) and of_columns
    return is_link(condition) and (optional or any(map(words.names.entity, stored)))


def _reads_step(words: Words, condition: exp.Expr) -> bool:
    found = (source_of(column) for column in condition.find_all(exp.Column))
    return any(source and words.outline.body(source) for source in found)


def _needs_saying(words: Words, columns: list[exp.Column]) -> bool:
    """Whether a join's keys identify different things, or another key could have served."""
    targets = {id(target) for target in map(words.names.target, columns) if target}
    return len(targets) > 1 or any(_has_rival_keys(words, column) for column in columns)


def _has_rival_keys(words: Words, column: exp.Column) -> bool:
    """Whether a column is one of several keys from its table to the same other table."""
    table = words.query.table_of(column)
    keys = table.foreign_keys if table else ()
    own = next((key for key in keys if key.columns == (column.name,)), None)
    return own is not None and sum(key.target_table == own.target_table for key in keys) > 1
