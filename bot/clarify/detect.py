"""From suspicions to questions worth a person's time: only those whose readings differ."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from bot.catalogue.ddl import short
from bot.catalogue.snapshot import Knowledge, Question
from bot.clarify.candidates import Chooser, Doubt, Option
from bot.clarify.measured_entity import find_subject, is_money
from bot.clarify.probes import Probe, Scope
from bot.clarify.questions import LONGEST_LABEL, Measured, which_meaning, word
from bot.clarify.rules import Case, date_options, suspect
from bot.clarify.types import Ambiguity, Reading
from bot.config.workspace import Database
from bot.errors import SqlError
from bot.text.periods import only_period
from bot.text.tokens import name_stems, terms
from bot.warehouse.adapters.registry import Warehouse
from bot.warehouse.failures import QueryTimeout

log = logging.getLogger(__name__)

MOST_QUESTIONS = 4
MOST_PROBES = 8


async def find_ambiguities(
    knowledge: Knowledge,
    question: Question,
    today: date,
    warehouse: Warehouse,
    policy: Database,
    session: str,
) -> tuple[Ambiguity, ...]:
    doubts, scope, found = await asyncio.to_thread(_suspicions, knowledge, question, today)
    clock = asyncio.get_running_loop().time
    deadline = clock() + policy.check_seconds

    async def measure(doubt: Doubt) -> Measured | None:
        additive = any(map(is_money, terms(doubt.term)))
        probe = Probe(knowledge, doubt, scope, additive=additive)
        heavy = any((table.row_count or 0) > policy.cost_warning_rows for table in probe.tables)
        if policy.preview != "always" or heavy or clock() >= deadline:
            return None
        try:
            found = await warehouse.run(
                probe.sql, purpose="clarify", session=session, timeout=deadline - clock()
            )
        except (SqlError, QueryTimeout) as error:
            log.info("Readings were not compared on the data (%s).", type(error).__name__)
            return None
        evidence, table = probe.read(found.rows[0]), knowledge.catalogue.label(probe.root)
        return Measured(evidence, table, additive, scope.period is not None) if evidence else None

    for doubt in doubts:
        if len(found) < MOST_QUESTIONS:
            measured = await measure(doubt)
            kept = _different(doubt.options, _sameness(knowledge, doubt, measured))
            found += [word(knowledge, doubt, kept, measured)] if len(kept) > 1 else []
    return tuple(found[:MOST_QUESTIONS])


def _suspicions(
    knowledge: Knowledge, question: Question, today: date
) -> tuple[list[Doubt], Scope, list[Ambiguity]]:
    """What to try on the data and within which scope, and what the glossary alone leaves open."""
    doubts: list[Doubt] = []
    dates: list[Option] = []
    if subject := find_subject(knowledge, question):
        case = Case(knowledge, question, subject, Chooser(knowledge, question, subject))
        doubts, dates = suspect(case)[:MOST_PROBES], date_options(case)
    undefined = list(_from_glossary(knowledge, question, {doubt.term for doubt in doubts}))
    return doubts, Scope(only_period(question.text, today), dates), undefined


def _sameness(
    knowledge: Knowledge, doubt: Doubt, measured: Measured | None
) -> Callable[[int, int], bool]:
    """Without a probe, the index's sample tells whether two columns of a table agree."""
    if measured:
        return lambda a, b: not measured.evidence.differences[a, b]
    marks = [
        (id(o.route), knowledge.profile(o.table, o.column).digest or o.column.name, o.excluded)
        for o in doubt.options
    ]
    return lambda a, b: marks[a] == marks[b]


def _different(options: Sequence[Option], same: Callable[[int, int], bool]) -> list[int]:
    kept: list[int] = []
    for position in range(len(options)):
        if not any(same(earlier, position) for earlier in kept):
            kept.append(position)
    return kept


def _from_glossary(
    knowledge: Knowledge, question: Question, asked: set[str]
) -> Iterator[Ambiguity]:
    """A glossary that defines "gross margin" and "net margin" leaves "margin" open."""
    for term in question.terms:
        kinds = [name for name in knowledge.glossary if any(map(term.means, name_stems(name)[-1:]))]
        named = knowledge.search.names_something(term.text.lower()) and not is_money(term)
        if term.weak or term.text in asked or named or question.glossary.keys() & set(kinds):
            continue
        if len({knowledge.glossary[name] for name in kinds}) > 1:
            readings = tuple(
                Reading(
                    short(name, LONGEST_LABEL),
                    short(knowledge.glossary[name]),
                    f'"{term.text}" means {short(name)}: {short(knowledge.glossary[name], 400)}.',
                    recommended=name == kinds[0],
                )
                for name in kinds[:5]
            )
            asked.add(term.text)
            yield Ambiguity(term.text, "measure", which_meaning(term.text), readings)
