"""Rewrites another dialect's syntax in a draft's text, where it can mean only one thing.

Each function returns the text after one change and a note of it, or None.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue
from bot.sql.dialects import Dialect, dialect_of
from bot.sql.dialects.base import TO_CHAR_CODES
from bot.sql.syntax.generate import write
from bot.sql.syntax.parse import tokenise

RepairedText = tuple[str, Phrase]

_DEPTH = {T.L_PAREN: 1, T.R_PAREN: -1}
_STRING = r"'(?:[^']|'')*'"
_DATE_UNITS = ("year", "quarter", "month", "day", "hour")
_PERIOD_STARTS = {"year": "%Y-01-01", "month": "%Y-%m-01", "day": "%Y-%m-%d"}
_SAME_EVERYWHERE = {
    **dict.fromkeys([("now", 0), ("getdate", 0), ("sysdate", 0)], "CURRENT_TIMESTAMP"),
    **dict.fromkeys([("curdate", 0), ("today", 0)], "CURRENT_DATE"),
    **dict.fromkeys([("ifnull", 2), ("isnull", 2), ("nvl", 2)], "COALESCE({}, {})"),
    **dict.fromkeys([("iif", 3), ("iff", 3)], "CASE WHEN {} THEN {} ELSE {} END"),
    ("len", 1): "LENGTH({})",
    ("lcase", 1): "LOWER({})",
    ("ucase", 1): "UPPER({})",
    ("average", 1): "AVG({})",
    ("left", 2): "SUBSTR({}, 1, {})",
}


def replacement_note(old: str, new: str) -> Phrase:
    return phrase("Wrote {new} for {old}, as this database needs.", old=old, new=new)


def quotes(text: str, catalogue: Catalogue) -> RepairedText | None:
    """Replaces foreign quotes in a refused text, or quotes a table's name that has spaces."""
    dialect = dialect_of(catalogue.dialect)
    spaced = sorted((t.name for t in catalogue.tables if " " in t.name), key=len, reverse=True)
    patterns = [r"[‘“](?P<text>[^’”\n]*)[’”]"]
    patterns += [rf"(?<=\s)(?P<name>{re.escape(name)})\b" for name in spaced]
    if not dialect.accepts_foreign_quotes:
        patterns += [r"`(?P<name>[^`\n]+)`", r"(?<![\w\])])\[(?P<name>[^\W\d][\w ]*)\]"]

    def requote(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return found[0]
        word = found[found.lastgroup]
        if found.lastgroup == "name" or (found[0][0] == "“" and _is_name(found, catalogue)):
            return dialect.quoted(word)
        return write(exp.Literal.string(word), dialect.name)

    for pattern in patterns:
        repaired = re.sub(rf'{_STRING}|"[^"]*"|{pattern}', requote, text, flags=re.I)
        if repaired != text:
            return repaired, phrase("Changed the quotation marks to those of this database.")
    return None


def _is_name(found: re.Match[str], catalogue: Catalogue) -> bool:
    """Whether curly double quotes stand around a name rather than a text."""
    word, text = found["text"], found.string
    if re.search(r"(=|<>|\b(I?LIKE|THEN|ELSE)|\bIN\s*\([^()]*)\s*$", text[: found.start()], re.I):
        return False
    given = re.search(rf"\bAS\s+{re.escape(found[0])}", text, re.I)
    return bool(given or catalogue.named(word) or any(t.column(word) for t in catalogue.tables))


def quoted_columns(text: str, catalogue: Catalogue) -> RepairedText | None:
    """Requotes a column's name in double quotes, where the engine would read it as text."""
    dialect = dialect_of(catalogue.dialect)
    if not dialect.double_quotes_are_text:
        return None
    tokens = tokenise(text, dialect.name)
    tables = [table for token in tokens for table in catalogue.named(token.text)]
    places = (T.SELECT, T.DISTINCT, T.WHERE, T.ON, T.GROUP_BY, T.ORDER_BY, T.DOT, T.FROM, T.JOIN)
    listing = reading = False
    for before, token in pairwise(tokens):
        if before.token_type in (*places, T.L_PAREN, T.AND, T.OR):
            listing = (
                before.token_type != T.L_PAREN
                or "IN" not in text[: before.start].upper().split()[-1:]
            )
            reading = before.token_type in (T.FROM, T.JOIN) or (
                reading and before.token_type == T.DOT
            )
        # Anywhere else a table's name is a label, as in a UNION of counts.
        is_table = reading or text[token.end + 1 : token.end + 2] == "."
        named = any(table.column(token.text) for table in tables) or (
            is_table and catalogue.named(token.text)
        )
        placed = before.token_type in (*places, T.AND, T.OR, T.COMMA, T.L_PAREN) and listing
        if text[token.start] == '"' and named and placed:
            new = write(dialect.identifier(token.text), dialect.name)
            return _replaced(text, token, token, new), replacement_note(f'"{token.text}"', new)
    return None


def top(text: str, catalogue: Catalogue) -> RepairedText | None:
    tokens = tokenise(text, catalogue.dialect)
    for at, token in enumerate(tokens[1:], 1):
        found = re.match(r"TOP\s*(?:\(\s*(\d+)\s*\)|\s(\d+)\b)\s*", text[token.start :], re.I)
        if not found or tokens[at - 1].token_type not in (T.SELECT, T.DISTINCT):
            continue
        rest = _same_level(tokens, at)
        before = {t.token_type for t in _same_level(tokens[at::-1], 0, backwards=True)}
        blockers = {T.UNION, T.EXCEPT, T.INTERSECT, T.LIMIT} & (
            before | {t.token_type for t in rest}
        )
        if blockers or re.match(r"PERCENT|WITH\s+TIES", text[token.start + found.end() :], re.I):
            return None
        number, end = found[1] or found[2], rest[-1].end + 1
        body = text[token.start + found.end() : end]
        repaired = f"{text[: token.start]}{body} LIMIT {number}{text[end:]}"
        return repaired, replacement_note(f"TOP {number}", f"LIMIT {number}")
    return None


def function(text: str, name: str, dialect: str) -> RepairedText | None:
    """Replaces the first call of a function that the dialect lacks."""
    tokens = tokenise(text, dialect)
    for at, token in enumerate(tokens[:-1]):
        if token.text.lower() != name or tokens[at + 1].token_type != T.L_PAREN:
            continue
        inside = _same_level(tokens, at + 2)
        end = tokens.index(inside[-1]) + 1 if inside else at + 2
        commas = (tokens.index(t) for t in inside if t.token_type in (T.COMMA, T.FROM))
        # From token to token: a comment at an argument's end would comment out what follows it.
        arguments = [
            text[tokens[a + 1].start : tokens[b - 1].end + 1]
            for a, b in pairwise([at + 1, *commas, end])
        ]
        new = _translation(name, arguments if inside else [], dialect_of(dialect))
        closing = tokens[end]
        old = " ".join(text[token.start : closing.end + 1].split())
        return (_replaced(text, token, closing, new), replacement_note(old, new)) if new else None
    return None


def _translation(name: str, arguments: list[str], dialect: Dialect) -> str | None:
    if name == "left" and arguments and arguments[-1].startswith("-"):
        return None  # it counts from the end, which SUBSTR's length does not
    if template := _SAME_EVERYWHERE.get((name, len(arguments))):
        return template.format(*arguments)
    if len(arguments) == 1 and name in _DATE_UNITS:
        return _date_part(name, arguments[0], dialect)
    if len(arguments) != 2:
        return None
    first, second = arguments
    unit = first.strip("'").lower()
    if name in ("extract", "date_part", "datepart"):
        return _date_part(unit, second, dialect)
    if name == "date_trunc" and unit in _PERIOD_STARTS:
        return dialect.format_date(_PERIOD_STARTS[unit], second)
    if name in ("strftime", "date_format", "to_char"):
        pattern, value = (first, second) if first.startswith(("'%", '"%')) else (second, first)
        for code, letters in TO_CHAR_CODES.items():
            pattern = re.sub(letters, code, pattern, flags=re.I) if name == "to_char" else pattern
        if re.fullmatch(r"""(['"])(%[Ymd]|[-/. ])+\1""", pattern):
            return dialect.format_date(pattern[1:-1], value)
    if name == "group_concat" and dialect.string_agg and re.fullmatch(_STRING, second):
        distinct = "DISTINCT " if re.match(r"DISTINCT\b", first, re.I) else ""
        value = first[len(distinct.strip()) :]
        return dialect.string_agg.format(distinct=distinct, value=value, separator=second)
    return None


def _date_part(unit: str, value: str, dialect: Dialect) -> str | None:
    kinds = {token.token_type for token in tokenise(value, dialect.name)}
    if dialect.dates_are_text and T.DASH in kinds and T.INTERVAL not in kinds:
        return None  # a part of a span of time, which would be taken for a date
    return dialect.date_part(unit, value) if unit in _DATE_UNITS else None


def _same_level(tokens: Sequence[Token], start: int, *, backwards: bool = False) -> list[Token]:
    """The tokens from `start` to the bracket or `;` that ends their level, less nested ones."""
    found, depth = [], 0
    for token in tokens[start:]:
        depth += _DEPTH.get(token.token_type, 0) * (-1 if backwards else 1)
        if depth < 0 or token.token_type == T.SEMICOLON:
            break
        if depth == 0:
            found.append(token)
    return found


def _replaced(text: str, first: Token, last: Token, new: str) -> str:
    return text[: first.start] + new + text[last.end + 1 :]
