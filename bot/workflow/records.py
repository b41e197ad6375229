"""The lines of a ledger, and the hash chain that ties each to the one before."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, model_validator

from bot.workflow.upcast import lift_format_1

VERSION = 2
THOTH = "thoth"
"""The actor of entries that no person made."""
_LONG_LINE = 8000

DecisionType = Literal[
    "concept_clarified",
    "memory_applied",
    "cte_plan_approved",
    "cte_approved",
    "sql_approved",
    "datamart_requested",
    "phase_approved",
    "phase_skipped",
    "phase_reopened",
]
NoteType = Literal[
    "session_opened",
    "document_proposed",
    "work_failed",
    "work_dropped",
    "retry_requested",
    "choice_assumed",
    "meaning_typed",
    "correction_given",
    "proposal_rejected",
    "repeat_declined",
    "fix_requested",
    "sql_edited",
    "picker_opened",
    "picker_closed",
    "route_changed",
    "gate_handed_over",
    "asker_questioned",
    "asker_answered",
    "session_closed",
    "session_resumed",
    "session_declined",
    "session_finalized",
    "session_retracted",
    "session_flagged",
    "flag_cleared",
    "sharing_agreed",
    "parameters_opened",
]
DECISION_TYPES: tuple[str, ...] = get_args(DecisionType)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Entry(Frozen):
    """The content of a record, before it is numbered and hashed."""

    type: DecisionType | NoteType
    subject: str = ""
    detail: str | None = None
    rationale: str | None = None
    actor: str = THOTH
    phase: str | None = None
    gate_id: str | None = None
    document_hash: str | None = None
    data: dict[str, Any] = Field(default_factory=dict)

    @property
    def is_decision(self) -> bool:
        return self.type in DECISION_TYPES

    @property
    def repeats(self) -> bool:
        """Whether it only cites an approval that was given in another session."""
        return "repeats" in self.data

    @property
    def approves(self) -> bool:
        """Whether it is its actor's own approval. A repeat is, if it changes a closed parameter."""
        is_own = not self.repeats or self.data["repeats"].get("needs_approval", False)
        return self.type.endswith("_approved") and is_own


class Record(Entry):
    v: int
    kind: Literal["decision", "note"]
    seq: int
    at: AwareDatetime
    more: int
    """Lines still to come in the same append. An append counts only when it is whole."""
    prev: str
    hash: str
    """Of the line as it is stored, which for an older `v` is not `data` as it is read."""

    @model_validator(mode="before")
    @classmethod
    def _upcast(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or fields.get("v") != 1:
            return fields
        try:
            return {**fields, "data": lift_format_1(fields.get("type"), fields.get("data", {}))}
        except (AttributeError, TypeError) as error:
            raise ValueError("`data` does not have the shape of format 1") from error


def digest(*values: object) -> str:
    """A hash of plain data that does not depend on the order of keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def seal(entries: Sequence[Entry], after: Record | None, at: AwareDatetime) -> list[Record]:
    """Numbers and hashes the entries of one append."""
    records: list[Record] = []
    for left, entry in zip(reversed(range(len(entries))), entries, strict=True):
        fields = {
            **entry.model_dump(mode="json"),
            "v": VERSION,
            "kind": "decision" if entry.is_decision else "note",
            "seq": after.seq + 1 if after else 1,
            "at": at.isoformat(timespec="seconds"),
            "more": left,
            "prev": after.hash if after else "",
        }
        after = Record.model_validate({**fields, "hash": digest(fields)})
        records.append(after)
    return records


def to_line(record: Record) -> bytes:
    fields = {"v": record.v, "seq": record.seq, **record.model_dump(mode="json")}
    fields["at"] = record.at.isoformat()
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


@dataclass(frozen=True)
class Chain:
    records: tuple[Record, ...]
    """The whole appends before any damage."""
    length: int
    """Their size in bytes. Without damage, what follows is an unfinished append."""
    damage: str | None = None


def read_chain(data: bytes) -> Chain:
    records: list[Record] = []
    whole = length = offset = 0
    # Not splitlines(): text may hold other line separators, which JSON leaves as they are.
    lines = data.split(b"\n")
    for number, line in enumerate(lines, 1):
        offset = min(offset + len(line) + 1, len(data))
        if not line.strip():
            continue
        try:
            records.append(_read_line(line, records[-1] if records else None))
        except ValueError as fault:
            torn = number == len(lines)
            return Chain(tuple(records[:whole]), length, None if torn else f"line {number} {fault}")
        if not records[-1].more:
            whole, length = len(records), offset
    return Chain(tuple(records[:whole]), length)


def _read_line(line: bytes, before: Record | None) -> Record:
    record = _parsed_cached(line) if len(line) < _LONG_LINE else _parsed(line)
    expected = (before.seq + 1, before.hash) if before else (1, "")
    if (record.seq, record.prev) != expected:
        raise ValueError("does not follow the line before: one was removed, moved or changed")
    if (record.type == "session_opened") != (before is None):
        raise ValueError("is out of place: a ledger opens once, in its first line")
    return record


def _parsed(line: bytes) -> Record:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError("is not JSON") from None
    if not isinstance(fields, dict):
        raise ValueError("is not a record")
    if isinstance(fields.get("v"), int) and fields["v"] > VERSION:
        raise ValueError(f"has format version {fields['v']}, which needs a newer Thoth")
    if fields.get("hash") != digest({k: v for k, v in fields.items() if k != "hash"}):
        raise ValueError("was changed: its content does not match its hash")
    try:
        return Record.model_validate(fields)
    except ValidationError as error:
        raise ValueError(f"has an invalid {(*error.errors()[0]['loc'], 'data')[0]}") from None


_parsed_cached = lru_cache(maxsize=512)(_parsed)
"""A ledger is read whole at every step, so its lines are cached by their exact bytes."""
