"""Applies the edits of one or more readings to a draft's SQL."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise, takewhile

from sqlglot import exp

from bot.drafting.standard.reply import OfferedAssumption, OfferedReading
from bot.sql.query import Query
from bot.sql.syntax.generate import regenerate
from bot.workflow.drafts import SqlEdit

_TOKEN = re.compile(r"'(?:[^']|'')*'|\w+|\S")
_MOST_CONTEXT = 6

_Change = tuple[int, int, str]
"""The start and end of a passage, and the text that replaces it."""


def edited(sql: str, edits: Iterable[SqlEdit]) -> str | None:
    """Returns the SQL with all edits made at once, or None if one has no place or two overlap."""
    changes: list[_Change] = []
    for edit in edits:
        if not (found := list(_changes(sql, edit))):
            return None
        changes += found
    ordered = sorted(dict.fromkeys(changes), key=lambda change: change[:2])
    if any(before[1] > after[0] for before, after in pairwise(ordered)):
        return None
    for start, end, text in reversed(ordered):
        sql = sql[:start] + text + sql[end:]
    return sql


def followed_first(offered: OfferedAssumption, sql: str) -> list[OfferedReading]:
    """Returns the readings, led by one that needs no edits if the first one's change the SQL."""
    readings = offered.readings
    unedited = next((reading for reading in readings if not reading.edits), None)
    if unedited is None:
        return readings
    changed = edited(sql, (SqlEdit(old=edit.old, new=edit.new) for edit in readings[0].edits))
    if not changed or _TOKEN.findall(changed) == _TOKEN.findall(sql):
        return readings
    return [unedited, *(reading for reading in readings if reading is not unedited)]


def _changes(sql: str, edit: SqlEdit) -> Iterator[_Change]:
    """Finds each occurrence, whatever its spacing, and narrows it to the part that differs."""
    old, new = _TOKEN.findall(edit.old), list(_TOKEN.finditer(edit.new))
    if not old:
        yield 0, len(sql), edit.new
        return
    words = [token[0] for token in new]
    head = _shared(old, words)
    tail = _shared(old[head:][::-1], words[head:][::-1])
    first = new[head - 1].end() if head else 0
    text = edit.new[first : new[-tail].start() if tail else None]
    tokens = list(_TOKEN.finditer(sql))
    written, wanted = [_folded(token[0]) for token in tokens], list(map(_folded, old))
    at = 0
    while at + len(old) <= len(tokens):
        if written[at : at + len(old)] != wanted:
            at += 1
            continue
        start = tokens[at + head - 1].end() if head else tokens[at].start()
        at += len(old)
        yield start, tokens[at - tail].start() if tail else tokens[at - 1].end(), text


def same_change(before: str, after: str, sql: str) -> tuple[SqlEdit, ...]:
    """Returns the edits that do to `sql` what turns `before` into `after`. Empty if in doubt."""
    old, new = list(_TOKEN.finditer(before)), list(_TOKEN.finditer(after))
    ours, theirs, target = (list(map(_folded, _TOKEN.findall(t))) for t in (before, after, sql))
    if ours.count("select") != target.count("select"):
        return ()
    edits = []
    for tag, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        # A use of the passage that is new in `sql` would be left as it is.
        if i < j and _count(ours[i:j], ours) != _count(ours[i:j], target):
            return ()
        spans = ((max(i - n, 0), min(j + n, len(ours))) for n in range(i == j, _MOST_CONTEXT))
        start, end = next(((a, b) for a, b in spans if _count(ours[a:b], ours) == 1), (0, 0))
        if start == end or _count(ours[start:end], target) != 1:
            return ()
        parts = _passage(old[start:i]), _passage(new[k:m]), _passage(old[j:end])
        edits.append(SqlEdit(old=_passage(old[start:end]), new=_joined(parts, new, k, m)))
    return tuple(edits)


def _passage(tokens: list[re.Match[str]]) -> str:
    return tokens[0].string[tokens[0].start() : tokens[-1].end()] if tokens else ""


def _joined(parts: tuple[str, str, str], tokens: list[re.Match[str]], first: int, end: int) -> str:
    """Puts a new passage between its neighbours, spaced as it was, so that `>=` stays whole."""
    left, right = (
        " " * (not 0 < at < len(tokens) or tokens[at - 1].end() < tokens[at].start())
        for at in (first, end)
    )
    return f"{parts[0]}{left}{parts[1]}{right}{parts[2]}".strip()


def _count(passage: list[str], tokens: list[str]) -> int:
    return sum(tokens[at : at + len(passage)] == passage for at in range(len(tokens)))


def _shared(one: list[str], other: list[str]) -> int:
    """How many tokens both lists begin with."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _folded(token: str) -> str:
    return token if token.startswith("'") else token.casefold()


def without_true(query: Query) -> str:
    """Returns the query's text without the TRUE that an edit left in place of a condition."""
    tree = query.tree.copy()
    for node in reversed(list(tree.find_all(exp.And, exp.Where, exp.Having))):
        if isinstance(node, exp.And):
            if _is_true(node.left) or _is_true(node.right):
                node.replace(node.right if _is_true(node.left) else node.left)
        elif _is_true(node.this):
            parent = node.parent
            if isinstance(parent, exp.Filter):
                parent.replace(parent.this)
            else:
                node.pop()
    return query.text if tree == query.tree else regenerate(tree, query.catalogue.dialect)


def _is_true(condition: exp.Expr) -> bool:
    return condition.unnest() == exp.true()
