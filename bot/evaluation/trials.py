"""One question put to one model in one mode, and how it went."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from pydantic import BaseModel

from bot.errors import InputError, OutsideError, SqlError
from bot.evaluation.questions import EvalQuestion
from bot.results.compare import Table, same_rows
from bot.review.service import ReviewService
from bot.sql.syntax.parse import parse
from bot.warehouse.guarded import GuardedSql

Verdict: TypeAlias = Literal["right", "warned", "silent", "failed", "declined"]
"""`warned` is wrong with a warning; `silent` is wrong without one."""


class Ending(BaseModel, frozen=True):
    verdict: Verdict
    sql: str | None = None
    reason: str | None = None
    warnings: tuple[str, ...] = ()
    clarifications: tuple[str, ...] = ()
    retries: int = 0


class Trial(Ending, frozen=True):
    v: Literal[1] = 1
    key: str
    """A hash of all that the trial depends on, so that a resumed run never reuses a stale one."""
    model: str
    mode: str
    id: str
    db: str
    question: str
    answerable: bool
    calls: int
    prompt_tokens: int | None
    completion_tokens: int | None
    model_seconds: float


@dataclass(frozen=True)
class Judge:
    """Knows the gold results, and tells only whether a query gives one of them."""

    service: ReviewService
    gold: tuple[tuple[Table, bool], ...]

    @classmethod
    async def of(cls, service: ReviewService, question: EvalQuestion) -> Self:
        try:
            gold = [await _rows(service, sql) for sql in question.gold]
        except SqlError as error:
            raise InputError(f"The gold SQL of {question.id} does not run: {error}") from None
        return cls(service, tuple(gold))

    async def verdict(self, sql: str) -> Ending:
        try:
            rows, _ = await _rows(self.service, sql)
        except (SqlError, OutsideError) as error:
            await self.service.ping()  # an outage is not the query's failure
            return Ending(verdict="failed", sql=sql, reason=str(error))
        right = any(same_rows(gold, rows, ordered=ordered) for gold, ordered in self.gold)
        return Ending(verdict="right" if right else "silent", sql=sql)


async def _rows(service: ReviewService, sql: str) -> tuple[Table, bool]:
    """A statement's rows, as it is written, and whether it asks for an order."""
    warehouse, database = service.services.warehouse, service.workspace.database
    guarded = GuardedSql(sql, await service.catalogues.catalogue(), database.functions)
    found = await warehouse.run(guarded, purpose="evaluation", max_rows=database.max_export_rows)
    if found.truncated:
        raise SqlError("The result is past the workspace's caps, and so cannot be compared.")
    return found.rows, parse(sql, warehouse.dialect).args.get("order") is not None
