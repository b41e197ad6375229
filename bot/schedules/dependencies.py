"""What a scheduled statement depends on: the rules, the columns and the views under it."""

import asyncio
import hashlib
from collections.abc import Mapping

from bot.drafting.view_fingerprints import view_fingerprints
from bot.errors import InputError
from bot.phrases import phrase
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.schedules.schedule import Schedule
from bot.sql.query import Query, load
from bot.sql.usage import link


async def guarded(service: ReviewService, sql: str) -> Query:
    """Guards the statement under today's catalogue and policy."""
    catalogue = await service.catalogues.catalogue()
    return await asyncio.to_thread(load, sql, catalogue, service.workspace.database.functions)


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


async def approved_views(
    service: ReviewService, session: Session, query: Query, schedule: Schedule | None = None
) -> dict[str, str]:
    """Fingerprints the query's views and functions. Raises `InputError` if one was redefined."""
    views = await view_fingerprints(service.services.warehouse, query)
    changed = session.state.redefined(views)
    if changed and schedule and not session.state.views:
        changed = await _redefined_since_scheduled(service, query, schedule, views)
    elif schedule and schedule.views:
        # The schedule may have recorded more of what lies under a view than the approval did.
        later = {name: now for name, now in views.items() if name not in session.state.views}
        changed += [name for name, now in later.items() if schedule.views.get(name, now) != now]
    if changed:
        raise InputError(
            phrase(
                "The approval does not cover these views as they are defined now: {names}. "
                "Ask the question again, and schedule the new result.",
                names=changed[:10],
            )
        )
    return views


async def _redefined_since_scheduled(
    service: ReviewService, query: Query, schedule: Schedule, views: Mapping[str, str]
) -> list[str]:
    """Compares with the schedule's own record, for an approval that recorded no views."""
    then, now = schedule.views, views
    if then is None:
        await service.catalogues.reindex()
        then, now = schedule.reads, reads(await guarded(service, query.text))
    return [name for name in views if name in then and then[name] != now.get(name)]
