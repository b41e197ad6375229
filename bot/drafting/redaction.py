"""Replaces the values that a model must not see with placeholders in a prompt.

They come with a person's SQL, an earlier query, a memory or a one-tap fix. Code puts the values
back into whatever the model writes.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from bot.catalogue.privacy.gateway import Gateway, is_named
from bot.model.types import ModelRequest, T, Turn
from bot.sql.dialects.quoting import literal
from bot.sql.query import Query
from bot.text.tokens import plain
from bot.workflow.proposals import Meaning, Reading
from bot.workflow.state import REPEAT, State

PLACEHOLDER = re.compile(r"withheld_(\d+)", re.IGNORECASE)
_EXPLANATION = "A word such as withheld_1 stands for a value that is not shown. Copy it as it is."


class PromptRedaction:
    """Hides and restores values. `respellings` map stored literals to those the model wrote."""

    def __init__(self, values: Sequence[str], respellings: Mapping[str, str], dialect: str) -> None:
        self._values, self._respellings = list(dict.fromkeys(values)), respellings
        self._escaped = [literal(value, dialect)[1:-1] for value in self._values]

    def from_request(self, request: ModelRequest[T]) -> ModelRequest[T]:
        turns = [
            Turn(turn.role, self._hidden(turn.text)) if turn.role == "user" else turn
            for turn in request.turns
        ]
        if self._values and any(PLACEHOLDER.search(turn.text) for turn in turns):
            turns[0] = Turn(turns[0].role, f"{_EXPLANATION}\n\n{turns[0].text}")
        return replace(request, turns=tuple(turns))

    def into_sql(self, sql: str) -> str:
        for stored, written in self._respellings.items():
            sql = sql.replace(written, stored)
        return _restored(sql, self._escaped)

    def into_words(self, reply: T) -> T:
        if not self._values:
            return reply
        values = [json.dumps(value)[1:-1] for value in self._values]
        return reply.model_validate_json(_restored(reply.model_dump_json(), values))

    def _hidden(self, text: str) -> str:
        for stored, written in self._respellings.items():
            text = text.replace(stored, written)
        numbers = {
            form: number
            for number, forms in enumerate(zip(self._values, self._escaped, strict=True), 1)
            for form in forms
        }
        # The longest first, so that one which holds another is not left half readable.
        forms = sorted(numbers, key=len, reverse=True)
        if not forms:
            return text

        def placeholder(found: re.Match[str]) -> str:
            return f"withheld_{numbers.get(found[0]) or numbers[forms[(found.lastindex or 1) - 1]]}"

        return re.sub("|".join(f"({_pattern(form)})" for form in forms), placeholder, text)


def _pattern(value: str) -> str:
    """A pattern for a value: a very short one only in quotes, a long one in any letter case."""
    text = re.escape(value)
    if len(value) < 3:
        return f"(?<=['“%]){text}(?=['”%])"
    return rf"(?<!\w)(?i:{text})(?!\w)" if len(value) > 3 else rf"(?<!\w){text}(?!\w)"


def _restored(text: str, values: Sequence[str]) -> str:
    known = {str(number): value for number, value in enumerate(values, 1)}
    return PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), text)


def withheld(
    state: State, gateway: Gateway, draft: str, dialect: str, memories: Sequence[Reading] = ()
) -> PromptRedaction:
    """Collects the values to hide in a session's prompts.

    `draft` is its query, or empty. `memories` are in a prompt before the session applies them.
    """
    earlier = state.opening.inherited
    meanings: list[Meaning | Reading] = [*state.clarified, *state.remembered]
    meanings += [memory for memory in memories if not memory.example]
    texts = [text for meaning in meanings for text in (meaning.label, meaning.instruction)]
    agreed = [value for text in texts for value in gateway.personal_in_text(text)]
    # An earlier question may have been restated, with its agreed values worked into it.
    found = [value for value in agreed if not is_named(value, typed(state))]
    carried = []
    statements = [draft, earlier.sql if earlier else ""]
    for example in (*state.examples, *(memory.example for memory in memories if memory.example)):
        title, _, sql = example.partition("\n")
        carried += gateway.personal_in_text(title)
        statements.append(sql)
    said = f"{typed(state)} {earlier.question if earlier else ''}"
    for sql in filter(None, statements):
        carried += [v for v in gateway.personal_in_sql(sql) if not _is_its_pattern(v, sql, said)]
    found += [value for value in carried if not is_named(value, said)]
    return PromptRedaction(found, {} if gateway.sends_values else respelled(state), dialect)


def typed(state: State) -> str:
    """The question, and all that people have added to it in their own words."""
    meanings = (text for texts in state.typed.values() for text in texts)
    corrections = (record.detail for record in state.corrections if record.detail)
    return " ".join([state.opening.question, *meanings, *corrections])


def _is_its_pattern(value: str, sql: str, said: str) -> bool:
    """Whether it is a LIKE pattern made from the asker's word, as `'%diabet%'` from "diabetic"."""
    return f"{value}%" in sql and plain(value) in plain(said)


def respelled(state: State) -> dict[str, str]:
    """Each literal that came from the data, with the one that it replaced."""
    earlier = state.opening.inherited
    inherited = earlier.respelled if earlier else {}
    return {**inherited, **state.facts(REPEAT).respelled, **state.facts("draft").respelled}


def respelling(before: Query, after: Query) -> dict[str, str]:
    """The literal that a fix put into a query, with the one that it replaced."""
    old, new = _literals(before), _literals(after)
    replaced = [text for text in old if old.count(text) > new.count(text)]
    return {text: replaced[0] for text in new if text not in old and replaced}


def _literals(query: Query) -> list[str]:
    found = query.tree.find_all(exp.Literal)
    texts = (exp.Literal.string(literal.name) for literal in found if literal.is_string)
    return [text.sql(query.catalogue.dialect) for text in texts]
