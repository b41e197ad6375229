"""`/thoth metrics`, and the answers to questions about the data. Neither opens a session."""

from bot.phrases import phrase
from bot.review.about_data import answer_about
from bot.review.team_metrics import ListedMetric, dimension_words, list_metrics
from bot.slack.block_ids import Ref
from bot.slack.render import documents
from bot.slack.render.blocks import (
    VALUE,
    Content,
    Json,
    actions,
    aside,
    beside,
    bold,
    button,
    fitted,
    paragraph,
)
from bot.slack.render.text import clip, length, line
from bot.slack.requests import SlackRequest
from bot.slack.router import Router
from bot.workflow.document_parts import Bullets

routes = Router()

_MOST_METRICS = 30
_MOST_DIMENSIONS = 8


async def answered_about(request: SlackRequest, text: str) -> bool:
    """Answers a question about the data, and tells whether it was one."""
    answer = await answer_about(request.service, text, await request.actor())
    if answer is None:
        return False
    say, ref = request.say, Ref(request.service.workspace.name)
    lead = clip(answer.view.lead, 500)

    def draw(scale: float) -> list[Json]:
        blocks = [paragraph(bold(lead))]
        for part in answer.view.parts:
            assert isinstance(part, Bullets)
            items = [[line(item, int(100 + 900 * scale))] for item in part.items]
            blocks += documents.listed(part.title, items, int(2 + 8 * scale), request.language)
        if usable := [question for question in answer.questions if length(question) <= VALUE]:
            blocks.append(paragraph(bold(say(phrase("Questions to try")))))
            blocks += [_to_ask(request, clip(q, 200), q, n) for n, q in enumerate(usable)]
        anyway = button(say(phrase("Ask it as a data question")), "ask", value=text)
        return [*blocks, actions(ref.block("ask"), anyway)]

    await request.tell_data(Content(lead, fitted(draw)))
    return True


def _to_ask(request: SlackRequest, text: str, question: str, number: int) -> Json:
    ask = button(request.say(phrase("Ask")), "ask", value=question)
    return beside(text, ask, Ref(request.service.workspace.name).block(f"example{number}"))


@routes.command("metrics", phrase("See the team's metrics."))
async def metrics(request: SlackRequest) -> None:
    request.service.rules.check_ask(await request.actor())
    found, say = await list_metrics(request.service), request.say
    if not found.metrics:
        await request.tell(found.notice)
        return
    title = say(phrase("The team's metrics"))

    def draw(scale: float) -> list[Json]:
        shown = found.metrics[: max(int(_MOST_METRICS * scale), 1)]
        blocks = [paragraph(bold(title)), *([aside(found.notice)] if found.notice else [])]
        for number, metric in enumerate(shown):
            question = clip(metric.questions[0], 300)
            blocks.append(_to_ask(request, _metric_text(request, metric), question, number))
        if rest := [metric.label for metric in found.metrics[len(shown) :]]:
            blocks.append(aside(say(phrase("Also: {names}", names=", ".join(rest)))))
        return blocks

    await request.tell_data(Content(title, fitted(draw)))


def _metric_text(request: SlackRequest, metric: ListedMetric) -> str:
    lines = [": ".join(filter(None, (metric.label, line(metric.description, 300))))]
    if names := dimension_words(metric.dimensions):
        more = ["…"] * (len(names) > _MOST_DIMENSIONS)
        lines.append(
            request.say(phrase("By: {names}", names=", ".join(names[:_MOST_DIMENSIONS] + more)))
        )
    return "\n".join(lines)
