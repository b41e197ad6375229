"""A settled ambiguity as a sentence, the same in every document, thread and memory."""

from collections.abc import Sequence

from bot.phrases import Phrase, phrase
from bot.workflow.proposals import Ambiguity
from bot.workflow.state import State


def statement(term: str, labels: Sequence[str], asked: Ambiguity | None) -> Phrase:
    columns = [column for reading in asked.readings for column in reading.columns] if asked else []
    table = columns[0].rpartition(".")[0] if columns else term
    if asked and asked.kind == "status":
        return phrase("For {table} that were called off: {choice}", table=table, choice=labels)
    if asked and asked.kind == "date":
        return phrase("The dates of {table} go by: {choice}", table=table, choice=labels)
    return phrase("“{term}” means: {meaning}", term=term, meaning=labels)


def agreed_meanings(state: State) -> list[Phrase]:
    """Inherited ones, then this session's."""
    ambiguities = state.facts("clarify").ambiguities
    picks = [(asked, state.decided("concept_clarified", asked.key)) for asked in ambiguities]
    own = {asked.term for asked, picked in picks if picked}
    return [
        *(statement(m.term, [m.label], None) for m in state.clarified if m.term not in own),
        *(
            statement(asked.term, [pick.detail or "" for pick in picked], asked)
            for asked, picked in picks
            if picked
        ),
    ]
