"""Turns the assumptions that a model states into ambiguities, and verifies their readings."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from bot.catalogue.privacy.gateway import is_named
from bot.drafting import brief, redaction
from bot.drafting.candidate import Candidate
from bot.drafting.context import DraftContext
from bot.drafting.standard.conversation import ConversationResult, QuestionContext
from bot.drafting.standard.edits import followed_first
from bot.drafting.standard.reply import OfferedAssumption, OfferedReading
from bot.phrases import phrase
from bot.results.compare import same_rows
from bot.sql.catalogue import Catalogue
from bot.sql.dialects.quoting import column_name
from bot.sql.syntax.navigate import clause
from bot.sql.usage import link
from bot.text.time_words import time_words
from bot.workflow.answers import clean_text
from bot.workflow.assumptions import (
    AllRows,
    Assumption,
    ColumnMeaning,
    DateColumn,
    Definition,
    FreeText,
    RowFilter,
)
from bot.workflow.definition import QUICK_ROUTE
from bot.workflow.drafts import Labels, SqlEdit
from bot.workflow.proposals import Ambiguity, Reading, StoredFinding

NOTE = "assumed"
"""The kind of note that shows an assumption about which nobody can be asked."""
_MOST_ASSUMPTIONS = 6
_MOST_READINGS = 4
_LONGEST_LABEL = 75
_LONGEST_TEXT = 300
_SIMILAR_WORD = 70


@dataclass(frozen=True)
class Stated:
    """One assumption. The draft follows its first reading."""

    ambiguity: Ambiguity
    queries: Sequence[Candidate | None]
    """For each reading, its query if the edits give one."""
    is_typed: bool
    """Whether its term is in the asker's own words."""

    def is_open(self, context: DraftContext) -> bool:
        """Whether people get to choose. A quick card lists it even if they never used its term."""
        is_listed = context.state.route == QUICK_ROUTE and self.ambiguity.readings[0].recommended
        return (self.is_typed or is_listed) and len(self.ambiguity.readings) > 1

    def as_note(self, context: DraftContext) -> StoredFinding:
        """Returns it as a note on the draft, whose fix is the second reading."""
        first, *others = self.ambiguity.readings
        other, offer = (self.queries[1], others[0].label) if others else (None, "")
        if others and others[0].figure:
            offer = f"{offer} → {others[0].figure.text}"
        return StoredFinding(
            kind=NOTE,
            severity="note",
            message=context.say(phrase("Assumed: {reading}", reading=first.label)),
            fix_label=offer if other else None,
            fix_sql=other.query.text if other else None,
        )


async def stated_assumptions(
    shared: QuestionContext, attempt: ConversationResult, labels: Labels
) -> list[Stated]:
    """Returns the attempt's assumptions, without the readings that change nothing."""
    context = shared.context
    if attempt.declines or not context.services.workspace.drafting.assumptions:
        return []
    if offered := attempt.reply.assumptions[:_MOST_ASSUMPTIONS]:
        context.doing(phrase("Working out the other readings"))
    found = await asyncio.gather(*(_verified(shared, attempt, one, labels) for one in offered))
    return list({one.ambiguity.key: one for one in found if one}.values())


async def _verified(
    shared: QuestionContext, attempt: ConversationResult, offered: OfferedAssumption, labels: Labels
) -> Stated | None:
    context = shared.context
    catalogue, hidden = await context.services.catalogues.catalogue(), await context.redaction()
    offered = offered.model_copy(update={"readings": followed_first(offered, attempt.reply.sql)})
    worded = hidden.into_words(offered)
    typed = _typed_term(context, worded)
    term = typed or one_line(worded.term, _LONGEST_LABEL)
    pairs: list[tuple[Reading, Candidate | None]] = []
    for written, said in list(zip(offered.readings, worded.readings, strict=True))[:_MOST_READINGS]:
        if offered.kind == "rows":
            said = said.model_copy(update={"rule": hidden.into_sql(written.rule)})
        reading = _reading(term, offered, said, catalogue, [earlier for earlier, _ in pairs])
        edits = tuple(
            SqlEdit(old=hidden.into_sql(edit.old), new=hidden.into_sql(edit.new))
            for edit in written.edits
        )
        query = None if pairs else attempt.candidate
        if pairs and edits and attempt.candidate:
            query = await shared.trials.variant(attempt.sql, edits)
            reading = reading.model_copy(update={"edits": edits if query else ()})
        if not pairs or await _is_worth_offering(shared, reading, query, pairs):
            pairs.append((reading, query))
    if not (pairs and pairs[0][0].label) or (len(pairs) == 1 and len(offered.readings) > 1):
        return None
    queries = [query for _, query in pairs]
    figures = await shared.trials.figures(queries, labels)
    readings = [
        reading.model_copy(update={"figure": figure, "recommended": not (n or offered.must_ask)})
        for n, ((reading, _), figure) in enumerate(zip(pairs, figures, strict=True))
    ]
    question = one_line(worded.question, _LONGEST_TEXT) or context.say(
        phrase("What does “{term}” mean here?", term=term)
    )
    ambiguity = Ambiguity.of(
        term, question, readings, multiple=offered.several_can_hold, kind=offered.kind
    )
    return Stated(ambiguity.model_copy(update={"stated": True}), queries, typed is not None)


async def _is_worth_offering(
    shared: QuestionContext,
    reading: Reading,
    query: Candidate | None,
    earlier: Sequence[tuple[Reading, Candidate | None]],
) -> bool:
    """Whether the reading is new, gives other rows, and reads no further deprecated table."""
    if not reading.label or any(reading.label == other.label for other, _ in earlier):
        return False
    catalogue = await shared.context.services.catalogues.catalogue()
    said = redaction.typed(shared.context.state)
    for name in _tables(reading, query) - _tables(*earlier[0]):
        table = catalogue.labelled(name)
        if table and table.deprecated and not is_named(table.name, said):
            return False
    if query is None:
        return bool(reading.columns) or not earlier[0][0].columns
    for _, other in earlier:
        if other and await _give_same_rows(shared, query, other):
            return False
    return True


def _tables(reading: Reading, query: Candidate | None) -> set[str]:
    read = [table.name for table in link(query.query).tables] if query else []
    return {*read, *(column.rpartition(".")[0] for column in reading.columns)}


async def _give_same_rows(shared: QuestionContext, one: Candidate, other: Candidate) -> bool:
    if one.hash == other.hash:
        return True
    ours, theirs = await shared.trials.rows(one), await shared.trials.rows(other)
    if not (ours and theirs) or ours.truncated or theirs.truncated:
        return False
    ordered = all(clause(candidate.query.tree, "order") for candidate in (one, other))
    return await asyncio.to_thread(same_rows, ours.rows, theirs.rows, ordered=ordered)


def _reading(
    term: str,
    offered: OfferedAssumption,
    said: OfferedReading,
    catalogue: Catalogue,
    earlier: Sequence[Reading],
) -> Reading:
    label, rule = one_line(said.label, _LONGEST_LABEL), one_line(said.rule, _LONGEST_TEXT * 3)
    own = _real_columns(said.columns, catalogue)
    is_rows = offered.kind == "rows"
    if is_rows and not (own or rule):
        # "All rows count" is about the column that the other readings filter by.
        own = _real_columns([c for other in offered.readings for c in other.columns], catalogue)
    meaning = _typed(term, offered.kind, label, list(own.values()), rule)
    # Among several readings without a rule, there is no telling which one keeps all rows.
    unclear = is_rows and not rule and sum(not other.rule for other in offered.readings) > 1
    if unclear or any(reading.assumptions == (meaning,) for reading in earlier):
        meaning = _described(term, label, list(own.values()), rule)
    return Reading(label=label, assumptions=(meaning,), columns=tuple(own))


def _typed(term: str, kind: str, label: str, columns: Sequence[str], rule: str) -> Assumption:
    """Returns the most exact record of a reading, so that checks and memories can use it."""
    if kind == "rows" and rule and columns and rule.upper() != "TRUE":
        return RowFilter(condition=rule)
    if len(columns) == 1 and kind == "rows":
        return AllRows(column=columns[0])
    if len(columns) == 1 and not rule:
        if kind == "date":
            return DateColumn(column=columns[0])
        return ColumnMeaning(term=term, column=columns[0])
    return _described(term, label, columns, rule)


def _described(term: str, label: str, columns: Sequence[str], rule: str) -> Assumption:
    if columns or rule:
        return Definition(term=term, name=label, columns=tuple(columns), text=rule)
    return FreeText(term=term, text=label)


def _real_columns(names: Sequence[str], catalogue: Catalogue) -> dict[str, str]:
    """Returns each column that exists, by its label, as it is written in SQL."""
    found = {}
    for name in names:
        label, _, own = re.sub('["`]', "", name).strip().rpartition(".")
        table = catalogue.labelled(label)
        if table and (column := table.column(own)):
            written = column_name(table, column.name, catalogue)
            found[f"{catalogue.label(table)}.{column.name}"] = written
    return found


def _typed_term(context: DraftContext, offered: OfferedAssumption) -> str | None:
    """Returns the asker's own words for the assumption's term, if they used any."""
    said = f"{brief.whole_question(context.state)} {redaction.typed(context.state)}"
    words = one_line(offered.term, _LONGEST_LABEL).split()
    if named := next((run for run in _runs(words) if is_named(run, said)), None):
        return named
    typed = re.findall(r"\w{4,}", said)
    for word in words:
        if near := process.extractOne(
            word, typed, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=_SIMILAR_WORD
        ):
            return str(near[0])
    return (time_words(said) or None) if offered.kind == "date" else None


def _runs(words: Sequence[str]) -> Iterator[str]:
    """The whole term, then ever shorter parts of it. A short word alone says too little."""
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            run = " ".join(words[start : start + length])
            if length == len(words) or len(run) > 3:
                yield run


def one_line(text: str, most: int) -> str:
    """Makes a model's text fit for a card: one line, no control characters, `most` at most."""
    line = " ".join(clean_text(text[: most * 4], limit=most * 4).split())
    return line if len(line) <= most else line[:most].rpartition(" ")[0] + "…"
