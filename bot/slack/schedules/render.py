"""Messages about schedules: their status, results and notices."""

from collections.abc import Sequence

from bot.phrases import Phrase, phrase
from bot.results.origin import origin
from bot.review.service import ReviewService
from bot.schedules.schedule import Schedule, ScheduledPost, local
from bot.slack.render import results
from bot.slack.render.blocks import (
    Content,
    Json,
    aside,
    bold,
    bullets,
    fitted,
    link,
    paragraph,
)
from bot.slack.render.text import clip, line
from bot.slack.schedules.controls import controls
from bot.workflow.document_parts import StoredResult

REDRAFTING = phrase(
    "A follow-up with a new query is on its way. Schedule its result once approved."
)


def status_text(service: ReviewService, schedule: Schedule) -> str:
    """Says when a schedule runs, or why it does not."""
    say, workspace = service.language.say, service.workspace
    if (due := schedule.next_run(workspace.zone)) is None:
        reason = schedule.reason or ""
        if schedule.status == "paused":
            return say(phrase("⏸️ Paused: {reason}", reason=reason))
        return say(phrase("⚪ Withdrawn: {reason}", reason=reason))
    if schedule.outage:
        time, cause = local(due, workspace.zone), schedule.outage.cause
        return say(phrase("⏳ Delayed, and tried again at {time}. {cause}", time=time, cause=cause))
    upcoming = phrase("Next run: {time}.", time=local(due, workspace.zone))
    return f"{_terms(service, schedule)} {say(upcoming)}"


def _terms(service: ReviewService, schedule: Schedule) -> str:
    when, zone = schedule.timing.words, service.workspace.timezone
    if schedule.condition.kind == "always":
        return service.language.say(phrase("Sent {when} ({zone}).", when=when, zone=zone))
    condition = schedule.condition.words
    return service.language.say(
        phrase("Sent {when} ({zone}). {condition}.", when=when, zone=zone, condition=condition)
    )


def summary(service: ReviewService, schedule: Schedule, scale: float = 1) -> list[Json]:
    question = line(schedule.question or schedule.id, max(200 * scale, 40))
    return [
        paragraph(bold(question), "\n", clip(status_text(service, schedule), max(700 * scale, 90)))
    ]


def result(
    service: ReviewService,
    schedule: Schedule,
    post: ScheduledPost,
    found: StoredResult,
    names: Sequence[str],
    url: str,
) -> Content:
    """Draws a result. `names` are the approver's and the owner's, as a mention would notify."""
    language = service.language
    source: list[Phrase | str] = [
        origin(found, line(names[0], 80)),
        clip(found.reach, 300) if found.reach else "",
        clip(_terms(service, schedule), 500),
        phrase("Scheduled by {person}.", person=line(names[1], 80)),
    ]
    warnings = [*post.notes, *([schedule.caveat] if schedule.caveat else [])]
    if found.csv_truncated:
        cut = phrase("The CSV stops after {count} rows as well.", count=found.total)
        warnings.append(language.say(cut))

    def draw(scale: float) -> list[Json]:
        question = line(schedule.question, max(150 * scale, 40))
        title = link(url, question) if url else question
        covers = ("\n", clip(post.covers, 500)) if post.covers else ()
        blocks = [
            paragraph(title, *covers, "\n", bold(clip(found.sentence, max(1200 * scale, 300)))),
            *results.warnings(found.warnings, language, scale),
            *results.rows(found, language, scale),
        ]
        lines = [[clip(change, max(250 * scale, 60))] for change in post.changes]
        blocks.append(bullets(post.text, lines) if lines else paragraph(post.text))
        blocks += [paragraph("⚠️ ", clip(warning, 700)) for warning in warnings]
        return [*blocks, aside(" ".join(language.say(part) for part in source if part))]

    parts = (line(schedule.question, 100), line(post.covers, 150), results.notification(found))
    return Content(" – ".join(filter(None, parts)), fitted(draw))


def notice(
    service: ReviewService, schedule: Schedule, post: ScheduledPost, *, in_full: bool
) -> Content:
    """Draws a notice. Without `in_full` it gives only the schedule's id, and no reason."""
    name = line(schedule.question, 200) if in_full and schedule.question else schedule.id
    lead = {
        "paused": phrase("The schedule “{name}” is paused.", name=name),
        "delayed": phrase("The schedule “{name}” is delayed. Thoth keeps trying.", name=name),
        "recovered": phrase("The schedule “{name}” is running again.", name=name),
        "withdrawn": phrase("The schedule “{name}” has ended.", name=name),
        "retracted": phrase(
            "The schedule “{name}” has ended. Do not rely on the results that it sent.", name=name
        ),
    }[post.kind]
    said = service.language.say(lead)
    if not post.text:
        return Content(said)
    if not in_full:
        where = phrase("An admin finds the reason with “tht schedule list”.")
        return Content(f"{said} {service.language.say(where)}")
    blocks = [paragraph(bold(said), "\n", clip(post.text, 1000))]
    if post.kind in ("paused", "delayed"):
        blocks.append(controls(service, schedule))
    return Content(f"{said} {post.text}", blocks)
