"""`/thoth schedules`, and the buttons that pause, resume and remove one."""

from bot.files.atomic import Damaged
from bot.phrases import phrase
from bot.review.service import ReviewService
from bot.schedules.dates import REDRAFT, CannotFollow
from bot.schedules.schedule import Schedule
from bot.schedules.store import UnknownSchedule
from bot.slack.channels import is_direct
from bot.slack.handlers.questions import follow_up
from bot.slack.render import lists
from bot.slack.render.blocks import (
    PEOPLE,
    Content,
    Json,
    actions,
    bold,
    fitted,
    paragraph,
    with_mentions,
)
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.schedules import render
from bot.slack.schedules.controls import controls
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


@routes.on("click", "schedule_row")
async def redraw_one(request: SlackRequest) -> None:
    """Draws the message about one schedule again, with the buttons that fit it now."""
    try:
        await request.schedules.read(request.text)
    except UnknownSchedule:
        await request.tell(phrase("This schedule no longer exists."), replace=True)
        return
    schedule, actor = await _target(request)
    if request.schedules.may_manage(actor, schedule):
        service = request.service
        blocks = [*render.summary(service, schedule), controls(service, schedule)]
        content = Content(render.status_text(service, schedule), blocks)
        await request.tell_data(content, replace=True)


@routes.on("click", "schedule_remove", durable=True)
async def remove(request: SlackRequest) -> None:
    schedule, actor = await _target(request)
    await request.schedules.remove(schedule.id, actor)
    await request.tell(phrase("The schedule is removed. Nothing more will be sent."))


@routes.on("click", "schedule_pause", durable=True)
async def pause(request: SlackRequest) -> None:
    schedule, actor = await _target(request)
    await request.schedules.pause_by(schedule.id, actor)


@routes.on("click", "schedule_redraft", durable=True)
async def redraft(request: SlackRequest) -> None:
    schedule, actor = await _target(request)
    request.schedules.check_manage(actor, schedule)
    session = await request.service.read(schedule.session)
    if not await request.context.directory.can_see(actor, session.manifest.thread):
        raise UnknownSession(session.id)
    origin = f"redraft {schedule.id} {request.payload['container'].get('message_ts', '')}"
    await follow_up(request, session, request.say(REDRAFT), origin)
    await request.tell(render.REDRAFTING)


@routes.on("click", "schedule_resume", "schedule_fix", durable=True)
async def resume(request: SlackRequest) -> None:
    schedule, actor = await _target(request)
    service, fixed = request.service, request.name == "schedule_fix"
    await request.context.audiences.check(service, schedule.channel or "")()
    try:
        schedule = await request.schedules.resume(schedule.id, actor, fixed=fixed)
    except CannotFollow as error:
        said, choice = request.say(error.message), schedule.changed(paused_for="dates")
        await request.tell(Content(said, [paragraph(said), controls(service, choice)]))
        return
    await request.tell(
        phrase("Resumed. {standing}", standing=render.status_text(request.service, schedule))
    )


async def _target(request: SlackRequest) -> tuple[Schedule, Actor]:
    """Reads the control's schedule. Raises `UnknownSchedule` if this person may not see it."""
    request.kept = {"place": f"schedule_row {request.text}"}  # unless the control is in a list
    actor = await request.actor()
    request.service.rules.check_ask(actor)
    try:
        schedule = await request.schedules.read(request.text)
    except Damaged:
        raise UnknownSchedule(request.text) from None
    if not await request.context.directory.can_see_channel(actor, schedule.channel):
        raise UnknownSchedule(request.text)
    return schedule, actor


async def _page(request: SlackRequest, start: int) -> Content:
    found: list[tuple[ReviewService, Schedule, Actor]] = []
    for service, actor in await admitted(request):
        for schedule in (await request.context.schedules[service].all())[0]:
            if await request.context.directory.can_see_channel(actor, schedule.channel):
                found.append((service, schedule, actor))
    if not found:
        nothing = phrase("Nothing is scheduled. Choose “Schedule” on a result to have it sent.")
        return Content(request.say(nothing))
    found.sort(key=lambda one: (one[1].status == "withdrawn", one[1].owner != request.user))
    start, pages = lists.paged("schedule_page", start, _PAGE, len(found), request.language)
    title = request.say(phrase("Schedules: {count}", count=len(found)))

    def draw(scale: float) -> list[Json]:
        blocks = [paragraph(bold(title))]
        for service, schedule, actor in found[start : start + _PAGE]:
            blocks += [*render.summary(service, schedule, scale), _origin(request, schedule)]
            if request.context.schedules[service].may_manage(actor, schedule):
                blocks.append(controls(service, schedule, f"schedule_page {start}"))
        return blocks + ([actions("pages", *pages)] if pages else [])

    return Content(title, fitted(draw))


def _origin(request: SlackRequest, schedule: Schedule) -> Json:
    channel = schedule.channel or ""
    owner = with_mentions(
        request.say(phrase("Scheduled by {person}.", person=PEOPLE)), [schedule.owner]
    )
    if is_direct(channel):
        return paragraph(request.say(phrase("Your direct messages")), " · ", *owner)
    return paragraph({"type": "channel", "channel_id": channel}, " · ", *owner)
