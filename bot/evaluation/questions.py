"""Question sets: a JSON-lines file, or a team's own finalized sessions."""

import json
import random
from collections.abc import Collection, Sequence
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError, field_validator

from bot.errors import InputError
from bot.files.text import read_text
from bot.review.session_service import SessionService
from bot.store.index import Filter

_FILE_LIMIT = 50_000_000


class EvalQuestion(BaseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True):
    id: str = Field(min_length=1)
    db: str = Field("", pattern=r"^(\w[\w .-]*)?$")
    question: str = Field(min_length=1)
    gold: tuple[str, ...]
    """Any of these is right. None at all means that the data cannot answer."""
    evidence: str = ""
    setup: tuple[str, ...] = ()
    """Statements to run on a copy of a SQLite database first."""

    @field_validator("gold", mode="before")
    @classmethod
    def _one_query_is_a_list(cls, gold: object) -> object:
        return [gold] if isinstance(gold, str) else gold

    @property
    def text(self) -> str:
        return f"{self.question} {self.evidence}".strip()


def read_questions(path: Path) -> list[EvalQuestion]:
    found: dict[str, EvalQuestion] = {}
    for number, line in enumerate(read_text(path, "question set", _FILE_LIMIT).split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            question = EvalQuestion.model_validate(json.loads(line.strip()))
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"])) or "the line"
            raise InputError(f"{place}: {key}: {fault['msg']}.") from None
        except (ValueError, RecursionError):
            raise InputError(f"{place} is not JSON. Put one whole object on each line.") from None
        if found.setdefault(question.id, question) is not question:
            raise InputError(f"{place} repeats the id {question.id!r}. Give each its own.")
    return list(found.values())


async def from_sessions(service: SessionService) -> list[EvalQuestion]:
    """Returns each finalized question as it was agreed, with the approved SQL as its gold."""
    found = []
    for listed in await service.listing.find(Filter(archived=None)):
        if listed.status != "finalized" or listed.damaged:
            continue
        session = await service.read(listed.id)
        state, agreed = session.state, session.state.facts("rewrite")
        if session.sql and not (state.retracted or state.flagged):
            found.append(
                EvalQuestion(
                    id=session.id,
                    question=agreed.question or state.opening.question,
                    evidence=" ".join(agreed.instructions),
                    gold=(session.sql,),
                )
            )
    return found


def choose(
    questions: Sequence[EvalQuestion],
    *,
    databases: Collection[str] = (),
    ids: Collection[str] = (),
    unanswerable: bool = False,
    sample: int | None = None,
    seed: int = 0,
) -> list[EvalQuestion]:
    """Filters and samples questions, and sorts them by database to suit a model's prefix cache."""
    if unknown := set(databases) - {question.db for question in questions}:
        raise InputError(f"No question is about the database {min(unknown)!r}. Check --db.")
    if unknown := set(ids) - {question.id for question in questions}:
        raise InputError(f"No question has the id {min(unknown)!r}. Check --id.")
    kept = [
        question
        for question in sorted(questions, key=lambda question: question.id)
        if (not databases or question.db in databases) and not (unanswerable and question.gold)
        if not ids or question.id in ids
    ]
    if not kept:
        raise InputError("There are no questions to run.")
    if sample is not None and sample < len(kept):
        kept = random.Random(seed).sample(kept, sample)
    return sorted(kept, key=lambda question: (question.db, question.setup, question.id))
