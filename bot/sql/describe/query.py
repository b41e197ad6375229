"""A query in plain words, derived from its syntax tree.

Every clause shows in the words, as SQL if need be: an approval of them stands only while they do.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlglot import exp

from bot.errors import InputError
from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.conditions import CONDITIONS
from bot.sql.describe.labels import in_words, step_of
from bot.sql.describe.renderer import Words
from bot.sql.describe.select import SelectDescription, account, row_limit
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
    """One step, or with None the final SELECT. Other steps are only named."""
    words, ctes = _words(query), with_owner(query.resolved).ctes
    body = query.resolved
    if step is not None:
        named = [cte for cte in ctes if cte.alias.casefold() == step.casefold()]
        if not named:
            raise InputError(phrase("The query has no step named {name}.", name=step))
        body = max(named, key=lambda cte: cte.alias == step).this
    main, parts = _accounts(words, body, lambda part: not any(step_of(part) is c for c in ctes))
    lines = _lines(main)
    for name, told in parts:
        lines += _within(name, _lines(told))
    return tuple(lines)


def synthesise(query: Query) -> Synthesis:
    """The whole query. What a step or an inner part contributes is marked with its name."""
    main, parts = _accounts(_words(query), query.resolved, lambda part: True)
    measures, filters, order = main.measures, main.filters, main.order
    # With one step and nothing else to read, saying that it is read tells nobody anything.
    obvious = len(parts) == 1 and list(main.reads) == [parts[0][0]]
    assumptions = main.assumptions if obvious else _basis(main)
    for name, told in parts:
        measures += _within(name, [told.grain, *told.measures])
        filters += _within(name, told.filters)
        order += _within(name, told.order)
        assumptions += _within(name, _basis(told))
    return Synthesis(main.grain, tuple(measures), tuple(filters), tuple(order), tuple(assumptions))


def summary(query: Query) -> Phrase:
    """One sentence. It says that there are conditions, but not which."""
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


def _accounts(
    words: Words, body: exp.Query, wanted: Callable[[exp.Query], bool]
) -> tuple[SelectDescription, list[tuple[Phrase, SelectDescription]]]:
    """The account of `body`, then of every wanted part that an account mentions."""
    body = unbracketed(body)
    main = _account(words, body)
    parts = [
        (words.names.part(part), _account(words, part))
        for part in words.names.mentioned  # grows as it is read
        if part is not body and wanted(part)
    ]
    return main, parts


def _account(words: Words, body: exp.Query) -> SelectDescription:
    told, step = account(words, body), step_of(body)
    if step and any(
        cte_of(table, words.dialect.name) is step for table in body.find_all(exp.Table)
    ):
        told.assumptions.append(
            phrase("Repeats on the rows it has just found until it finds no more.")
        )
    return told


def _lines(told: SelectDescription) -> list[Phrase]:
    return [
        *_reading(told),
        *told.filters,
        told.grain,
        *told.measures,
        *told.order,
        *told.assumptions,
    ]


def _reading(told: SelectDescription) -> list[Phrase]:
    return [phrase("Reads {sources}.", sources=told.reads)] if told.reads else []


def _basis(told: SelectDescription) -> list[Phrase]:
    """Sentences about joins name their tables already."""
    named = len(told.reads) > 1 and not any("sql" in line.values for line in told.assumptions)
    return told.assumptions if named else _reading(told) + told.assumptions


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
