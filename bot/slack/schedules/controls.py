"""The buttons of a schedule."""

from bot.phrases import phrase
from bot.review.service import ReviewService
from bot.schedules.schedule import Schedule
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import Json, actions, asking_first, button

_PRIMARY = ("schedule_resume", "schedule_redraft")
_FOR_GOOD = {
    "schedule_remove": (
        phrase("Remove this schedule?"),
        phrase("Nothing more will be sent. This cannot be undone: to stop for a while, pause it."),
    ),
    "schedule_fix": (
        phrase("Keep the dates fixed?"),
        phrase("Every run will cover the same dates. This cannot be undone."),
    ),
}


def controls(service: ReviewService, schedule: Schedule, place: str = "") -> Json:
    """Draws the buttons that fit the schedule's status, for the list at `place` if in one."""
    offered = {"schedule_remove": phrase("Remove")}
    if schedule.paused_for == "dates":
        fixed, redraft = phrase("Keep the dates fixed"), phrase("Redraft the query")
        offered = {"schedule_redraft": redraft, "schedule_fix": fixed, **offered}
    elif schedule.status == "paused" and not schedule.paused_for:
        offered = {"schedule_resume": phrase("Resume"), **offered}
    elif schedule.status == "active":
        offered = {"schedule_pause": phrase("Pause"), **offered}
    language, buttons = service.language, []
    for name, label in offered.items():
        style = "primary" if name in _PRIMARY else ""
        drawn = button(language.say(label), name, value=schedule.id, style=style)
        buttons.append(
            asking_first(drawn, *_FOR_GOOD[name], language) if name in _FOR_GOOD else drawn
        )
    return actions(Ref(service.workspace.name).block(schedule.id, place), *buttons)
