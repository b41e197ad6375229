"""A memory, which is one thing that a team has settled, and the schema of its file."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from bot.config.workspace import VerifiedAnswer
from bot.workflow.assumptions import Assumptions, instruction
from bot.workflow.records import Frozen, digest
from bot.workflow.upcast import from_sentences

VERSION: Literal[2] = 2
TEXT_LIMIT = 7000
"""Room for a follow-up together with the question that it follows."""

Kind = Literal["meaning", "filter", "join", "query", "note"]
Line = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]

_DEFINITION = re.compile(
    r"""^(?:by\s+|per\s+)?(?P<term>[\w\s"“”«»'‘’-]{1,50}?)"""
    r"(?:\s*[=:]|,?\s+(?:always\s+)?(?:means?|we mean|is|are|refers? to|stands for|excludes?"
    r"|includes?|significa(?:no)?|vuol dire|indica(?:no)?|si intende|intendiamo|è|sono"
    r"|esclud(?:e|ono)|includ(?:e|ono))\s)",
    re.I,
)
_ARTICLE = re.compile(r"^(?:(?:an?|the|our|il|lo|la|i|gli|le|un[oa]?|nostr[oaie])\s+|l['’])+", re.I)
_LONGEST_TERM = 4


class Mark(Frozen):
    """Who did something to a memory, and when."""

    by: str = ""
    at: datetime | None = None
    reason: str = ""

    @field_validator("at", mode="before")
    @classmethod
    def _parse_time(cls, written: object) -> datetime | None:
        try:
            at = datetime.fromisoformat(str(written).strip()) if written else None
        except ValueError:
            raise ValueError("write the date as 2026-03-31 or 2026-03-31T09:30:00Z") from None
        return at if at is None or at.tzinfo else at.replace(tzinfo=UTC)


class MemorySource(Frozen):
    session: str = ""
    question: Line = ""
    link: str = ""
    """The address of the session's thread."""
    by_reviewer: bool = False
    """The workspace named reviewers when the SQL was approved."""
    warned: bool | None = None
    """The query had a warning. None if that was not recorded."""
    corrected: bool = False
    """Someone's correction or edit went into the query, so it answers more than its question."""


class Memory(Frozen):
    version: Literal[1, 2] = VERSION
    id: str = Field("", exclude=True)
    """The file's name without its suffix."""
    kind: Kind = "note"
    text: Line = Field(min_length=1, max_length=TEXT_LIMIT)
    """The fact, as people read it. For a query, its question."""
    term: Line = ""
    """The word that it defines."""
    rule: str = ""
    """A sentence for the model, from a person or from version 1. It replaces `assumptions`."""
    assumptions: Assumptions = Field((), validate_default=True)
    """What it assumes, where that is more than `text`."""
    columns: tuple[Line, ...] = ()
    """What it depends on, as `table.column` or `table`."""
    instead_of: tuple[Line, ...] = ()
    """The columns of the readings that were not chosen."""
    agreed: tuple[Line, ...] = ()
    """The meanings and corrections under which a query was approved."""
    sql: str = ""
    stored_values: bool = False
    """It quotes values that came from the warehouse rather than from a person."""
    owner: str = ""
    private_to: str = ""
    """The conversation that it must not leave, until its owner shares it."""
    approved: Mark = Mark()
    source: MemorySource = MemorySource()
    shared: Mark | None = None
    certified: Mark | None = None
    retired: Mark | None = None

    @field_validator("shared", "certified", "retired", mode="before")
    @classmethod
    def _yes_or_no(cls, mark: object) -> object:
        answers: dict[str, object] = {"true": {}, "yes": {}, "false": None, "no": None}
        return answers.get(str(mark).casefold(), mark)

    @field_validator("assumptions")
    @classmethod
    def _from_rule(cls, stored: Assumptions, info: ValidationInfo) -> Assumptions:
        return from_sentences(info.data.get("rule", "").strip()) or stored

    @field_serializer("rule")
    def _as_rule(self, _: str) -> str:
        return instruction(*self.assumptions)

    @model_validator(mode="after")
    def _check_complete(self) -> Self:
        if not self.text:
            raise ValueError("`text` is empty")
        if (self.kind == "query") != bool(self.sql.strip()):
            raise ValueError("`kind: query` and `sql` go together")
        return self

    @property
    def assumed(self) -> Assumptions:
        """What holds when it is applied: its `assumptions`, or else its `text`."""
        return self.assumptions or from_sentences(self.text)

    @property
    def subject(self) -> str:
        """The word that it defines, whether or not the file says so."""
        return self.term or ("" if self.kind in ("query", "filter") else defined_term(self.text))

    def reaches(self, person: str, private_channel: str | None) -> bool:
        """Whether it may be shown here. A private one only to its owner, in its conversation."""
        return not self.private_to or (person, private_channel) == (self.owner, self.private_to)


@lru_cache(maxsize=10_000)
def defined_term(text: str) -> str:
    """The short term that a text defines, if any: “Revenue” for “Revenue means net sales”."""
    found = _DEFINITION.match(text)
    term = _ARTICLE.sub("", found["term"]).strip(" \"“”«»'‘’") if found else ""
    return term if term[:1].isalpha() and len(term.split()) <= _LONGEST_TERM else ""


def answer_id(answer: VerifiedAnswer) -> str:
    """Changes with the question or the SQL, so that an edited answer is another answer."""
    return "answer-" + digest(answer.question.split(), answer.sql.split())[:10]


def as_memory(answer: VerifiedAnswer) -> Memory:
    text = answer.question[:TEXT_LIMIT]
    return Memory(id=answer_id(answer), kind="query", text=text, sql=answer.sql)
