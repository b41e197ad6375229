"""What a scheduled statement depends on: the schema under it, and the calendar."""

import asyncio
import hashlib
import re
from collections.abc import Mapping
from datetime import timedelta

from bot.config.workspace import Workspace
from bot.errors import InputError
from bot.phases.moving_dates import move_dates
from bot.phases.periods import periods
from bot.phrases import Phrase, phrase
from bot.review.engine import Engine
from bot.review.repeats import drafted_on, said_in
from bot.review.session import Session
from bot.sql.linking import link
from bot.sql.query import Query, load

_DATE = re.compile(r"'(?:19|20)\d\d-\d\d")
_DATE_OR_YEAR = re.compile(r"\b(?:(?:19|20)\d\d(?:\d\d){0,2}|1\d{9}(?:\d{3})?)\b")
_MUCH_LATER = timedelta(days=400)


async def guarded(engine: Engine, session: Session) -> Query:
    """The stored text, checked against its hash, under today's catalogue and policy."""
    catalogue = await engine.tools.library.catalogue()
    functions = engine.workspace.database.functions
    return await asyncio.to_thread(lambda: load(session.sql or "", catalogue, functions))


def reads(query: Query) -> dict[str, str]:
    found = {}
    for linked in link(query).tables:
        if table := query.catalogue.labelled(linked.name):
            view = table.view_sql
            found[linked.name] = hashlib.sha256(view.encode()).hexdigest()[:16] if view else ""
            for column in filter(None, map(table.column, linked.columns)):
                found[f"{linked.name}.{column.name}"] = column.type
    return found


def check_schema(then: Mapping[str, str], now: Mapping[str, str]) -> None:
    if changed := sorted(name for name in {*then, *now} if then.get(name) != now.get(name)):
        raise InputError(
            phrase(
                "The warehouse has changed under this query: {names}. "
                "Check that the query still means the same.",
                names=changed[:10],
            )
        )


def fixed_dates(session: Session, workspace: Workspace, dialect: str) -> Phrase | None:
    """The statement never changes, which surprises whoever asked about "last month"."""
    sql, said, then = session.sql or "", said_in(session.state), drafted_on(session, workspace)
    relative = list(dict.fromkeys(periods(said, then)))
    if relative and _DATE_OR_YEAR.search(sql):
        moved = move_dates(sql, dialect, said, then, then + _MUCH_LATER)
        if moved is None or moved.dates:
            return phrase(
                "The dates in this query are fixed: {periods}. They will not move with the "
                "calendar. For dates that move, ask again and say that the query must work them "
                "out from the current date.",
                periods=[
                    phrase(
                        "“{words}” will always mean {first} to {last}",
                        words=period.words,
                        first=str(period.first),
                        last=str(period.last),
                    )
                    for period in relative[:5]
                ],
            )
    if _DATE.search(sql):
        return phrase("The dates written in this query will not move with the calendar.")
    return None
