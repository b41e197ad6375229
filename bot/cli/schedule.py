"""`tht schedule`: approved queries that run again by the clock."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bot.cli.context import light_service, me, wait, with_service
from bot.cli.options import Config, Json, SessionOption, Yes
from bot.cli.output import aligned, ask_first, emit, remark
from bot.errors import InputError, ThothError

if TYPE_CHECKING:
    from bot.config.workspace import Workspace
    from bot.review.service import ReviewService
    from bot.schedules.actions import ScheduleActions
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


def _open(config: Path | None) -> ScheduleActions:
    from bot.schedules.actions import ScheduleActions
    from bot.slack.channels import may_post_in

    return ScheduleActions(light_service(config), may_post_in)


def _schedules(service: ReviewService) -> ScheduleService:
    from bot.schedules.service import ScheduleService
    from bot.slack.channels import may_post_in

    return ScheduleService(service, may_post_in)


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


def _status_text(schedule: Schedule, workspace: Workspace) -> str:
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
    from bot.schedules.conditions import read_condition
    from bot.schedules.dates import CannotFollow, outlook
    from bot.schedules.recurrence import read_timing

    timing = read_timing(when)
    if channel is not None and not _CHANNEL.fullmatch(channel := channel.strip()):
        raise InputError("--channel takes an id such as C0123ABC. Slack shows it in the details.")
    if dates == Dates.REDRAFT:
        _redraft(session, config, as_json)
        return

    async def act(service: ReviewService) -> None:
        schedules, found = _schedules(service), await service.read(session)
        result, thread = await schedules.approved_result(found, me()), found.manifest.thread
        condition = read_condition(only_if, result, service.language)
        place = channel or (thread.channel if thread else None)
        try:
            schedule, new = await schedules.add(
                found, me(), timing, condition, place, fixed=dates == Dates.FIXED
            )
        except CannotFollow as error:
            raise InputError(f"{error} {_CHOOSE}") from None
        moves = (
            None if schedule.dates == "fixed" else outlook(await schedules.approved_dates(found))
        )
        lines = [
            None if new else "That is scheduled already.",
            _status_text(schedule, service.workspace),
            f"`tht serve` posts it in {place}."
            if place
            else "Without --channel, nothing is posted.",
            schedule.caveat if schedule.dates else None,
            str(moves or ""),
        ]
        emit(as_json, _entry(schedule, service.workspace), "\n".join(filter(None, lines)))

    with_service(config, act)


def _redraft(session: str, config: Path | None, as_json: bool) -> None:
    from bot.cli.session import advance_and_show, start_session
    from bot.schedules.dates import REDRAFT

    new = with_service(config, lambda s: start_session(s, s.language.say(REDRAFT), None, session))
    remark(f"Review the new query. Then: tht schedule add --session {new.id} --when WHEN")
    advance_and_show(new, config, as_json)


def list_(config: Config = None, as_json: Json = False) -> None:
    """List the schedules, and why any is paused."""
    schedules = _open(config)
    (found, faults), workspace = wait(schedules.all()), schedules.workspace
    for fault in faults:
        remark(f"Left out: {fault}")
    rows = [
        (s.id, s.status, s.session, s.channel or "", _next(s, workspace), s.when, s.condition.text)
        for s in found
    ]
    table = aligned(("ID", "STATUS", "SESSION", "CHANNEL", "NEXT", "WHEN", "IF"), rows)
    stopped = [_status_text(s, workspace) for s in found if s.status != "active" or s.outage]
    nothing = "No schedules. Add one with `tht schedule add --session ID --when WHEN`."
    text = "\n".join([table, *stopped]) if found else nothing
    emit(as_json, [_entry(schedule, workspace) for schedule in found], text)


def remove(id: ScheduleId, yes: Yes = False, config: Config = None, as_json: Json = False) -> None:
    """Remove a schedule and its stored results."""
    ask_first(f"Remove {id} and its stored results?", skip=yes or as_json)
    wait(_open(config).remove(id, me()))
    emit(as_json, {"id": id, "removed": True}, f"{id} is removed.")


def pause(id: ScheduleId, config: Config = None, as_json: Json = False) -> None:
    """Stop a schedule until it is resumed."""
    schedules = _open(config)
    schedule = wait(schedules.pause_by(id, me()))
    emit(
        as_json, _entry(schedule, schedules.workspace), _status_text(schedule, schedules.workspace)
    )


def resume(
    id: ScheduleId,
    dates: DatesOption = None,
    yes: Yes = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Take up a paused schedule, accepting its columns' types as they are now."""
    from bot.schedules.dates import CannotFollow

    if dates == Dates.REDRAFT:
        _redraft(wait(_open(config).current(id)).session, config, as_json)
        return
    if dates == Dates.FIXED:
        ask_first(f"Have every run of {id} cover the same dates?", skip=yes or as_json)

    async def act(service: ReviewService) -> None:
        try:
            schedule = await _schedules(service).resume(id, me(), fixed=dates == Dates.FIXED)
        except CannotFollow as error:
            raise InputError(f"{error} {_CHOOSE}") from None
        emit(
            as_json, _entry(schedule, service.workspace), _status_text(schedule, service.workspace)
        )

    with_service(config, act)


def run(
    id: Annotated[
        str | None, Argument(metavar="[ID]", help="Without one, all that are due.")
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run a schedule now. The bot posts the result."""
    with_service(
        config,
        lambda service: (
            _run_due(_schedules(service), as_json)
            if id is None
            else _run(_schedules(service), id, as_json)
        ),
    )


async def _run(schedules: ScheduleService, id: str, as_json: bool) -> None:

    was_active = (await schedules.current(id)).status == "active"
    ran = await schedules.run(id, now_anyway=True)
    if ran.outcome in ("stopped", "retrying"):
        resumable = ran.schedule.status == "paused" and not ran.schedule.paused_for
        hint = f" Then: tht schedule resume {id}" if resumable else ""
        raise (ThothError if was_active else InputError)(
            _status_text(ran.schedule, schedules.workspace) + hint
        )
    emit(as_json, *_output(schedules, ran))


async def _run_due(schedules: ScheduleService, as_json: bool) -> None:
    from bot.schedules.store import UnknownSchedule

    (found, faults), runs = await schedules.all(), []
    for fault in faults:
        remark(f"Left out: {fault}")
    for schedule in found:
        with suppress(UnknownSchedule):
            if schedule.status == "active":
                runs.append(await schedules.run(schedule.id))
    outputs = [_output(schedules, ran) for ran in runs if ran.outcome != "not_due"]
    text = "\n\n".join(text for _, text in outputs) or "Nothing is due."
    emit(as_json, [value for value, _ in outputs], text)
    if any(ran.outcome in ("stopped", "retrying") for ran in runs):
        raise Exit(1)


def _output(schedules: ScheduleService, ran: ScheduleRun) -> tuple[dict[str, object], str]:
    from bot.cli.results import answer_text
    from bot.review.json_forms import result_json

    schedule, result, post = ran.schedule, ran.result, ran.post
    csv = str(schedules.csv(schedule.id, post.shows)) if post and post.shows else None
    lines = [_status_text(schedule, schedules.workspace)]
    if result:
        warnings = (f"Warning: {warning}" for warning in result.warnings)
        lines += [*filter(None, [ran.covers]), *answer_text(result, warnings, schedules.language)]
    if post:
        lines += [post.text, *(f"• {change}" for change in post.changes), *post.notes]
        lines += filter(None, [schedule.caveat])
        lines += [f"CSV: {csv}"] if result and result.needs_csv else []
    elif result:
        lines.append(f"The condition ({schedule.condition.text}) does not hold: nothing is sent.")
    value = {
        **_entry(schedule, schedules.workspace),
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
