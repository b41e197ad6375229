"""Fills a verified answer's parameters for a question. Any doubt gives None, for a full review."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from bot.catalogue.privacy.gateway import is_named
from bot.catalogue.profiles import kind_of
from bot.config.workspace import Workspace
from bot.memory.equivalence import wording
from bot.memory.period_parameter import with_period
from bot.memory.record import Memory
from bot.memory.said import Said
from bot.memory.shift_dates import Followed, follow, said_in
from bot.memory.templates import Filling, Words, fillings, periods_in, unwrapped, value_words
from bot.memory.value_meanings import Settled, singles_out_period, singles_out_value
from bot.memory.value_parameter import (
    compared_column,
    echoes,
    is_plain_word,
    is_status,
    stored_as,
    with_values,
)
from bot.memory.workspace_answers import written_for
from bot.phases.context import WorkContext
from bot.review.verified import Verified, drafted_on
from bot.sql.catalogue import Column, Table
from bot.sql.dialects.quoting import identifier, table_name
from bot.sql.query import Query, load, prepare
from bot.sql.usage import link
from bot.text.periods import Period
from bot.text.tokens import name_words
from bot.warehouse.guarded import GuardedSql
from bot.workflow.proposals import ChangedParameter

MOST_VALUES = 20_000
"""A column with more values is no parameter, since they are all compared for other spellings."""
_OWN_CALENDAR = re.compile(
    r"fiscal|financial year|esercizio|(?:year|quarter|week|month)s? (?:start|begin|end|run)s?\b"
    r"|(?:ann[oi]|trimestr[ei]|settiman[ae]|mes[ei]) (?:inizia|comincia|parte|partono)",
    re.I,
)


@dataclass(frozen=True)
class BoundAnswer:
    """A verified answer with its parameters filled."""

    query: Query
    dates: Followed
    changed: tuple[ChangedParameter, ...]


async def bind(
    context: WorkContext, verified: Verified, notes: Sequence[Memory] = ()
) -> BoundAnswer | None:
    """Binds the session's question. `notes` are the memories that a review of it could use."""
    services, asked = context.services, context.state.opening.question
    catalogue = await services.catalogues.catalogue()
    functions = services.workspace.database.functions
    if verified.origin:
        approved = await asyncio.to_thread(load, verified.origin.sql or "", catalogue, functions)
    else:
        approved = await asyncio.to_thread(prepare, verified.memory.sql, catalogue, functions)
    team = _team_words(services.workspace, notes)
    dated = await asyncio.to_thread(_dates, context, verified, approved.text, team)
    if dated is None:
        return None
    dates, period = dated
    ways: list[Filling] = [{}]
    if wording(asked) != wording(verified.question):
        ways = fillings(verified.question, verified.memory.sql, asked)
        snapshot = await services.catalogues.snapshot()
        if snapshot.terms_in(asked) != snapshot.terms_in(verified.question):
            return None
    bound = [await _values(context, verified, approved, way, team) for way in ways]
    found = [values for values in bound if values is not None]
    if len(found) != 1:
        return None
    sql = with_values(dates.sql, catalogue.dialect, {one.old: one.new for one in found[0]})
    query = await asyncio.to_thread(load, sql.rstrip() + "\n", catalogue, functions)
    return BoundAnswer(query, dates, (*found[0], *period))


def on_day(sql: str, dialect: str, question: str, said: Said, then: date, day: date) -> Followed:
    """Moves a query's dates to what its question means on `day`, "March" as well."""
    followed, named = follow(sql, dialect, said, then, day), periods_in(question, then)
    if followed.kind == "stuck" and len(named) == 1 and not named[0].is_relative:
        now = periods_in(question, day)[0]
        return with_period(sql, dialect, question, named[0], now) or followed
    return followed


def dates_of(
    verified: Verified, sql: str, workspace: Workspace, dialect: str, today: date
) -> tuple[Said, date] | None:
    """The words behind an answer's dates, and the day for which they were worked out."""
    if verified.origin:
        return said_in(verified.origin.state), drafted_on(verified.origin, workspace)
    return written_for(verified.question, sql, dialect, today)


def _team_words(workspace: Workspace, notes: Sequence[Memory]) -> list[Settled]:
    said = (Settled(note.text, note.assumptions) for note in notes if not note.sql)
    return [Settled(workspace.instructions), *said]


def _dates(
    context: WorkContext, verified: Verified, sql: str, team: Sequence[Settled]
) -> tuple[Followed, tuple[ChangedParameter, ...]] | None:
    workspace, dialect = context.services.workspace, context.services.warehouse.dialect
    if (written := dates_of(verified, sql, workspace, dialect, context.today)) is None:
        return None
    said, then = written
    old = periods_in(verified.question, then)
    new = periods_in(context.state.opening.question, context.today)
    if [(wording(p.words), p.rule) for p in old] == [(wording(p.words), p.rule) for p in new]:
        followed = on_day(sql, dialect, verified.question, said, then, context.today)
        is_fresh = verified.origin is not None and then == context.today
        return (followed, ()) if followed.kind != "stuck" or is_fresh else None
    if len(old) != 1 or len(new) != 1:
        return None
    team = [*team, *map(Settled, (workspace.description, *workspace.glossary)), *verified.assumed]
    calendar = "\n".join([*(one.text for one in team), *workspace.glossary.values()])
    if _OWN_CALENDAR.search(calendar) and not all(map(_is_in_any_calendar, (*old, *new))):
        return None
    if singles_out_period(verified.assumed, old[0].words) or singles_out_period(team, new[0].words):
        return None
    moved = with_period(sql, dialect, verified.question, old[0], new[0])
    change = ChangedParameter(old=old[0].words, new=new[0].words)
    return (moved, (change,)) if moved else None


def _is_in_any_calendar(period: Period) -> bool:
    return period.rule.unit in ("day", "month")


async def _values(
    context: WorkContext, verified: Verified, approved: Query, way: Filling, team: Sequence[Settled]
) -> list[ChangedParameter] | None:
    changed: list[ChangedParameter] = []
    asked, rules = context.state.opening.question, await context.services.team_rules.bound()
    said = "\n".join([verified.question, *(rule.condition.sql() for rule in rules)])
    settled = [*team, *verified.assumed]
    for old, words in way.items():
        if is_plain_word(old, verified.question):
            return None
        place = await asyncio.to_thread(compared_column, approved, old, said)
        if place is None or (new := await _held(context, *place, words)) is None:
            return None
        if new == old:
            continue
        table, column = place
        if any(singles_out_value(settled, value, column.name) for value in (old, new)):
            return None
        if is_plain_word(new, asked) or await _needs_its_status(context, approved, table, column):
            return None
        # A value that the query has already, or that a column is named after, has a second role.
        if is_named(new, approved.text) or echoes(new, (one.name for one in table.columns)):
            return None
        if await _is_held_elsewhere(context, approved, column, old, new):
            return None
        name = f"{approved.catalogue.label(table)}.{column.name}"
        changed.append(ChangedParameter(column=name, old=old, new=new))
    return changed if len({one.new for one in changed}) == len(changed) else None


async def _needs_its_status(
    context: WorkContext, query: Query, table: Table, column: Column
) -> bool:
    """Whether it tests a column that may be empty in another status, as a shipping date is."""
    if not is_status(column.name):
        return False
    snapshot = await context.services.catalogues.snapshot()
    tested = (n for n in query.resolved.find_all(exp.Column) if n.find_ancestor(exp.Predicate))
    own = (query.column_of(node) for node in tested if query.table_of(node) is table)
    return any(one and one != column and snapshot.profile(table, one).has_nulls for one in own)


async def _values_of(context: WorkContext, table: Table, column: Column) -> list[str]:
    """A column's values, from the index if nothing may run yet. Empty if it has too many."""
    services = context.services
    snapshot, database = await services.catalogues.snapshot(), services.workspace.database
    if context.held_by_policy:
        indexed = await asyncio.to_thread(snapshot.values_of, table, column)
        return indexed if len(indexed) <= MOST_VALUES else []
    catalogue = snapshot.catalogue
    name = identifier(column.name, catalogue.dialect)
    sql = f"SELECT DISTINCT {name} FROM {table_name(table, catalogue)}"
    found = await services.warehouse.run(
        await asyncio.to_thread(GuardedSql, sql, catalogue, database.functions),
        purpose="probe",
        session=context.session,
        max_rows=MOST_VALUES,
        timeout=database.check_seconds,
    )
    return [] if found.truncated else [value for (value,) in found.rows if isinstance(value, str)]


async def _held(context: WorkContext, table: Table, column: Column, words: Words) -> str | None:
    """Finds the value that the words name in the column, unless that is personal or costly."""
    services = context.services
    gateway, database = await services.catalogues.gateway(), services.workspace.database
    if kind_of(column.type) != "text" or (table.row_count or 0) > database.cost_warning_rows:
        return None
    if gateway.is_personal(table, column):
        return None
    new = await asyncio.to_thread(stored_as, words, await _values_of(context, table, column))
    # The words may also be the meaning of another code.
    meant = (code for code, label in column.labels if value_words(label) == unwrapped(words))
    return new if all(code == new for code in meant) else None


async def _is_held_elsewhere(
    context: WorkContext, query: Query, column: Column, old: str, new: str
) -> bool:
    """Whether the new value may be meant for another kind of column, or be part of a longer one."""
    snapshot, asked = await context.services.catalogues.read(context.state.opening.question)
    named = (match.value for match in asked.matches if match.whole and match.score == 1)
    if any(is_named(new, value) and not is_named(value, new) for value in named):
        return True

    def holders(value: str) -> set[tuple[str, str, str]]:
        matches = snapshot.read(value).matches
        return {m.place for m in matches if m.whole and is_named(m.value, value)}

    read = {table.name.rpartition(".")[2] for table in link(query).tables}
    others = await asyncio.to_thread(lambda: holders(new) - holders(old))
    kind = name_words(column.name)[-1:]
    return any(table in read and name_words(name)[-1:] != kind for _, table, name in others)
