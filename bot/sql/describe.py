"""A query in plain words, derived from its syntax tree."""

from dataclasses import dataclass

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.linking import link
from bot.sql.query import Query
from bot.sql.writing import write


@dataclass(frozen=True)
class Synthesis:
    grain: Phrase
    measures: tuple[Phrase, ...]
    filters: tuple[Phrase, ...]
    order: tuple[Phrase, ...]
    assumptions: tuple[Phrase, ...]


def describe(query: Query, step: str | None) -> tuple[Phrase, ...]:
    body = next((cte.this for cte in query.tree.ctes if cte.alias == step), query.tree)
    return tuple(_shown(node, query) for node in body.selects)


def synthesise(query: Query) -> Synthesis:
    filters = tuple(phrase("Only where {condition}.", condition=f) for f in link(query).filters)
    order = tuple(_shown(node, query) for node in query.tree.find_all(exp.Order, exp.Limit))
    return Synthesis(summary(query), describe(query, None), filters, order, ())


def summary(query: Query) -> Phrase:
    return phrase("Reads {sources}.", sources=[table.name for table in link(query).tables])


def _shown(node: exp.Expr, query: Query) -> Phrase:
    return phrase("Shows {values}.", values=write(node, query.catalogue.dialect))
