"""Works out a settled ambiguity's other readings for a new draft, without the model."""

from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext
from bot.drafting.standard.analysis import Analysis
from bot.drafting.standard.edits import same_change
from bot.drafting.standard.trials import Trials
from bot.workflow.drafts import SqlEdit
from bot.workflow.proposals import Ambiguity
from bot.workflow.state import State


async def carried_over(
    context: DraftContext, analysis: Analysis, ambiguity: Ambiguity
) -> Ambiguity:
    """Gives each reading its edits and figure for the new draft, or none if they do not carry."""
    attempt, trials = analysis.attempt, Trials(context)
    chosen, before = context.state.chosen(ambiguity), _statements(context.state, ambiguity)
    base = before.get(chosen[0].id) if len(chosen) == 1 and attempt.candidate else None
    edits: list[tuple[SqlEdit, ...]] = []
    queries: list[Candidate | None] = []
    for reading in ambiguity.readings:
        other = before.get(reading.id)
        own = same_change(base, other, attempt.sql) if base and other else ()
        query = await trials.variant(attempt.sql, own) if own else None
        edits.append(own if query else ())
        queries.append(attempt.candidate if base and reading in chosen else query)
    figures = await trials.figures(queries, analysis.labels)
    readings = tuple(
        reading.model_copy(update={"edits": own, "figure": figure})
        for reading, own, figure in zip(ambiguity.readings, edits, figures, strict=True)
    )
    return ambiguity.model_copy(update={"readings": readings})


def _statements(state: State, ambiguity: Ambiguity) -> dict[str, str]:
    """The query that each reading gave for the draft before, by the reading's id."""
    first = {reading.id: reading.figure for reading in ambiguity.readings if reading.figure}
    figures = state.facts("draft").figures.get(ambiguity.key) or first
    return {id: figure.sql for id, figure in figures.items()}
