"""Refuses casts that SQLite runs with another meaning, and says what to write instead.

SQLite has five types and takes any other name for one of them, mostly for a number: `CAST(at AS
DATE)` keeps the year, and `CAST(7 AS DECIMAL) / 2` is 3.
"""

import re
from collections.abc import Callable, Iterator

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import Phrase, phrase
from bot.sql.syntax.generate import write
from bot.sql.syntax.source_text import spelling_of

LONG_TEXT = 255
"""A text type of this length or more is not meant to cut anything off."""

_KINDS = {
    "DATE": r"DATE(32)?",
    "TIME": r"TIME(TZ)?( WITH.*)?",
    "DATETIME": r"(SMALL)?DATETIME.*|TIMESTAMP.*",
    "INTEGER": r"(U?(TINY|SMALL|MEDIUM|BIG|HUGE)?INT(EGER|\d*)|(UN)?SIGNED( INT(EGER)?)?)",
    "REAL": r"REAL|FLOAT\d*|DOUBLE.*",
    "DECIMAL": r"(BIG)?(DEC(IMAL)?|NUMERIC)|NUMBER",
    "TEXT": r".*(CHAR|CLOB|TEXT).*|STRING",
    "BLOB": r".*BLOB",
    "BOOLEAN": r"BOOL(EAN)?|BIT",
}
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Sum, exp.Abs)
_PASSES_ON = (
    *(exp.Paren, exp.Min, exp.Max, exp.Coalesce, exp.Nullif, exp.Case, exp.If, exp.Distinct),
    *(exp.Window, exp.Filter, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue),
    *(exp.Subquery, exp.Alias, exp.Tuple),
)


def refuse_misleading_casts(tree: exp.Expr) -> None:
    for node in tree.find_all(exp.Cast):
        if misleads(node):
            raise SqlError(_explained(node))


def kind_of(node: exp.Expr) -> str:
    """The sort of type that a cast's author meant. Empty if unknown, and for any other node."""
    name = _type_name(node)[0] if isinstance(node, exp.Cast) else ""
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name)), "")


def misleads(node: exp.Cast) -> bool:
    (name, sizes), kind = _type_name(node), kind_of(node)
    spelling = spelling_of(node)
    if spelling and spelling.parts[0] != "CAST":
        return True
    if kind == "DECIMAL":
        return bool(sizes) or any(map(_divides_whole, _uses(node, _keeps_whole)))
    if kind == "TEXT":
        return name == "STRING" or any(size < LONG_TEXT for size in sizes)
    return kind not in ("INTEGER", "REAL", "BLOB")


def equivalent(node: exp.Cast) -> str | None:
    """SQL that gives on SQLite what the cast gives elsewhere. None if that is uncertain."""
    kind, sizes, value = kind_of(node), _type_name(node)[1], write(node.this, "sqlite")
    if kind in ("DATE", "TIME", "DATETIME"):
        return f"{kind}({value})" if is_readable(node) and not is_calculated_with(node) else None
    if kind == "DECIMAL":
        real = f"CAST({value} AS REAL)"
        return f"ROUND({real}, {[*sizes, 0][1]})" if sizes else real
    if kind == "TEXT" and sizes and sizes[0] < LONG_TEXT:
        return f"SUBSTR({value}, 1, {sizes[0]})"
    return f"CAST({value} AS {kind})" if kind in ("INTEGER", "REAL", "TEXT", "BLOB") else None


def is_readable(node: exp.Expr) -> bool:
    """False for a literal, cast or not, in a format that SQLite's date functions cannot read."""
    value = node.this.unnest() if isinstance(node, exp.Cast) else node
    time = r"\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?"
    known = rf"now|\d{{4}}-\d\d-\d\d([ T]{time})?|{time}"
    return not isinstance(value, exp.Literal) or bool(re.fullmatch(known, value.name))


def is_calculated_with(node: exp.Expr) -> bool:
    """Whether arithmetic uses the value of an unresolved node, here or in a later step."""

    def moves(user: exp.Expr) -> bool:
        return isinstance(user, exp.Add | exp.Sub) and isinstance(user.right, exp.Interval)

    uses = _uses(node, lambda user: isinstance(user, _PASSES_ON) or moves(user))
    return any(isinstance(user, (*_ARITHMETIC, exp.Avg)) and not moves(user) for user in uses)


def _uses(node: exp.Expr, passes_on: Callable[[exp.Expr], bool]) -> Iterator[exp.Expr]:
    """The nodes that take the value of `node`. An output is followed by its name alone."""
    values, seen, names = [node], set[int](), set[str]()
    while values:
        value = values.pop()
        user = value.parent
        if user is None or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(user, exp.Select | exp.Values) and value.arg_key == "expressions":
            new = _output_names(value, user) - names
            names |= new
            columns = node.root().find_all(exp.Column) if new else ()
            values += [user, *(column for column in columns if column.name.lower() in new)]
        elif not (isinstance(user, exp.If) and value.arg_key == "this"):
            yield user
            beside = isinstance(user, exp.Window) and value.arg_key != "this"
            values += [user] if passes_on(user) and not beside else []


def _output_names(output: exp.Expr, query: exp.Expr) -> set[str]:
    names = [output.alias_or_name]
    while isinstance(query.parent, exp.SetOperation):
        query = query.parent
    if isinstance(query, exp.SetOperation):
        names += [first.alias_or_name for first in query.selects[output.index :][:1]]
    names += query.parent.alias_column_names if query.parent else []
    return {name.lower() for name in names}


def _keeps_whole(user: exp.Expr) -> bool:
    return isinstance(user, (*_PASSES_ON, *_ARITHMETIC)) and not _has_fraction(user)


def _divides_whole(user: exp.Expr) -> bool:
    return isinstance(user, exp.Div) and not _has_fraction(user)


def _has_fraction(node: exp.Expr) -> bool:
    return isinstance(node, exp.Binary) and any(
        (side.is_number and not side.is_int) or kind_of(side) == "REAL"
        for side in (node.left, node.right)
    )


def _type_name(node: exp.Cast) -> tuple[str, list[int]]:
    """The type's name as written, which is what SQLite goes by, and the numbers in its brackets."""
    spelling = spelling_of(node)
    parts = spelling.parts if spelling else ("::", write(node.to, "postgres"))
    text = "".join(part if isinstance(part, str) else "?" for part in parts).upper()
    text = re.split(r" AS |::", text)[-1].partition("'")[0]
    sizes = [int(size) for size in re.findall(r"[(,] ?(\d{1,9})", text)]
    return " ".join(re.sub(r"\(.*?\)|[^\w ]", "", text).split()), sizes


def _explained(node: exp.Cast) -> Phrase:
    kind, new = kind_of(node), equivalent(node)
    old = write(node, "sqlite")[:200]
    if kind in ("DATE", "TIME", "DATETIME") and new:
        return phrase(
            "SQLite has no types for dates and times, so {old} would keep only the first number,"
            " or fail. Write {new}, which reads text such as '2024-01-31 10:30'.",
            old=old,
            new=new[:300],
        )
    if kind in ("DATE", "TIME", "DATETIME"):
        return phrase(
            "SQLite has no types for dates and times, so {old} would keep only the first number,"
            " or fail. Write a day as '2024-01-31' or DATE(x), a later day as DATE(x, '+1 day'),"
            " and the days between two as JULIANDAY(a) - JULIANDAY(b).",
            old=old,
        )
    if kind == "BOOLEAN":
        return phrase(
            "SQLite has no type for true and false, so {old} would make 0 of any text and leave"
            " numbers as they are. Write a comparison, such as x <> 0 or x = 'true'.",
            old=old,
        )
    if new:
        return phrase(
            "SQLite does not convert, round or cut {old} as other databases do. Write {new}.",
            old=old,
            new=new[:300],
        )
    return phrase(
        "SQLite lacks the type in {old}, and would make a number of the value. Cast to TEXT,"
        " INTEGER or REAL.",
        old=old,
    )
