"""`tht rule`: the rules that every answer follows."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from bot.cli.context import me, with_service
from bot.cli.options import Config, Json
from bot.cli.output import aligned, emit
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.memory.rule_store import StoredRule
    from bot.review.rule_actions import RuleActions, RuleEffect

T = TypeVar("T")
RuleId = Annotated[str, Argument(metavar="ID", help="As `tht rule list` shows it.")]


def _with_rules(config: Path | None, action: Callable[[RuleActions], Coroutine[Any, Any, T]]) -> T:
    from bot.review.rule_actions import RuleActions

    return with_service(config, lambda service: action(RuleActions(service)))


def _entry(stored: StoredRule, status: str) -> dict[str, object]:
    file = str(stored.path) if stored.path else None
    return {"id": stored.id, "status": status, **stored.rule.model_dump(mode="json"), "file": file}


def _show(effect: RuleEffect, status: str, last_line: str, as_json: bool) -> None:
    rule = effect.stored.rule
    removes = [
        {"table": r.table.name, "rows": r.rows, "removed": r.removed} for r in effect.removals
    ]
    lines = [
        rule.reason,
        f"The rows that count: SELECT * FROM {rule.table} WHERE {rule.where}",
        "It leaves out:",
        *(f"  {removal.words}" for removal in effect.removals),
        *(f"{id} breaks it: it is flagged, and its schedules are paused." for id in effect.flagged),
        last_line,
    ]
    emit(
        as_json,
        {**_entry(effect.stored, status), "removes": removes, "flagged": effect.flagged},
        "\n".join(lines),
    )


def list_(config: Config = None, as_json: Json = False) -> None:
    """List the rules in force, and the proposals that wait for an admin."""

    async def read(rules: RuleActions) -> list[tuple[StoredRule, str]]:
        active, waiting = await rules.in_force(me()), await rules.waiting(me())
        return [*((s, "active") for s in active), *((s, "proposed") for s in waiting)]

    found = _with_rules(config, read)
    rows = [(s.id, status, s.rule.table, s.rule.where, s.rule.why) for s, status in found]
    table = aligned(("ID", "STATUS", "TABLE", "WHERE", "WHY"), rows)
    nothing = "No rules. Add one with `tht rule add`, or under `rules` in the workspace file."
    emit(as_json, [_entry(*pair) for pair in found], table if found else nothing)


def add(
    table: Annotated[str, Option(help="The table that it is about.")],
    where: Annotated[str, Option(help="The SQL condition that the rows which count meet.")],
    why: Annotated[str, Option(help="The rule in a sentence, which cards show.")] = "",
    still_count: Annotated[
        list[str] | None, Option(metavar="TABLE", help="A table whose rows count all the same.")
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Put a rule in force, and say how many rows it removes."""
    from pydantic import ValidationError

    from bot.config.workspace import TeamRule

    try:
        rule = TeamRule(table=table, where=where, why=why, still_count=tuple(still_count or ()))
    except ValidationError as error:
        option = str(error.errors()[0]["loc"][0]).replace("_", "-")
        raise InputError(f"`--{option}` is empty. Give it a value.") from None
    effect = _with_rules(config, lambda rules: rules.add(rule, me()))
    _show(effect, "active", f"It is in force as {effect.stored.id}.", as_json)


def propose(
    text: Annotated[str, Argument(help="Words such as “Never count test accounts”.")],
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Have the model turn words into a rule, which then waits to be confirmed."""
    from bot.cli.render import command

    async def proposed(rules: RuleActions) -> RuleEffect:
        if effect := await rules.propose(text, me()):
            return await rules.submit(effect.stored.id, me())
        raise InputError(
            "That is no new rule on which rows count. Keep it as a fact with `tht memory add`."
        )

    effect = _with_rules(config, proposed)
    _show(
        effect, "proposed", "Next: " + command(f"rule confirm {effect.stored.id}", config), as_json
    )


def confirm(id: RuleId, config: Config = None, as_json: Json = False) -> None:
    """Put a proposed rule in force."""
    effect = _with_rules(config, lambda rules: rules.confirm(id, me()))
    _show(effect, "active", f"It is in force as {effect.stored.id}.", as_json)


def remove(id: RuleId, config: Config = None, as_json: Json = False) -> None:
    """Remove a rule, or turn a proposal down."""
    stored = _with_rules(config, lambda rules: rules.remove(id, me()))
    emit(as_json, _entry(stored, "removed"), f"{stored.id} is removed.")


COMMANDS: dict[str, Callable[..., None]] = {
    "list": list_,
    "add": add,
    "propose": propose,
    "confirm": confirm,
    "remove": remove,
}
