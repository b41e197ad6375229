"""When a query goes back to the model, how often, and what the model is told is wrong."""

from bot.catalogue.privacy.gateway import is_named
from bot.drafting import prompts, redaction
from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext
from bot.drafting.lookups import LookupBudget
from bot.errors import OutsideError
from bot.phrases import Phrase, phrase
from bot.sql.usage import link
from bot.workflow.state import State

MOST_RETRIES = 3
SAMPLING_TEMPERATURE = 0.7
"""For a request whose reply should differ from the last."""


class NoWorkingQuery(OutsideError):
    """The model's retries are used up."""


def no_working_query(problem: Phrase | str) -> NoWorkingQuery:
    return NoWorkingQuery(
        phrase(
            "The model could not write a query that works. The last problem: {problem}",
            problem=problem,
        )
    )


def objection(state: State, candidate: Candidate) -> str:
    """Returns what people have already said against this query, in words for the model."""
    if candidate.hash in state.rejected("draft"):
        return "That is the query that was rejected. Answer the question in another way."
    if chosen := ignored_table_choice(state, candidate):
        return f"The query must use these tables and no others: {', '.join(chosen)}."
    if "draft" in state.pending and candidate.hash == state.hash_of("draft"):
        return f"Nothing changed. Apply this: {state.pending['draft'][-1].detail}"
    return ""


def ignored_table_choice(state: State, candidate: Candidate) -> list[str]:
    """Returns the tables that a person chose, unless the query reads exactly those."""
    chosen = prompts.chosen_tables(state)
    return [] if {table.name for table in link(candidate.query).tables} == set(chosen) else chosen


async def problems(
    context: DraftContext, candidate: Candidate, *, with_evidence: bool = False
) -> list[str]:
    """Returns the warnings, and the nearest stored values for a value that is not in the data.

    `with_evidence` adds what every check saw, where the model may look at the data anyway.
    """
    found, gateway = candidate.warnings, await context.services.catalogues.gateway()
    # If the model guessed at a personal value, the finding would tell it the real spelling.
    said = redaction.typed(context.state)
    guesses = [
        value for value in gateway.personal_in_sql(candidate.text) if not is_named(value, said)
    ]
    if guesses or not (gateway.sends_values and candidate.report):
        return found
    whole = with_evidence and LookupBudget.of(context.services.workspace).is_open
    return found + [
        str(finding.message)
        for finding in candidate.report.findings
        if not finding.only_for_people
        if finding.kind == "unknown_value" or (whole and finding.severity == "warning")
    ]
