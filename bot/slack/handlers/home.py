"""App Home: what waits for this person, then their own sessions by group."""

from dataclasses import replace
from itertools import groupby

from bot.errors import ThothError
from bot.phrases import phrase
from bot.slack import session_lookup
from bot.slack.render import lists
from bot.slack.render.blocks import (
    Json,
    actions,
    aside,
    bold,
    button,
    divider,
    fitted,
    header,
    paragraph,
)
from bot.slack.render.lists import SessionRow
from bot.slack.requests import SlackRequest
from bot.slack.router import Router

routes = Router()

_WAITING, _PAGE = 15, 15


@routes.on("event", "app_home_opened")
async def opened(request: SlackRequest) -> None:
    if request.payload["event"].get("tab") == "home":
        await publish(request)


@routes.on("click", "home")
async def turn_page(request: SlackRequest) -> None:
    kind, _, number = request.text.partition(" ")
    await publish(request, int(number), archived=kind == "archived")


async def publish(request: SlackRequest, number: int = 0, *, archived: bool = False) -> None:
    request.acknowledge()
    # Home is about every workspace, whichever session was just acted on.
    request = replace(request, ref=None, channel="")
    try:
        blocks = await _drawn(request, number, archived)
    except ThothError as error:
        blocks = [paragraph(request.say(error.message))]
    view = {"type": "home", "blocks": blocks}
    await request.context.api.call("views.publish", user_id=request.user, view=view)


async def _drawn(request: SlackRequest, number: int, archived: bool) -> list[Json]:
    say = request.say
    due, more_due = await session_lookup.page(request, session_lookup.waiting, 0, _WAITING)
    own, more = await session_lookup.page(
        request, lambda actor: replace(session_lookup.mine(actor), archived=archived), number, _PAGE
    )
    above = {row.listed.id for row in due}
    rest = [row for row in own if row.listed.id not in above]
    none = phrase("All of them are above.") if own else phrase("There are none.")
    overflow = phrase("More is waiting: “/thoth list waiting” shows all of it.")
    hint = phrase("To ask, mention Thoth in a channel or write to it under Messages.")

    def draw(scale: float) -> list[Json]:
        return [
            header(say(phrase("Waiting for you"))),
            *(_rows(request, due, scale) or [paragraph(say(phrase("Nothing needs you now.")))]),
            *([aside(say(overflow))] if more_due else []),
            divider(),
            header(say(phrase("Archived") if archived else phrase("Your sessions"))),
            *(_by_group(request, rest, scale) or [paragraph(say(none))]),
            _pages(request, number, more, archived),
            aside(say(hint)),
        ]

    return fitted(draw, view=True)


def _rows(request: SlackRequest, rows: list[SessionRow], scale: float) -> list[Json]:
    return [block for row in rows for block in lists.row(row, request.language, scale)]


def _by_group(request: SlackRequest, rows: list[SessionRow], scale: float) -> list[Json]:
    def group(row: SessionRow) -> str:
        return (row.listed.group or "").casefold()

    blocks = []
    for _, grouped in groupby(sorted(rows, key=group), group):
        members = list(grouped)
        if name := members[0].listed.group:
            blocks.append(paragraph("📁 ", bold(name)))
        blocks += _rows(request, members, scale)
    return blocks


def _pages(request: SlackRequest, number: int, more: bool, archived: bool) -> Json:
    kind = "archived" if archived else "own"
    pages = [
        *([(phrase("Newer"), "newer", f"{kind} {number - 1}")] if number else []),
        *([(phrase("Older"), "older", f"{kind} {number + 1}")] if more else []),
        (phrase("Your sessions"), "own", "own 0")
        if archived
        else (phrase("Archived"), "archived", "archived 0"),
    ]
    buttons = [button(request.say(text), f"home:{name}", value=to) for text, name, to in pages]
    return actions("pages", *buttons)
