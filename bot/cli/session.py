"""`tht session`: the review one command at a time, and the upkeep of sessions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bot.cli.context import light_service, me, read_input, wait, with_service
from bot.cli.explain import advance_and_explain, explain
from bot.cli.options import Config, File, Json, OwnSql, SessionId
from bot.cli.output import aligned, emit
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.review.service import ReviewService
    from bot.review.session import Session
    from bot.store.index import Listed


def _show(session: Session, config: Path | None, as_json: bool) -> None:
    from bot.cli.render import show

    show(session, config, as_json)


def advance_and_show(session: Session, config: Path | None, as_json: bool) -> None:
    """Works up to the next gate and prints the session. The model is loaded only if needed."""
    from bot.cli.render import show

    id, why = session.id, None
    if session.task:
        session, why = with_service(config, lambda service: advance_and_explain(service, id))
    show(session, config, as_json, why)


async def start_session(
    service: ReviewService, question: str, sql: str | None, follows: str | None
) -> Session:
    from bot.review.service import checked_question

    checked_question(question)
    # Better to hear of an unreachable warehouse now than to be left with a stuck session.
    await service.ping()
    return await service.start(question, me(), sql=sql, follows=follows)


def new(
    question: str,
    sql: OwnSql = None,
    follows: Annotated[str | None, Option(metavar="ID", help="Build on this session.")] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Open a session and work up to its first gate."""
    own = None if sql is None else read_input(sql, "SQL file")

    async def act(service: ReviewService) -> Session:
        return await service.advance((await start_session(service, question, own, follows)).id)

    _show(with_service(config, act), config, as_json)


def show(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Print a session and its open gate."""
    _show(wait(light_service(config).read(id)), config, as_json)


def documents(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Print the documents of a session's phases."""
    from bot.cli.render import part_text

    session = wait(light_service(config).read(id))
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
    session = wait(light_service(config).answer(id, GateAnswer(gate, choices, control, text), me()))
    advance_and_show(session, config, as_json)


def resume(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Show the open gate again, or redo the work that was under way."""
    advance_and_show(wait(light_service(config).resume(id, me())), config, as_json)


def stop(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Cancel the work under way and close the session. It can be resumed."""
    _show(wait(light_service(config).stop(id, me())), config, as_json)


def back(id: SessionId, phase: str, config: Config = None, as_json: Json = False) -> None:
    """Reopen a phase, voiding what was decided from there on."""
    advance_and_show(wait(light_service(config).back(id, phase, me())), config, as_json)


def set_sql(id: SessionId, file: File, config: Config = None, as_json: Json = False) -> None:
    """Replace the draft with your own SQL."""
    sql = read_input(file, "SQL file")

    async def act(service: ReviewService) -> Session:
        await service.edit_sql(id, sql, me())
        return await service.advance(id)

    _show(with_service(config, act), config, as_json)


def build_datamart(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Open a linked session that builds a datamart from a finished one."""

    async def act(service: ReviewService) -> Session:
        return await service.advance((await service.start_datamart(id, me())).id)

    _show(with_service(config, act), config, as_json)


def set_schema_linking(
    id: SessionId, file: File, config: Config = None, as_json: Json = False
) -> None:
    """Correct the draft with your own version of schema_linking.json."""
    document = read_input(file, "schema linking")

    async def act(service: ReviewService) -> Session:
        await service.set_schema_linking(id, document, me())
        return await service.advance(id)

    _show(with_service(config, act), config, as_json)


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
    from bot.store.index import Filter
    from bot.workflow.answers import clean_text

    if page > 1 and limit is None:
        raise typer.BadParameter("--page needs --limit, the size of a page.")
    group, text, waiting_for = clean_text(group), clean_text(text), clean_text(waiting_for)
    awaited = me().id if waiting_for == "me" else waiting_for
    wanted = Filter(
        archived=None if archived else False,
        asker=me().id if mine else None,
        group=group or None,
        text=text,
        waiting_for=[awaited] if awaited else (),
        limit=limit,
        offset=(page - 1) * (limit or 0),
    )
    found = wait(light_service(config).listing.find(wanted))
    if as_json:
        emit(True, [_entry(listed) for listed in found], "")
    elif found:
        rows = [(s.id, _status(s), s.phase or "", s.group or "", s.name) for s in found]
        emit(False, None, aligned(("ID", "STATUS", "PHASE", "GROUP", "NAME"), rows))
    elif mine or group or text or awaited or page > 1:
        emit(False, None, "No session fits.")
    else:
        emit(False, None, "No sessions. Start one with `tht ask QUESTION`.")


def _entry(listed: Listed) -> dict[str, object]:
    keys = ("id", "name", "status", "group", "archived", "retracted")
    return {key: getattr(listed, key) for key in keys} | {"flagged": bool(listed.flag_waits_for)}


def _status(listed: Listed) -> str:
    marks = {
        "damaged": listed.damaged,
        "retracted": listed.retracted,
        "in doubt": listed.flag_waits_for,
        "archived": listed.archived,
    }
    return ", ".join(mark for mark, holds in marks.items() if holds) or listed.status


def set_name(id: SessionId, name: str, config: Config = None, as_json: Json = False) -> None:
    """Rename a session."""
    session = wait(light_service(config).set_name(id, name, me()))
    emit(as_json, _entry(session.listed), f"{id} is now called “{session.manifest.name}”.")


def set_group(
    id: SessionId,
    group: Annotated[str, Argument(help="An empty one takes the session out of its group.")],
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Put a session in a group."""
    session = wait(light_service(config).set_group(id, group, me()))
    place = f"the group “{session.manifest.group}”" if session.manifest.group else "no group"
    emit(as_json, _entry(session.listed), f"{id} is now in {place}.")


def archive(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Make a session read-only and leave it out of lists."""
    session = wait(light_service(config).set_archived(id, True, me()))
    emit(as_json, _entry(session.listed), f"{id} is archived.")


def unarchive(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Bring a session back from the archive."""
    session = wait(light_service(config).set_archived(id, False, me()))
    emit(as_json, _entry(session.listed), f"{id} is no longer archived.")


def delete(
    id: SessionId,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Delete a session for good. The audit log keeps a line about it."""
    sessions = light_service(config)
    wait(sessions.read(id))
    asked = sys.stdin.isatty() and not as_json
    if not (yes or (asked and typer.confirm(f"Delete {id} for good?", err=True))):
        raise InputError("Nothing was deleted. Deleting cannot be undone; confirm with --yes.")
    wait(sessions.delete(id, me()))
    emit(as_json, {"id": id, "deleted": True}, f"{id} is deleted.")


def verify(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Check a session's hash chain and documents."""
    if faults := wait(light_service(config).verify(id)):
        raise InputError(f"Session {id} is damaged: {'; '.join(faults)}.")
    emit(as_json, {"id": id, "ok": True}, f"The ledger and the documents of {id} are intact.")


COMMANDS: dict[str, Callable[..., None]] = {
    "new": new,
    "show": show,
    "documents": documents,
    "explain": explain,
    "answer": answer,
    "resume": resume,
    "stop": stop,
    "back": back,
    "build-datamart": build_datamart,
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
