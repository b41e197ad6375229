"""`/thoth schedules`, and the buttons that pause, resume and remove one."""

import asyncio

from bot.files.atomic import Damaged
from bot.phrases import phrase
from bot.review.service import Engine
from bot.schedules import create
from bot.schedules.dates import REDRAFT, CannotFollow
from bot.schedules.schedule import Schedule
from bot.schedules.service import Book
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
from bot.slack.requests import Request
from bot.slack.router import Routes
from bot.slack.schedules import render
from bot.slack.schedules.access import can_see
from bot.slack.session_lookup import admitted
from bot.store.folders import UnknownSession
from bot.workflow.permissions import Actor

routes = Routes()

_PAGE = 6


@routes.command("schedules", phrase("See, pause, resume and remove what is sent regularly."))
async def list_command(request: Request) -> None:
    await request.tell(await _page(request, 0))


@routes.on("click", "schedule_page")
async def turn_page(request: Request) -> None:
    await request.tell(await _page(request, int(request.text)), replace=True)


@routes.on("click", "schedule_remove", durable=True)
async def remove(request: Request) -> None:
    schedule, actor = await _aimed(request)
    await asyncio.to_thread(Book(request.engine.sessions).remove, schedule.id, actor)
    await request.tell(phrase("The schedule is removed. Nothing more will be sent."))


@routes.on("click", "schedule_pause", durable=True)
async def pause(request: Request) -> None:
    schedule, actor = await _aimed(request)
    engine = request.engine
    schedule = await asyncio.to_thread(Book(engine.sessions).pause_by, schedule.id, actor)
    said = render.standing(engine, schedule)
    await request.tell(Content(said, [paragraph(said), render.controls(engine, schedule)]))


@routes.on("click", "schedule_redraft", durable=True)
async def redraft(request: Request) -> None:
    schedule, actor = await _aimed(request)
    Book(request.engine.sessions).check_manage(actor, schedule)
    session = await request.engine.read(schedule.session)
    if not await request.desk.people.can_see(actor, session.manifest.thread):
        raise UnknownSession(session.id)
    origin = f"redraft {schedule.id} {request.payload['container'].get('message_ts', '')}"
    await follow_up(request, session, request.say(REDRAFT), origin)
    await request.tell(render.REDRAFTING)


@routes.on("click", "schedule_resume", "schedule_fix", durable=True)
async def resume(request: Request) -> None:
    schedule, actor = await _aimed(request)
    engine, fixed = request.engine, request.name == "schedule_fix"
    await request.desk.audiences.check(engine, schedule.channel or "")()
    try:
        schedule = await create.resume(engine, schedule.id, actor, fixed=fixed)
    except CannotFollow as error:
        said, choice = request.say(error.message), schedule.changed(paused_for="dates")
        await request.tell(Content(said, [paragraph(said), render.controls(engine, choice)]))
        return
    await request.tell(
        phrase("Resumed. {standing}", standing=render.standing(request.engine, schedule))
    )


async def _aimed(request: Request) -> tuple[Schedule, Actor]:
    """One that this person may not see does not exist for them."""
    actor, book = await request.actor(), Book(request.engine.sessions)
    book.sessions.rules.check_ask(actor)
    try:
        schedule = await asyncio.to_thread(book.store.read, request.text)
    except Damaged:
        raise UnknownSchedule(request.text) from None
    if not await can_see(request.desk, actor, schedule):
        raise UnknownSchedule(request.text)
    return schedule, actor


async def _page(request: Request, start: int) -> Content:
    found: list[tuple[Engine, Schedule, Actor]] = []
    for engine, actor in await admitted(request):
        for schedule in (await asyncio.to_thread(Book(engine.sessions).all))[0]:
            if await can_see(request.desk, actor, schedule):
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
            if Book(engine.sessions).may_manage(actor, schedule):
                blocks.append(render.controls(engine, schedule))
        return blocks + ([actions("pages", *turns)] if turns else [])

    return Content(title, fitted(draw))


def _origin(request: Request, schedule: Schedule) -> Json:
    channel = schedule.channel or ""
    owner = naming(request.say(phrase("Scheduled by {person}.", person=PEOPLE)), [schedule.owner])
    if channel.startswith("D"):
        return paragraph(request.say(phrase("Your direct messages")), " · ", *owner)
    return paragraph({"type": "channel", "channel_id": channel}, " · ", *owner)
