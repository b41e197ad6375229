"""Rewrites casts and operators that parse in any dialect but fail or mislead in this one."""

import re

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import Phrase
from bot.sql.catalogue import Catalogue
from bot.sql.dialects import Dialect, dialect_of
from bot.sql.guard.sqlite_casts import (
    equivalent,
    is_calculated_with,
    is_readable,
    kind_of,
    misleads,
)
from bot.sql.guard.sqlite_dates import is_date_text, shifted
from bot.sql.query import resolve
from bot.sql.repair.foreign_syntax import replacement_note
from bot.sql.syntax.generate import write
from bot.sql.syntax.parse import parse
from bot.sql.syntax.source_text import called_name

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In)
_DATED = ("DATE", "DATETIME")


def repair_operator(tree: exp.Query, catalogue: Catalogue) -> Phrase | None:
    """Rewrites the first such node in `tree`. The guard refuses misleading ones that remain."""
    dialect = dialect_of(catalogue.dialect)
    if dialect.misleading_casts and _casts_number_to_date(tree, catalogue):
        return None
    for node in list(tree.walk()):
        if new := _operator(node, dialect, catalogue):
            note = replacement_note(write(node, dialect.name), new)
            node.replace(parse(new, dialect.name))
            return note
    return None


def _operator(node: exp.Expr, dialect: Dialect, catalogue: Catalogue) -> str | None:
    if isinstance(node, exp.ILike) and not dialect.has_ilike:
        left, right = write(node.left, dialect.name), write(node.right, dialect.name)
        return f"LOWER({left}) {'NOT ' * bool(node.args.get('negate'))}LIKE LOWER({right})"
    if dialect.misleading_casts and isinstance(node, exp.Cast):
        return equivalent(node) if misleads(node) and not _is_compared_badly(node) else None
    if dialect.dates_are_text and isinstance(node, _COMPARISONS):
        return _sqlite_comparison(node)
    if dialect.dates_are_text and isinstance(node, exp.Add | exp.Sub):
        if _is_day_shift(node, catalogue):
            return shifted(node, "DATE", write(node.left, dialect.name))
        return _sqlite_interval(node) or _sqlite_days(node)
    return None


def _casts_number_to_date(tree: exp.Query, catalogue: Catalogue) -> bool:
    """Whether an integer column is cast to a date. Its unit is unknown, so nothing is repaired."""
    casts = [cast for cast in tree.find_all(exp.Cast) if kind_of(cast) in (*_DATED, "TIME")]
    names = [cast.this.name for cast in casts if isinstance(cast.this, exp.Column)]
    tables = [table for node in tree.find_all(exp.Table) for table in catalogue.named(node.name)]
    columns = filter(None, (table.column(name) for table in tables for name in names))
    return any("INT" in column.type.upper() for column in columns)


def _is_compared_badly(node: exp.Cast) -> bool:
    """Whether a date is compared with a number, or with a text in another format."""
    around = node.parent
    is_compared = kind_of(node) in _DATED and isinstance(around, _COMPARISONS)
    return bool(is_compared and around and not all(map(is_readable, around.iter_expressions())))


def _sqlite_comparison(node: exp.Expr) -> str | None:
    """Wraps both sides in DATETIME, because as text a day sorts before its own midnight."""
    sides = list(node.iter_expressions())
    casts = [side for side in sides if kind_of(side) in _DATED]
    if not casts or node.args.get("query") or not all(map(is_readable, sides)):
        return None
    if all(map(_is_day, sides)) or all(_is_day(c) and c.this.is_string for c in casts):
        return None
    changed = node.copy()
    for side in list(changed.iter_expressions()):
        value = _day(side) or write(side.this if side in casts else side, "sqlite")
        side.replace(parse(f"DATETIME({value})", "sqlite"))
    return write(changed, "sqlite")


def _is_day(node: exp.Expr) -> bool:
    return bool(_day(node) or (node.is_string and re.fullmatch(r"\d{4}-\d\d-\d\d", node.name)))


def _sqlite_interval(node: exp.Add | exp.Sub) -> str | None:
    start, span = node.left, node.right
    in_days = span.text("unit").lower().removesuffix("s") in ("day", "month", "year")
    is_date = isinstance(start, exp.CurrentDate | exp.CurrentTimestamp | exp.Date)
    if isinstance(span, exp.Interval) and in_days and is_date:
        call = "DATETIME" if isinstance(start, exp.CurrentTimestamp) else "DATE"
        return shifted(node, call, write(start, "sqlite"))
    return None


def _is_day_shift(node: exp.Add | exp.Sub, catalogue: Catalogue) -> bool:
    """Whether `day - 7` surely means days: it is shown, or compared with dates and not years."""
    if not node.right.is_int or len(node.right.name) > 3:
        return False
    if not isinstance(node.left, exp.CurrentDate) and called_name(node.left) != "date":
        return False
    tree = node.root()
    copy = tree.copy().assert_is(exp.Query)
    own = next(twin for other, twin in zip(tree.walk(), copy.walk(), strict=True) if other is node)
    try:
        resolve(copy, catalogue)
    except SqlError:
        return False
    while isinstance(user := own.parent, exp.Paren):
        own = user
    if not isinstance(user, _COMPARISONS):
        return isinstance(user, exp.Alias) and user.parent is copy
    sides = (side.unnest() for side in user.iter_expressions())
    starts = (side.this if isinstance(side, exp.Add | exp.Sub) else side for side in sides)
    return all(is_date_text(start, catalogue) for start in starts)


def _sqlite_days(node: exp.Add | exp.Sub) -> str | None:
    """Rewrites arithmetic on cast dates, which is in days. Without a cast it may mean years."""
    left, right = node.left.unnest(), node.right.unnest()
    first, second = _day(left), _day(right)
    if not first or not any(isinstance(side, exp.Cast) for side in (left, right)):
        return None
    if not is_readable(left) or (second and not is_readable(right)):
        return None
    if isinstance(right, exp.Literal) and right.is_int and not is_calculated_with(node):
        return shifted(node, "DATE", first)
    if second and isinstance(node, exp.Sub):
        return f"CAST(JULIANDAY({first}) - JULIANDAY({second}) AS INTEGER)"
    return None


def _day(node: exp.Expr) -> str | None:
    if kind_of(node) == "DATE":
        return f"DATE({write(node.this, 'sqlite')})"
    return write(node, "sqlite") if isinstance(node, exp.CurrentDate | exp.Date) else None
