"""The modes of an evaluation: each is a way to answer a question."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.catalogue.privacy.gateway import Gateway
from bot.drafting import brief
from bot.drafting.prompts import SqlReply, reply_tokens
from bot.evaluation.questions import EvalQuestion
from bot.evaluation.trials import Ending, Judge
from bot.model.types import ModelError, ModelRequest, Turn
from bot.phases.drafters import drafter_for
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.sql.catalogue import Catalogue, Table
from bot.sql.dialects.quoting import identifier, table_name
from bot.workflow.gates import Gate, GateAnswer
from bot.workflow.permissions import Actor

_EVALUATOR = Actor("cli:eval", trusted=True)


async def one_shot(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """Answers with the whole schema and one call, as most bots do."""
    return await _bare(service, await _bare_request(service, question), judge)


async def one_shot_retried(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """The control for `reviewed`: as many further samples, and the same judge to pick one."""
    request = await _bare_request(service, question)
    for retry in range(retries + 1):
        ending = await _bare(service, replace(request, temperature=0.7 if retry else 0), judge)
        if ending.verdict == "right":
            return ending.model_copy(update={"retries": retry})
    return _given_up(ending, retries)


async def unattended(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """Answers with Thoth, accepting every recommendation."""
    session = await _accepted(service, await _opened(service, question))
    return await _ending(session, judge)


async def clarify_only(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """Runs only F1, to count the questions that are declined or asked about."""
    session = await _opened(service, question)
    if session.state.facts("clarify").declined:
        return await _ending(await _accepted(service, session), judge)
    return Ending(verdict="failed", reason="Stopped after F1.", clarifications=_asked(session))


async def reviewed(
    service: ReviewService, question: EvalQuestion, judge: Judge, retries: int
) -> Ending:
    """Simulates a reviewer who knows the right rows but can only press buttons: an upper bound."""
    session, tried = await _opened(service, question), set[str]()
    for retry in range(retries + 1):
        if session.state.facts("clarify").declined and question.gold:
            session = await _choose(service, session, "reject")
        session = await _accepted(service, session, until_query=True)
        ending = await _ending(session, judge)
        if ending.verdict in ("right", "declined"):
            ending = await _ending(await _accepted(service, session), judge)
            return ending.model_copy(update={"retries": retry})
        if retry < retries:
            session = await _objected(service, session, tried)
    return _given_up(ending, retries)


MODES: dict[str, Callable[[ReviewService, EvalQuestion, Judge, int], Awaitable[Ending]]] = {
    "one-shot": one_shot,
    "one-shot-retried": one_shot_retried,
    "unattended": unattended,
    "reviewed": reviewed,
    "clarify": clarify_only,
}


async def _bare_request(service: ReviewService, question: EvalQuestion) -> ModelRequest[SqlReply]:
    catalogue = await service.catalogues.catalogue()
    gateway = await service.catalogues.gateway()
    dialect = brief.dialect_name(service.services)
    schema = "\n".join(_create_table(catalogue, table, gateway) for table in catalogue.tables)
    role, model = f"You write {dialect} queries for this database.", service.services.model
    notes = drafter_for(model).notes(service.services)
    system = brief.paragraphs(role, service.workspace.description, schema, notes)
    text = (
        f"{question.text}\n\nWrite one {dialect} query that answers this. Reply with the SQL only."
    )
    return ModelRequest(system, (Turn("user", text),), SqlReply, reply_tokens(model), plain=True)


def _create_table(catalogue: Catalogue, table: Table, gateway: Gateway) -> str:
    def names(*columns: str) -> str:
        return ", ".join(identifier(name, catalogue.dialect) for name in columns)

    lines = [f"{names(c.name)} {gateway.column_type(table, c)}".strip() for c in table.columns]
    if table.primary_key and not table.primary_key_inferred:
        lines.append(f"PRIMARY KEY ({names(*table.primary_key)})")
    lines += [
        f"FOREIGN KEY ({names(*key.columns)}) "
        f"REFERENCES {names(key.target_table)} ({names(*key.target_columns)})"
        for key in table.foreign_keys
        if not key.inferred
    ]
    return f"CREATE TABLE {table_name(table, catalogue)} ({', '.join(lines)});"


async def _bare(service: ReviewService, request: ModelRequest[SqlReply], judge: Judge) -> Ending:
    try:
        reply = await service.services.model.ask(request)
    except ModelError as error:
        return Ending(verdict="failed", reason=str(error))
    return await judge.verdict(reply.value.sql)


def _given_up(last: Ending, retries: int) -> Ending:
    reason = last.reason or "No attempt gave the right rows."
    return last.model_copy(update={"verdict": "failed", "reason": reason, "retries": retries})


async def _opened(service: ReviewService, question: EvalQuestion) -> Session:
    return await service.advance((await service.start(question.text, _EVALUATOR)).id)


async def _choose(service: ReviewService, session: Session, *choices: str) -> Session:
    assert session.gate
    await service.answer(session.id, GateAnswer(session.gate.id, choices), _EVALUATOR)
    return await service.advance(session.id)


async def _accepted(
    service: ReviewService, session: Session, *, until_query: bool = False
) -> Session:
    """Takes each recommendation up to the result. Finalizing would leave memories behind."""
    while (gate := session.gate) and gate.kind not in ("error", "datamart"):
        if until_query and _approves_sql(gate):
            break
        recommended = [option.id for option in gate.options if option.recommended]
        fallback = [] if gate.allow_empty else [gate.options[0].id]
        session = await _choose(service, session, *(recommended or fallback))
    return session


def _approves_sql(gate: Gate) -> bool:
    return any(entry.type == "sql_approved" for entry in gate.decisions)


async def _objected(service: ReviewService, session: Session, tried: set[str]) -> Session:
    """Retry a failure; else take an offered fix; else pick another meaning; else reject."""
    gate = session.gate
    assert gate
    if gate.kind == "error":
        return await _choose(service, session, "retry")
    for option in gate.options:
        if option.id.startswith("fix") and str(option.label) not in tried:
            tried.add(str(option.label))
            return await _choose(service, session, option.id)
    if session.state.clarified and "meanings" not in tried:
        tried.add("meanings")
        await service.back(session.id, "F1", _EVALUATOR)
        session = await service.advance(session.id)
        assert session.gate
        others = [option.id for option in session.gate.options if not option.recommended]
        return await _choose(service, session, (others or [session.gate.options[0].id])[0])
    return await _choose(service, session, "reject")


def _asked(session: Session) -> tuple[str, ...]:
    return tuple(ambiguity.question for ambiguity in session.state.facts("clarify").ambiguities)


async def _ending(session: Session, judge: Judge) -> Ending:
    if session.status == "declined":
        ending = Ending(verdict="declined", reason=session.state.facts("clarify").declined)
    elif session.sql is None or (session.gate and session.gate.kind == "error"):
        ending = Ending(verdict="failed", reason=session.gate.reason if session.gate else None)
    else:
        ending = await judge.verdict(session.sql)
    warnings = tuple(f.kind for f in session.findings if f.severity == "warning")
    verdict = "warned" if ending.verdict == "silent" and warnings else ending.verdict
    return ending.model_copy(
        update={"verdict": verdict, "warnings": warnings, "clarifications": _asked(session)}
    )
