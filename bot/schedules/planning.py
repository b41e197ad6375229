"""Making a schedule, and taking a paused one up again. Both guard the statement first."""

import asyncio

from bot.errors import InputError
from bot.phrases import Phrase, phrase
from bot.review.engine import Engine
from bot.review.session import Session
from bot.schedules.book import Book
from bot.schedules.conditions import Condition
from bot.schedules.schedule import Schedule, Snapshot
from bot.schedules.statement import fixed_dates, guarded, reads
from bot.schedules.timing import Timing
from bot.workflow.permissions import Actor
from bot.workflow.records import digest
from bot.workflow.views import Result
from bot.workflow.works import current


def approved_result(engine: Engine, session: Session, actor: Actor) -> Result:
    """What this person would be scheduling, if they may. It blocks."""
    engine.sessions.rules.check_ask(actor)
    engine.sessions.rules.check_manage(actor, session.state)
    if session.state.sql_approval:
        Book(engine.sessions).check_standing(session, session.state.hash_of("draft"), None)
        if result := session.result:
            return result
    raise InputError(phrase("Only an approved query with a result can be scheduled."))


def caveat(engine: Engine, session: Session) -> Phrase | None:
    return fixed_dates(session, engine.workspace, engine.tools.warehouse.dialect)


async def add(
    engine: Engine,
    session: Session,
    actor: Actor,
    timing: Timing,
    condition: Condition,
    channel: str | None,
) -> tuple[Schedule, bool]:
    """With whether it is new."""
    book, statement = Book(engine.sessions), session.state.hash_of("draft")
    await asyncio.to_thread(approved_result, engine, session, actor)
    book.check_standing(session, statement, channel)
    run = current(session.state, "run")
    assert run and statement, "there is a result"
    first = Snapshot(result=run.attachments["result"], csv=run.attachments["result.csv"])
    warning, now = await asyncio.to_thread(caveat, engine, session), book.clock()
    schedule = Schedule(
        id="r" + digest(session.id, statement, timing.text, condition.text, channel)[:10],
        workspace=engine.workspace.name,
        session=session.id,
        statement=statement,
        question=session.manifest.question,
        owner=actor.id,
        channel=channel,
        when=timing.text,
        condition=condition,
        caveat=warning and engine.language.say(warning),
        created_at=now,
        reads=reads(await guarded(engine, session)),
        covered=now,
        last=first,
    )
    files = {first.result: await asyncio.to_thread(session.files.read, first.result)}
    return await asyncio.to_thread(book.create, schedule, files)


async def resume(engine: Engine, id: str, actor: Actor) -> Schedule:
    """Accepts the schema as it is now. If a run was missed, one late run follows."""
    book = Book(engine.sessions)
    schedule = await asyncio.to_thread(book.current, id)
    book.check_manage(actor, schedule)
    if schedule.status == "withdrawn":
        raise InputError(
            phrase("This schedule is withdrawn for good. {reason}", reason=schedule.reason or "")
        )
    session = await engine.read(schedule.session)
    book.check_standing(session, schedule.statement, schedule.channel)
    query = await guarded(engine, session)
    return await asyncio.to_thread(book.reactivate, id, actor, reads(query))
