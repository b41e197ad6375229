"""Rewrites casts and operators that parse in any dialect but fail or mislead in this one."""

from sqlglot import exp

from bot.phrases import Phrase
from bot.sql.parsing import parse
from bot.sql.spelling import spelling_of
from bot.sql.translating import instead
from bot.sql.writing import write

_SIGNS = {exp.Add: "+", exp.Sub: "-"}
_SQLITE_TIMES = {
    "date": "DATE",
    "time": "TIME",
    **dict.fromkeys(("datetime", "timestamp", "timestamptz"), "DATETIME"),
}


def mend_operator(tree: exp.Query, dialect: str) -> Phrase | None:
    """Changes the first of them in `tree`."""
    for node in list(tree.walk()):
        if new := _operator(node, dialect):
            note = instead(write(node, dialect), new)
            node.replace(parse(new, dialect))
            return note
    return None


def _operator(node: exp.Expr, dialect: str) -> str | None:
    if isinstance(node, exp.ILike) and dialect in ("sqlite", "mysql", "trino", "bigquery"):
        left, right = write(node.left, dialect), write(node.right, dialect)
        return f"LOWER({left}) {'NOT ' * bool(node.args.get('negate'))}LIKE LOWER({right})"
    if dialect == "sqlite" and isinstance(node, exp.Cast):
        return _sqlite_cast(node)
    if dialect == "sqlite" and isinstance(node, exp.Add | exp.Sub):
        return _sqlite_interval(node) or _sqlite_days(node)
    return None


def _sqlite_cast(node: exp.Cast) -> str | None:
    """SQLite has no `::`, and a cast to a date or a time keeps only the first number."""
    spelling, value = spelling_of(node), write(node.this, "sqlite")
    if not spelling:
        return None
    if call := next((call for kind, call in _SQLITE_TIMES.items() if node.to.is_type(kind)), None):
        around = node.parent
        while isinstance(around, exp.Paren):
            around = around.parent
        if isinstance(around, exp.Add | exp.Sub) and not isinstance(around.right, exp.Interval):
            return None  # it would run, and calculate with the year alone
        return f"{call}({value})"
    if "::" in spelling.parts:
        fractional = node.to.is_type(*exp.DataType.REAL_TYPES)
        return f"CAST({value} AS {'REAL' if fractional else write(node.to, 'sqlite')})"
    return None


def _sqlite_interval(node: exp.Add | exp.Sub) -> str | None:
    start, span = node.left, node.right
    unit = span.text("unit").lower().removesuffix("s")
    if (
        isinstance(span, exp.Interval)
        and span.name.isdigit()
        and unit in ("day", "month", "year")
        and isinstance(start, exp.CurrentDate | exp.CurrentTimestamp | exp.Date)
    ):
        call = "DATETIME" if isinstance(start, exp.CurrentTimestamp) else "DATE"
        return f"{call}({write(start, 'sqlite')}, '{_SIGNS[type(node)]}{span.name} {unit}')"
    return None


def _sqlite_days(node: exp.Add | exp.Sub) -> str | None:
    """Where dates are cast, sums are in days. In SQLite's own idiom they are in years."""
    left, right = node.left.unnest(), node.right.unnest()
    first, second = _day(left), _day(right)
    if not first or not any(isinstance(side, exp.Cast) for side in (left, right)):
        return None
    if isinstance(right, exp.Literal) and right.is_int:
        return f"DATE({first}, '{_SIGNS[type(node)]}{right.name} day')"
    if second and isinstance(node, exp.Sub):
        return f"CAST(JULIANDAY({first}) - JULIANDAY({second}) AS INTEGER)"
    return None


def _day(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Cast) and node.to.is_type("date"):
        return f"DATE({write(node.this, 'sqlite')})"
    return write(node, "sqlite") if isinstance(node, exp.CurrentDate | exp.Date) else None
