"""Refuses arithmetic on dates where they are text, and says what to write instead.

SQLite calculates with the number that a text begins with, so `DATE(a) - DATE(b)` subtracts years.
"""

import re

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue
from bot.sql.resolve.scope import stored_table
from bot.sql.syntax.aggregates import with_options
from bot.sql.syntax.generate import write
from bot.sql.syntax.navigate import alternatives, definitions, outputs_at, rewritten, sources
from bot.sql.syntax.source_text import called_name

_OPERATORS = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Pow)
_NUMERIC_CALLS = (exp.Neg, exp.Sum, exp.Avg, exp.Median, exp.Abs, exp.Round, exp.Floor, exp.Ceil)
_CLOCKS = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp)
_LIKE_FIRST = (
    *(exp.Paren, exp.Min, exp.Max, exp.Nullif, exp.Window, exp.Filter, exp.Trim, exp.Collate),
    *(exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue, exp.DPipe, exp.Concat),
)
_LIKE_ANY = (exp.Greatest, exp.Least, exp.Distinct)


def refuse_date_arithmetic(resolved: exp.Query, catalogue: Catalogue) -> None:
    numbers: set[int] = set()
    for node in resolved.find_all(exp.Binary, exp.Neg, exp.Func):
        operands = [node.this, node.expression] if isinstance(node, _OPERATORS) else []
        if isinstance(node, _NUMERIC_CALLS):
            operands = [node.this]
        elif called_name(node) == "total":
            operands = node.expressions
        if any(is_date_text(value, catalogue, numbers) for value in operands):
            dates = [value for value in operands if is_date_text(value, catalogue)]
            raise SqlError(_explained(node, dates, catalogue))


def is_date_text(value: exp.Expr, catalogue: Catalogue, seen: set[int] | None = None) -> bool:
    """Whether a resolved value can be a date or a time as text. Nodes in `seen` are skipped."""
    stack, seen = [value], set() if seen is None else seen
    while stack:
        node = stack.pop()
        if id(node) not in seen:
            if _makes_date_text(node, catalogue):
                return True
            seen.add(id(node))
            stack += _passed_on(node, catalogue.dialect)
    return False


def shifted(node: exp.Expr, function: str, start: str) -> str | None:
    """SQL for `start`, moved by the whole days or the interval that `node` adds or subtracts."""
    if not isinstance(node, exp.Add | exp.Sub):
        return None
    span, sign = node.right.unnest(), "+" if isinstance(node, exp.Add) else "-"
    unit = span.text("unit").lower().removesuffix("s") if isinstance(span, exp.Interval) else "day"
    is_whole = isinstance(span, exp.Literal | exp.Interval) and span.name.isdigit()
    if is_whole and unit in ("second", "minute", "hour", "day", "month", "year"):
        return f"{function}({start}, '{sign}{span.name} {unit}')"
    return None


def _makes_date_text(node: exp.Expr, catalogue: Catalogue) -> bool:
    if isinstance(node, exp.Column):
        table = stored_table(node, catalogue)
        column = table.column(node.name) if table else None
        if column and column.holds_dates is None:
            return bool(re.search("date|time", column.type, re.I))
        return bool(column and column.holds_dates)
    if node.is_string:
        return bool(re.match(r"\d{4}-\d\d(-\d\d|$)|\d\d:\d\d", node.name))
    if called_name(node) == "strftime":
        layout = node.args.get("format") or next(iter(node.expressions), node)
        # '%Y', '%s' and '%Y.%m%d' give numbers.
        return layout.is_string and not re.fullmatch(r"(%[^FRT]|[\d.])*", layout.name)
    return isinstance(node, _CLOCKS) or called_name(node) in (
        "date",
        "datetime",
        "time",
        "timediff",
    )


def _is_day(node: exp.Expr, catalogue: Catalogue) -> bool:
    """Whether a date is sure to have no time of day."""
    table = stored_table(node, catalogue)
    if table and (column := table.column(node.name)):
        return column.type.upper() == "DATE"
    is_literal = node.is_string and ":" not in node.name
    return is_literal or isinstance(node, exp.CurrentDate) or called_name(node) == "date"


def _passed_on(node: exp.Expr, dialect: str) -> list[exp.Expr]:
    """The values with whose text the value of `node` can begin."""
    if isinstance(node, exp.Column):
        return definitions(node, dialect)
    if isinstance(node, exp.Subquery):
        return outputs_at(node, 0)
    if isinstance(node, exp.Substring):
        length = node.text("length") if node.args.get("length") else "10"
        past_year = node.text("start") == "1" and length.isdigit() and int(length) > 5
        return [node.this] if past_year else []
    if isinstance(node, _LIKE_FIRST) or (isinstance(node, exp.Cast) and node.is_type("text")):
        return [node.this or node.expressions[0]]
    return list(node.iter_expressions()) if isinstance(node, _LIKE_ANY) else alternatives(node)


def _explained(node: exp.Expr, dates: list[exp.Expr], catalogue: Catalogue) -> Phrase:
    values = [date.expressions[0] if isinstance(date, exp.Distinct) else date for date in dates]

    def sql(root: exp.Expr, function: str = "", *before: exp.Expr) -> str:
        """Without needless table names, and with `function` around each date."""

        def change(original: exp.Expr, copied: exp.Expr) -> None:
            select = original.parent_select
            if isinstance(original, exp.Column) and select and len(sources(select)) == 1:
                copied.set("table", None)
            if function and any(original is value for value in values):
                copied.replace(exp.Anonymous(this=function, expressions=[*before, copied.copy()]))

        return write(rewritten(root, change), catalogue.dialect)[:300]

    old, days = sql(with_options(node)), sql(with_options(node), "JULIANDAY")
    is_shift = isinstance(node, exp.Add | exp.Sub) and len(dates) == 1
    is_shift = is_shift and (isinstance(node, exp.Add) or dates[0] is node.this)
    in_hours = node.find(exp.Interval) and re.search("hour|minute|second", old, re.I)
    function = "DATE" if _is_day(dates[0].unnest(), catalogue) and not in_hours else "DATETIME"
    if is_shift and (new := shifted(node, function, sql(node.this))):
        return phrase(
            "SQLite keeps dates as text, so {old} would not move the date. Write {new}.",
            old=old,
            new=new,
        )
    return phrase(
        "SQLite keeps dates as text, so {old} would use only the first number, such as the year."
        " Write {days} to count in days, or {years} to count in calendar years.",
        old=old,
        days=f"{function}({days})" if is_shift else days,
        years=sql(with_options(node), "STRFTIME", exp.Literal.string("%Y")),
    )
