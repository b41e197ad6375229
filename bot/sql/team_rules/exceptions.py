"""Tells whether a question asks for the very rows that a rule removes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from sqlglot import exp

from bot.sql.checks.analysis.expressions import negated
from bot.sql.checks.asked import NamedValue
from bot.sql.team_rules.bind import BoundRule
from bot.text.tokens import EQUIVALENT, STOP_WORDS, name_stems, name_words, plain, stem, terms

_PLAIN_WORDS = frozenset(
    [
        "is",
        "has",
        "was",
        "flag",
        "at",
        "on",
        "date",
        "id",
        "code",
        "type",
        "kind",
        "status",
        "state",
        "st",
        "stato",
        "tipo",
        "email",
        "name",
        "com",
        "org",
        "net",
        "never",
        "always",
        "not",
        "don",
        "doesn",
        "t",
        "count",
        "counts",
        "counted",
        "exclude",
        "excluded",
        "leave",
        "left",
        "out",
        "ignore",
        "only",
        "row",
        "rows",
        "mai",
        "sempre",
        "non",
        "contare",
        "conta",
        "contano",
        "escludi",
        "escludere",
        "solo",
    ]
)
_INCLUDES = re.compile(
    r"\b(includ\w+|incl|inclus[aeio]|compres[aeio]|even|also|too|as well|anche|only|solo|just)\b"
)
_ADDS_BEFORE = re.compile(
    r"\b(includ(e|ing|i|endo)|incl|inclus[aeio]|compres[aeio]|also count|anche)"
    r"( (the|all|our|i|gli|le|quell[ei]))*$"
)
_ADDS_AFTER = re.compile(r"(too|as well|included|inclus[aeio]|compres[aeio])\b")
_LINKING = {"are", "is", "were", "was", "got", "been", "have", "di", "sono", "stati", "state"}
_LEAVES_OUT_BEFORE = re.compile(
    r"\b(not?|t|never|without|except|excl|exclud\w+|ignor\w+|omit\w*|remov\w+|drop|skip|out|leave|"
    r"leaving|minus|less|net of|other than|apart from|"
    r"non|mai|senza|tranne|eccetto|esclu\w+|togli\w*)\b"
)
_LEAVES_OUT_AFTER = re.compile(r"\b(not|t|never|excluded|out|removed|aside|non|esclus[aeio])\b")
_SETS_RULES_ASIDE = re.compile(
    r"\b(ignor\w+|without|senza) (the |any |all |le |la )?(team (s )?)?(rules?|regol[ae])\b"
)
_ABOUT_THE_KEPT = re.compile(r".*\b(only|solo|soltanto)\b")
_JOINING = ("and", "or", "e", "o")
_CLAUSE_ENDS = re.compile(r"[.;,:?!()]\s|\b(?:but|ma)\b")
_BEFORE, _AFTER = 5, 4


@dataclass(frozen=True)
class Mention:
    """Words that may ask for the rows that a rule removes."""

    words: str
    is_plain: bool
    """Whether they can hardly mean anything else, as “including test accounts” cannot."""


def asked_otherwise(
    rule: BoundRule, texts: Sequence[str], values: Sequence[NamedValue], *, is_tested: bool
) -> Mention | None:
    """The words with which people may ask for rows that the rule removes.

    Of `texts`, the last that speaks of those rows decides. `values` are the stored values that
    the question names. `is_tested` says that the query has a condition on the rule's columns.
    """
    tables = {word for _, name in rule.owners for word in name_stems(name)}
    wanted = _words_for_removed(rule, values, tables)
    for text in reversed(texts):
        if aside := _SETS_RULES_ASIDE.search(said := plain(text)):
            is_denied = _LEAVES_OUT_BEFORE.search(" ".join(said[: aside.start()].split()[-2:]))
            return None if is_denied else Mention(aside[0], is_plain=True)
        for clause in reversed(_CLAUSE_ENDS.split(text)):
            words = plain(clause).split()
            for at in (n for n, word in enumerate(words) if _senses(word) & wanted):
                before = " ".join(words[max(at - _BEFORE, 0) : at])
                after = " ".join(words[at + 1 : at + 1 + _AFTER])
                if _LEAVES_OUT_BEFORE.search(before) or _LEAVES_OUT_AFTER.search(after):
                    return None
                beside = [w for w in words[max(at - 2, 0) : at + 3] if w != words[at]]
                names_rows = any(_senses(word) & tables for word in beside)
                if is_tested or names_rows or _INCLUDES.search(f"{before} {after}"):
                    return Mention(words[at], _is_plain(words, at, tables, is_tested))
    return None


def _is_plain(words: Sequence[str], at: int, tables: set[str], is_tested: bool) -> bool:
    """Whether the word describes the rule's rows, which are then added or picked out."""
    start, end = at, at + 1
    earlier = next((n for n in reversed(range(at)) if words[n] not in _LINKING), None)
    if end < len(words) and (words[end] == "ones" or _senses(words[end]) & tables):
        end += 1
    elif earlier is not None and _senses(words[earlier]) & tables:
        start = earlier
    elif end < len(words) and not _ADDS_AFTER.match(" ".join(words[end:])):
        return False
    if _ADDS_BEFORE.search(" ".join(words[:start])) or _ADDS_AFTER.match(" ".join(words[end:])):
        return True
    return is_tested and end - start > 1


def _senses(word: str) -> set[str]:
    meant = (s for term in terms(word) for s, weight in term.senses.items() if weight >= EQUIVALENT)
    return {stem(word), *meant}


def _words_for_removed(rule: BoundRule, values: Sequence[NamedValue], tables: set[str]) -> set[str]:
    """The stems of words such as "test" or "cancelled"."""

    def is_telling(word: str) -> bool:
        is_plain = word in STOP_WORDS or word in _PLAIN_WORDS or stem(word) in tables
        return len(word) > 1 and not (is_plain or word.isdigit())

    listing = (test for test in rule.condition.find_all(exp.EQ, exp.In) if not negated(test))
    listed = (node for test in listing for node in test.find_all(exp.Literal))
    kept = {node.name for node in listed if node.is_string}
    # Where the condition lists what counts, any other value of its column is removed.
    own = {(rule.table.name, name) for name in rule.columns if kept}
    others = (v.words for v in values if any((s.table, s.column) in own for s in v.stored))
    words = plain(" ".join([*_in_condition(rule), *others])).split()
    if not _ABOUT_THE_KEPT.match(plain(rule.why)):
        # A reason names the removed rows first, as in "QA and staff accounts are not customers".
        reason = dropwhile(lambda word: not is_telling(word), plain(rule.why).split())
        words += takewhile(lambda word: is_telling(word) or word in _JOINING, reason)
    return set(map(stem, filter(is_telling, words))) - set(map(stem, plain(" ".join(kept)).split()))


def _in_condition(rule: BoundRule) -> Iterator[str]:
    """The values that the condition rules out, and the flags that must be off or empty."""
    for column in rule.condition.find_all(exp.Column):
        test = column.find_ancestor(exp.Predicate, exp.Not, exp.Where)
        stored = rule.table.column(column.name)
        if stored is None or test is None or isinstance(test, exp.Where):
            continue
        values = [node for node in test.find_all(exp.Literal) if node.is_string or stored.labels]
        if values and negated(test):
            yield from (stored.label_of(value.name) or value.name for value in values)
        elif values and isinstance(test, exp.EQ | exp.In):
            kept = {value.name for value in values}
            yield from (label for code, label in stored.labels if code not in kept)
        elif not values and _is_off(test):
            yield " ".join(name_words(column.name))


def _is_off(test: exp.Expr) -> bool:
    """Whether a test of a flag or a date holds where that is false or missing."""
    if isinstance(test, exp.Not):
        return True
    if not isinstance(test, exp.Is | exp.EQ | exp.NEQ):
        return False
    value = test.expression
    is_nothing = isinstance(value, exp.Null) or value == exp.false() or value.name == "0"
    return is_nothing != negated(test)
