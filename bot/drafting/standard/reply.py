"""The one shape in which a capable model replies: look-ups, a draft, or why it cannot answer.

The classes have no docstrings, which would be sent with the schema. `instructions` explains the
fields. Every field is optional, and common slips of form are read as they were meant.
"""

import re
from typing import Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from bot.sql.repair.extract import extract

Kind = Literal["meaning", "rows", "date"]

_STATEMENT = re.compile(r"[(\s]*(?:SELECT|WITH)\b|\s*(?:--|/\*)", re.IGNORECASE)


class Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, given: object) -> object:
        """Drops what is null, false or empty, and reads an item as a list, and lines as a text."""
        if not isinstance(given, dict):
            return given
        kept = {key: v for key, v in given.items() if v is not None and v is not False and v != ""}
        for name in kept.keys() & cls.model_fields.keys():
            items = kept[name] if isinstance(kept[name], list) else [kept[name]]
            wanted = cls.model_fields[name].annotation
            if wanted == list[str]:
                kept[name] = items  # a filter's value may well be false or empty
            elif get_origin(wanted) is list:
                kept[name] = [item for item in items if not _is_blank(item)]
            elif wanted is str and all(isinstance(item, str) for item in items):
                kept[name] = "\n".join(items)
        return kept


def _is_blank(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value is False or value == ""


class WantedLookup(Lenient):
    purpose: str = ""
    sql: str


class Replacement(Lenient):
    old: str = ""
    new: str = ""


class OfferedReading(Lenient):
    label: str = ""
    columns: list[str] = []
    rule: str = ""
    edits: list[Replacement] = []


class OfferedAssumption(Lenient):
    term: str = ""
    kind: Kind = "meaning"
    question: str = ""
    readings: list[OfferedReading] = []
    several_can_hold: bool = False
    must_ask: bool = False

    @field_validator("kind", mode="before")
    @classmethod
    def _known_kind(cls, kind: object) -> object:
        return lower if (lower := str(kind).lower()) in get_args(Kind) else "meaning"


class OfferedLabel(Lenient):
    name: str = ""
    label: str = ""
    unit: str = ""


class DraftReply(Lenient):
    plan: str = ""
    lookups: list[WantedLookup] = []
    tables: list[str] = []
    sql: str = ""
    assumptions: list[OfferedAssumption] = []
    labels: list[OfferedLabel] = []
    title: str = ""
    restated: str = ""
    cannot_answer: str = ""
    nearest_question: str = ""

    @field_validator("lookups", mode="before")
    @classmethod
    def _bare_statements(cls, lookups: list[object]) -> list[object]:
        """Reads a statement without a purpose, and leaves out a purpose without a statement."""
        return [
            {"sql": item} if isinstance(item, str) else item
            for item in lookups
            if not (isinstance(item, dict) and _is_blank({**item, "purpose": None}))
        ]

    @field_validator("labels", mode="before")
    @classmethod
    def _labels_by_name(cls, labels: list[object]) -> list[object]:
        """Reads `{"total": "Total"}` too, and leaves out what cannot be a label."""
        found = [item for item in labels if isinstance(item, dict)]
        if len(found) != 1 or {"name", "label"} <= found[0].keys():
            return [*found]
        return [
            {"name": name, **(said if isinstance(said, dict) else {"label": str(said)})}
            for name, said in found[0].items()
            if not _is_blank(said)
        ]

    @model_validator(mode="after")
    def _no_query_beside_a_decline(self) -> Self:
        """Drops a filler such as "N/A" in place of the query."""
        if self.cannot_answer and not re.search(r"\b(?:select|from)\b", self.sql, re.IGNORECASE):
            self.sql = ""
        return self

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Reads a reply that is only a query."""
        sql = extract(text)
        if not _STATEMENT.match(sql):
            raise ValueError("it is not one valid JSON object")
        return cls(sql=sql)

    def as_turn(self) -> str:
        """The reply as the conversation quotes it."""
        return self.model_dump_json(exclude_defaults=True)
