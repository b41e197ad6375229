"""`tht decision` and `tht cte`: a session's ledger, for scripts."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bot.cli.context import light_service, me, wait
from bot.cli.options import Config, Json, SessionOption
from bot.cli.output import aligned, emit
from bot.cli.session import advance_and_show
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.review.session import Session

_KEYS = ("seq", "type", "subject", "phase", "actor", "gate_id", "document_hash")


def _intact(id: str, config: Path | None) -> Session:
    """Reads a session, and refuses a damaged one, whose ledger would look complete."""
    session = wait(light_service(config).read(id))
    if session.damage:
        raise InputError(f"Session {id} is damaged: {session.damage}.")
    return session


def list_(session: SessionOption, config: Config = None, as_json: Json = False) -> None:
    """List the decisions, voided ones too, oldest first."""
    decisions = [record for record in _intact(session, config).records if record.is_decision]
    rows = [
        (r.seq, f"{r.at:%Y-%m-%d %H:%M %Z}", r.phase, r.type, r.subject, r.actor) for r in decisions
    ]
    emit(
        as_json,
        [{key: getattr(record, key) for key in _KEYS} for record in decisions],
        aligned(("SEQ", "TIME", "PHASE", "TYPE", "SUBJECT", "ACTOR"), rows),
    )


def add(
    session: SessionOption,
    type_: Annotated[str, Option("--type", help="Such as `phase_approved`.")],
    subject: Annotated[str, Option(help="The phase, the step or the term.")],
    detail: Annotated[str | None, Option(help="For a clarification, the reading's label.")] = None,
    rationale: Annotated[str | None, Option(help="Why.")] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Record a decision that the open gate could record, and work up to the next gate."""
    changed = wait(
        light_service(config).add_decision(session, me(), type_, subject, detail, rationale)
    )
    advance_and_show(changed, config, as_json)


def next_(session: SessionOption, config: Config = None, as_json: Json = False) -> None:
    """Name the first step that is not approved."""
    name = _intact(session, config).state.next_step()
    emit(as_json, {"name": name}, name or "No step is waiting for approval.")


DECISION_COMMANDS: dict[str, Callable[..., None]] = {"list": list_, "add": add}
CTE_COMMANDS: dict[str, Callable[..., None]] = {"next": next_}
