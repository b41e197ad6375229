"""`tht session`: the review one command at a time, and the upkeep of sessions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bot.cli.context import me, open_deployment, open_sessions, read_input, with_engine
from bot.cli.options import Config, File, Json, OwnSql, SessionId
from bot.cli.output import emit
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.review.service import ReviewService
    from bot.review.session import Session


def _show(session: Session, config: Path | None, as_json: bool) -> None:
    from bot.cli.render import show

    show(session, config, as_json)


def carry_on(session: Session, config: Path | None, as_json: bool) -> None:
    """Work up to the next gate and print the session. The engine is loaded only if needed."""
    id = session.id
    _show(
        with_engine(config, lambda e: e.advance(id)) if session.task else session, config, as_json
    )


async def opened(
    engine: ReviewService, question: str, sql: str | None, follows: str | None
) -> Session:
    from bot.review.service import checked_question

    checked_question(question)
    # Better to hear of an unreachable warehouse now than to be left with a stuck session.
    await engine.services.warehouse.ping()
    return await engine.start(question, me(), sql=sql, follows=follows)


def new(
    question: str,
    sql: OwnSql = None,
    follows: Annotated[str | None, Option(metavar="ID", help="Build on this session.")] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Open a session and work up to its first gate."""
    own = None if sql is None else read_input(sql, "SQL file")

    async def act(engine: ReviewService) -> Session:
        return await engine.advance((await opened(engine, question, own, follows)).id)

    _show(with_engine(config, act), config, as_json)


def show(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Print a session and its open gate."""
    _show(open_sessions(config).read(id), config, as_json)


def documents(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Print the documents of a session's phases."""
    from bot.cli.render import part_text

    session = open_sessions(config).read(id)
    found = session.documents()
    texts = [*session.cautions(), *(f"warning: {warning}" for warning in session.warnings)]
    for document in found:
        texts += [
            f"== {document.phase} {document.phase_title}: {document.name}",
            document.view.lead,
        ]
        texts += [part_text(part, session.maker.language) for part in document.view.parts]
    listed = [{"phase": d.phase, "document": str(session.directory / d.name)} for d in found]
    emit(as_json, listed, "\n\n".join(texts) or "There are no documents yet.")


def answer(
    id: SessionId,
    gate: Annotated[str, Option(help="The id of the gate being answered.")],
    choice: Annotated[
        list[str] | None, Option(help="An option's id. Repeat for a checklist.")
    ] = None,
    none: Annotated[bool, Option("--none", help="Confirm a checklist with no ticks.")] = False,
    back: Annotated[bool, Option("--back", help="Go back.")] = False,
    exit_: Annotated[bool, Option("--exit", help="Close the session for now.")] = False,
    text: Annotated[str | None, Option(help="A correction, or the reason to `reject`.")] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Answer the open gate and work up to the next."""
    from bot.workflow.gates import Control, GateAnswer

    if sum([bool(choice), none, back, exit_, text is not None and not choice]) > 1:
        raise InputError("Give one answer: --choice, --none, --back, --exit or --text.")
    control: Control | None = "back" if back else "exit" if exit_ else None
    if text is not None and not choice:
        control = "freetext"
    choices = tuple(choice) if choice else () if none else None
    session = open_sessions(config).answer(id, GateAnswer(gate, choices, control, text), me())
    carry_on(session, config, as_json)


def resume(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Show the open gate again, or redo the work that was under way."""
    carry_on(open_sessions(config).resume(id, me()), config, as_json)


def stop(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Cancel the work under way and close the session. It can be resumed."""
    _show(open_sessions(config).stop(id, me()), config, as_json)


def back(id: SessionId, phase: str, config: Config = None, as_json: Json = False) -> None:
    """Reopen a phase, voiding what was decided from there on."""
    carry_on(open_sessions(config).back(id, phase, me()), config, as_json)


def set_sql(id: SessionId, file: File, config: Config = None, as_json: Json = False) -> None:
    """Replace the draft with your own SQL."""
    sql = read_input(file, "SQL file")

    async def act(engine: ReviewService) -> Session:
        await engine.edit_sql(id, sql, me())
        return await engine.advance(id)

    _show(with_engine(config, act), config, as_json)


def set_schema_linking(
    id: SessionId, file: File, config: Config = None, as_json: Json = False
) -> None:
    """Correct the draft with your own version of schema_linking.json."""
    document = read_input(file, "schema linking")

    async def act(engine: ReviewService) -> Session:
        await engine.set_schema_linking(id, document, me())
        return await engine.advance(id)

    _show(with_engine(config, act), config, as_json)


def list_(
    archived: Annotated[bool, Option("--archived", help="Include archived sessions.")] = False,
    group: Annotated[str | None, Option(help="Only this group's.")] = None,
    text: Annotated[str | None, Option(help="Only those with these words.")] = None,
    mine: Annotated[bool, Option("--mine", help="Only those that you asked.")] = False,
    waiting_for: Annotated[
        str | None, Option(metavar="WHO", help="Only those that wait for a Slack id, or `me`.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, max=10**9, help="The size of a page.")] = None,
    page: Annotated[int, Option(min=1, max=10**9, help="Which page, with --limit.")] = 1,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """List sessions, most recently active first."""
    from bot.cli.session_list import ListOptions
    from bot.cli.shortcut import leave_shortcut
    from bot.review.actions import SessionActions
    from bot.workflow.answers import clean_text

    if page > 1 and limit is None:
        raise typer.BadParameter("--page needs --limit, the size of a page.")
    request = ListOptions(
        archived, mine, clean_text(group), clean_text(text), clean_text(waiting_for), limit, page
    )
    deployment = open_deployment(config)
    sessions = SessionActions(deployment.workspace(config))
    request.show(sessions.listing.find(request.filter), as_json)
    paths = sessions.workspace.paths
    leave_shortcut(config, deployment.home, paths.sessions, paths.indexes, sessions.listing.policy)


def _entry(session: Session) -> dict[str, object]:
    from bot.cli.session_list import entry

    return entry(session.listed)


def set_name(id: SessionId, name: str, config: Config = None, as_json: Json = False) -> None:
    """Rename a session."""
    session = open_sessions(config).set_name(id, name, me())
    emit(as_json, _entry(session), f"{id} is now called “{session.manifest.name}”.")


def set_group(
    id: SessionId,
    group: Annotated[str, Argument(help="An empty one takes the session out of its group.")],
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Put a session in a group."""
    session = open_sessions(config).set_group(id, group, me())
    place = f"the group “{session.manifest.group}”" if session.manifest.group else "no group"
    emit(as_json, _entry(session), f"{id} is now in {place}.")


def archive(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Make a session read-only and leave it out of lists."""
    session = open_sessions(config).set_archived(id, True, me())
    emit(as_json, _entry(session), f"{id} is archived.")


def unarchive(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Bring a session back from the archive."""
    session = open_sessions(config).set_archived(id, False, me())
    emit(as_json, _entry(session), f"{id} is no longer archived.")


def delete(
    id: SessionId,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Delete a session for good. The audit log keeps a line about it."""
    sessions = open_sessions(config)
    sessions.read(id)
    asked = sys.stdin.isatty() and not as_json
    if not (yes or (asked and typer.confirm(f"Delete {id} for good?", err=True))):
        raise InputError("Nothing was deleted. Deleting cannot be undone; confirm with --yes.")
    sessions.delete(id, me())
    emit(as_json, {"id": id, "deleted": True}, f"{id} is deleted.")


def verify(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Check a session's hash chain and documents."""
    if faults := open_sessions(config).verify(id):
        raise InputError(f"Session {id} is damaged: {'; '.join(faults)}.")
    emit(as_json, {"id": id, "ok": True}, f"The ledger and the documents of {id} are intact.")


COMMANDS: dict[str, Callable[..., None]] = {
    "new": new,
    "show": show,
    "documents": documents,
    "answer": answer,
    "resume": resume,
    "stop": stop,
    "back": back,
    "set-sql": set_sql,
    "set-schema-linking": set_schema_linking,
    "list": list_,
    "set-name": set_name,
    "set-group": set_group,
    "archive": archive,
    "unarchive": unarchive,
    "delete": delete,
    "verify": verify,
}
