"""Wordings for conditions on a part of a text, such as LIKE."""

from __future__ import annotations

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.labels import text_value
from bot.sql.describe.words import Words
from bot.sql.dialects import dialect_of


def like(words: Words, node: exp.Like | exp.ILike, negated: bool) -> Value:
    value, pattern = words.value(node.this), words.core(node.expression)
    if len(columns := list(node.this.find_all(exp.Column))) == 1:
        column = words.see(columns[0])
        if isinstance(column, exp.Column) and words.say(value) == words.say(words.column(column)):
            value = words.column(column, in_full=True)
    pattern = pattern.this if isinstance(pattern, exp.Lower | exp.Upper) else pattern
    if isinstance(node, exp.ILike) or dialect_of(words.query.catalogue.dialect).like_ignores_case:
        words.note(phrase("letter case makes no difference in {value}", value=value))
    pieces = [piece for piece in pattern.name.split("%") if piece] if pattern.is_string else []
    if (
        not pieces
        or "__" in pattern.name
        or (pieces[1:] and pattern.name[:: len(pattern.name) - 1] != "%%")
    ):
        return _fits(value, words.value(pattern), negated)
    text = text_value(pieces[0])
    for piece in pieces[1:]:
        text = words.say(phrase("{first} and then {next}", first=text, next=text_value(piece)))
    return _contains(value, text, pattern.name[0] == "%", pattern.name[-1] == "%")[negated]


def _contains(value: Value, text: Value, before: bool, after: bool) -> tuple[Phrase, Phrase]:
    """That a value has a text with or without something before and after it, and the opposite."""
    values = {"value": value, "text": text}
    if before and after:
        return (
            phrase("{value} contains {text}", **values),
            phrase("{value} does not contain {text}", **values),
        )
    if after:
        return (
            phrase("{value} starts with {text}", **values),
            phrase("{value} does not start with {text}", **values),
        )
    if before:
        return (
            phrase("{value} ends with {text}", **values),
            phrase("{value} does not end with {text}", **values),
        )
    return (
        phrase("{left} is {right}", left=value, right=text),
        phrase("{left} is not {right}", left=value, right=text),
    )


def text_test(words: Words, node: exp.Expr, negated: bool) -> Value:
    value, text = words.value(node.this), words.value(node.expression)
    if isinstance(node, exp.Contains | exp.StartsWith | exp.EndsWith):
        before, after = not isinstance(node, exp.StartsWith), not isinstance(node, exp.EndsWith)
        return _contains(value, text, before, after)[negated]
    return _fits(value, text, negated)


def _fits(value: Value, pattern: Value, negated: bool) -> Phrase:
    if negated:
        return phrase("{value} does not fit the pattern {pattern}", value=value, pattern=pattern)
    return phrase("{value} fits the pattern {pattern}", value=value, pattern=pattern)
