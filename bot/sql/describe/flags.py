"""Recognises negations, and the many ways to test a column that holds yes or no."""

from __future__ import annotations

import re

from sqlglot import exp

from bot.phrases import Value, phrase
from bot.sql.describe.labels import spoken
from bot.sql.describe.words import Words

EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_FLAG = re.compile(r"(is|has|was|flag|flg|fl) (.+)|(.+) (?:flag|flg|yn)")
_TRUTH = dict.fromkeys(("1", "t", "true", "y", "yes", "s", "si"), True)
_TRUTH |= dict.fromkeys(("0", "f", "false", "n", "no"), False)


def positive(words: Words, node: exp.Expr) -> tuple[exp.Expr, bool]:
    """A condition without its NOTs, and whether they, or its own operator, negate it."""
    negated, node = False, words.see(node)
    while isinstance(node, exp.Not):
        negated, node = not negated, words.see(node.this)
    return node, negated != bool(
        node.args.get("negate") or isinstance(node, exp.NEQ | exp.NullSafeNEQ)
    )


def flag_of(words: Words, node: exp.Expr) -> exp.Column | None:
    """The column, if a value is one that holds yes or no."""
    node = words.see(node)
    if not isinstance(node, exp.Column):
        return None
    stored, behind = words.query.column_of(node), words.outline.definition(node)
    typed = (stored and "bool" in stored.type.lower()) or isinstance(behind, exp.Predicate)
    return node if typed or _FLAG.fullmatch(spoken(node.name)) else None


def flag_test(words: Words, node: exp.Expr) -> tuple[exp.Column, bool, bool] | None:
    """A flag, the value that a condition asks of it, and whether a missing one passes."""
    test, negated = positive(words, node)
    if isinstance(test, exp.Or) and not negated:
        for one, other in ((test.left, test.right), (test.right, test.left)):
            empty, not_empty = positive(words, other)
            if isinstance(empty, exp.Is) and isinstance(empty.expression, exp.Null):
                found = flag_test(words, one)
                if found and not not_empty and found[0] == words.see(empty.this):
                    return found[0], found[1], True
    subject, wanted = test, True
    if isinstance(test, (exp.Is, *EQUALITIES)):
        subject, truth = words.see(test.this), _truth(test.expression)
        if truth is None:
            return None
        wanted = truth
    missing = negated and isinstance(test, exp.Is | exp.NullSafeEQ | exp.NullSafeNEQ)
    if isinstance(subject, exp.Coalesce) and len(subject.expressions) == 1:
        missing = _truth(subject.expressions[0]) == (wanted != negated)
        subject = words.see(subject.this)
    alone = isinstance(test, exp.Column) or isinstance(test.expression, exp.Boolean)
    flag = flag_of(words, subject) or (subject if alone else None)
    return (flag, wanted != negated, missing) if isinstance(flag, exp.Column) else None


def _truth(node: exp.Expr) -> bool | None:
    if isinstance(node, exp.Boolean):
        return bool(node.this)
    return _TRUTH.get(node.name.lower()) if isinstance(node, exp.Literal) else None


def flag_words(column: exp.Column) -> tuple[str, str]:
    """The verb of a flag's name, if any, and the rest: “has” and “discount”."""
    found = _FLAG.fullmatch(name := spoken(column.name))
    return (found[1] or "", found[2] or found[3]) if found else ("", name)


def flag_clause(words: Words, column: exp.Column, wanted: bool, missing: bool) -> Value:
    verb, flag = flag_words(column)
    table = words.query.table_of(column)
    thing = words.names.in_role(words.names.thing(table), column) if table else phrase("the row")
    if missing:
        words.note(phrase("rows that do not say whether they are {flag} count too", flag=flag))
    if verb == "has":
        if wanted:
            return phrase("{thing} has {flag}", thing=thing, flag=flag)
        return phrase("{thing} has no {flag}", thing=thing, flag=flag)
    if wanted:
        return phrase("{thing} is marked {flag}", thing=thing, flag=flag)
    return phrase("{thing} is not marked {flag}", thing=thing, flag=flag)
