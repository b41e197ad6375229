"""`/thoth schedules`, and the buttons that pause, resume and remove one."""

import asyncio

from bot.files.atomic import Damaged
from bot.phrases import phrase
from bot.review.service import ReviewService
from bot.schedules import create
from bot.schedules.dates import REDRAFT, CannotFollow
from bot.schedules.schedule import Schedule
from bot.schedules.service import ScheduleService
from bot.schedules.store import UnknownSchedule
from bot.slack.handlers.questions import follow_up
from bot.slack.render.blocks import (
    PEOPLE,
    Content,
    Json,
    actions,
    bold,
    button,
    fitted,
    naming,
    paragraph,
)
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.schedules import render
from bot.slack.schedules.access import can_see
from bot.slack.session_lookup import admitted
from bot.store.folders import UnknownSession
from bot.workflow.permissions import Actor

routes = Router()

_PAGE = 6


@routes.command("schedules", phrase("See, pause, resume and remove what is sent regularly."))
async def list_command(request: SlackRequest) -> None:
    await request.tell(await _page(request, 0))


@routes.on("click", "schedule_page")
async def turn_page(request: SlackRequest) -> None:
    await request.tell(await _page(request, int(request.text)), replace=True)


@routes.on("click", "schedule_remove", durable=True)
async def remove(request: SlackRequest) -> None:
    schedule, actor = await _aimed(request)
    await asyncio.to_thread(ScheduleService(request.engine.sessions).remove, schedule.id, actor)
    await request.tell(phrase("The schedule is removed. Nothing more will be sent."))


@routes.on("click", "schedule_pause", durable=True)
async def pause(request: SlackRequest) -> None:
    schedule, actor = await _aimed(request)
    engine = request.engine
    schedule = await asyncio.to_thread(
        ScheduleService(engine.sessions).pause_by, schedule.id, actor
    )
    said = render.standing(engine, schedule)
    await request.tell(Content(said, [paragraph(said), render.controls(engine, schedule)]))


@routes.on("click", "schedule_redraft", durable=True)
async def redraft(request: SlackRequest) -> None:
    schedule, actor = await _aimed(request)
    ScheduleService(request.engine.sessions).check_manage(actor, schedule)
    session = await request.engine.read(schedule.session)
    if not await request.context.people.can_see(actor, session.manifest.thread):
        raise UnknownSession(session.id)
    origin = f"redraft {schedule.id} {request.payload['container'].get('message_ts', '')}"
    await follow_up(request, session, request.say(REDRAFT), origin)
    await request.tell(render.REDRAFTING)


@routes.on("click", "schedule_resume", "schedule_fix", durable=True)
async def resume(request: SlackRequest) -> None:
    schedule, actor = await _aimed(request)
    engine, fixed = request.engine, request.name == "schedule_fix"
    await request.context.audiences.check(engine, schedule.channel or "")()
    try:
        schedule = await create.resume(engine, schedule.id, actor, fixed=fixed)
    except CannotFollow as error:
        said, choice = request.say(error.message), schedule.changed(paused_for="dates")
        await request.tell(Content(said, [paragraph(said), render.controls(engine, choice)]))
        return
    await request.tell(
        phrase("Resumed. {standing}", standing=render.standing(request.engine, schedule))
    )


async def _aimed(request: SlackRequest) -> tuple[Schedule, Actor]:
    """One that this person may not see does not exist for them."""
    actor, schedules = await request.actor(), ScheduleService(request.engine.sessions)
    schedules.sessions.rules.check_ask(actor)
    try:
        schedule = await asyncio.to_thread(schedules.store.read, request.text)
    except Damaged:
        raise UnknownSchedule(request.text) from None
    if not await can_see(request.context, actor, schedule):
        raise UnknownSchedule(request.text)
    return schedule, actor


async def _page(request: SlackRequest, start: int) -> Content:
    found: list[tuple[ReviewService, Schedule, Actor]] = []
    for engine, actor in await admitted(request):
        for schedule in (await asyncio.to_thread(ScheduleService(engine.sessions).all))[0]:
            if await can_see(request.context, actor, schedule):
                found.append((engine, schedule, actor))
    if not found:
        nothing = phrase("Nothing is scheduled. Choose “Schedule” on a result to have it sent.")
        return Content(request.say(nothing))
    found.sort(key=lambda one: (one[1].status == "withdrawn", one[1].owner != request.user))
    start = max(min(start, (len(found) - 1) // _PAGE * _PAGE), 0)
    title = request.say(phrase("Schedules: {count}", count=len(found)))
    turns = [
        button(request.say(label), f"schedule_page:{to}", value=str(to))
        for label, to in ((phrase("Previous"), start - _PAGE), (phrase("Next"), start + _PAGE))
        if 0 <= to < len(found)
    ]

    def draw(scale: float) -> list[Json]:
        blocks = [paragraph(bold(title))]
        for engine, schedule, actor in found[start : start + _PAGE]:
            blocks += [*render.summary(engine, schedule, scale), _origin(request, schedule)]
            if ScheduleService(engine.sessions).may_manage(actor, schedule):
                blocks.append(render.controls(engine, schedule))
        return blocks + ([actions("pages", *turns)] if turns else [])

    return Content(title, fitted(draw))


def _origin(request: SlackRequest, schedule: Schedule) -> Json:
    channel = schedule.channel or ""
    owner = naming(request.say(phrase("Scheduled by {person}.", person=PEOPLE)), [schedule.owner])
    if channel.startswith("D"):
        return paragraph(request.say(phrase("Your direct messages")), " · ", *owner)
    return paragraph({"type": "channel", "channel_id": channel}, " · ", *owner)
