"""The control of an evaluation: the model alone, with the schema and the team's notes."""

from dataclasses import replace

from bot.drafting import brief
from bot.drafting.prompts import SqlReply, reply_tokens
from bot.drafting.team_knowledge import instructions_and_rules
from bot.evaluation.questions import EvalQuestion
from bot.evaluation.trials import Ending, Judge
from bot.model.types import ModelError, ModelRequest, Turn
from bot.review.service import ReviewService

_DECLINE = "CANNOT ANSWER"
_FORM = "Return the columns asked for and no others, and do not round unless asked."
"""Thoth's model is told the same, and the judge counts either fault as a wrong answer."""


async def one_shot(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """Answers with the whole schema and one call, as most bots do."""
    return await _answer(service, await _request(service, question), judge)


async def one_shot_retried(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """The control for `reviewed`: as many further samples, and the same judge to pick one."""
    request = await _request(service, question)
    for retry in range(retries + 1):
        ending = await _answer(service, replace(request, temperature=0.7 if retry else 0), judge)
        if ending.verdict == ("right" if question.gold else "declined"):
            return ending.model_copy(update={"retries": retry})
    return ending.given_up(retries)


async def _request(service: ReviewService, question: EvalQuestion) -> ModelRequest[SqlReply]:
    services, dialect = service.services, brief.dialect_name(service.services)
    system = brief.paragraphs(
        f"You write {dialect} queries for this database.",
        await service.catalogues.schema_with_notes(),
        await instructions_and_rules(services),
        f"Today is {services.now().date()}.",
    )
    text = (
        f"{question.text}\n\nWrite one {dialect} query that answers this. {_FORM} "
        "Reply with the SQL only. "
        f"If this database cannot answer it, reply {_DECLINE} and say why."
    )
    turns = (Turn("user", text),)
    return ModelRequest(system, turns, SqlReply, reply_tokens(services.model), plain=True)


async def _answer(service: ReviewService, request: ModelRequest[SqlReply], judge: Judge) -> Ending:
    try:
        said = (await service.services.model.ask(request)).value.sql
    except ModelError as error:
        return Ending(verdict="failed", reason=str(error))
    if said.lstrip("-*#_ \n").upper().startswith(_DECLINE):
        return Ending(verdict="declined", reason=said)
    return await judge.verdict(said)
