"""Applies the edits of one or more readings to a draft's SQL."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.syntax.generate import regenerate
from bot.workflow.drafts import SqlEdit

_TOKEN = re.compile(r"'(?:[^']|'')*'|\w+|\S")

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
