"""The status of a session's answer and the warnings on it, derived from the ledger."""

from typing import Literal, TypeAlias

from bot.phrases import Phrase, phrase
from bot.workflow.proposals import Checks, StoredFinding
from bot.workflow.records import Record
from bot.workflow.state import REPEAT, State
from bot.workflow.tasks import current, latest_checks

Standing: TypeAlias = Literal["approved", "flagged", "replaced", "retracted"]


def standing_warnings(state: State, checks: Checks | None = None) -> tuple[StoredFinding, ...]:
    """The warnings that still apply to the approved query; none without a valid approval.

    A warning shown with the approval, or on a repeat's original, is cleared only by a later check
    of the same kind. Pass `checks` if there are newer ones than the ledger's.
    """
    approval = state.sql_approval
    if approval is None:
        return ()
    checks = checks or latest_checks(state) or Checks()
    found = [finding for finding in checks.findings if finding.severity == "warning"]
    earlier = [
        StoredFinding(severity="warning", **shown) for shown in approval.data.get("warnings", ())
    ]
    if state.repeating:
        earlier += state.facts(REPEAT).warnings
    checked = {*checks.passed, *(finding.kind for finding in found)}
    checked |= {"rule_set_aside"} if "rule_ignored" in checks.passed else set()
    found += [finding for finding in earlier if finding.kind not in checked]
    if run := current(state, "run"):
        # A run's notices are the warnings that it found against the team's definitions.
        kind = "departs_from_definition"
        found += [
            StoredFinding(kind=kind, severity="warning", message=text) for text in run.notices
        ]
    by_message: dict[str, StoredFinding] = {}
    for finding in found:
        by_message.setdefault(finding.message, finding)
    return tuple(by_message.values())


def result_standing(state: State, seq: int | None = None) -> Standing:
    """The status of the result in the outbox message with this `seq`, or of the latest result."""
    if seq is not None and seq < state.proposed_at.get("run", 0):
        return "replaced"
    if state.retracted:
        return "retracted"
    if not current(state, "run"):
        return "replaced"
    return "flagged" if state.flagged else "approved"


def caution(state: State, seq: int | None = None) -> Phrase | str | None:
    """The notice to show on a result in place of "Approved"; None if it is still approved."""
    standing = result_standing(state, seq)
    if standing == "replaced":
        return phrase("This result was replaced, and its approval no longer counts.")
    if state.retracted:
        return with_datamart(retraction(state.retracted), state)
    return state.flagged.detail if state.flagged else None


def with_datamart(text: Phrase, state: State) -> Phrase:
    """Adds a note on the session's datamart, since Thoth never removes one from a dbt project."""
    if not (built := datamart_of(state)):
        return text
    return phrase(
        "{text} — The datamart “{name}” was built from it. Check it, and remove or correct it "
        "wherever it is in use.",
        text=text,
        name=built,
    )


def datamart_of(state: State) -> str | None:
    archives = state.proposals["build"].attachments if "build" in state.proposals else {}
    return next((name.removesuffix(".zip") for name in archives), None)


def is_corrected(state: State) -> bool:
    """Whether someone's own words or edits went into the query, besides the question."""
    typed = {text for texts in state.typed.values() for text in texts}
    return bool(
        state.authors
        or any(record.detail for record in state.corrections)
        or any(meaning.label in typed for meaning in state.clarified)
    )


def retraction(record: Record) -> Phrase:
    if not record.detail:
        return phrase("This answer was retracted. Do not rely on it.")
    return phrase(
        "This answer was retracted. Do not rely on it. The reason: {reason}", reason=record.detail
    )
