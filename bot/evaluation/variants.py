"""The ways of answering that a run compares: a mode, with some parts of drafting switched off."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.config.workspace import Workspace
from bot.errors import InputError
from bot.evaluation.modes import CONTROLS, MODES

PARTS = ("brief", "lookups", "assumptions", "second-draft")
_PATIENCE = 1e6
"""Seconds to wait for a second draft, so that a result does not depend on the model's speed."""


@dataclass(frozen=True)
class Variant:
    mode: str
    without: tuple[str, ...] = ()
    drafts_twice: bool = False
    """Switches the second draft on whatever the workspace says, so that its gain can be seen."""

    def applied_to(self, workspace: Workspace, jobs: int = 1) -> Workspace:
        """The workspace to answer in. Limits that count time in a queue grow with `jobs`."""
        database, drafting, off = workspace.database, workspace.drafting, self.without
        twice = self.drafts_twice or workspace.review.second_draft
        changes: dict[str, dict[str, object]] = {
            "review": {
                "route": "quick" if self.mode == "unattended" else "express",
                "second_draft": False if "second-draft" in off else twice,
            },
            "drafting": {
                "full_brief": drafting.full_brief and "brief" not in off,
                "assumptions": drafting.assumptions and "assumptions" not in off,
                "lookups": 0 if "lookups" in off else drafting.lookups,
                "lookup_seconds": drafting.lookup_seconds * jobs,
                "second_draft_seconds": _PATIENCE,
            },
            "database": {"check_seconds": database.check_seconds * jobs},
        }
        return workspace.model_copy(
            update={key: getattr(workspace, key).model_copy(update=v) for key, v in changes.items()}
        )


def variants(
    modes: Sequence[str], without: Sequence[str] = (), *, each_part: bool = False
) -> list[Variant]:
    """A variant for each mode and, with `each_part`, an unattended one without each part."""
    if unknown := set(modes) - MODES.keys():
        raise InputError(f"There is no mode {min(unknown)!r}. Choose from: {', '.join(MODES)}.")
    if unknown := set(without) - set(PARTS):
        raise InputError(f"There is no part {min(unknown)!r}. Choose from: {', '.join(PARTS)}.")

    def variant(mode: str, *further: str) -> Variant:
        off = () if mode in CONTROLS.values() else (*without, *further)
        return Variant(mode, tuple(part for part in PARTS if part in off), each_part)

    found = [variant(mode) for mode in modes]
    if each_part:
        found += [variant("one-shot"), variant("unattended")]
        found += [variant("unattended", part) for part in PARTS]
    return list(dict.fromkeys(found))
