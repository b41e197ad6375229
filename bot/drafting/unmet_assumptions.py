"""Meanings that people agreed on, and that a query plainly does not follow."""

from bot.sql.join_graph import neighbours
from bot.sql.query import Query
from bot.sql.usage import QueryUsage, link
from bot.workflow import assumptions
from bot.workflow.proposals import Reading
from bot.workflow.state import State

KIND = "meaning_ignored"


def columns_read(linked: QueryUsage) -> set[str]:
    return {f"{t.name}.{column}".casefold() for t in linked.tables for column in t.columns}


def ignored(state: State, query: Query) -> list[Reading]:
    """Those whose column goes unread, although the query reads its table or a rival column.

    A filter also holds for the rows that belong to its table's, as lines do to an order.
    """
    linked = link(query)
    read, names = columns_read(linked), {table.name.casefold() for table in linked.tables}
    agreed = {meaning.instruction for meaning in (*state.clarified, *state.remembered)}
    groups = [ambiguity.readings for ambiguity in state.facts("clarify").ambiguities]
    groups += [(memory,) for memory in state.facts("recall").choices if not memory.example]
    found = []
    for readings in groups:
        offered = {column.casefold() for reading in readings for column in reading.columns}
        for reading in readings:
            own = {column.casefold() for column in reading.columns}
            said = reading.instruction
            wanted = said in agreed and not assumptions.forbids_a_filter(said)
            tables = names | _owners(query, linked) if assumptions.condition_of(said) else names
            within_reach = offered & read or tables & {c.rpartition(".")[0] for c in own}
            if wanted and own and within_reach and not own & read:
                found.append(reading)
    return found


def _owners(query: Query, linked: QueryUsage) -> set[str]:
    catalogue = query.catalogue
    tables = filter(None, (catalogue.labelled(table.name) for table in linked.tables))
    hops = (hop for table in tables for hop in neighbours(catalogue, table))
    return {catalogue.label(hop.right).casefold() for hop in hops if hop.to_one}
