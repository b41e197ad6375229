"""Puts another stored value into a query, where comparing one column is all that it does there."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache

import sqlglot
from rapidfuzz.distance import OSA
from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from bot.catalogue.privacy.gateway import is_named
from bot.memory.date_literals import calendar_of
from bot.memory.period_parameter import has_own_factor
from bot.memory.templates import Words, unwrapped, value_words
from bot.sql.catalogue import Column, Table
from bot.sql.dialects.quoting import literal
from bot.sql.query import Query
from bot.text import vocabulary
from bot.text.tokens import STOP_WORDS, name_words, plain

_STATUS = re.compile(r"status|stato|stage|outcome|esito", re.I)
_NO_VALUE = {"all", "any", "each", "every", "total", "overall", "other", "others", "none", "both"}
_NO_VALUE |= {"tutti", "tutte", "tutto", "ogni", "totale", "altro", "altri", "altre", "nessuno"}
_LEGAL_FORM = re.compile(r" (?:inc|ltd|limited|llc|plc|corp|co|gmbh|ag|bv|sa|s ?p ?a|s ?r ?l)$")
_PREFIX = 4


def compared_column(query: Query, value: str, said: str) -> tuple[Table, Column] | None:
    """The stored column for which the value is a parameter. None if it does anything else.

    `said` is the question, with whatever else accounts for a filter of the query.
    """
    nodes = [n for n in query.resolved.find_all(exp.Literal) if n.is_string and n.name == value]
    places = {query.stored_column(_tested_column(node)) for node in nodes}
    if len(places) != 1 or (place := places.pop()) is None:
        return None
    dialect = query.catalogue.dialect
    if is_named(value, with_values(query.text, dialect, {value: ""})):
        return None
    if echoes(value, (node.name for node in query.tree.find_all(exp.Identifier))):
        return None
    aliases = {word for alias in query.tree.find_all(exp.Alias) for word in name_words(alias.alias)}
    if aliases & _other_names(value) or has_own_factor(calendar_of(query.text, dialect)):
        return None
    tests = query.resolved.find_all(exp.Predicate, exp.Case)
    return place if all(_is_independent(query, test, place, said) for test in tests) else None


def with_values(sql: str, dialect: str, values: Mapping[str, str]) -> str:
    """Replaces whole string literals, and leaves every other character as it is."""
    for token in reversed(sqlglot.tokenize(sql, dialect)):
        if token.token_type == TokenType.STRING and token.text in values:
            sql = sql[: token.start] + literal(values[token.text], dialect) + sql[token.end + 1 :]
    return sql


def stored_as(words: Words, held: Collection[str]) -> str | None:
    """The value that these words name, if the column holds it and in no other spelling."""
    named = [value for value in held if value_words(value) in (words, unwrapped(words))]
    if len(named) != 1:
        return None
    return None if any(_is_variant(named[0], v) for v in held if v != named[0]) else named[0]


def is_plain_word(value: str, question: str) -> bool:
    """Whether the question may use the value's words in their everyday sense, as "all" or "in"."""
    words = plain(value)
    is_code = value.isupper() and len(value) > 1 and re.search(rf"\b{re.escape(value)}\b", question)
    return not words or words in _NO_VALUE or (words in STOP_WORDS and not is_code)


def is_status(column: str) -> bool:
    return bool(_STATUS.search(column))


def echoes(value: str, names: Iterable[str]) -> bool:
    """Whether a name is about the value, as `ship_date` is about “shipped”."""
    wanted = plain(value).split()
    return any(
        all(any(_is_alike(word, own) for own in name_words(name)) for word in wanted)
        for name in names
    )


def _is_alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return one == other or (len(short) >= _PREFIX and long.startswith(short[: _PREFIX + 1]))


def _tested_column(node: exp.Expr) -> exp.Expr | None:
    """What the literal is tested to be equal or unequal to."""
    test = node.parent
    if isinstance(test, exp.In) and node.arg_key == "expressions":
        return test.this if all(isinstance(v, exp.Literal) for v in test.expressions) else None
    if isinstance(test, exp.EQ | exp.NEQ):
        return test.right if node is test.left else test.left
    return None


def _is_independent(query: Query, test: exp.Expr, place: tuple[Table, Column], said: str) -> bool:
    """Whether a condition holds for any value, unlike a country that was added for a city."""
    if isinstance(test, exp.Case):
        return not test.this or all(c.name != place[1].name for c in test.this.find_all(exp.Column))
    if test.find(exp.Select):
        return True
    columns, literals = list(test.find_all(exp.Column)), list(test.find_all(exp.Literal))
    if any(column.name == place[1].name for column in columns):
        return all(_tested_column(node) and is_named(node.name, said) for node in literals)
    if not isinstance(test, exp.EQ | exp.In | exp.Like | exp.ILike):
        return True
    if any(is_status(column.name) for column in columns):
        return True
    compared = [node for node in literals if node.parent is test or _is_cast(node, test)]
    return all(
        is_named(node.name, said) or re.fullmatch(r"[01]|(?:19|20)\d\d(?:-.*|%)?", node.name)
        for node in compared
    )


def _is_cast(node: exp.Expr, test: exp.Expr) -> bool:
    wrapper = node.parent
    return isinstance(wrapper, exp.Cast | exp.Lower | exp.Upper) and wrapper.parent is test


def _is_variant(value: str, other: str) -> bool:
    """Whether `other` may be the same thing: in another case, language or form, or mistyped."""
    words, others = plain(value), plain(other)
    if words.replace(" ", "") == others.replace(" ", "") or others in _other_names(value):
        return True
    if others.startswith(f"{words} ") or _bare(words) == _bare(others):
        return True
    if _abbreviates(value, others) or _abbreviates(other, words):
        return True
    is_word = len(words) >= 5 and not re.search(r"\d|\b\w\b", words)
    return is_word and OSA.distance(words, others, score_cutoff=1) <= 1


def _bare(words: str) -> str:
    """A name without its legal form or plural."""
    return re.sub(r"(?<=\w{3})s$", "", _LEGAL_FORM.sub("", words))


def _abbreviates(short: str, words: str) -> bool:
    initials = "".join(word[0] for word in words.split() if word not in ("of", "and", "the"))
    return short.isupper() and len(initials) > 1 and plain(short).replace(" ", "") == initials


@cache
def _places() -> dict[str, set[str]]:
    groups = [line.split(", ") for line in vocabulary.PLACES.strip().splitlines()]
    return {name: set(group) for group in groups for name in group}


def _other_names(value: str) -> set[str]:
    return _places().get(plain(value), set())
