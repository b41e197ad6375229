"""Finds what makes a query depend on the calendar: its dates, its years and the clock."""

import re
from dataclasses import dataclass
from typing import Literal

import sqlglot
from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from bot.sql.syntax.parse import parse
from bot.text.time_words import MONTHS, YEAR

Role = Literal[">=", ">", "<", "<=", "=", "other"]
Precision = Literal["day", "month", "year"]

_DATED = re.compile(rf"(?<!\d){YEAR}(?:[-/.]?\d\d){{0,2}}(?!\d)")
_EPOCH = re.compile(r"1\d{9}(?:\d{3})?")
_ISO = re.compile(r"\d{4}-\d\d(?:-\d\d(?=$|[ T]\d\d:|%$)|(?=-?%$|$))")
_TIME = re.compile(r"[ T](\d\d):(\d\d)[\d:.]*\s*(?P<zone>.*)")
_FIXED_OFFSET = re.compile(r"(?:UTC|GMT)?[+-][0:]*[1-9].*|(?!UTC|GMT)[A-Z]{3,4}")
"""An offset that may be right for only a part of the year."""
_CLOCK_WORDS = {"current_date", "current_timestamp", "localtimestamp", "sysdate"}
_CLOCK_CALLS = {"now", "today", "curdate", "getdate", "utc_date", "utc_timestamp"}
_YEAR_OF = re.compile(r"(?<![a-z])(?:year|yr|anno|yyyy)(?![a-z])|'%Y'|, 1, 4\)", re.I)
_PART_OF = re.compile(
    r"(?<![a-z])(?:month|quarter|week|year|day|mese|trimestre|settimana|anno|giorno|mm|yy|doy"
    r"|periodo?|dayofmonth|dayofyear|weekofyear)(?![a-z])|(?-i:%[mcdeyjWVU])",
    re.I,
)
_NO_PART = re.compile(r"day_?of_?week|count\(|diff\(", re.I)
_TRUNCATED = re.compile(r"(?:trunc\('?|'start of )(week|month|quarter|year)", re.I)
_MONTH_NAME = re.compile(
    rf"(?:{'|'.join(MONTHS)}|may|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|q[1-4])", re.I
)
_ROLES: dict[type[exp.Expr], tuple[Role, Role]] = {
    exp.GTE: (">=", "<="),
    exp.GT: (">", "<"),
    exp.LT: ("<", ">"),
    exp.LTE: ("<=", ">="),
}
"""The role of a literal on the right of the operator, and of one on its left."""
_MARK = 7_770_000_000_000_000


@dataclass(frozen=True)
class DateLiteral:
    token: Token
    value: str
    """The date without its time of day."""
    precision: Precision | None
    """None if it looks like a date, but is not written in a way that can be moved."""
    role: Role
    """How a column is compared with it."""
    stands_for: str | None = None
    """The unit that it equals as a whole: its precision, or what the column is truncated to."""
    hour: int = 0
    """Of its time of day. 0 at either end of the day."""


@dataclass(frozen=True)
class Calendar:
    literals: tuple[DateLiteral, ...]
    reads_clock: bool
    fixes_a_part: bool
    """It picks a month, a week or the like by its number or name, as `month(d) = 1` does."""
    compares_numbers: bool
    labels: tuple[str, ...]
    """The words and numbers in its names and strings."""
    divisors: frozenset[float]
    factors: frozenset[float]
    """The numbers that it multiplies or divides, or gives a name to."""


def calendar_of(sql: str, dialect: str) -> Calendar:
    tokens = sqlglot.tokenize(sql, dialect)
    dated = [token for token in tokens if _is_dated(token)]
    # The parser does not keep every literal's place in the text, so each is given a number.
    marked = sql
    for n, token in reversed(list(enumerate(dated))):
        mark = str(_MARK + n) if token.token_type == TokenType.NUMBER else f"'{_MARK + n}'"
        marked = marked[: token.start] + mark + marked[token.end + 1 :]
    tree = parse(marked, dialect)
    nodes = list(tree.find_all(exp.Literal))
    by_text, marks = (
        {node.name: node for node in nodes},
        {str(_MARK + n) for n in range(len(dated))},
    )
    own = [node for node in nodes if node.name not in marks]
    texts = [*tree.find_all(exp.Identifier), *(node for node in own if node.is_string)]
    labels = " ".join(text.name for text in texts)
    numbers = [(float(n.name), _operation(n)) for n in own if re.fullmatch(r"\d+\.?\d*", n.name)]
    return Calendar(
        tuple(_literal(t, by_text.get(str(_MARK + n)), dialect) for n, t in enumerate(dated)),
        any(map(_reads_clock, tokens, [*tokens[1:], tokens[0]])),
        any(_fixes_a_part(node, dialect) for node in own),
        any(node.is_number and isinstance(node.parent, exp.Predicate) for node in nodes),
        tuple(re.findall(r"q[1-4]|[^\W\d_]+|\d+", labels.casefold())),
        frozenset(number for number, use in numbers if use == "divisor"),
        frozenset(number for number, use in numbers if use),
    )


def _operation(node: exp.Expr) -> Literal["divisor", "factor", ""]:
    while isinstance(node.parent, exp.Paren | exp.Cast):
        node = node.parent
    if isinstance(node.parent, exp.Div | exp.IntDiv | exp.SafeDivide):
        return "divisor" if node.arg_key == "expression" else "factor"
    return "factor" if isinstance(node.parent, exp.Mul | exp.Alias) else ""


def _is_dated(token: Token) -> bool:
    if token.token_type == TokenType.NUMBER:
        return bool(_DATED.fullmatch(token.text) or _EPOCH.fullmatch(token.text))
    return token.token_type.name.endswith("STRING") and bool(_DATED.search(token.text))


def _reads_clock(token: Token, following: Token) -> bool:
    word = token.text.lower()
    if token.token_type == TokenType.STRING:
        return word == "now"
    return word in _CLOCK_WORDS or (word in _CLOCK_CALLS and following.text == "(")


def _literal(token: Token, node: exp.Expr | None, dialect: str) -> DateLiteral:
    role, other = _comparison(node) if node else ("other", None)
    time = _TIME.match(token.text, 10)
    if time and _FIXED_OFFSET.fullmatch(time["zone"]):
        return DateLiteral(token, token.text, None, role)
    if found := _ISO.match(token.text):
        if role == "<" and token.text[found.end() + 1 :].startswith("23:59"):
            role = "<="
        precision: Precision = "day" if len(found[0]) == 10 else "month"
        cut = _TRUNCATED.search(other.sql(dialect)) if other and role == "=" else None
        unit = cut[1].lower() if cut else precision
        hour = int(time[1]) if time and time.group(1, 2) != ("23", "59") else 0
        return DateLiteral(token, found[0], precision, role, unit, hour)
    # A bare 2025 could as well be a price, so it is a year only beside one.
    if re.fullmatch(YEAR, token.text) and other and _YEAR_OF.search(other.sql(dialect)):
        return DateLiteral(token, token.text, "year", role, "year")
    if role == "=" and re.fullmatch(rf"{YEAR}-?%", token.text):
        return DateLiteral(token, token.text[:4], "year", role, "year")
    return DateLiteral(token, token.text, None, role)


def _comparison(node: exp.Expr) -> tuple[Role, exp.Expr | None]:
    """How the literal is compared, and with what."""
    while node.parent and not isinstance(node.parent, exp.Predicate | exp.Query | exp.If):
        node = node.parent
    test, is_left = node.parent, node.arg_key == "this"
    if isinstance(test, exp.Between) and not is_left:
        return ">=" if node.arg_key == "low" else "<=", test.this
    if isinstance(test, exp.In) and not is_left:
        return "=", test.this
    if isinstance(test, exp.Binary):
        role: Role = "=" if isinstance(test, exp.EQ | exp.Like) else "other"
        roles = _ROLES.get(type(test), (role, role))
        return roles[is_left], test.right if is_left else test.left
    return "other", None


def _fixes_a_part(node: exp.Literal, dialect: str) -> bool:
    if node.is_string and _MONTH_NAME.fullmatch(node.name):
        return True
    if not (isinstance(node.parent, exp.Predicate) and re.fullmatch(r"\d[\d/.-]*", node.name)):
        return False
    other = _comparison(node)[1]
    text = other.sql(dialect) if other else ""
    return bool(_PART_OF.search(text)) and not _NO_PART.search(text)
