"""Finds the agreed readings whose columns a query lacks, so that a rewrite can add them."""

from bot.sql.join_graph import neighbours
from bot.sql.query import Query
from bot.sql.usage import QueryUsage, link
from bot.workflow.assumptions import AllRows, RowFilter
from bot.workflow.proposals import Reading
from bot.workflow.state import State


def columns_read(linked: QueryUsage) -> set[str]:
    return {f"{t.name}.{column}".casefold() for t in linked.tables for column in t.columns}


def ignored(state: State, query: Query) -> list[Reading]:
    """The agreed readings whose column is not read, although its table or a rival column is.

    A filter also holds for the rows that belong to its table's, as lines do to an order.
    """
    linked = link(query)
    read, names = columns_read(linked), {table.name.casefold() for table in linked.tables}
    agreed = {meaning.instruction for meaning in (*state.clarified, *state.remembered)}
    found = []
    for ambiguity in state.facts("clarify").ambiguities:
        rivals = {column.casefold() for reading in ambiguity.readings for column in reading.columns}
        for reading in ambiguity.readings:
            own = {column.casefold() for column in reading.columns}
            kinds = set(map(type, reading.assumptions))
            if reading.instruction not in agreed or AllRows in kinds or not own or own & read:
                continue
            tables = names | _owners(query, linked) if RowFilter in kinds else names
            if rivals & read or tables & {column.rpartition(".")[0] for column in own}:
                found.append(reading)
    return found


def _owners(query: Query, linked: QueryUsage) -> set[str]:
    catalogue = query.catalogue
    tables = filter(None, (catalogue.labelled(table.name) for table in linked.tables))
    hops = (hop for table in tables for hop in neighbours(catalogue, table))
    return {catalogue.label(hop.right).casefold() for hop in hops if hop.to_one}
