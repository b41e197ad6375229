"""One run of a schedule. No model is called, and nothing is recorded until the rows are there."""

import asyncio
import logging
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from bot.errors import InputError, ThothError
from bot.phases.f7_final import reach
from bot.phases.results import sentence
from bot.phrases import Phrase, phrase
from bot.review.engine import Engine
from bot.schedules.book import Book
from bot.schedules.changes import changes, same_rows
from bot.schedules.schedule import Post, Schedule, Snapshot, local
from bot.schedules.statement import check_schema, guarded, reads
from bot.schedules.store import UnknownSchedule
from bot.store import disk
from bot.store.documents import content_hash
from bot.warehouse.rows import to_json
from bot.workflow.views import Result

log = logging.getLogger(__name__)

_LATE = timedelta(minutes=5)


@dataclass(frozen=True)
class Run:
    outcome: Literal["reported", "condition_not_met", "stopped", "not_due"]
    """`stopped`: the schedule is paused or withdrawn, by this run or before it."""
    schedule: Schedule
    result: Result | None = None
    post: Post | None = None


async def run(engine: Engine, id: str, *, now_anyway: bool = False) -> Run:
    """However many runs were missed, this one stands for them all."""
    book = Book(engine.sessions)
    schedule, now = await asyncio.to_thread(book.current, id), book.clock()
    if (due := schedule.next_run(engine.workspace.zone)) is None:
        return Run("stopped", schedule)
    if due > now and not now_anyway:
        return Run("not_due", schedule)
    reason: Phrase | str
    try:
        with book.store.scratch(id) as scratch:
            result = await _fetch(engine, book, schedule, scratch / "result.csv")
            fetched = _Fetched(schedule, result, scratch / "result.csv", now, due, now_anyway)
            return await asyncio.to_thread(_commit, book, fetched)
    except UnknownSchedule:
        raise
    except ThothError as error:
        reason = error.message
    except Exception as error:
        log.exception("The schedule %s failed", id)
        reason = phrase(
            "Thoth ran into a fault of its own ({kind}). Please tell its admin.",
            kind=type(error).__name__,
        )
    await asyncio.to_thread(book.current, id)
    return Run("stopped", await asyncio.to_thread(book.pause, id, reason))


async def _fetch(engine: Engine, book: Book, schedule: Schedule, csv: Path) -> Result:
    session, tools = await engine.read(schedule.session), engine.tools
    book.check_standing(session, schedule.statement, schedule.channel)
    try:
        query = await guarded(engine, session)
    except InputError as error:
        raise InputError(
            phrase(
                "The query no longer fits the warehouse or its rules: {cause}", cause=error.message
            )
        ) from None
    check_schema(schedule.reads, reads(query))
    keep = engine.workspace.database.max_rows
    export = await tools.warehouse.export(query.text, csv, keep=keep, session=session.id)
    columns, rows = export.rows.columns, tuple(tuple(map(to_json, r)) for r in export.rows.rows)
    vouched = session.state.repeating or session.state.sql_approval
    assert vouched, "its standing was checked"
    return Result(
        columns=columns,
        rows=rows,
        truncated=export.truncated or export.total > len(rows),
        total=export.total,
        csv_truncated=export.truncated,
        sentence=tools.language.say(
            sentence(columns, rows, export.total, export.truncated, tools.language)
        ),
        reach=await reach(tools, query),
        ran_at=tools.now().isoformat(timespec="seconds"),
        approved_by=vouched.actor,
        approved_at=vouched.at.astimezone(engine.workspace.zone).isoformat(),
    )


@dataclass(frozen=True)
class _Fetched:
    seen: Schedule
    result: Result
    csv: Path
    started: datetime
    due: datetime
    asked_for: bool


def _commit(book: Book, fetched: _Fetched) -> Run:
    id, result, data = fetched.seen.id, fetched.result, fetched.result.model_dump_json().encode()
    # The answer may have been retracted while the query ran.
    book.current(id)
    with disk.reporting():
        shot = Snapshot(result=f"{content_hash(data)}.json", csv=f"{content_hash(fetched.csv)}.csv")
    with book.store.locked():
        held = book.store.read(id)
        if held.status != "active":
            return Run("stopped", held)
        if held.covered >= fetched.due and not fetched.asked_for:
            return Run("not_due", held)
        covered = held.covered
        held = held.changed(covered=max(held.covered, fetched.started), last_run=fetched.started)
        previous = _stored(book, id, held.last)
        holds = held.condition.holds(result, _differs(previous, held.last, result, shot))
        if holds is False:
            book.store.write(held)
            return Run("condition_not_met", held, result)
        # One that nobody has tried to post gives way, so that a bot never starts with a burst.
        unsent = next((p for p in held.outbox if p.kind == "result" and not p.tried_at), None)
        post = _post(book, fetched, shot, unsent.before if unsent else held.last, holds is None)
        post = post.model_copy(update={"covers_from": unsent.covers_from if unsent else covered})
        held = held.changed(last=shot)
        if held.channel:
            outbox = (*(other for other in held.outbox if other is not unsent), post)
            held = held.changed(outbox=outbox, sent=held.sent + (unsent is None))
        book.store.write(held, {shot.result: data, shot.csv: fetched.csv})
        return Run("reported", held, result, post)


def _post(
    book: Book, fetched: _Fetched, shot: Snapshot, before: Snapshot | None, unsure: bool
) -> Post:
    language, zone, result = book.sessions.language, book.workspace.zone, fetched.result
    heading, lines = phrase("There is no earlier result to compare with."), []
    if previous := _stored(book, fetched.seen.id, before):
        time = local(datetime.fromisoformat(previous.ran_at), zone)
        heading = phrase("No change since {time}.", time=time)
        if _differs(previous, before, result, shot):
            heading = phrase("Changes since {time}", time=time)
            lines = changes(previous, result, language)
    notes = []
    if fetched.started - fetched.due > _LATE:
        notes.append(
            phrase(
                "This is late: it was due on {time}. It stands for every run missed since then.",
                time=local(fetched.due, zone),
            )
        )
    if unsure:
        notes.append(
            phrase("There were too many rows to check the condition on all, so this was sent.")
        )
    return Post(
        key=secrets.token_hex(8),
        kind="result",
        text=language.say(heading),
        changes=tuple(map(language.say, lines)),
        notes=tuple(map(language.say, notes)),
        shows=shot,
        before=before,
    )


def _stored(book: Book, id: str, shot: Snapshot | None) -> Result | None:
    """A lost copy of the last result costs the comparison, not the run."""
    with suppress(disk.Damaged):
        return book.store.result(id, shot) if shot else None
    return None


def _differs(
    previous: Result | None, before: Snapshot | None, result: Result, shot: Snapshot
) -> bool:
    if previous is None or before is None:
        return True
    if previous.truncated or result.truncated:
        return before.csv != shot.csv
    return not same_rows(previous, result)
