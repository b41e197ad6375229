"""`/thoth help` and `/thoth data`: how to ask, and what can be asked."""

from contextlib import suppress

from bot.errors import OutsideError
from bot.phrases import Phrase, phrase
from bot.slack.block_ids import Ref
from bot.slack.command_words import ITALIAN
from bot.slack.render import documents
from bot.slack.render.blocks import (
    VALUE,
    Content,
    Json,
    Span,
    beside,
    bold,
    bullets,
    button,
    fitted,
    paragraph,
    styled,
)
from bot.slack.render.text import clip, length, line
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.slack.session_lookup import admitted
from bot.text.names import in_words
from bot.text.period_words import period_name
from bot.workflow.document_parts import Bullets

routes = Router()

_EXAMPLES = 6


@routes.command("data", phrase("See what you can ask about."))
async def data(request: SlackRequest) -> None:
    service, language, say = request.service, request.language, request.say
    service.rules.check_ask(await request.actor())
    workspace, catalogues = service.workspace, service.catalogues
    catalogue = await catalogues.catalogue()
    current = (table for table in catalogue.tables if not table.deprecated)
    tables = sorted(current, key=lambda t: (not t.description, -(t.row_count or 0)))
    subjects = [
        ": ".join(filter(None, (_subject(catalogue.label(t)), t.description))) for t in tables
    ]
    dates: list[Phrase] = []
    with suppress(OutsideError):
        dates = [
            phrase(
                "{table}: {period}", table=_subject(s.table), period=period_name(s.first, s.last)
            )
            for s in await catalogues.coverage()
        ]
    listed = [
        Bullets(title=say(phrase("Subjects")), items=tuple(line(s, 150) for s in subjects)),
        Bullets(title=say(phrase("Dates covered")), items=tuple(map(say, dates))),
    ]
    title = clip(workspace.description or workspace.name, 500)

    def draw(scale: float) -> list[Json]:
        usable = [text for text in workspace.questions if text.strip() and length(text) <= VALUE]
        examples = [
            beside(
                clip(text, 200),
                button(say(phrase("Ask")), "ask", value=text),
                Ref(workspace.name).block(f"example{number}"),
            )
            for number, text in enumerate(usable[: int(_EXAMPLES * scale)])
        ]
        most = max(int(12 * scale), 2)
        return [
            paragraph(bold(title)),
            *(
                b
                for p in listed
                for b in documents.listed(p.title, [[i] for i in p.items], most, language)
            ),
            *([paragraph(bold(say(phrase("For example")))), *examples] if examples else []),
        ]

    await request.tell_data(Content(title, fitted(draw)))


def _subject(label: str) -> str:
    """Words a table's label: `sales.order_lines` reads “order lines (sales)”."""
    schema, _, name = label.rpartition(".")
    return f"{in_words(name)} ({in_words(schema)})" if schema else in_words(name)


@routes.command("help", phrase("Show this."))
async def help(request: SlackRequest) -> None:
    await admitted(request)
    say = request.say
    title = say(phrase("Ask about your data in plain words."))
    how = phrase(
        "Mention Thoth, write to it directly, or send “/thoth” and your question. "
        "It answers in a thread, after you have checked what it understood. "
        "To have your own SQL reviewed, add it in a code block."
    )
    italian = {name: word for word, name in reversed(ITALIAN.items())}
    commands: list[list[Span]] = []
    for name, command in request.context.routes.commands.items():
        spans: list[Span] = [styled(f"/thoth {command.usage}", "code"), " "]
        if request.language.code == "it" and name in italian:
            spans += ["(", styled(italian[name], "code"), ") "]
        commands.append([*spans, say(command.summary)])
    await request.tell(
        Content(title, [paragraph(bold(title), "\n", say(how)), bullets("", commands)])
    )
