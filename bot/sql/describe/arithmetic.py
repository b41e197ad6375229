"""Wordings for arithmetic, which recognise growth, shares, cents and currency conversion."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fractions import Fraction

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.aggregates import condition_of, counted, share_of_rows
from bot.sql.describe.date_operations import SECONDS
from bot.sql.describe.dates import date_value, elapsed, time_between
from bot.sql.describe.labels import spoken
from bot.sql.describe.value_types import is_whole
from bot.sql.describe.windows import earlier_row, total_of
from bot.sql.describe.words import Wording, Words, bracket
from bot.sql.syntax.aggregates import combines_rows

_EXCHANGE = re.compile(r"\b(FX|exchange|currenc\w+|cambi[oi]?|conversion|EUR|USD|GBP|CHF)\b")
_RATE = re.compile(r"\b(rate|tasso|cambio|per|to)\b")
_CENTS = re.compile(r" (in )?(cents?|centesimi|minor( units)?)$")


@dataclass
class _Product:
    """A chain of multiplications and divisions, with its constants taken out."""

    above: list[exp.Expr] = field(default_factory=list)
    below: list[exp.Expr] = field(default_factory=list)
    constant: Fraction = Fraction(1)


def is_exchange_rate(words: Words, node: exp.Expr) -> bool:
    node = words.core(node)
    node = words.core(node.this) if isinstance(node, exp.Coalesce) else node
    table = words.query.table_of(node) if isinstance(node, exp.Column) else None
    if table is None or not _RATE.search(spoken(node.name)):
        return False
    has_currency = any(re.search("currenc|valuta|ccy", c.name, re.I) for c in table.columns)
    return has_currency and bool(_EXCHANGE.search(f"{spoken(table.name)} {spoken(node.name)}"))


def _factors(words: Words, node: exp.Expr) -> _Product:
    found, stack = _Product(), [(node, False)]
    while stack:
        written, divides = stack.pop()
        part = words.core(written)
        exact = isinstance(part, exp.Div) and not is_whole(part, words.query)
        if isinstance(part, exp.Mul | exp.Div) and (exact or isinstance(part, exp.Mul)):
            stack += [(part.right, divides != exact), (part.left, divides)]
        elif isinstance(part, exp.Literal) and re.fullmatch(r"[1-9]\d{0,9}(\.\d{1,4})?", part.name):
            found.constant *= Fraction(part.name) ** (-1 if divides else 1)
        else:
            guarded = divides and isinstance(words.see(written), exp.Nullif)
            (found.below if divides else found.above).append(part if guarded else written)
    return found


def _product(words: Words, node: exp.Mul | exp.Div) -> Value:
    if isinstance(node, exp.Div) and is_whole(node, words.query):
        return _whole_part(words, node)
    found = _factors(words, node)
    if said := _duration(words, found) or _ratio(words, found):
        return said
    rates = [
        (factor, side is found.below)
        for side in (found.above, found.below)
        for factor in side
        if is_exchange_rate(words, factor) and len(found.above + found.below) > 1
    ]
    for rate, divides in rates:
        (found.below if divides else found.above).remove(rate)
        words.note(
            phrase("to convert, amounts are divided by {rate}", rate=words.value(rate))
            if divides
            else phrase("to convert, amounts are multiplied by {rate}", rate=words.value(rate))
        )
    said = _chain(words, found, of_figures=_of_figures(words, node))
    return phrase("{value}, converted at the exchange rate", value=said) if rates else said


def _chain(words: Words, found: _Product, *, of_figures: bool) -> Value:
    above = [words.say(_operand(words, factor)) for factor in found.above]
    for at, factor in enumerate(found.above):
        if found.constant.denominator % 100 == 0 and (unit := _hundredths(words, factor)):
            found.constant *= 100
            if unit == "cents":
                above[at] = _CENTS.sub("", above[at])
                words.note(phrase("{value} is turned from cents into whole units", value=above[at]))
    below = [_operand(words, factor) for factor in found.below]
    constant = found.constant
    if constant.numerator == 1 and constant.denominator > 1 and above:
        below.append(words.say(constant.denominator))
    elif constant != 1 or not above:
        above.append(words.say(int(constant) if constant.denominator == 1 else float(constant)))
    times, by = (phrase("times"), phrase("divided by")) if of_figures else ("×", "÷")
    said = f" {words.say(times)} ".join(above)
    return f" {words.say(by)} ".join([said, *map(words.say, below)])


def _hundredths(words: Words, factor: exp.Expr) -> str:
    """`cents` or `percent`, if a factor is an amount in one of them or a sum of such amounts."""
    factor = words.core(factor)
    behind = words.outline.definition(factor) or factor
    for column in map(words.core, behind.find_all(exp.Column)):
        stored = words.query.column_of(column) if isinstance(column, exp.Column) else None
        unit = stored.unit if stored else None
        if (unit and unit.minor) or _CENTS.search(spoken(column.name)):
            return "cents"
        if column is factor and spoken(column.name).endswith(("percent", "percentage")):
            return "percent"
    return ""


def _whole_part(words: Words, node: exp.Binary) -> Phrase:
    left, right = _operand(words, node.left), _operand(words, node.right)
    return phrase("the whole part of ({left} ÷ {right})", left=left, right=right)


def _duration(words: Words, found: _Product) -> Value | None:
    alone = len(found.above) == 1 and not found.below
    span = elapsed(words, words.core(found.above[0])) if alone else None
    if not span or span[0] not in SECONDS:
        return None
    unit = next((u for u, s in SECONDS.items() if s * found.constant == SECONDS[span[0]]), None)
    return unit and time_between(words, unit, *span[1:])


def _ratio(words: Words, found: _Product) -> Value | None:
    percent = found.constant == 100
    if len(found.above) != 1 or found.constant not in (1, 100):
        return None
    part = words.core(found.above[0])
    if not found.below:
        if percent and isinstance(part, exp.Avg) and (condition := condition_of(words, part.this)):
            return share_of_rows(words, part, condition, percent=True)
        return _grown(words, part, percent=True) if percent else None
    if len(found.below) > 1:
        return None
    whole = words.core(found.below[0])
    if isinstance(part, exp.Sub) and _same(words, part.right, whole):
        return _growth(words, part.left, part.right, percent=percent)
    if (among := total_of(words, whole, part)) is not None:
        values = {"part": words.value(part), "total": among}
        if percent:
            return phrase("{part} as a percentage of the {total}", **values)
        return phrase("{part} as a share of the {total}", **values)
    rows, all_rows = counted(words, part), counted(words, whole)
    if rows and rows[0] and all_rows and not all_rows[0] and rows[1] == all_rows[1]:
        return share_of_rows(words, part, rows[0], percent=percent, things=rows[1])
    if percent:
        values = {"part": _operand(words, found.above[0]), "whole": _operand(words, whole)}
        return phrase("{part} as a percentage of {whole}", **values)
    return None


def _same(words: Words, one: exp.Expr, other: exp.Expr) -> bool:
    other = words.core(other)
    return words.core(one) == (words.core(other.this) if isinstance(other, exp.Abs) else other)


def _grown(words: Words, node: exp.Expr, *, percent: bool) -> Value | None:
    """Growth that is written as `new / old - 1`."""
    if isinstance(node, exp.Sub) and node.right.name in ("1", "1.0") and node.right.is_number:
        found = _factors(words, node.left)
        if len(found.above) == len(found.below) == found.constant == 1:
            return _growth(words, found.above[0], found.below[0], percent=percent)
    return None


def _growth(words: Words, new: exp.Expr, old: exp.Expr, *, percent: bool) -> Phrase:
    if before := earlier_row(words, old, new):
        values = {"value": words.named(new), "before": before}
        if percent:
            return phrase("percent change in {value} from {before}", **values)
        return phrase("relative change in {value} from {before}", **values)
    values = {"old": words.named(old), "new": words.named(new)}
    if percent:
        return phrase("percent growth from {old} to {new}", **values)
    return phrase("growth from {old} to {new}", **values)


def _sum(words: Words, node: exp.Add | exp.Sub) -> Value:
    if span := elapsed(words, node):
        return time_between(words, *span)
    if said := date_value(words, node) or _grown(words, node, percent=False):
        return said
    if isinstance(node, exp.Sub) and (before := earlier_row(words, node.right, node.left)):
        value = words.named(node.left)
        return phrase("change in {value} from {before}", value=value, before=before)
    plus, minus = (phrase("plus"), phrase("minus")) if _of_figures(words, node) else ("+", "−")
    terms: list[Value] = []
    rest: exp.Expr = node
    while isinstance(rest, exp.Add | exp.Sub):
        terms += [_operand(words, rest.right), plus if isinstance(rest, exp.Add) else minus]
        rest = rest.left
    return " ".join(map(words.say, reversed([*terms, _operand(words, rest)])))


def _of_figures(words: Words, node: exp.Expr) -> bool:
    """Operators between totals are words and those within one are signs, to spare brackets."""
    return any(map(combines_rows, node.walk()))


def _operand(words: Words, node: exp.Expr) -> Value:
    core = words.core(node)
    said = words.named(node) if combines_rows(core) else words.value(node)
    loose = isinstance(core, exp.Add | exp.Sub | exp.Predicate)
    loose = loose or (isinstance(core, exp.Subquery) and bool(core.find(exp.Where)))
    return bracket(said) if loose and not elapsed(words, core) else said


def _negative(words: Words, node: exp.Neg) -> Value:
    if node.this.is_number:
        return phrase("−{value}", value=words.value(node.this))
    return phrase("{value} with its sign reversed", value=_operand(words, node.this))


def _remainder(words: Words, node: exp.Mod) -> Value:
    left, right = _operand(words, node.left), _operand(words, node.right)
    return phrase("the remainder of {left} ÷ {right}", left=left, right=right)


ARITHMETIC: dict[type[exp.Expr], Wording] = {
    **dict.fromkeys((exp.Mul, exp.Div), _product),
    **dict.fromkeys((exp.Add, exp.Sub), _sum),
    exp.IntDiv: _whole_part,
    exp.Mod: _remainder,
    exp.Neg: _negative,
}
