"""A settled ambiguity as a sentence, the same in every document, thread and memory."""

from collections.abc import Sequence

from bot.phrases import Phrase, phrase
from bot.text.tokens import name_words
from bot.workflow.proposals import Ambiguity
from bot.workflow.state import State


def statement(term: str, labels: Sequence[str], asked: Ambiguity | None) -> Phrase:
    readings = asked.readings if asked else ()
    if asked and asked.stated and set(labels) <= {reading.label for reading in readings}:
        return phrase("{statement}", statement="; ".join(labels))
    columns = [column for reading in readings for column in reading.columns]
    table = (
        " ".join(name_words(columns[0].split(".")[-2])) if columns and "." in columns[0] else term
    )
    if asked and asked.kind == "status":
        return phrase("Cancelled {table}: {choice}", table=table, choice=labels)
    if asked and asked.kind == "date":
        return phrase("The dates of {table} go by: {choice}", table=table, choice=labels)
    return phrase("“{term}” means: {meaning}", term=term, meaning=labels)


def agreed_meanings(state: State) -> list[Phrase]:
    """Inherited ones, then this session's, whether decided or assumed."""
    picks = [(asked, state.chosen(asked)) for asked in state.facts("clarify").ambiguities]
    own = {asked.term for asked, picked in picks if picked}
    return [
        *(statement(m.term, [m.label], None) for m in state.clarified if m.term not in own),
        *(
            statement(asked.term, [pick.label for pick in picked], asked)
            for asked, picked in picks
            if picked
        ),
    ]
