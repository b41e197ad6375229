"""From suspicions to questions worth a person's time: only those whose readings differ."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from bot.catalogue.ddl import short
from bot.catalogue.service import CatalogueService
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.clarify.candidates import AmbiguityCandidate, Chooser, ReadingCandidate
from bot.clarify.measured_entity import find_subject, is_money
from bot.clarify.probes import ReadingProbe, Scope
from bot.clarify.questions import LONGEST_LABEL, Measured, which_meaning, word
from bot.clarify.rules import RuleInput, date_options, suspect
from bot.clarify.types import DetectedAmbiguity, DetectedReading
from bot.errors import SqlError
from bot.text.periods import only_period
from bot.text.tokens import name_stems, terms
from bot.warehouse.failures import QueryTimeout
from bot.warehouse.guarded import GuardedSql

log = logging.getLogger(__name__)

MOST_QUESTIONS = 4
MOST_PROBES = 8


async def find_ambiguities(
    catalogues: CatalogueService, text: str, today: date, *, session: str = ""
) -> tuple[DetectedAmbiguity, ...]:
    """Finds what a question leaves open, where the choice changes the result."""
    snapshot, question = await catalogues.read(text)
    warehouse, policy = catalogues.warehouse, catalogues.workspace.database
    doubts, scope, found = await asyncio.to_thread(_suspicions, snapshot, question, today)
    clock = asyncio.get_running_loop().time
    deadline = clock() + policy.check_seconds

    async def measure(doubt: AmbiguityCandidate) -> Measured | None:
        additive = any(map(is_money, terms(doubt.term)))
        probe = ReadingProbe(snapshot, doubt, scope, additive=additive)
        heavy = any((table.row_count or 0) > policy.cost_warning_rows for table in probe.tables)
        if policy.preview != "always" or heavy or clock() >= deadline:
            return None
        try:
            found = await warehouse.run(
                GuardedSql(probe.sql, snapshot.catalogue),
                purpose="clarify",
                session=session,
                timeout=deadline - clock(),
            )
        except (SqlError, QueryTimeout) as error:
            log.info("Readings were not compared on the data (%s).", type(error).__name__)
            return None
        evidence, table = probe.read(found.rows[0]), snapshot.catalogue.label(probe.root)
        return Measured(evidence, table, additive, scope.period is not None) if evidence else None

    for doubt in doubts:
        if len(found) < MOST_QUESTIONS:
            measured = await measure(doubt)
            kept = _different(doubt.options, _sameness(snapshot, doubt, measured))
            found += [word(snapshot, doubt, kept, measured)] if len(kept) > 1 else []
    return tuple(found[:MOST_QUESTIONS])


def _suspicions(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, today: date
) -> tuple[list[AmbiguityCandidate], Scope, list[DetectedAmbiguity]]:
    """What to try on the data and within which scope, and what the glossary alone leaves open."""
    doubts: list[AmbiguityCandidate] = []
    dates: list[ReadingCandidate] = []
    if subject := find_subject(snapshot, question):
        case = RuleInput(snapshot, question, subject, Chooser(snapshot, question, subject))
        doubts, dates = suspect(case)[:MOST_PROBES], date_options(case)
    undefined = list(_from_glossary(snapshot, question, {doubt.term for doubt in doubts}))
    return doubts, Scope(only_period(question.text, today), dates), undefined


def _sameness(
    snapshot: CatalogueSnapshot, doubt: AmbiguityCandidate, measured: Measured | None
) -> Callable[[int, int], bool]:
    """Without a probe, the index's sample tells whether two columns of a table agree."""
    if measured:
        return lambda a, b: not measured.evidence.differences[a, b]
    marks = [
        (id(o.route), snapshot.profile(o.table, o.column).digest or o.column.name, o.excluded)
        for o in doubt.options
    ]
    return lambda a, b: marks[a] == marks[b]


def _different(options: Sequence[ReadingCandidate], same: Callable[[int, int], bool]) -> list[int]:
    kept: list[int] = []
    for position in range(len(options)):
        if not any(same(earlier, position) for earlier in kept):
            kept.append(position)
    return kept


def _from_glossary(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, asked: set[str]
) -> Iterator[DetectedAmbiguity]:
    """A glossary that defines "gross margin" and "net margin" leaves "margin" open."""
    for term in question.terms:
        kinds = [name for name in snapshot.glossary if any(map(term.means, name_stems(name)[-1:]))]
        named = snapshot.search.names_something(term.text.lower()) and not is_money(term)
        if term.weak or term.text in asked or named or question.glossary.keys() & set(kinds):
            continue
        if len({snapshot.glossary[name] for name in kinds}) > 1:
            readings = tuple(
                DetectedReading(
                    short(name, LONGEST_LABEL),
                    short(snapshot.glossary[name]),
                    f'"{term.text}" means {short(name)}: {short(snapshot.glossary[name], 400)}.',
                    recommended=name == kinds[0],
                )
                for name in kinds[:5]
            )
            asked.add(term.text)
            yield DetectedAmbiguity(term.text, "measure", which_meaning(term.text), readings)
