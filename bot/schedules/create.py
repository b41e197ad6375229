"""Making a schedule, and taking a paused one up again. Both guard the statement first."""

import asyncio

from bot.errors import InputError
from bot.memory.shift_dates import Followed
from bot.phrases import phrase
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.schedules import dates
from bot.schedules.conditions import Condition
from bot.schedules.dependencies import approved_views, guarded, reads
from bot.schedules.recurrence import Timing
from bot.schedules.schedule import Schedule, Snapshot
from bot.schedules.service import ScheduleService, check_not_withdrawn
from bot.workflow.document_parts import StoredResult
from bot.workflow.permissions import Actor
from bot.workflow.records import digest
from bot.workflow.tasks import current


def approved_result(engine: ReviewService, session: Session, actor: Actor) -> StoredResult:
    """What this person would be scheduling, if they may. It blocks."""
    engine.sessions.rules.check_ask(actor)
    engine.sessions.rules.check_manage(actor, session.state)
    if session.state.sql_approval:
        ScheduleService(engine.sessions).check_standing(
            session, session.state.hash_of("draft"), None
        )
        if result := session.result:
            return result
    raise InputError(phrase("Only an approved query with a result can be scheduled."))


async def add(
    engine: ReviewService,
    session: Session,
    actor: Actor,
    timing: Timing,
    condition: Condition,
    channel: str | None,
    *,
    fixed: bool = False,
) -> tuple[Schedule, bool]:
    """With whether it is new. Raises `CannotFollow`, unless the dates are to stay `fixed`."""
    schedules, statement = ScheduleService(engine.sessions), session.state.hash_of("draft")
    await asyncio.to_thread(approved_result, engine, session, actor)
    schedules.check_standing(session, statement, channel)
    run = current(session.state, "run")
    assert run and statement, "there is a result"
    approved = await asyncio.to_thread(dates.as_approved, engine, session)
    if approved.kind == "stuck" and not fixed:
        raise dates.CannotFollow(approved.periods)
    fixed = fixed and _can_be_fixed(approved)
    first = Snapshot(
        result=run.attachments["result"],
        csv=run.attachments["result.csv"],
        periods=approved.periods if approved.kind != "clock" else (),
    )
    query, now = await guarded(engine, approved.sql), schedules.clock()
    warning = dates.caveat(approved, fixed=fixed)
    wish = [session.id, statement, timing.text, condition.text, channel]
    wish += ["fixed"] if fixed and approved.kind == "moved" else []
    schedule = Schedule(
        id="r" + digest(*wish)[:10],
        workspace=engine.workspace.name,
        session=session.id,
        statement=statement,
        question=session.manifest.question,
        owner=actor.id,
        channel=channel,
        when=timing.text,
        condition=condition,
        dates="fixed" if fixed else "follow",
        caveat=warning and engine.language.say(warning),
        created_at=now,
        reads=reads(query),
        views=await approved_views(engine, session, query),
        covered=now,
        last=first,
    )
    files = {first.result: await asyncio.to_thread(session.files.read, first.result)}
    return await asyncio.to_thread(schedules.create, schedule, files)


async def resume(engine: ReviewService, id: str, actor: Actor, *, fixed: bool = False) -> Schedule:
    """Accepts the columns' types as they are now. If a run was missed, one late run follows.

    Raises `CannotFollow`, unless the dates are to stay `fixed`.
    """
    schedules = ScheduleService(engine.sessions)
    schedule = await asyncio.to_thread(schedules.current, id)
    schedules.check_manage(actor, schedule)
    check_not_withdrawn(schedule)
    session = await engine.read(schedule.session)
    schedules.check_standing(session, schedule.statement, schedule.channel)
    accepted: dict[str, object] = {}
    if fixed:
        approved = await asyncio.to_thread(dates.as_approved, engine, session)
        if schedule.status == "active" and schedule.dates != "fixed":
            raise InputError(phrase("Pause the schedule before you fix its dates."))
        accepted |= {"dates": "fixed"} if _can_be_fixed(approved) else {}
    elif schedule.dates != "fixed":
        today = engine.services.now().date()
        await asyncio.to_thread(dates.for_run, engine, session, today, schedules.clock())
    query = await guarded(engine, session.sql or "")
    views = await approved_views(engine, session, query, schedule)
    accepted |= {"reads": reads(query), "views": views}
    if schedule.reads.keys() - reads(query).keys():
        await asyncio.to_thread(schedules.discard_results, id)
    return await asyncio.to_thread(schedules.reactivate, id, actor, **accepted)


def _can_be_fixed(approved: Followed) -> bool:
    """False where no date would move anyway."""
    if approved.kind == "clock":
        raise InputError(
            phrase("This query works out its dates from the clock, so they cannot be fixed.")
        )
    return approved.kind != "none"
