"""`tht schedule`: approved queries that run again by the clock."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bot.cli.context import me, open_sessions, with_engine
from bot.cli.options import Config, Json, SessionOption
from bot.cli.output import aligned, emit, remark
from bot.errors import InputError, ThothError

if TYPE_CHECKING:
    from bot.config.workspace import Workspace
    from bot.review.service import ReviewService
    from bot.schedules.run import ScheduleRun
    from bot.schedules.schedule import Schedule
    from bot.schedules.service import ScheduleService

ScheduleId = Annotated[str, Argument(metavar="ID", help="As `tht schedule list` shows it.")]
_CHANNEL = re.compile(r"[CGD][A-Z0-9]{2,30}")
_CHOOSE = "Add --dates fixed, or --dates redraft."


class Dates(StrEnum):
    FIXED = "fixed"
    REDRAFT = "redraft"


DatesOption = Annotated[
    Dates | None,
    Option(help="Keep the query's dates `fixed`, or open a follow-up to `redraft` it."),
]


def _open(config: Path | None) -> ScheduleService:
    from bot.schedules.service import ScheduleService

    return ScheduleService(open_sessions(config))


def _entry(schedule: Schedule, workspace: Workspace) -> dict[str, object]:
    zone = workspace.zone
    times = {"next_run": schedule.next_run(zone), "last_run": schedule.last_run}
    shown = {"id", "session", "statement", "owner", "channel", "when", "status", "reason"}
    return {
        **schedule.model_dump(include=shown),
        "caveat": schedule.caveat if schedule.dates else None,
        "dates": schedule.dates or "follow",
        "outage": schedule.outage and schedule.outage.cause,
        "condition": schedule.condition.text,
        "timezone": workspace.timezone,
        **{k: at and at.astimezone(zone).isoformat(timespec="seconds") for k, at in times.items()},
    }


def _next(schedule: Schedule, workspace: Workspace) -> str:
    from bot.schedules.schedule import local

    due = schedule.next_run(workspace.zone)
    return local(due, workspace.zone) if due else ""


def _standing(schedule: Schedule, workspace: Workspace) -> str:
    if schedule.paused_for == "dates":
        choice = f"Run `tht schedule resume {schedule.id}` with --dates fixed or --dates redraft."
        return f"{schedule.id} is paused: {schedule.reason} {choice}"
    if schedule.status != "active":
        return f"{schedule.id} is {schedule.status}: {schedule.reason}"
    if schedule.outage:
        return (
            f"{schedule.id} is tried again at {_next(schedule, workspace)}: {schedule.outage.cause}"
        )
    return (
        f"{schedule.id} runs {schedule.timing.words} ({workspace.timezone}). "
        f"Next: {_next(schedule, workspace)}."
    )


def add(
    session: SessionOption,
    when: Annotated[
        str, Option("--when", "--cron", help="“every monday at 9”, or a crontab line.")
    ],
    only_if: Annotated[
        str, Option("--if", help="`changed`, `rows`, `empty`, or such as “total > 1000”.")
    ] = "",
    channel: Annotated[
        str | None, Option(metavar="ID", help="Where to post, if not in the session's channel.")
    ] = None,
    dates: DatesOption = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run a session's approved query by the clock."""
    from bot.schedules import create
    from bot.schedules.conditions import read_condition
    from bot.schedules.dates import CannotFollow, as_approved, outlook
    from bot.schedules.recurrence import read_timing

    timing = read_timing(when)
    if channel is not None and not _CHANNEL.fullmatch(channel := channel.strip()):
        raise InputError("--channel takes an id such as C0123ABC. Slack shows it in the details.")
    if dates == Dates.REDRAFT:
        _redraft(session, config, as_json)
        return

    async def act(engine: ReviewService) -> None:
        found = await engine.read(session)
        result, thread = create.approved_result(engine, found, me()), found.manifest.thread
        condition = read_condition(only_if, result, engine.language)
        place = channel or (thread.channel if thread else None)
        try:
            schedule, new = await create.add(
                engine, found, me(), timing, condition, place, fixed=dates == Dates.FIXED
            )
        except CannotFollow as error:
            raise InputError(f"{error} {_CHOOSE}") from None
        moves = None if schedule.dates == "fixed" else outlook(as_approved(engine, found))
        lines = [
            None if new else "That is scheduled already.",
            _standing(schedule, engine.workspace),
            f"`tht serve` posts it in {place}."
            if place
            else "Without --channel, nothing is posted.",
            schedule.caveat if schedule.dates else None,
            str(moves or ""),
        ]
        emit(as_json, _entry(schedule, engine.workspace), "\n".join(filter(None, lines)))

    with_engine(config, act)


def _redraft(session: str, config: Path | None, as_json: bool) -> None:
    from bot.cli.session import carry_on, opened
    from bot.schedules.dates import REDRAFT

    new = with_engine(config, lambda e: opened(e, e.language.say(REDRAFT), None, session))
    remark(f"Review the new query. Then: tht schedule add --session {new.id} --when WHEN")
    carry_on(new, config, as_json)


def list_(config: Config = None, as_json: Json = False) -> None:
    """List the schedules, and why any is paused."""
    schedules = _open(config)
    (found, faults), workspace = schedules.all(), schedules.workspace
    for fault in faults:
        remark(f"Left out: {fault}")
    rows = [
        (s.id, s.status, s.session, s.channel or "", _next(s, workspace), s.when, s.condition.text)
        for s in found
    ]
    table = aligned(("ID", "STATUS", "SESSION", "CHANNEL", "NEXT", "WHEN", "IF"), rows)
    stopped = [_standing(s, workspace) for s in found if s.status != "active" or s.outage]
    nothing = "No schedules. Add one with `tht schedule add --session ID --when WHEN`."
    text = "\n".join([table, *stopped]) if found else nothing
    emit(as_json, [_entry(schedule, workspace) for schedule in found], text)


def remove(id: ScheduleId, config: Config = None, as_json: Json = False) -> None:
    """Remove a schedule and its stored results."""
    _open(config).remove(id, me())
    emit(as_json, {"id": id, "removed": True}, f"{id} is removed.")


def pause(id: ScheduleId, config: Config = None, as_json: Json = False) -> None:
    """Stop a schedule until it is resumed."""
    schedules = _open(config)
    schedule = schedules.pause_by(id, me())
    emit(as_json, _entry(schedule, schedules.workspace), _standing(schedule, schedules.workspace))


def resume(
    id: ScheduleId, dates: DatesOption = None, config: Config = None, as_json: Json = False
) -> None:
    """Take up a paused schedule, accepting its columns' types as they are now."""
    from bot.schedules import create
    from bot.schedules.dates import CannotFollow

    if dates == Dates.REDRAFT:
        _redraft(_open(config).current(id).session, config, as_json)
        return

    async def act(engine: ReviewService) -> None:
        try:
            schedule = await create.resume(engine, id, me(), fixed=dates == Dates.FIXED)
        except CannotFollow as error:
            raise InputError(f"{error} {_CHOOSE}") from None
        emit(as_json, _entry(schedule, engine.workspace), _standing(schedule, engine.workspace))

    with_engine(config, act)


def run(
    id: Annotated[
        str | None, Argument(metavar="[ID]", help="Without one, all that are due.")
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run a schedule now. The bot posts the result."""
    with_engine(config, lambda e: _run_due(e, as_json) if id is None else _run(e, id, as_json))


async def _run(engine: ReviewService, id: str, as_json: bool) -> None:
    from bot.schedules.run import run_schedule
    from bot.schedules.service import ScheduleService

    stood = ScheduleService(engine.sessions).current(id).status == "active"
    ran = await run_schedule(engine, id, now_anyway=True)
    if ran.outcome in ("stopped", "retrying"):
        resumable = ran.schedule.status == "paused" and not ran.schedule.paused_for
        hint = f" Then: tht schedule resume {id}" if resumable else ""
        raise (ThothError if stood else InputError)(
            _standing(ran.schedule, engine.workspace) + hint
        )
    emit(as_json, *_told(engine, ran))


async def _run_due(engine: ReviewService, as_json: bool) -> None:
    from bot.schedules.run import run_schedule
    from bot.schedules.service import ScheduleService
    from bot.schedules.store import UnknownSchedule

    (found, faults), runs = ScheduleService(engine.sessions).all(), []
    for fault in faults:
        remark(f"Left out: {fault}")
    for schedule in found:
        with suppress(UnknownSchedule):
            if schedule.status == "active":
                runs.append(await run_schedule(engine, schedule.id))
    told = [_told(engine, ran) for ran in runs if ran.outcome != "not_due"]
    text = "\n\n".join(text for _, text in told) or "Nothing is due."
    emit(as_json, [value for value, _ in told], text)
    if any(ran.outcome in ("stopped", "retrying") for ran in runs):
        raise Exit(1)


def _told(engine: ReviewService, ran: ScheduleRun) -> tuple[dict[str, object], str]:
    from bot.cli.render import result_json, rows_text
    from bot.schedules.store import ScheduleStore

    schedule, result, post = ran.schedule, ran.result, ran.post
    documents = ScheduleStore(engine.workspace).documents(schedule.id)
    csv = str(documents.path(post.shows.csv)) if post and post.shows else None
    lines = [_standing(schedule, engine.workspace)]
    if result:
        lines += [*filter(None, [ran.covers]), result.sentence]
        lines += [*(f"Warning: {w}" for w in result.warnings), rows_text(result, engine.language)]
    if post:
        lines += [post.text, *(f"• {change}" for change in post.changes), *post.notes]
        lines += [*filter(None, [schedule.caveat]), f"CSV: {csv}"]
    elif result:
        lines.append(f"The condition ({schedule.condition.text}) does not hold: nothing is sent.")
    value = {
        **_entry(schedule, engine.workspace),
        "outcome": ran.outcome,
        "result": result_json(result),
        "periods": [
            p.model_dump(mode="json", include={"words", "first", "last"}) for p in ran.periods
        ],
        "warnings": list(result.warnings) if result else [],
        "changes": list(post.changes) if post else [],
        "csv": csv,
    }
    return value, "\n".join(lines)


COMMANDS: dict[str, Callable[..., None]] = {
    "add": add,
    "list": list_,
    "pause": pause,
    "remove": remove,
    "resume": resume,
    "run": run,
}
