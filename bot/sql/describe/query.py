"""A query in plain words, derived from its syntax tree.

Every clause appears, as SQL if need be, so that any change to the query voids its approval.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlglot import exp

from bot.errors import InputError
from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.conditions import CONDITIONS
from bot.sql.describe.labels import in_words, step_of
from bot.sql.describe.renderer import Words
from bot.sql.describe.select import SelectDescription, describe_select, row_limit
from bot.sql.describe.values import VALUES
from bot.sql.query import Query
from bot.sql.steps import with_owner
from bot.sql.syntax.ctes import cte_of
from bot.sql.syntax.navigate import clause, unbracketed

MOST_SUMMARISED = 4


@dataclass(frozen=True)
class Synthesis:
    grain: Phrase
    measures: tuple[Phrase, ...]
    filters: tuple[Phrase, ...]
    order: tuple[Phrase, ...]
    assumptions: tuple[Phrase, ...]


def describe(query: Query, step: str | None) -> tuple[Phrase, ...]:
    """Describes one step, or with None the final SELECT. Other steps are only named."""
    words, ctes = _words(query), with_owner(query.resolved).ctes
    body = query.resolved
    if step is not None:
        named = [cte for cte in ctes if cte.alias.casefold() == step.casefold()]
        if not named:
            raise InputError(phrase("The query has no step named {name}.", name=step))
        body = max(named, key=lambda cte: cte.alias == step).this
    main, parts = _describe_parts(
        words, body, lambda part: not any(step_of(part) is c for c in ctes)
    )
    lines = _lines(main)
    for name, about in parts:
        lines += _within(name, _lines(about))
    return tuple(lines)


def synthesise(query: Query) -> Synthesis:
    """Describes the whole query. Lines about a step or an inner part carry its name."""
    main, parts = _describe_parts(_words(query), query.resolved, lambda part: True)
    measures, filters, order = main.measures, main.filters, main.order
    # With one step and nothing else to read, saying that it is read tells nobody anything.
    obvious = len(parts) == 1 and list(main.reads) == [parts[0][0]]
    assumptions = main.assumptions if obvious else _basis(main)
    for name, about in parts:
        measures += _within(name, [about.grain, *about.measures])
        filters += _within(name, about.filters)
        order += _within(name, about.order)
        assumptions += _within(name, _basis(about))
    return Synthesis(main.grain, tuple(measures), tuple(filters), tuple(order), tuple(assumptions))


def summary(query: Query) -> Phrase:
    """The query in one sentence, which counts the filters without listing them."""
    words, body = _words(query), unbracketed(query.resolved)
    values = _headings(words, body)
    unit = words.result_row(body) if isinstance(body, exp.Select) else None
    what: Value = values
    if unit and clause(body, "group") and [unit] != values:
        what = phrase("{values} for each {unit}", values=values, unit=unit)
    found = (query.table_of(table) for table in query.resolved.find_all(exp.Table, bfs=False))
    if tables := list(dict.fromkeys(in_words(table.name) for table in found if table)):
        what = phrase("{values}, from {tables}", values=what, tables=tables)
    if (filters := len(synthesise(query).filters)) == 1:
        what = phrase("{values}, with one filter", values=what)
    elif filters:
        what = phrase("{values}, with {number} filters", values=what, number=filters)
    limit = row_limit(body)
    if limit == 1:
        return phrase("Shows {values} (one row only).", values=what)
    if limit is not None:
        return phrase("Shows {values} (at most {number} rows).", values=what, number=limit)
    return phrase("Shows {values}.", values=what)


def _words(query: Query) -> Words:
    return Words(query, VALUES | CONDITIONS)


def _describe_parts(
    words: Words, body: exp.Query, wanted: Callable[[exp.Query], bool]
) -> tuple[SelectDescription, list[tuple[Phrase, SelectDescription]]]:
    """The description of `body`, then of every wanted part that a description mentions."""
    body = unbracketed(body)
    main = _describe_part(words, body)
    parts = [
        (words.names.part(part), _describe_part(words, part))
        for part in words.names.mentioned  # grows as it is read
        if part is not body and wanted(part)
    ]
    return main, parts


def _describe_part(words: Words, body: exp.Query) -> SelectDescription:
    about, step = describe_select(words, body), step_of(body)
    read = (cte_of(table, words.dialect.name) for table in body.find_all(exp.Table))
    if step and any(cte is step for cte in read):
        about.assumptions.append(
            phrase("Repeats on the rows it has just found until it finds no more.")
        )
    return about


def _lines(about: SelectDescription) -> list[Phrase]:
    rows = [*_reading(about), *about.filters, about.grain]
    return [*rows, *about.measures, *about.order, *about.assumptions]


def _reading(about: SelectDescription) -> list[Phrase]:
    return [phrase("Reads {sources}.", sources=about.reads)] if about.reads else []


def _basis(about: SelectDescription) -> list[Phrase]:
    """The assumptions, after the sources unless sentences about joins name those already."""
    named = len(about.reads) > 1 and not any("sql" in line.values for line in about.assumptions)
    return about.assumptions if named else _reading(about) + about.assumptions


def _within(name: Phrase, lines: Iterable[Phrase]) -> list[Phrase]:
    return [phrase("In {part}: {line}", part=name, line=line) for line in lines]


def _headings(words: Words, body: exp.Query) -> list[Value]:
    """The outputs by name, leaving out those that the rows are grouped by."""
    group = clause(body, "group")
    keys = group.expressions if group else []
    outputs = [output for output in body.selects if output.unalias() not in keys] or body.selects
    found: list[Value] = []
    for output in outputs:
        node = output.unalias()
        plain = isinstance(node, exp.Column) and node.name == output.alias
        found.append((not plain and words.names.output(output)) or words.inner(node))
    if len(found) <= MOST_SUMMARISED:
        return found
    kept = found[: MOST_SUMMARISED - 1]
    return [*kept, phrase("{number} more columns", number=len(found) - len(kept))]
