"""Finds filters on text that a column, or a key of a JSON column, never holds."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz
from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.checks.analysis.expressions import (
    arguments,
    function_name,
    negated,
    parent_of,
    substituted,
    unparen,
    within,
)
from bot.sql.checks.analysis.json_paths import json_read
from bot.sql.checks.analysis.lineage import ColumnOrigin, defined, origin, type_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding, Fix, Severity
from bot.sql.checks.fixes import fix
from bot.sql.checks.format import name_of, plain_sql, quoted
from bot.sql.checks.probes import Inquiry, Probing, ask_source
from bot.sql.checks.rules.unknown_value_keys import unknown_keys

MOST_VALUES = 5_000
LARGE, FIRST_ROWS = 100_000, 500
"""In a large table, the first rows often show the right spelling and spare reading the rest."""
FEW_VALUES = 8
"""A column with no more than these has them all listed."""
NEAR, SAME = 70, 80
"""The similarity from which a value is suggested, and from which it is offered as the fix."""

_RESPELLINGS = (exp.Lower, exp.Upper, exp.Trim, exp.Paren, exp.Collate)
_SIGNS = re.compile(r"[+#<>=≤≥]|^-|-$|(?<=\d)\.(?=\d)")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d.*|\d\d:\d\d.*")


@dataclass(frozen=True)
class Wanted:
    side: exp.Expr
    """The column, perhaps inside LOWER, TRIM, COALESCE or the reading of a JSON key."""
    value: exp.Expr
    """The column or the key, without those functions."""
    column: exp.Column
    literal: exp.Expr
    pattern: exp.Expr | None = None
    """The LIKE, if the text is a pattern."""


def unknown_value(block: Block) -> Iterator[Inquiry]:
    for side, literal, pattern in _comparisons(block):
        value, literal = side, unparen(literal)
        while isinstance(value, _RESPELLINGS) or _has_default(value, literal) or _unquotes(value):
            value = arguments(value)[0]
        read = json_read(value)
        column = read.column if read else value
        is_word = literal.is_string and any(map(str.isalnum, literal.name))
        if not is_word or not isinstance(column, exp.Column) or _DATE_OR_TIME.match(literal.name):
            continue
        found = origin(block, column)
        is_period = isinstance(defined(block, column)[1], exp.TimeToStr)
        if found and not is_period and (read or _may_be_text(block, found)):
            yield _absent(block, Wanted(side, value, column, literal, pattern), found)
    yield from unknown_keys(block)


def _unquotes(node: exp.Expr) -> bool:
    """Whether `node` turns a JSON value into text."""
    converts = function_name(node) in ("cast", "json_unquote")
    return converts and json_read(arguments(node)[0]) is not None


def _has_default(node: exp.Expr, wanted: exp.Expr) -> bool:
    """Whether `node` is like `COALESCE(region, 'none')`, with another default than `wanted`."""
    return isinstance(node, exp.Coalesce) and all(
        default.is_string and _plain(default.name) != _plain(wanted.name)
        for default in node.expressions
    )


def _may_be_text(block: Block, found: ColumnOrigin) -> bool:
    found_type = type_of(found.source.block, found.node)
    untyped = block.dialect.dynamic_types and found.column is not None and not found.column.type
    return found_type == "text" or untyped or (found_type == "unknown" and found.table is None)


def _comparisons(block: Block) -> Iterator[tuple[exp.Expr, exp.Expr, exp.Expr | None]]:
    for node in block.find(exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ):
        yield node.this, node.expression, None
        if isinstance(node.expression, exp.Any) and (array := node.expression.find(exp.Array)):
            yield from ((node.this, item, None) for item in array.expressions)
        yield node.expression, node.this, None
    for listing in block.find(exp.In):
        yield from ((listing.this, item, None) for item in listing.expressions)
    for like in block.find(exp.Like, exp.ILike):
        yield like.this, like.expression, like
    for case in block.find(exp.Case):
        yield from ((case.this, branch.this, None) for branch in case.args["ifs"] if case.this)


def _absent(block: Block, wanted: Wanted, found: ColumnOrigin) -> Inquiry:
    side = substituted(wanted.side, wanted.column, found.node)
    side = exp.Paren(this=side) if wanted.value is not wanted.column else side
    kind = type(wanted.pattern) if wanted.pattern else exp.EQ
    test: exp.Expr = kind(this=side, expression=wanted.literal.copy())
    if wanted.pattern and isinstance(wanted.pattern.parent, exp.Escape):
        test = exp.Escape(this=test, expression=wanted.pattern.parent.expression.copy())
    if (yield from ask_source(found.source, "1", [block.sql(test)], "LIMIT 1")):
        return None
    text = wanted.literal.name.strip("%") if wanted.pattern else wanted.literal.name
    values = yield from _candidates(found, block.sql(side), text)
    if isinstance(wanted.side, exp.JSONExtract):  # which gives text in its quotes
        values = [value.strip('"') for value in values]
    if not values:
        return None
    ranked = sorted(((_similarity(text, value), value) for value in values), reverse=True)
    least = max(NEAR, ranked[0][0] - 10)
    near = [value for similarity, value in ranked[:3] if similarity >= least]
    operator, written = "LIKE" if wanted.pattern else "=", block.sql(wanted.literal)
    name = found.label if wanted.value is wanted.column else plain_sql(block, wanted.value)
    hint = (
        f"No row has {name} {operator} {written}."
        " Check the spelling and letter case against the stored values, or use another column."
    )
    offered = _respelled(block, wanted, text, ranked)
    others = _alternatives(wanted)
    if others and (not offered or ranked[0][1] in (other.name for other in others)):
        # One more spelling or case in a list does no harm, unless it stands for a missed value.
        listed = exp.In(this=side.copy(), expressions=[other.copy() for other in others])
        if (
            yield from ask_source(
                found.source, "1", [block.sql(_any_of(listed, wanted))], "LIMIT 1"
            )
        ):
            return None
    message = _message(name_of(block, wanted.value), text, near, values, wanted.pattern is not None)
    test = parent_of(wanted.literal) or wanted.literal
    is_precaution = negated(test) and not near and (wanted.pattern or len(values) > FEW_VALUES)
    severity: Severity = "note" if is_precaution else "warning"
    return Finding("unknown_value", severity, message, block.step, offered, hint)


def _alternatives(wanted: Wanted) -> list[exp.Expr]:
    """The other texts that the same list, CASE or chain of conditions compares the value with."""
    root = parent_of(wanted.literal) or wanted.literal
    joins = exp.And if negated(root) else exp.Or
    while isinstance(parent := parent_of(root), (joins, exp.Not, exp.If, exp.Case, exp.Any)):
        root = parent
    if isinstance(root, exp.Any) and root.parent:
        root = root.parent
    return [
        text
        for test in root.find_all(exp.Predicate, exp.Case)
        if any(part == wanted.side for part in test.iter_expressions())
        for text in _texts(test)
        if not within(wanted.literal, text)
    ]


def _texts(test: exp.Expr) -> list[exp.Expr]:
    if isinstance(test, exp.Case):
        return [branch.this for branch in test.args["ifs"] if branch.this.is_string]
    array = test.expression.find(exp.Array) if isinstance(test.expression, exp.Any) else None
    return [part for part in (array or test).iter_expressions() if part.is_string]


def _any_of(listed: exp.In, wanted: Wanted) -> exp.Expr:
    if wanted.pattern is None:
        return listed
    like = type(wanted.pattern)
    return exp.or_(*(like(this=listed.this.copy(), expression=text) for text in listed.expressions))


def _candidates(found: ColumnOrigin, side: str, text: str) -> Probing[list[str]]:
    """Every value, or of a large column some values and those that share a part of the text."""
    present, tail = [f"{side} IS NOT NULL"], f"LIMIT {MOST_VALUES}"
    if found.table and (found.table.row_count or 0) > LARGE:
        first = yield from ask_source(
            found.source, side, present, f"LIMIT {FIRST_ROWS}", FIRST_ROWS
        )
        values = sorted({value for (value,) in first if isinstance(value, str)})
        if any(_plain(value) == _plain(text) for value in values):
            return values
    answer = list(
        (yield from ask_source(found.source, f"DISTINCT {side}", present, tail, MOST_VALUES))
    )
    letters = re.findall(r"[^\W_]{2,}", text.lower())
    if len(answer) >= MOST_VALUES and letters:
        word = max(letters, key=len)
        half = (len(word) + 1) // 2
        for parts in ["%".join(letters)], [word[:half], word[-half:]]:
            alike = [" OR ".join(f"LOWER({side}) LIKE '%{part}%'" for part in parts)]
            more = yield from ask_source(found.source, f"DISTINCT {side}", alike, tail, MOST_VALUES)
            answer += more
            if more:
                break
    return sorted({value for (value,) in answer if isinstance(value, str)})


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if letter.isalnum())


def _similarity(text: str, value: str) -> float:
    a, b = _plain(text), _plain(value)
    # Neither of "A+" and "A-", or of "Route 66" and "Route 67", is a misspelling of the other.
    same_signs = _SIGNS.findall(text.strip()) == _SIGNS.findall(value.strip())
    most = 100 if same_signs and re.findall(r"\d+", a) == re.findall(r"\d+", b) else SAME - 1
    if a == b:
        return most
    initials = ["".join(word[0] for word in words.casefold().split()) for words in (text, value)]
    abbreviated = any(
        len(i) > 1 and o.startswith(i) and len(o) <= len(i) + 1
        for i, o in zip(initials, (b, a), strict=True)
    )
    contained = min(len(a), len(b)) > 2 and (a in b or b in a)
    return max(min(fuzz.ratio(a, b), most), NEAR + 5 if abbreviated or contained else 0)


def _respelled(
    block: Block, wanted: Wanted, text: str, ranked: list[tuple[float, str]]
) -> Fix | None:
    best, value = ranked[0]
    second = ranked[1][0] if len(ranked) > 1 else 0
    # "inactive" is close to "active" and means the opposite.
    is_typo = best == 100 or abs(len(_plain(text)) - len(_plain(value))) < 2
    if wanted.pattern or best < SAME or not is_typo or second > best - 5:
        return None
    label = phrase("Use {value}", value=quoted(value if len(value) < 40 else value[:39] + "…"))
    return fix(block, label, lambda d: d.swap(wanted.literal, lambda _: exp.Literal.string(value)))


def _message(name: Value, text: str, near: list[str], values: list[str], partly: bool) -> Phrase:
    absent = (
        phrase("No value of {name} matches {text}.", name=name, text=quoted(text))
        if partly
        else phrase("{name} is never {text}.", name=name, text=quoted(text))
    )
    if near:
        listed = [quoted(value) for value in near]
        return phrase("{absent} Nearest in the data: {values}.", absent=absent, values=listed)
    if len(values) <= FEW_VALUES:
        listed = [quoted(value) for value in values]
        return phrase("{absent} It holds only {values}.", absent=absent, values=listed)
    listed = [quoted(value) for value in values[:3]]
    return phrase("{absent} It holds values such as {values}.", absent=absent, values=listed)
