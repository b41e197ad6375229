"""Tells when the model has answered a reworded question with a verified answer's query."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import sqlglot
from sqlglot.tokenizer_core import TokenType

from bot.errors import SqlError
from bot.memory.equivalence import wording
from bot.phases.context import WorkContext
from bot.phases.memory_lookup import visible_memories
from bot.phases.source_session import answers_its_question
from bot.phrases import Phrase, phrase
from bot.sql.query import Query, prepare
from bot.text.time_words import YEAR
from bot.workflow.document_parts import Bullets


async def paraphrased(context: WorkContext, query: Query) -> Sequence[Bullets]:
    """Both questions and what differs, if the draft is a recalled query with other values."""
    state, functions = context.state, context.services.workspace.database.functions
    shown = {memory.memory for memory in state.facts("recall").choices if memory.example}
    if not shown or state.facts("draft").author != "model":
        return []
    for memory in (await visible_memories(context)).memories:
        if memory.id not in shown or wording(memory.text) == wording(state.opening.question):
            continue
        if not await asyncio.to_thread(answers_its_question, context.services.workspace, memory):
            continue
        with suppress(SqlError):
            verified = await asyncio.to_thread(prepare, memory.sql, query.catalogue, functions)
            if (changes := _changes(verified, query)) is not None:
                lines = _lines(memory.text, state.opening.question, changes)
                return context.bullets(phrase("The model proposes a verified answer"), lines)
    return []


def _changes(verified: Query, draft: Query) -> dict[str, str] | None:
    """The texts and years that differ. None if anything else does."""
    old, new = (sqlglot.tokenize(one.text, one.catalogue.dialect) for one in (verified, draft))
    if [token.token_type for token in old] != [token.token_type for token in new]:
        return None
    changes: dict[str, str] = {}
    for before, after in zip(old, new, strict=True):
        if before.token_type == TokenType.STRING or re.fullmatch(YEAR, before.text):
            changes |= {before.text: after.text} if before.text != after.text else {}
        elif before.text.casefold() != after.text.casefold():
            return None
    return changes


def _lines(verified: str, asked: str, changes: dict[str, str]) -> Iterator[Phrase]:
    yield phrase("Verified for: “{question}”", question=verified)
    yield phrase("Asked now: “{question}”", question=asked)
    yield from (phrase("“{new}” instead of “{old}”", old=o, new=n) for o, n in changes.items())
