"""Reads assumptions that are stored as English sentences into typed records.

Format-1 ledgers hold such sentences, and so may a memory file. No other module parses them.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from bot.workflow.assumptions import (
    AllRows,
    Assumption,
    Assumptions,
    ColumnMeaning,
    DateColumn,
    DateRange,
    Definition,
    FreeText,
    IncludedTable,
    JoinMeaning,
    RowFilter,
    ValueMeaning,
)

_PART = r'(?:\w+|(?:"[^"]*")+|(?:`[^`]*`)+|\[[^]]*])'
_NAME = rf"{_PART}(?:\.{_PART})*"
_JOIN = rf"(?P<join>{_NAME} = {_NAME}(?: AND {_NAME} = {_NAME})*)"
_TERM = r'"(?P<term>.{1,200}?)"'
_SENTENCES: tuple[tuple[type[Assumption], str], ...] = (
    (ColumnMeaning, rf"{_TERM} refers to (?P<column>{_NAME})(?:\. Join on {_JOIN})?\.?"),
    (ValueMeaning, rf"{_TERM} means (?:{_JOIN} AND )?(?P<condition>{_NAME} = '(?s:.*)')\.?"),
    (DateColumn, rf"Use (?P<column>{_NAME}) for dates and periods(?:\. Join on {_JOIN})?\.?"),
    (JoinMeaning, rf"{_TERM} means (?P<table>{_NAME})\. Join on {_JOIN}\.?"),
    (IncludedTable, rf"{_TERM} includes the rows of (?P<table>{_NAME})\.?"),
    (RowFilter, r"Keep only rows where (?P<condition>.+)\."),
    (AllRows, r"Do not filter on (?P<column>.+?)\.?"),
    (DateRange, rf"{_TERM} means >= '(?P<first>.{{10}})' and < '(?P<after>.{{10}})'\.?"),
    (FreeText, rf"{_TERM} means: (?P<text>(?s:.+))"),
    (
        Definition,
        rf"{_TERM} means (?P<name>.+?) \((?P<columns>[^()]+\.[^()]+)\)\.(?: (?P<text>(?s:.*\S)))?",
    ),
    (Definition, rf"{_TERM} means (?P<name>.+?): (?P<text>.*)\."),
)
_NEXT_SENTENCE = re.compile(r'\n(?=".{1,200}?" (?:means|refers|includes))')
"""Where the sentence of a checklist's next reading starts."""


@lru_cache(maxsize=10_000)
def from_sentences(text: str) -> Assumptions:
    """The records for an instruction. Whatever has no known wording is kept as free text."""
    return tuple(map(_from_sentence, _NEXT_SENTENCE.split(text))) if text else ()


def _from_sentence(sentence: str) -> Assumption:
    for record, pattern in _SENTENCES:
        if found := re.fullmatch(pattern, sentence):
            fields = {name: text for name, text in found.groupdict().items() if text}
            if "columns" in fields:
                fields["columns"] = fields["columns"].split(", ")
            with suppress(ValueError):  # a date that does not exist
                return record.model_validate(fields)
    return FreeText(text=sentence)


def lift_format_1(entry_type: object, data: dict[str, Any]) -> dict[str, Any]:
    """A copy of a format-1 record's `data` in the current format."""
    if entry_type in ("concept_clarified", "memory_applied"):
        return _meaning(data)
    if entry_type == "session_opened" and (inherited := data.get("inherited")):
        return {**data, "inherited": {**inherited, **_each(inherited, "meanings", _meaning)}}
    if entry_type == "document_proposed" and (facts := dict(data.get("facts", {}))):
        facts |= _each(facts, "choices", _reading)
        facts |= _each(facts, "ambiguities", lambda a: {**a, **_each(a, "readings", _reading)})
        if sentences := facts.pop("instructions", None):
            facts["assumptions"] = _dumped(*sentences)
        return {**data, "facts": facts}
    return data


def _each(parent: dict[str, Any], key: str, lift: Callable[[Any], object]) -> dict[str, Any]:
    return {key: [lift(item) for item in parent[key]]} if key in parent else {}


def _reading(fields: dict[str, Any]) -> dict[str, Any]:
    others = {key: value for key, value in fields.items() if key != "instruction"}
    return {"assumptions": _dumped(fields.get("instruction", "")), **others}


def _meaning(fields: dict[str, Any]) -> dict[str, Any]:
    return {"format_1_text": fields.get("instruction", ""), **_reading(fields)}


def _dumped(*texts: str) -> list[dict[str, Any]]:
    return [one.model_dump(mode="json") for text in texts for one in from_sentences(text)]
