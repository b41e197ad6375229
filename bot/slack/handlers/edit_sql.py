"""Edit SQL, in as many text boxes as the statement needs."""

import asyncio
import re

from bot.errors import InputError, SqlError
from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.inbound.message_text import split_sql, straighten
from bot.slack.render.blocks import Content, aside, fitted, input_block, paragraph, text_box
from bot.slack.render.documents import long_code
from bot.slack.render.text import clip, head
from bot.slack.requests import SlackRequest
from bot.slack.router import Router

routes = Router()

_BOX = 2500
"""Of the 3,000 characters that a box holds, which leaves room to type."""
_MOST_BOXES = 30
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|\s+|[^\s'"`/-]+|.""", re.S)


def pieces(sql: str) -> list[tuple[str, str]]:
    """Each box's text, and what joins it to the next.

    Slack may trim a box, so cuts fall on space between tokens, at a line's end if there is one.
    A token longer than a box is cut between two characters that are not space.
    """
    gaps = [m.span() for m in _TOKEN.finditer(sql) if m[0].isspace()]
    found, start = [], 0
    while (end := start + len(head(sql[start:], _BOX))) < len(sql):
        near = [(a, b) for a, b in gaps if start < a <= end]
        if near := [(a, b) for a, b in near if "\n" in sql[a:b]] or near:
            end, resume = near[-1]
        else:
            tight = (i for i in range(end, start + 1, -1) if len(sql[i - 1 : i + 1].strip()) == 2)
            end = resume = next(tight, end)
        found.append((sql[start:end], sql[end:resume]))
        start = resume
    return [*found, (sql[start:], "\n")]


def _name(number: int) -> str:
    return f"text{number + 1}" if number else "text"


def _revision(session: Session) -> int:
    return session.state.proposed_at.get("draft", 0)


async def _shown(request: SlackRequest, session: Session) -> str:
    return (await request.service.content.sql(session)).strip()


@routes.on("click", "edit_sql")
async def edit_form(request: SlackRequest) -> None:
    session, actor = await request.session()
    request.service.check_editable(session, actor)
    filled = await asyncio.to_thread(pieces, await _shown(request, session))
    if len(filled) > _MOST_BOXES:
        raise InputError(
            phrase(
                "This SQL is too long to edit in Slack. Use “tht session set-sql {id}”.",
                id=session.id,
            )
        )
    say, count = request.say, len(filled)
    blocks = [aside(say(phrase("Your SQL replaces the query, and is reviewed like any other.")))]
    for number, (text, _) in enumerate(filled):
        part = phrase("SQL, part {number} of {count}", number=number + 1, count=count)
        label = say(part) if count > 1 else "SQL"
        blocks.append(input_block(_name(number), label, text_box(text), optional=number > 0))
    spare = say(phrase("The rest, if it does not fit above"))
    blocks.append(input_block(_name(count), spare, text_box(), optional=True))
    await request.open_form(
        "edit_sql", "Edit SQL", blocks, phrase("Use this SQL"), revision=_revision(session)
    )


@routes.on("submission", "edit_sql", durable=True)
async def edit(request: SlackRequest) -> None:
    session, actor = await request.session()
    if _revision(session) != request.kept["revision"]:
        if request.replayed:
            return
        raise InputError(phrase("The query changed meanwhile. Look at it again first."))
    typed, shown = "", await _shown(request, session)
    boxes = [*await asyncio.to_thread(pieces, shown), ("", "")]  # the last is the spare one
    for number, (before, joint) in enumerate(boxes):
        name = _name(number)
        text = (request.entered(name) or "") if name in request.state else before
        # An edited box may now end in a comment, which only a line break closes.
        typed += text + ("\n" if joint and text != before else joint)
    fenced = typed.lstrip().startswith("```") and split_sql(typed)[1]
    sql = fenced or straighten(typed).strip()
    if sql == shown:
        return
    try:
        await request.service.edit_sql(session.id, sql, actor)
    except SqlError as error:
        await request.refuse(
            _with_sql(request, error, sql) if request.ack.done() else error.message
        )
        return
    request.proceed(session.id)


def _with_sql(request: SlackRequest, error: SqlError, sql: str) -> Content:
    """Builds a refusal that includes the typed SQL, since the form has closed."""
    reason = clip(request.say(error.message), 1500)
    blocks = fitted(lambda scale: [paragraph(reason), *long_code(sql, request.language, scale)])
    return Content(reason, blocks)
