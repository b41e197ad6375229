"""Finds the question's conditions that the query lacks, and conditions that nobody asked for."""

from collections.abc import Iterator

from sqlglot import exp

from bot.catalogue.profiles import is_key
from bot.small_model import cue_words
from bot.small_model.comparison import Comparison, Mismatch, not_asked, not_followed
from bot.small_model.question import QUOTED, numbers_in
from bot.text.tokens import plain

_SCALES = (1, 0.01, 1e3, 1e6)
"""5% may be written as 0.05, and 5 million in full."""
_RANGES = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_PLAIN = (exp.Column, exp.AggFunc)


def _forms(number: float) -> set[float]:
    """Returns the ways to write a number in a filter: more than 2 may be at least 3."""
    return {number - 1, number + 1, *(number * scale for scale in _SCALES)}


def _numbers(case: Comparison) -> Iterator[Mismatch]:
    written = " ".join(literal.name for literal in case.literals)
    used = {*numbers_in(f"{written} {case.agreed}").values()}
    said = numbers_in(case.question.text)
    said |= {
        word: n for word, n in cue_words.NUMBERS.items() if n > 2 and word in case.cue_text.split()
    }
    for word, number in said.items():
        if not _forms(number) & used and word not in written:
            yield not_followed(word, f"Use {word} in a condition.")
    reads_clock = case.has(exp.CurrentDate, exp.CurrentTimestamp)
    for period in case.periods:
        if str(period.first.year) not in written and not reads_clock:
            yield not_followed(period.term, f"Filter on the dates of {period.term}.")


def _values(case: Comparison) -> Iterator[Mismatch]:
    used = [text for literal in case.literals if (text := plain(literal.name))]
    spellings = {text: {plain(text)} for text in QUOTED.findall(case.question.text)}
    for match in case.values:
        spellings.setdefault(match.text, {plain(match.text)}).add(plain(match.value))
    for text, forms in spellings.items():
        if plain(text) in plain(" ".join(case.question.glossary)):
            continue
        if not any(form in other or other in form.split() for other in used for form in forms):
            yield not_followed(text, f"Filter on '{text}'.")


def _unasked_filters(case: Comparison) -> Iterator[Mismatch]:
    text = f"{case.question.text} {case.agreed}"
    said = {
        *numbers_in(text).values(),
        *filter(None, map(cue_words.NUMBERS.get, case.words.split())),
    }
    numbers = {form for number in said for form in _forms(number)}
    stored = {match.value for match in case.question.matches}
    for literal in case.literals:
        test = literal.parent
        if not isinstance(test, exp.Predicate) or literal.name in stored:
            continue
        place = next(case.read_in([test.this]), None)
        if figures := {*numbers_in(literal.name).values()}:
            # 0 and 1 stand for "no" and "any", except as the key of one row.
            is_row = (
                place and is_key(*place) and type(test) is exp.EQ and type(test.this) is exp.Column
            )
            is_said = bool(figures & numbers) or (not is_row and figures <= {0, 1})
            is_said = is_said or case.allows(cue_words.LARGE) or not isinstance(test.this, _PLAIN)
        else:
            words = [word for word in plain(literal.name).split() if len(word) > 1]
            is_said = not words or any(word[:4] in plain(text) for word in words)
            is_said = is_said or not place or case.mentioned(place[1].name)
        if not is_said:
            yield not_asked(case.written(test), f"Do not filter on {case.written(test.this)}.")
    if case.has(exp.Having) and not (said or case.allows(cue_words.MAY_BOUND)):
        yield not_asked("HAVING", "Do not use HAVING.")


def _negation(case: Comparison) -> Iterator[Mismatch]:
    negates = case.has(exp.Not, exp.NEQ, exp.NullSafeNEQ, exp.Except, exp.Is, exp.Boolean)
    negates = negates or any(node.args.get("negate") for node in case.nodes)
    # A flag that is 'F' or 0 says no as well.
    flagged = any(len(n.name) <= 2 and isinstance(n.parent, exp.EQ) for n in case.literals)
    bounded = case.has(*_RANGES) and case.cue(cue_words.NOT_BEYOND)
    if (words := case.cue(cue_words.NOT)) and not (negates or flagged or bounded):
        yield not_followed(words, "Use NOT IN or !=.")
    excludes = any(
        isinstance(node, exp.Except | exp.NEQ)
        or (isinstance(node, exp.Not) and not isinstance(node.this.unnest(), exp.Is))
        for node in case.nodes
    )
    if excludes and not case.agreed and not case.allows(cue_words.MAY_NEGATE):
        yield not_asked("NOT", "Do not use NOT.")


def _combinations(case: Comparison) -> Iterator[Mismatch]:
    listed = any(isinstance(node, exp.In) and len(node.expressions) > 1 for node in case.nodes)
    offers = listed or case.has(exp.Or, exp.Union, exp.Case)
    if words := case.cue(cue_words.EITHER):
        if not (offers or case.cue(cue_words.NOT)):
            yield not_followed(words, "Use OR.")
    elif (words := case.cue(cue_words.BOTH)) and offers and not case.has(exp.Intersect, exp.Having):
        yield not_followed(words, "Use INTERSECT.")
    searches = case.has(exp.Like, exp.ILike, exp.StrPosition, exp.Substring, exp.RegexpLike)
    if (words := case.cue(cue_words.CONTAINS)) and not searches:
        yield not_followed(words, "Use LIKE.")
    if (words := case.cue(cue_words.COMPARES)) and not case.has(*_RANGES):
        yield not_followed(words, "Compare with > or <.")


IN_ANY_LANGUAGE = (_numbers, _values)
IN_ENGLISH = (_unasked_filters, _negation, _combinations)
