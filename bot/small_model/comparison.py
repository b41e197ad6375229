"""Compares what a question names with what a query reads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.small_model.question import MOST_TABLES, Place, QuestionWords, key_stems, matches_stem
from bot.sql.catalogue import Table
from bot.sql.dialects import dialect_of
from bot.sql.join_graph import neighbours
from bot.sql.query import Query
from bot.sql.syntax.generate import write
from bot.sql.syntax.navigate import clause, rewritten, sources, unbracketed
from bot.text.tokens import Term, stems
from bot.workflow.assumptions import DateRange

_LONGEST_SQL = 80
_EVERYWHERE = stems("name id code type date detail description number value other")


@dataclass(frozen=True)
class Mismatch:
    message: Phrase
    hint: str
    """For the model, in English, and with no value that the question does not hold."""


def not_followed(words: str, hint: str) -> Mismatch:
    said = phrase("The question says “{words}”, but the query does not follow that.", words=words)
    return Mismatch(said, hint)


def not_asked(what: str, hint: str) -> Mismatch:
    said = phrase("The query uses {what}, but the question does not ask for that.", what=what)
    return Mismatch(said, hint)


@dataclass(frozen=True)
class Rewrite:
    note: Phrase
    change: Callable[[exp.Query], object]
    """Works in place on a copy of the query's `tree`."""


def following(words: str) -> Phrase:
    return phrase("Made the query follow “{words}” in the question.", words=words)


@dataclass(frozen=True)
class Comparison(QuestionWords):
    query: Query
    periods: tuple[DateRange, ...] = ()
    """The relative periods of the question, as they were agreed."""

    @cached_property
    def nodes(self) -> list[exp.Expr]:
        return list(self.query.resolved.walk())

    @cached_property
    def literals(self) -> list[exp.Literal]:
        return [node for node in self.nodes if isinstance(node, exp.Literal)]

    def written(self, node: exp.Expr) -> str:
        """Returns a node's SQL, shortened and without the aliases that `resolved` adds."""
        bare = rewritten(node, lambda _, copy: copy.set("table", None))
        return write(bare, self.query.catalogue.dialect)[:_LONGEST_SQL]

    def has(self, *kinds: type[exp.Expr]) -> bool:
        return any(isinstance(node, kinds) for node in self.nodes)

    @cached_property
    def top(self) -> exp.Select | None:
        """The last SELECT of `resolved`, unless the query ends in a set operation."""
        found = self.query.resolved
        return found if isinstance(found, exp.Select) else None

    @cached_property
    def outputs(self) -> list[exp.Expr]:
        select: exp.Query = self.query.resolved
        while isinstance(select := unbracketed(select), exp.SetOperation):
            select = select.left
        return [output.unalias() for output in select.selects]

    @cached_property
    def shows_tables(self) -> bool:
        """Whether every output comes straight from a table, and none from a step or subquery."""
        columns = (column for output in self.outputs for column in output.find_all(exp.Column))
        return not self.has(exp.CTE) and all(map(self.query.table_of, columns))

    @cached_property
    def tables(self) -> list[Table]:
        found = (self.query.table_of(node) for node in self.nodes if isinstance(node, exp.Table))
        return list({id(table): table for table in found if table}.values())

    @cached_property
    def columns(self) -> list[Place]:
        """The columns of the tables that are read, or are relevant to the question."""
        ranked = self.snapshot.rank(self.question, MOST_TABLES).tables
        tables = {id(table): table for table in (*self.tables, *ranked)}.values()
        return [(table, column) for table in tables for column in table.columns]

    @cached_property
    def unused_terms(self) -> list[Term]:
        """The significant words for which the query has no table, column or value."""
        names = [table.name for table in self.tables]
        for table, column in self.read_in([self.query.resolved]):
            keys = (key for key in table.foreign_keys if column.name in key.columns)
            names += [column.name, *(key.target_table for key in keys)]
        names += [node.name for node in self.nodes if node.is_string]
        covered = {word for name in names for word in key_stems(name)}
        return [
            term
            for term in self.terms
            if not (term.weak or any(map(term.means, _EVERYWHERE)) or term.text in self.agreed)
            and not any(matches_stem(term, word) or word in term.senses for word in covered)
        ]

    @cached_property
    def unused_tables(self) -> list[tuple[int, Table]]:
        """The tables, with their positions, that end a join, give no column and are not named."""
        top = self.top
        joins: list[exp.Join] = (top and top.args.get("joins")) or []
        if not top or self.query.tree.is_star or len(sources(top)) != len(joins) + 1:
            return []
        may_be_counted = clause(top, "group") and top.find(exp.Star) and not self._counts_named_rows
        if not joins or may_be_counted or any(j.side or not j.args.get("on") for j in joins):
            return []
        found = []
        for position, source in enumerate(sources(top)):
            uses = [c.parent for c in top.find_all(exp.Column) if c.table == source.alias]
            is_idle = len(uses) == 1 and uses[0] is joins[max(position - 1, 0)].args["on"]
            if (
                is_idle
                and (table := self.query.table_of(source))
                and not self.mentioned(table.name)
            ):
                found.append((position, table))
        return found

    @cached_property
    def _counts_named_rows(self) -> bool:
        """Whether each group has many rows of a joined table that the question names."""
        group = self.top and clause(self.top, "group")
        grouped = [table for table, _ in self.read_in(group.expressions if group else ())]
        hops = (hop for table in grouped for hop in neighbours(self.query.catalogue, table))
        many = (hop.right for hop in hops if not hop.to_one and hop.right in self.tables)
        return any(self.names_table(table, term) for table in many for term in self.terms)

    def node(self, place: Place, select: exp.Expr | None) -> exp.Column:
        """Builds a column with its table's alias in `select`. Repair joins a missing table."""
        (table, column), dialect = place, self.query.catalogue.dialect
        own = [s for s in sources(select) if s.name.lower() == table.name.lower()] if select else []
        alias = dialect_of(dialect).identifier((own[0].alias if own else "") or table.name)
        return exp.Column(this=dialect_of(dialect).identifier(column.name), table=alias)

    def swap(self, name: str, place: Place, tree: exp.Query) -> None:
        """Changes a copy of the query's `tree`, to read `place` for each column of that name."""
        for column in list(tree.find_all(exp.Column)):
            if column.name.lower() == name.lower():
                column.replace(self.node(place, column.parent_select))

    def read_in(self, nodes: Iterable[exp.Expr]) -> Iterator[Place]:
        for column in (found for node in nodes for found in node.find_all(exp.Column)):
            if (table := self.query.table_of(column)) and (own := table.column(column.name)):
                yield table, own
