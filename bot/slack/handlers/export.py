"""A session's record as an HTML page, shared in its thread unless outsiders can read that."""

import asyncio

from bot.errors import InputError
from bot.phrases import phrase
from bot.reports.session_html import export, people_in
from bot.review.service import Engine
from bot.review.session import Session
from bot.slack.audience import Withheld
from bot.slack.delivery import files
from bot.slack.render.blocks import Json, button
from bot.slack.requests import Request
from bot.slack.router import Routes
from bot.slack.session_lookup import aim, names_session

routes = Routes()


@routes.result_button
def export_button(engine: Engine, session: Session) -> list[Json]:
    return [button(engine.language.say(phrase("Export")), "export")]


@routes.command("export ID", phrase("Get a session's full record as a page."), names_session)
@routes.on("click", "export")
async def share_page(request: Request) -> None:
    aim(request)
    session, actor = await request.session()
    desk, journal = request.desk, request.engine.sessions.journal
    journal.rules.check_ask(actor)
    if not (thread := session.manifest.thread) or not thread.ts:
        raise InputError(
            phrase(
                "This session has no thread. An admin can run “tht session export {id}”.",
                id=session.id,
            )
        )
    request.acknowledge()
    people = sorted(people_in(session))
    names = dict(zip(people, await asyncio.gather(*map(desk.people.name, people)), strict=True))
    page = await asyncio.to_thread(export, journal, session.id, actor, names)
    name = f"{files.file_stem(session.manifest.name)}-{session.id}.html"
    staged = await files.stage(desk.api, [(name, name, page)])
    try:
        check = desk.audiences.check(request.engine, thread.channel)
        await files.share(desk.api, staged, thread.channel, thread.ts, check=check)
    except Withheld as withheld:
        await files.share(desk.api, staged, await desk.people.direct(actor.id))
        await request.tell_sent_directly(withheld.reason)
        return
    if request.kind == "command":
        await request.tell(phrase("The page is in the thread of session {id}.", id=session.id))
