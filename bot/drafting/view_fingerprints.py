"""Fingerprints of the views under a query, which tell when an approval no longer covers it."""

import asyncio
from collections.abc import Iterator, Mapping

import sqlglot
from sqlglot import exp

from bot.errors import ConfigError
from bot.phrases import phrase
from bot.sql.guard.user_functions import called_definitions
from bot.sql.query import Query
from bot.warehouse.warehouse import Warehouse
from bot.workflow.records import digest

Views = Mapping[tuple[str, str], str]


async def view_fingerprints(warehouse: Warehouse, query: Query) -> dict[str, str]:
    """Returns a fingerprint of each table or view that the query names, as it is defined now.

    A view's fingerprint covers its definition and those of the views under it. A table's is empty.
    The database's own functions that the query calls are there too, as `name()`.
    Raises `ConfigError` for a view whose definition cannot be read.
    """
    views = await warehouse.view_definitions()
    tables = filter(None, map(query.table_of, query.resolved.find_all(exp.Table)))
    places = {query.catalogue.label(table): (table.schema, table.name) for table in tables}

    def fingerprints() -> dict[str, str]:
        return called_definitions(query.text, query.catalogue) | {
            label: _fingerprint(place, views, warehouse.dialect) if place in views else ""
            for label, place in sorted(places.items())
        }

    return await asyncio.to_thread(fingerprints)


def _fingerprint(place: tuple[str, str], views: Views, dialect: str) -> str:
    found, waiting = {place}, [place]
    while waiting:
        under = set(_views_in(views[waiting.pop()], views, dialect)) - found
        found |= under
        waiting += under
    if unreadable := sorted(name for schema, name in found if not views[schema, name]):
        raise ConfigError(
            phrase(
                "Thoth cannot read the definition of {views}, so it would not notice a change "
                "after the approval. Ask an admin to let its account read view definitions "
                "(on MySQL and MariaDB, GRANT SHOW VIEW).",
                views=unreadable,
            )
        )
    return digest([(*view, views[view]) for view in sorted(found)])[:16]


def _views_in(definition: str, views: Views, dialect: str) -> Iterator[tuple[str, str]]:
    """Yields the views that a definition may read. A bare name matches one in any schema."""
    try:
        tree = sqlglot.parse_one(definition, dialect=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError):
        tree = None
    query = tree.expression if isinstance(tree, exp.Create) else tree
    if not isinstance(query, exp.Query):
        text = definition.casefold()
        yield from (view for view in views if view[1].casefold() in text)
        return
    named = {(table.db.casefold(), table.name.casefold()) for table in query.find_all(exp.Table)}
    for schema, name in views:
        if {("", name.casefold()), (schema.casefold(), name.casefold())} & named:
            yield schema, name
