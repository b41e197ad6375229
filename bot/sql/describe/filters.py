"""The facts about which rows one step keeps: its periods, filters and joins."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.conditions import may_be_missing, meaning
from bot.sql.describe.date_operations import is_now
from bot.sql.describe.dates import is_open_end, written_date
from bot.sql.describe.flags import flag_test, flag_words, positive
from bot.sql.describe.joins import is_minor_link, is_plain_link
from bot.sql.describe.labels import event_of, spoken
from bot.sql.describe.outline import SelectScope, is_link, is_outer
from bot.sql.describe.periods import period_statement, periods
from bot.sql.describe.subqueries import (
    looks_up_key,
    membership_statement,
    with_conditions,
    with_or_without,
)
from bot.sql.describe.windows import averages_middle, keeps_middle, rank_filter, sort_keys
from bot.sql.describe.words import Fact, Kind, Words, either
from bot.sql.syntax.navigate import clause, conjuncts, in_join, source_of, sources

_STATUS = re.compile(r"\b(status|state|stato)\b")
_STATE = re.compile(
    r"[A-Za-z]+(ed|ing|ive)|paid|unpaid|open|void|draft|test|[a-z]+[aiu]t[aeio]", re.I
)
_ENDS = re.compile(r"\b(to|until|end|ends|ended|fine|al)\b")


def row_facts(words: Words, select: exp.Select) -> list[Fact]:
    """What decides the rows that reach the step's figures, in the order in which it applies."""
    scope = words.outline.scope(select)
    conditions = list(scope.conditions)
    facts = [fact for join in scope.joins for fact in _join(words, *join, scope, conditions)]
    found: list[Fact] = []
    while conditions:
        ranks = [at for at, condition in enumerate(conditions) if words.outline.ranks(condition)]
        end = (ranks[0] or 1) if ranks else len(conditions)
        found += condition_facts(words, conditions[:end])
        del conditions[:end]
    for inner in scope.deduplicated:
        things = words.rows(inner)
        found.append(_fact(words, "filter", phrase("duplicate {things} count once", things=things)))
        alike = [words.value(output) for output in inner.selects]
        words.note(phrase("duplicates are rows with the same {values}", values=alike))
    return found + facts


def condition_facts(words: Words, conditions: list[exp.Expr]) -> list[Fact]:
    rest = list(conditions)
    facts = list(_validity(words, rest))
    for period in periods(words, rest):
        words.context.dates.append(period.date)
        said, things = (
            words.say(period_statement(words, period)),
            words.say(words.owner(period.date)),
        )
        facts.append(Fact("period", said, things if said.startswith(f"{things} ") else ""))
        _remove(rest, *period.conditions)
    return facts + [fact for condition in rest if (fact := _condition(words, condition))]


def _fact(words: Words, kind: Kind, text: Value) -> Fact:
    return Fact(kind, words.say(text))


def _remove(conditions: list[exp.Expr], *said: exp.Expr) -> None:
    conditions[:] = [c for c in conditions if all(c is not other for other in said)]


def _condition(words: Words, node: exp.Expr) -> Fact | None:
    if node == exp.true() or (
        isinstance(node, exp.EQ) and node.left == node.right and node.left.is_number
    ):
        return None
    if said := rank_filter(words, node):
        return _fact(words, "pick", said)
    if window := keeps_middle(words, node):
        keys = sort_keys(words, window.args["order"].expressions)
        averages = (node.parent_select or node).find_all(exp.Avg)
        kind: Kind = "note" if any(averages_middle(words, call) for call in averages) else "pick"
        return _fact(words, kind, phrase("the middle one or two by {keys}", keys=keys))
    if is_plain_link(words, node):
        return _link(words, node)
    if is_minor_link(words, node):
        return _fact(words, "note", _matched(words.clause(node)))
    if said := _statement(words, node):
        return _fact(words, "filter", said)
    _note_missing(words, node)
    if in_join(node) and is_link(node):
        return _fact(words, "match", _matched(words.clause(node)))
    return _fact(words, "condition", words.clause(node))


def _matched(condition: Value) -> Phrase:
    return phrase("matched where {condition}", condition=condition)


def _link(words: Words, node: exp.Expr) -> Fact | None:
    one, other = words.see(node.this), words.see(node.expression)
    left, right = words.owner(one), words.owner(other)
    if left == right or not (isinstance(left, str) and isinstance(right, str)):
        return None
    said = phrase("{left} with {right}, by {key}", left=left, right=right, key=words.key(one))
    return _fact(words, "link", said)


def _statement(words: Words, node: exp.Expr) -> Value | None:
    """A condition in the words that people have for it, such as “cancelled orders left out”."""
    test, negated = positive(words, node)
    if isinstance(test, exp.Exists) or (isinstance(test, exp.In) and clause(test, "query")):
        return membership_statement(words, test, negated)
    lookup = test.expression if isinstance(test, exp.EQ | exp.NEQ) else None
    if isinstance(lookup, exp.Subquery) and looks_up_key(words, test.this, lookup):
        return membership_statement(words, test, negated)
    if flag := flag_test(words, node):
        return _flag_statement(words, *flag)
    column = words.see(test.this) if isinstance(test.this, exp.Expr) else test
    if not _is_stored(words, column):
        return None
    open_end = isinstance(test, exp.EQ | exp.NEQ) and is_open_end(words, test.expression)
    if open_end or (isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)):
        if state := event_of(column.name):
            return _in_state(words, column, state, kept=negated)
        if _ENDS.search(spoken(column.name)) and words.outline.is_date(column) and not negated:
            return phrase("only current {things}", things=words.owner(column))
    elif negated and isinstance(test, exp.EQ | exp.NEQ | exp.In):
        options = test.expressions if isinstance(test, exp.In) else [test.expression]
        states = [meaning(words, column, o) or (o.name if o.is_string else "") for o in options]
        if _STATUS.search(spoken(column.name)) and states and all(map(_STATE.fullmatch, states)):
            _note_missing(words, node)
            return _in_state(words, column, either(words, states), kept=False)
    return None


def _flag_statement(words: Words, column: exp.Column, wanted: bool, missing: bool) -> Value | None:
    verb, state = flag_words(column)
    if verb == "has" or " " in state or not _is_stored(words, column):
        return None
    if missing == wanted and (missing or may_be_missing(words, column)):
        words.note(
            phrase("rows that do not say whether they are {flag} count too", flag=state)
            if missing
            else phrase("rows that do not say whether they are {flag} are left out", flag=state)
        )
    return _in_state(words, column, state, kept=wanted)


def _is_stored(words: Words, column: exp.Expr) -> bool:
    """Whether a value is a column of a table that the step reads once."""
    if not isinstance(column, exp.Column):
        return False
    return bool(words.query.table_of(column)) and words.names.in_role("", column) == ""


def _in_state(words: Words, column: exp.Expr, state: Value, *, kept: bool) -> Phrase:
    if kept:
        return phrase("only {state} {things}", state=state, things=words.owner(column))
    return phrase("{state} {things} left out", state=state, things=words.owner(column))


def _note_missing(words: Words, node: exp.Expr) -> None:
    test, negated = positive(words, node)
    excludes = negated and isinstance(test, exp.NEQ | exp.EQ | exp.In | exp.Like | exp.ILike)
    if excludes and may_be_missing(words, column := words.see(test.this)):
        value = words.value(column)
        words.note(phrase("rows where {value} is missing are left out too", value=value))


def _ordering(words: Words, node: exp.Expr) -> tuple[exp.Expr, exp.Expr, bool] | None:
    """The earlier and the later side of a comparison, and whether they may be equal.

    A later side that is allowed to be missing counts too.
    """
    node, optional = words.see(node), None
    if isinstance(node, exp.Or):
        empty, node = sorted(map(words.see, (node.left, node.right)), key=lambda n: n.key != "is")
        if not isinstance(empty.expression, exp.Null) or positive(words, empty)[1]:
            return None
        optional = words.see(empty.this)
    if not isinstance(node, exp.LT | exp.LTE | exp.GT | exp.GTE):
        return None
    earlier, later = map(words.see, (node.left, node.right)[:: 1 if node.key[0] == "l" else -1])
    if isinstance(later, exp.Coalesce) and all(is_open_end(words, v) for v in later.expressions):
        later = words.see(later.this)
    return (earlier, later, node.key.endswith("e")) if optional in (None, later) else None


def _validity(words: Words, conditions: list[exp.Expr]) -> Iterator[Fact]:
    """Words and removes each pair such as `valid_from <= day AND valid_to > day`."""
    ordered = [(c, *found) for c in conditions if (found := _ordering(words, c))]
    for (first, start, day, from_start), (second, same_day, end, to_end) in permutations(
        ordered, 2
    ):
        if day != same_day or not (_is_stored(words, start) and _is_stored(words, end)):
            continue
        if start.text("table") != end.text("table") or not _ENDS.search(spoken(end.name)):
            continue
        if not words.outline.is_date(start) or all(first is not c for c in conditions):
            continue
        moment = words.outline.dated(day)
        shifted = any(change.unit != "day" or change.count for change in moment.changes)
        said, things = words.value(day if shifted else moment.base), words.owner(start)
        if not from_start:
            words.note(phrase("a row is not yet valid on the day that it starts"))
        if to_end:
            words.note(phrase("a row is still valid on the day that it ends"))
        else:
            words.note(phrase("a row is no longer valid on the day that it ends"))
        _remove(conditions, first, second)
        if written_date(moment.base) and not shifted:
            yield _fact(words, "period", phrase("{things} valid on {day}", things=things, day=said))
        elif is_now(moment.base) and not shifted:
            yield _fact(words, "period", phrase("only current {things}", things=things))
        else:
            yield _fact(words, "filter", phrase("{things} as of {date}", things=things, date=said))


def _join(
    words: Words, source: exp.Expr, join: exp.Join, scope: SelectScope, conditions: list[exp.Expr]
) -> Iterator[Fact]:
    """What a join does beyond an inner join's conditions. It removes those that it words."""
    on, select = conjuncts(clause(join, "on")), source.parent_select or source
    body = words.outline.body(source)
    step = words.step(body) if body and not words.outline.merges(body) else None
    if not is_outer(join):
        if step:
            words.context.mentioned.discard(id(body))
        if not on and _is_unlinked(words, source, scope):
            said = phrase("every row is paired with all {things}", things=words.source(source))
            yield _fact(words, "filter", said)
        return
    right = phrase("rows of {step}", step=step) if step else words.source(source)
    partners = [
        c for condition in on for c in condition.find_all(exp.Column) if c.table != source.alias
    ]
    left = words.source((partners and source_of(partners[0])) or sources(select)[0])
    absent = next((c for c in conditions if _tests_absence(words, c, source, on)), None)
    if absent or join.is_semi_or_anti_join:
        _remove(conditions, *filter(None, [absent]))
        rows = with_conditions(words, right, on)
        yield _fact(words, "filter", with_or_without(left, rows, join.kind != "SEMI"))
        return
    for fact in condition_facts(words, on):
        if fact.kind in ("link", "note", "match"):
            yield fact
        elif fact.kind == "condition":
            yield _fact(
                words,
                "filter",
                phrase("{things} count only where {condition}", things=right, condition=fact.text),
            )
        else:
            yield _fact(
                words, "filter", phrase("for {things}: {filter}", things=right, filter=fact.text)
            )
    for kept, other, side in ((left, right, "LEFT"), (right, left, "RIGHT")):
        if join.side in (side, "FULL"):
            words.note(phrase("{kept} with no {other} are kept", kept=kept, other=other))


def _is_unlinked(words: Words, source: exp.Expr, scope: SelectScope) -> bool:
    body = words.outline.body(source)
    if not (body or words.query.table_of(source)) or isinstance(source, exp.Lateral):
        return False
    if body and not clause(body, "group"):  # Such a step is usually there for its one row.
        return False
    tables = ({c.table for c in condition.find_all(exp.Column)} for condition in scope.conditions)
    return not any(source.alias in named and len(named) > 1 for named in tables)


def _tests_absence(words: Words, node: exp.Expr, source: exp.Expr, on: list[exp.Expr]) -> bool:
    """Whether a condition keeps only the rows for which an outer join found nothing."""
    if not (isinstance(node, exp.Is) and isinstance(node.expression, exp.Null)):
        return False
    column = node.this
    if (
        node.args.get("negate")
        or not isinstance(column, exp.Column)
        or source_of(column) is not source
    ):
        return False
    joined = any(column in (c.this, c.expression) for c in on if isinstance(c, exp.EQ))
    table = words.query.table_of(column)
    is_key = table is not None and words.names.target(column) is table
    return joined or is_key or (table is not None and not may_be_missing(words, column))
