"""Records where the meanings of a query's codes come from, in case that is hidden later."""

from bot.drafting.context import Services
from bot.sql.query import Query
from bot.sql.usage import link


async def code_meanings(services: Services, query: Query) -> dict[str, tuple[str, ...]]:
    """The meanings that code tables give to the query's columns, by `table.column`."""
    snapshot = await services.catalogues.snapshot()
    catalogue, found = snapshot.catalogue, dict[str, tuple[str, ...]]()
    for used in link(query).tables:
        table = catalogue.labelled(used.name)
        for name in used.columns:
            codes = snapshot.codes.get((table.schema, table.name, name)) if table else None
            if codes and codes.source:
                schema, holder, column = codes.source
                place = f"{schema}.{holder}.{column}"
                meanings = (*found.get(place, ()), *(meaning for _, meaning in codes.labels))
                found[place] = tuple(dict.fromkeys(meanings))
    return found
