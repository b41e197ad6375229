"""Naming, grouping, archiving and deleting sessions, by subcommand or from a list's menu."""

from contextlib import suppress

from bot.phrases import Phrase, phrase
from bot.review.session_service import LABEL_LIMIT
from bot.slack.api import SlackFault
from bot.slack.delivery.thread_state import ThreadRecord, read_record
from bot.slack.handlers import home
from bot.slack.render.blocks import input_block, paragraph, quote, text_box
from bot.slack.render.cards import settled_by
from bot.slack.render.text import clip
from bot.slack.requests import SlackRequest
from bot.slack.router import Router, anything
from bot.slack.session_lookup import names_session, take_session_id, target_session

routes = Router()

_QUOTES = '"“”'


async def done(request: SlackRequest, words: Phrase) -> None:
    """Close any form, and show the outcome where the person is: on Home, or in a conversation."""
    if request.kind == "submission":
        request.acknowledge()
    await (request.tell(words) if request.channel else home.publish(request))


@routes.command("rename ID NAME", phrase("Give a session another name."), anything, durable=True)
async def rename(request: SlackRequest) -> None:
    name = (await take_session_id(request)).strip(_QUOTES)
    session, actor = await request.session()
    session = await request.service.set_name(session.id, name, actor)
    await done(request, phrase("Renamed to “{name}”.", name=session.manifest.name))


@routes.command(
    "group ID [NAME]", phrase("Put a session in a group, or in none."), names_session, durable=True
)
async def group(request: SlackRequest) -> None:
    name = (await take_session_id(request)).strip(_QUOTES)
    session, actor = await request.session()
    session = await request.service.set_group(session.id, name, actor)
    if now := session.manifest.group:
        await done(request, phrase("Moved to the group “{group}”.", group=now))
    else:
        await done(request, phrase("It is in no group now."))


@routes.on("click", "label")
async def label_form(request: SlackRequest) -> None:
    session, actor = await request.session()
    request.service.rules.check_manage(actor, session.state)
    name, group = (
        text_box(text or "", multiline=False, most=LABEL_LIMIT)
        for text in (session.manifest.name, session.manifest.group)
    )
    blocks = [
        input_block("text", request.say(phrase("Name")), name),
        input_block("group", request.say(phrase("Group")), group, optional=True),
    ]
    await request.open_form("label", phrase("Rename or group"), blocks, phrase("Save"))


@routes.on("submission", "label", durable=True)
async def label(request: SlackRequest) -> None:
    session, actor = await request.session()
    service = request.service
    for field, change in (("text", service.set_name), ("group", service.set_group)):
        if field in request.state:
            await change(session.id, request.entered(field) or "", actor)
    await done(request, phrase("Saved."))


@routes.on("click", "archive", durable=True)
@routes.command("archive ID", phrase("Put a session away, read-only."), anything, durable=True)
async def archive(request: SlackRequest) -> None:
    name = await _set_archived(request, True)
    await done(request, phrase("“{name}” is archived.", name=name))


@routes.on("click", "unarchive", durable=True)
@routes.command("unarchive ID", phrase("Bring it back."), anything, durable=True)
async def unarchive(request: SlackRequest) -> None:
    name = await _set_archived(request, False)
    await done(request, phrase("“{name}” is no longer archived.", name=name))


async def _set_archived(request: SlackRequest, archived: bool) -> str:
    session, actor = await target_session(request)
    await request.service.set_archived(session.id, archived, actor)
    request.proceed(session.id)
    return session.manifest.name


@routes.on("click", "delete")
@routes.command("delete ID", phrase("Delete a session for good, after asking."), anything)
async def delete_form(request: SlackRequest) -> None:
    session, actor = await target_session(request)
    request.service.rules.check_delete(actor, session.state)
    warning = phrase(
        "Its documents, decisions and result are removed for good. "
        "What was posted in Slack stays there."
    )
    intro = request.say(phrase("Delete “{name}”?", name=session.manifest.name))
    blocks = [quote([intro], clip(session.manifest.question, 500)), paragraph(request.say(warning))]
    await request.open_form("delete", phrase("Delete"), blocks, phrase("Delete"))


@routes.on("submission", "delete", durable=True)
async def delete(request: SlackRequest) -> None:
    session, actor = await request.session()
    record = await read_record(session.directory)
    await request.service.delete(session.id, actor)
    if record:
        request.context.spawn(_remove_controls(request, record))
    await done(request, phrase("“{name}” is deleted.", name=session.manifest.name))


async def _remove_controls(request: SlackRequest, record: ThreadRecord) -> None:
    """Removes a deleted session's buttons, with few retries: one that stays does no harm."""
    content = settled_by(request.say(phrase("Session deleted")), request.user, agreed=False)
    for ts in filter(None, (record.live and record.live.ts, record.status)):
        with suppress(SlackFault):
            await request.context.api.call(
                "chat.update", channel=record.channel, ts=ts, **content.arguments
            )
