"""Puts another period into a query, where its dates are all that ties it to the approved one."""

import math
import re
from datetime import date, timedelta

from sqlglot import exp

from bot.memory.date_literals import Calendar, DateLiteral, calendar_of
from bot.memory.said import MONTH_NAMES
from bot.memory.shift_dates import TEXT_LENGTH, Followed
from bot.memory.templates import PERIOD, shape
from bot.sql.syntax.parse import parse
from bot.text.periods import Period, shifted, start_of
from bot.text.time_words import UNITS, YEAR, Unit, time_words
from bot.text.tokens import name_words, plain

_NOT_THE_WHOLE_PERIOD = re.compile(
    r"\b(?:before|after|since|until|till|between|through|onwards?|so far|to date|up to|as of|as at"
    r"|end|start|beginning|half|compared?|versus|vs|growth|previous|prior|earlier|later|fiscal"
    r"|prima|dopo|fino|entro|fine|inizio|in poi|rispetto|confront\w+|crescita|precedent\w"
    r"|fiscale)\b"
    r"|\b(?:from|by|to|at|this|next|last|each|every|early|late|mid|da|dal|dall|al|all|ogni)\W+"
    rf"{PERIOD}|{PERIOD} (?:on|or|o|scors\w|prossim\w)\b"
)
_UNIT = re.compile(rf"\b(?:{'|'.join(UNITS.values())})\b")
_OWN_GRAIN = re.compile(
    r"\b(?:(?:week|month|quarter|year)(?:ly|s)?|annual|mes[ei]|mensil[ei]|settiman\w+|trimestr\w+"
    r"|ann[oi]|annual[ei]|snapshots?|balances?|stock|inventory|headcount|[am]rr|sald[oi]|giacenz\w)\b"
)
"""Names of data that is kept by the month or the like, or of levels, which do not add up."""
_SHIFTING = (exp.Interval, exp.DateAdd, exp.DateSub, exp.TimestampAdd, exp.TimestampSub)
_MODIFIER = re.compile(r"[+-]?\d+ (?:day|month|year)s?|start of \w+|weekday \d", re.I)
_RELATIVE_WORDS = {"last", "past", "this", "current", "previous", "prev", "ytd", "mtd", "qtd"}
_RELATIVE_WORDS |= {"today", "yesterday", "scorso", "scorsa", "ultimi", "ultimo", "corrente"}


def with_period(sql: str, dialect: str, question: str, old: Period, new: Period) -> Followed | None:
    """The query for `new`, or None unless it reads exactly `old`, which `question` names."""
    words = " ".join(shape(question))
    if PERIOD not in words or _NOT_THE_WHOLE_PERIOD.search(words):
        return None
    calendar, tree = calendar_of(sql, dialect), parse(sql, dialect)
    roles = [literal.role for literal in calendar.literals]
    starts, ends = roles.count(">=") + roles.count(">"), roles.count("<=") + roles.count("<")
    is_open = not ends and all(period.rule.kind in ("current", "rolling") for period in (old, new))
    if not roles or (starts != ends and not is_open):
        return None
    if calendar.reads_clock or calendar.fixes_a_part or _shifts_dates(tree):
        return None
    moves = (old.first, old.last) != (new.first, new.last)
    if moves and (has_own_factor(calendar) or _counts_length(tree, old, new)):
        return None
    if moves and _size(old) != _size(new) and _depends_on_unit(tree, words):
        return None
    dates, rest = dict[str, str](), sql
    for one in reversed(calendar.literals):
        if one.value not in _bounds(old, one) or not (values := _bounds(new, one)):
            return None
        start, end = one.token.start, one.token.end + 1
        sql = sql[:start] + sql[start:end].replace(one.value, values[0], 1) + sql[end:]
        rest = rest[:start] + rest[end:]
        dates |= {one.value: values[0]} if one.value != values[0] else {}
    if moves and (names_period(rest, old.first, old.last) or _has_relative_alias(tree, old)):
        return None
    return Followed("moved", sql, (new,), dict(reversed(dates.items())), bool(starts and not ends))


def has_own_factor(calendar: Calendar) -> bool:
    """Whether it computes with a number that may hold for one period or value, as a tax rate."""
    return any(number and not math.log10(number).is_integer() for number in calendar.factors)


def names_period(text: str, first: date, last: date) -> bool:
    """Whether a text names the year, the quarter or the month at either end of these days."""
    for day in (first, last):
        names = rf"\w*{day.year}\w*|q{(day.month + 2) // 3}|{MONTH_NAMES[day.month - 1]}"
        if re.search(rf"\b(?:{names})\b", plain(text)):
            return True
    return False


def _bounds(period: Period, literal: DateLiteral) -> list[str]:
    """How the literal may be written if it stands for its end of the period, the usual first."""
    precision, whole = literal.precision, period.completed()
    if precision is None or literal.hour:
        return []
    if literal.role == "=":
        unit = next((unit for unit in UNITS if unit == literal.stands_for), precision)
        is_one = _is_aligned(whole, unit) and shifted(whole.first, 1, unit) == whole.after
        days = [whole.first] if is_one else []
    else:
        ends = [period, whole] if precision == "day" else [whole]
        days = {
            ">=": [period.first],
            ">": [period.first - timedelta(1)],
            "<=": [one.last for one in ends],
            "<": [one.after for one in ends],
        }.get(literal.role, [])
        days = days if _is_aligned(whole, precision) else []
    return [day.isoformat()[: TEXT_LENGTH[precision]] for day in days]


def _is_aligned(period: Period, unit: Unit) -> bool:
    return all(start_of(day, unit) == day for day in (period.first, period.after))


def _size(period: Period) -> tuple[str, int, bool]:
    return period.rule.unit, period.rule.count, period.rule.kind == "rolling"


def _dated(tree: exp.Expr) -> list[exp.Literal]:
    return [node for node in tree.find_all(exp.Literal) if re.match(YEAR, node.name)]


def _shifts_dates(tree: exp.Expr) -> bool:
    """Whether it works out a date from another, which may then be a bound of the period."""
    for node in _dated(tree):
        if not isinstance(node.find_ancestor(exp.Predicate, exp.Add, exp.Sub), exp.Predicate):
            return True
        if (call := node.find_ancestor(exp.Predicate, exp.Func)) and _is_computed(call):
            return True
    texts = (node.name for node in tree.find_all(exp.Literal))
    return bool(tree.find(*_SHIFTING)) or any(map(_MODIFIER.fullmatch, texts))


def _is_computed(call: exp.Expr) -> bool:
    plain_date = exp.Predicate | exp.Cast | exp.Date | exp.TsOrDsToDate | exp.Timestamp
    return not isinstance(call, plain_date)


def _counts_length(tree: exp.Expr, old: Period, new: Period) -> bool:
    """Whether one of its numbers is the old period's length, as in `LIMIT 31`."""
    numbers = {node.name.partition(".")[0] for node in tree.find_all(exp.Literal) if node.is_number}
    return any(
        before != after and before > 1 and str(before) in numbers
        for before, after in zip(_lengths(old), _lengths(new), strict=True)
    )


def _lengths(period: Period) -> tuple[int, ...]:
    days = (period.after - period.first).days
    return days, days // 7, round(days / 30.4), period.rule.count


def _depends_on_unit(tree: exp.Expr, words: str) -> bool:
    """Whether the question or the query speaks of time elsewhere, as "monthly" or a grouping do."""
    tests = [test for node in _dated(tree) if (test := node.find_ancestor(exp.Predicate))]
    inside = {id(column) for test in tests for column in test.find_all(exp.Column)}
    columns = list(tree.find_all(exp.Column))
    names = {column.name.casefold() for column in columns if id(column) in inside}
    reused = any(c.name.casefold() in names for c in columns if id(c) not in inside)
    said = " ".join([words, *_alias_words(tree)])
    stored = " ".join(w for name in tree.find_all(exp.Identifier) for w in name_words(name.name))
    return reused or bool(time_words(said) or _UNIT.search(said) or _OWN_GRAIN.search(stored))


def _alias_words(tree: exp.Expr) -> list[str]:
    return [word for alias in tree.find_all(exp.Alias) for word in name_words(alias.alias)]


def _has_relative_alias(tree: exp.Expr, old: Period) -> bool:
    return old.is_relative and not _RELATIVE_WORDS.isdisjoint(_alias_words(tree))
