"""Naming, grouping, archiving and deleting sessions, by subcommand or from a list's menu."""

import asyncio
from contextlib import suppress

from bot.phrases import Phrase, phrase
from bot.review.actions import LABEL_LIMIT
from bot.slack.api import SlackFault
from bot.slack.delivery.thread_state import ThreadRecord, read_record
from bot.slack.handlers import home
from bot.slack.render.blocks import entry, paragraph, quote, text_box
from bot.slack.render.cards import settled_by
from bot.slack.render.text import clip
from bot.slack.requests import SlackRequest
from bot.slack.router import Router, anything
from bot.slack.session_lookup import aim, names_session

routes = Router()

_QUOTES = '"“”'


async def done(request: SlackRequest, words: Phrase) -> None:
    """Close any form, and show the outcome where the person is: on Home, or in a conversation."""
    if request.kind == "submission":
        request.acknowledge()
    await (request.tell(words) if request.channel else home.publish(request))


@routes.command("rename ID NAME", phrase("Give a session another name."), anything, durable=True)
async def rename(request: SlackRequest) -> None:
    name = aim(request).strip(_QUOTES)
    session, actor = await request.session()
    session = await asyncio.to_thread(request.engine.sessions.set_name, session.id, name, actor)
    await done(request, phrase("Renamed to “{name}”.", name=session.manifest.name))


@routes.command(
    "group ID [NAME]", phrase("Put a session in a group, or in none."), names_session, durable=True
)
async def group(request: SlackRequest) -> None:
    name = aim(request).strip(_QUOTES)
    session, actor = await request.session()
    session = await asyncio.to_thread(request.engine.sessions.set_group, session.id, name, actor)
    if now := session.manifest.group:
        await done(request, phrase("Moved to the group “{group}”.", group=now))
    else:
        await done(request, phrase("It is in no group now."))


@routes.on("click", "label")
async def label_form(request: SlackRequest) -> None:
    session, actor = await request.session()
    request.engine.sessions.rules.check_manage(actor, session.state)
    name, group = (
        text_box(text or "", multiline=False, most=LABEL_LIMIT)
        for text in (session.manifest.name, session.manifest.group)
    )
    blocks = [
        entry("text", request.say(phrase("Name")), name),
        entry("group", request.say(phrase("Group")), group, optional=True),
    ]
    await request.open_form("label", phrase("Rename or group"), blocks, phrase("Save"))


@routes.on("submission", "label", durable=True)
async def label(request: SlackRequest) -> None:
    session, actor = await request.session()
    sessions = request.engine.sessions
    for field, change in (("text", sessions.set_name), ("group", sessions.set_group)):
        if field in request.state:
            await asyncio.to_thread(change, session.id, request.entered(field) or "", actor)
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
    aim(request)
    session, actor = await request.session()
    await asyncio.to_thread(request.engine.sessions.set_archived, session.id, archived, actor)
    request.context.proceed(request.engine, session.id)
    return session.manifest.name


@routes.on("click", "delete")
@routes.command("delete ID", phrase("Delete a session for good, after asking."), anything)
async def delete_form(request: SlackRequest) -> None:
    aim(request)
    session, actor = await request.session()
    request.engine.sessions.rules.check_delete(actor, session.state)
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
    record = await asyncio.to_thread(read_record, session.directory)
    await asyncio.to_thread(request.engine.sessions.delete, session.id, actor)
    if record:
        request.context.spawn(_strike_controls(request, record))
    await done(request, phrase("“{name}” is deleted.", name=session.manifest.name))


async def _strike_controls(request: SlackRequest, record: ThreadRecord) -> None:
    """Tried only briefly: a button that survives answers that there is no such session."""
    content = settled_by(request.say(phrase("Session deleted")), request.user, agreed=False)
    for ts in filter(None, (record.live and record.live.ts, record.status)):
        with suppress(SlackFault):
            await request.context.api.call(
                "chat.update", channel=record.channel, ts=ts, **content.arguments
            )
