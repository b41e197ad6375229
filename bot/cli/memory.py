"""`tht memory`: what the team has settled. And `tht session retract` and `keep`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bot.cli.context import me, open_sessions, with_engine
from bot.cli.options import Config, Json, SessionId
from bot.cli.output import aligned, emit, remark
from bot.errors import OutsideError

if TYPE_CHECKING:
    from bot.memory.record import Memory
    from bot.review.memory_actions import Added, MemoryActions
    from bot.review.service import ReviewService
    from bot.sql.catalogue import Catalogue

MemoryId = Annotated[str, Argument(metavar="ID", help="As `tht memory list` shows it.")]
Reason = Annotated[str, Option(help="Why, for the record.")]


def _open(config: Path | None) -> MemoryActions:
    from bot.review.memory_actions import MemoryActions

    return MemoryActions(open_sessions(config).repository)


def _status(memory: Memory) -> str:
    return "retired" if memory.retired else "certified" if memory.certified else "active"


def _entry(memory: Memory) -> dict[str, object]:
    fields = memory.model_dump(mode="json", exclude={"version"})
    return {"id": memory.id, "status": _status(memory), **fields}


def list_(
    text: Annotated[str, Option(help="Only those that are worded like this, best first.")] = "",
    retired: Annotated[bool, Option("--retired", help="Include retired memories.")] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """List the team's memories, and name the files that cannot be read."""
    memories = _open(config)
    found = memories.find(me(), text, retired=retired)
    for fault in memories.faults():
        remark(f"Left out: {fault}")
    rows = [
        (
            m.id,
            m.kind,
            _status(m),
            m.approved.by,
            m.approved.at.date() if m.approved.at else "",
            m.text,
        )
        for m in found
    ]
    table = aligned(("ID", "KIND", "STATUS", "BY", "ON", "TEXT"), rows)
    nothing = "No memories. Finish a session, or add one with `tht memory add TEXT`."
    emit(as_json, [_entry(memory) for memory in found], table if found else nothing)


def add(
    text: Annotated[str, Argument(help="A fact, such as “Revenue means net_revenue”.")],
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Add a memory."""
    from bot.review.memory_actions import MemoryActions

    async def act(engine: ReviewService) -> Added:
        catalogue: Catalogue | None = None
        # The catalogue only adds the columns that the text names, so it can be done without.
        with suppress(OutsideError):
            catalogue = await engine.services.catalogues.catalogue()
        return MemoryActions(engine.sessions.repository).add(text, me(), catalogue=catalogue)

    added = with_engine(config, act)
    lines = [
        f"{'Remembered' if added.new else 'Already remembered'} as {added.memory.id}.",
        *(f"It conflicts with {other.id}: {other.text}" for other in added.conflicts),
    ]
    conflicts = [other.id for other in added.conflicts]
    emit(as_json, {**_entry(added.memory), "conflicts": conflicts}, "\n".join(lines))


def retire(id: MemoryId, reason: Reason = "", config: Config = None, as_json: Json = False) -> None:
    """Withdraw a memory. Its file stays, marked as retired."""
    memory = _open(config).retire(id, me(), reason)
    emit(as_json, _entry(memory), f"{memory.id} is retired.")


def certify(
    id: MemoryId,
    undo: Annotated[bool, Option("--undo", help="Make it an ordinary memory again.")] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Make a memory the team's definition. A result that departs from it says so."""
    memory = _open(config).certify(id, me(), certified=not undo)
    said = "an ordinary memory" if undo else "the team's definition"
    emit(as_json, _entry(memory), f"{memory.id} is {said}.")


def retract(
    id: SessionId, reason: Reason = "", config: Config = None, as_json: Json = False
) -> None:
    """Mark an answer as wrong: withdraw its memories, repeats and schedules, and flag the rest."""
    from bot.review.retract import retract as retract_answer
    from bot.workflow.answer_status import datamart_of

    done = retract_answer(open_sessions(config).repository, id, me(), reason)
    found = {
        "repeats": [session.id for session in done.retracted[1:]],
        "flagged": [session.id for session in done.flagged],
        "datamarts": [n for s in (*done.retracted, *done.flagged) if (n := datamart_of(s.state))],
    }
    sentences = {
        "repeats": "So are its repeats: {}.",
        "flagged": "Flagged until `tht session keep` or `tht session retract` decides: {}.",
        "datamarts": "Check these datamarts, which Thoth does not remove: {}.",
    }
    said = [sentences[key].format(", ".join(names)) for key, names in found.items() if names]
    emit(as_json, {"id": id, "retracted": True, **found}, " ".join([f"{id} is retracted.", *said]))


def keep(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Decide that a flagged answer is right, so that its schedules go on."""
    from bot.review.retract import keep as keep_answer

    keep_answer(open_sessions(config).repository, id, me())
    emit(as_json, {"id": id, "kept": True}, f"{id} is kept. Its schedules go on.")


COMMANDS: dict[str, Callable[..., None]] = {
    "list": list_,
    "add": add,
    "retire": retire,
    "certify": certify,
}
SESSION_COMMANDS: dict[str, Callable[..., None]] = {"retract": retract, "keep": keep}
