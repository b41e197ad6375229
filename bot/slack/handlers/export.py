"""A session's record as an HTML page, shared in its thread unless outsiders can read that."""

import asyncio

from bot.errors import InputError
from bot.phrases import phrase
from bot.reports.session_html import export, people_in
from bot.slack.audience import AudienceNotCleared
from bot.slack.delivery import files
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import names_session, target_session

routes = Router()


routes.result_button("export", phrase("Export"))


@routes.command("export ID", phrase("Get a session's full record as a page."), names_session)
@routes.on("click", "export")
async def share_page(request: SlackRequest) -> None:
    session, actor = await target_session(request)
    context = request.context
    request.service.rules.check_ask(actor)
    if not (thread := session.manifest.thread) or not thread.ts:
        raise InputError(
            phrase(
                "This session has no thread. An admin can run “tht session export {id}”.",
                id=session.id,
            )
        )
    request.acknowledge()
    people = sorted(people_in(session))
    names = dict(
        zip(people, await asyncio.gather(*map(context.directory.name, people)), strict=True)
    )
    page = await export(request.service, session.id, actor, names)
    name = f"{files.file_stem(session.manifest.name)}-{session.id}.html"
    staged = await files.stage(context.api, [(name, name, page)])
    try:
        check = context.audiences.check(request.service, thread.channel)
        await files.share(context.api, staged, thread.channel, thread.ts, check=check)
    except AudienceNotCleared as withheld:
        await files.share(context.api, staged, await context.directory.direct(actor.id))
        await request.tell_sent_directly(withheld.reason)
        return
    if request.kind == "command":
        await request.tell(phrase("The page is in the thread of session {id}.", id=session.id))
