"""Read-only modals: a card's details, the SQL, the model's output and past documents."""

from collections.abc import Sequence

from bot.errors import InputError
from bot.phrases import Language, phrase
from bot.review.session import Session
from bot.slack.block_ids import Ref
from bot.slack.render import cards, results
from bot.slack.render.blocks import (
    Json,
    actions,
    aside,
    beside,
    button,
    fitted,
    link,
    paragraph,
    quote,
)
from bot.slack.render.documents import full
from bot.slack.render.text import line
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import names_session, target_session
from bot.workflow.document_parts import Code, Part, Text

routes = Router()

_OUTPUT = 20_000


def _in_full(listed: Sequence[Part], language: Language) -> list[Json]:
    return fitted(lambda scale: full(listed, language, scale), view=True)


@routes.on("click", "details")
async def details(request: SlackRequest) -> None:
    """Shows the whole card to anyone who can see its message."""
    session, _ = await request.session()
    card = await request.service.content.card(session)
    if card is None or card.id != request.gate_id:
        raise InputError(phrase("That card is no longer open. See the latest one."))
    past = button(request.say(phrase("Documents so far")), "documents")
    more = actions(Ref(request.service.workspace.name, session.id).block("documents"), past)
    await request.show(phrase("Details"), [*cards.details(card, request.language), more])


@routes.on("click", "output")
async def output(request: SlackRequest) -> None:
    session, _ = await request.session()
    activity = request.service.activity(session.id)
    if activity and activity.output.strip():
        text = activity.output
        shown: Part = Code(text=text if len(text) <= _OUTPUT else "…" + text[-_OUTPUT:])
    else:
        shown = Text(text=request.say(phrase("The model has finished. See the latest card.")))
    await request.show(phrase("The model's output"), _in_full([shown], request.language))


routes.result_button("result_sql", phrase("Show SQL"))


@routes.on("click", "result_sql")
async def result_sql(request: SlackRequest) -> None:
    """Shows the statement that gave this result, even if the query was changed afterwards."""
    session, _ = await request.session()
    if session.damage and session.read_only:
        raise InputError(session.read_only)
    text = await request.service.content.sql(session, int(request.gate_id))
    await request.show("SQL", _in_full([Code(text=text)], request.language))


@routes.on("click", "documents")
@routes.command("show ID", phrase("Read a session's documents."), names_session)
async def documents(request: SlackRequest) -> None:
    session, _ = await target_session(request)
    say, thread = request.say, session.manifest.thread
    found = await request.service.content.documents(session)
    blocks = [quote([session.manifest.name], session.manifest.question)]
    if thread and (url := await request.context.permalink(thread.channel, thread.ts)):
        blocks.append(paragraph(link(url, say(phrase("Open the thread")))))
    blocks += await _warnings(request, session)
    ref = Ref(request.service.workspace.name, session.id)
    for number, document in enumerate(found):
        read = button(say(phrase("Read")), "document", value=document.name)
        words = f"{document.phase_title}\n{line(document.view.lead, 150)}"
        blocks.append(beside(words, read, ref.block(str(number))))
    if not found:
        blocks.append(paragraph(say(phrase("There are no documents yet."))))
    await request.show(phrase("Documents"), [*blocks, aside(session.id)])


@routes.on("click", "document")
async def document(request: SlackRequest) -> None:
    session, _ = await request.session()
    for found in await request.service.content.documents(session):
        if found.name == request.text:
            listed = [Text(text=found.view.lead), *found.view.parts]
            warnings = await _warnings(request, session)
            await request.show(found.phase_title, [*warnings, *_in_full(listed, request.language)])
            return
    raise InputError(phrase("That document has been withdrawn since."))


async def _warnings(request: SlackRequest, session: Session) -> list[Json]:
    flagged = session.state.flagged or session.state.retracted
    texts = [
        *(session.cautions() if flagged else ()),
        *await request.service.content.warnings(session),
    ]
    return results.warnings(texts, request.language)
