"""Schedules, their results and their troubles as messages."""

from collections.abc import Sequence

from bot.phrases import Phrase, phrase
from bot.review.engine import Engine
from bot.schedules.schedule import Post, Schedule, local
from bot.slack.drawing import tables
from bot.slack.drawing.blocks import (
    Content,
    Json,
    actions,
    aside,
    bold,
    bullets,
    button,
    fitted,
    link,
    paragraph,
)
from bot.slack.drawing.results import series_of
from bot.slack.drawing.text import clip, line
from bot.slack.refs import Ref
from bot.workflow.views import Result, Rows

_ROWS = 12


def standing(engine: Engine, schedule: Schedule) -> str:
    """When it runs, or why it does not."""
    say, workspace = engine.language.say, engine.workspace
    if (due := schedule.next_run(workspace.zone)) is None:
        reason = schedule.reason or ""
        if schedule.status == "paused":
            return say(phrase("⏸️ Paused: {reason}", reason=reason))
        return say(phrase("⚪ Withdrawn: {reason}", reason=reason))
    upcoming = phrase("Next run: {time}.", time=local(due, workspace.zone))
    return f"{_terms(engine, schedule)} {say(upcoming)}"


def _terms(engine: Engine, schedule: Schedule) -> str:
    when, zone = schedule.timing.words, engine.workspace.timezone
    if schedule.condition.kind == "always":
        return engine.language.say(phrase("Sent {when} ({zone}).", when=when, zone=zone))
    condition = schedule.condition.words
    return engine.language.say(
        phrase("Sent {when} ({zone}). {condition}.", when=when, zone=zone, condition=condition)
    )


def controls(engine: Engine, schedule: Schedule) -> Json:
    say = engine.language.say
    buttons = [button(say(phrase("Remove")), "schedule_remove", value=schedule.id)]
    if schedule.status == "paused":
        resume = say(phrase("Resume"))
        buttons.insert(0, button(resume, "schedule_resume", value=schedule.id, style="primary"))
    return actions(Ref(engine.workspace.name).block(schedule.id), *buttons)


def summary(engine: Engine, schedule: Schedule, scale: float = 1) -> list[Json]:
    question = line(schedule.question or schedule.id, max(200 * scale, 40))
    return [paragraph(bold(question), "\n", clip(standing(engine, schedule), max(700 * scale, 90)))]


def result(
    engine: Engine, schedule: Schedule, post: Post, found: Result, names: Sequence[str], url: str
) -> Content:
    """`names` are the approver's and the owner's: a mention would notify them at every run."""
    language, series = engine.language, series_of(found, engine.language)
    total = None if found.csv_truncated else found.total
    rows = Rows(columns=found.columns, rows=found.rows[:_ROWS], total=total)
    origin: list[Phrase | str] = [
        phrase(
            "Approved by {person}. Ran on {time}.",
            person=line(names[0], 80),
            time=found.ran_at[:16].replace("T", " "),
        ),
        clip(found.reach, 300) if found.reach else "",
        clip(_terms(engine, schedule), 500),
        phrase("Scheduled by {person}.", person=line(names[1], 80)),
    ]
    warnings = [*post.notes, *([schedule.caveat] if schedule.caveat else [])]
    if found.csv_truncated:
        cut = phrase("The CSV stops after {count} rows as well.", count=found.total)
        warnings.append(language.say(cut))

    def draw(scale: float) -> list[Json]:
        question = line(schedule.question, max(150 * scale, 40))
        title = link(url, question) if url else question
        blocks = [paragraph(title, "\n", bold(clip(found.sentence, 600)))]
        if found.rows:
            most = max(int(_ROWS * scale), 1)
            blocks += tables.table(rows, language, most, keep=series.measure if series else "")
        lines = [[clip(change, max(250 * scale, 60))] for change in post.changes]
        blocks.append(bullets(post.text, lines) if lines else paragraph(post.text))
        blocks += [paragraph("⚠️ ", clip(warning, 700)) for warning in warnings]
        return [*blocks, aside(" ".join(language.say(part) for part in origin if part))]

    return Content(f"{line(schedule.question, 100)} – {found.sentence}", fitted(draw))


def notice(engine: Engine, schedule: Schedule, post: Post, *, in_full: bool) -> Content:
    """Without `in_full` it names the schedule by its id, and leaves out the reason."""
    name = line(schedule.question, 200) if in_full and schedule.question else schedule.id
    lead = {
        "paused": phrase("The schedule “{name}” is paused.", name=name),
        "withdrawn": phrase("The schedule “{name}” has ended.", name=name),
        "retracted": phrase(
            "The schedule “{name}” has ended. Do not rely on the results that it sent.", name=name
        ),
    }[post.kind]
    said = engine.language.say(lead)
    if not in_full:
        where = phrase("An admin finds the reason with “tht schedule list”.")
        return Content(f"{said} {engine.language.say(where)}")
    blocks = [paragraph(bold(said), "\n", clip(post.text, 1000))]
    if post.kind == "paused":
        blocks.append(controls(engine, schedule))
    return Content(f"{said} {post.text}", blocks)
