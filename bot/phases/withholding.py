"""Keeps a stored value that a one-tap fix put into the query out of later prompts.

Where `send_values` is off, the model goes on seeing the spelling that the fix replaced, and code
applies the fix to whatever it writes.
"""

from collections.abc import Mapping

from sqlglot import exp

from bot.phases.bench import Bench
from bot.sql.query import Query
from bot.workflow.state import REPEAT, State


def respelled(state: State) -> dict[str, str]:
    """Each literal that came from the data, with the one that it replaced."""
    earlier = state.opening.inherited
    inherited = earlier.respelled if earlier else {}
    return {**inherited, **state.facts(REPEAT).respelled, **state.facts("draft").respelled}


def respelling(before: Query, after: Query) -> dict[str, str]:
    """What a fix of one value changed."""
    old, new = _literals(before), _literals(after)
    replaced = [text for text in old if old.count(text) > new.count(text)]
    return {text: replaced[0] for text in new if text not in old and replaced}


def hide(bench: Bench, text: str) -> str:
    return _swapped(text, _withheld(bench))


def restore(bench: Bench, sql: str) -> str:
    return _swapped(sql, {written: stored for stored, written in _withheld(bench).items()})


def _withheld(bench: Bench) -> dict[str, str]:
    return {} if bench.tools.workspace.database.send_values else respelled(bench.state)


def _swapped(text: str, pairs: Mapping[str, str]) -> str:
    for old, new in pairs.items():
        text = text.replace(old, new)
    return text


def _literals(query: Query) -> list[str]:
    found = query.tree.find_all(exp.Literal)
    texts = (exp.Literal.string(literal.name) for literal in found if literal.is_string)
    return [text.sql(query.catalogue.dialect) for text in texts]
