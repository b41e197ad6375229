"""`tht memory`: what the team has settled. And `tht session retract` and `keep`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bot.cli.context import light_service, me, wait, with_service
from bot.cli.options import Config, Json, SessionId, Yes
from bot.cli.output import aligned, ask_first, emit, remark

if TYPE_CHECKING:
    from bot.memory.record import Memory

MemoryId = Annotated[str, Argument(metavar="ID", help="As `tht memory list` shows it.")]
Reason = Annotated[str, Option(help="Why, for the record.")]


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
    memories = light_service(config).memories
    found = wait(memories.find(me(), text, retired=retired))
    for fault in wait(memories.faults()):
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
    added = with_service(config, lambda service: service.remember(text, me()))
    lines = [
        f"{'Remembered' if added.new else 'Already remembered'} as {added.memory.id}.",
        *(f"It conflicts with {other.id}: {other.text}" for other in added.conflicts),
    ]
    conflicts = [other.id for other in added.conflicts]
    emit(as_json, {**_entry(added.memory), "conflicts": conflicts}, "\n".join(lines))


def retire(
    id: MemoryId,
    reason: Reason = "",
    yes: Yes = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Withdraw a memory. Its file stays, marked as retired."""
    ask_first(f"Retire {id}?", skip=yes or as_json)
    memory = wait(light_service(config).memories.retire(id, me(), reason))
    emit(as_json, _entry(memory), f"{memory.id} is retired.")


def certify(
    id: MemoryId,
    undo: Annotated[bool, Option("--undo", help="Make it an ordinary memory again.")] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Make a memory the team's definition. A result that departs from it says so."""
    memory = wait(light_service(config).memories.certify(id, me(), certified=not undo))
    said = "an ordinary memory" if undo else "the team's definition"
    emit(as_json, _entry(memory), f"{memory.id} is {said}.")


def retract(
    id: SessionId,
    reason: Reason = "",
    yes: Yes = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Mark an answer as wrong: withdraw its memories, repeats and schedules, and flag the rest."""
    from bot.workflow.answer_status import datamart_of

    ask_first(f"Retract {id}, with its memories, repeats and schedules?", skip=yes or as_json)
    done = wait(light_service(config).retract(id, me(), reason))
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


def keep(id: SessionId, yes: Yes = False, config: Config = None, as_json: Json = False) -> None:
    """Decide that a flagged answer is right, so that its schedules go on."""
    ask_first(f"Take the doubt off {id} and its follow-ups?", skip=yes or as_json)
    wait(light_service(config).keep(id, me()))
    emit(as_json, {"id": id, "kept": True}, f"{id} is kept. Its schedules go on.")


COMMANDS: dict[str, Callable[..., None]] = {
    "list": list_,
    "add": add,
    "retire": retire,
    "certify": certify,
}
SESSION_COMMANDS: dict[str, Callable[..., None]] = {"retract": retract, "keep": keep}
