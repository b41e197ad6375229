"""What descriptions call the tables, columns and parts of one query."""

import hashlib
import re
from functools import lru_cache

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.query import Query
from bot.sql.resolve.scope import UNNAMED
from bot.sql.syntax.generate import write
from bot.sql.syntax.navigate import (
    body_of,
    clause,
    definition,
    output_names,
    rewritten,
    source_of,
    sources,
    unbracketed,
)

MOST_SQL = 160
VAGUE = {"id", "name", "title", "code", "type", "date", "total", "description", "status", "value"}
"""Column names that say little without their table."""


@lru_cache(maxsize=4096)
def in_words(name: str) -> str:
    """`InvoiceLine` and `invoice_line` both read “invoice line”; abbreviations keep their case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_\s]+", " ", name).split()
    keep = not name.isupper() or len(name) <= 3
    words = (w if keep and w.isupper() and w != "ID" else w.lower() for w in spaced)
    return " ".join(words) or name


def singular(name: str) -> str:
    """The English singular of a name, or the name itself when in doubt."""
    if re.search(r"(ss|us|is|as|series|species|news)$", name, re.I) or len(name) < 4:
        return name
    for ending, replacement in ((r"(?<!mov)ies$", "y"), (r"(?<=ss|ch|sh|.x)es$|s$", "")):
        if re.search(ending, name):
            return re.sub(ending, replacement, name)
    return name


class Naming:
    def __init__(self, query: Query) -> None:
        self.query, self.dialect = query, query.catalogue.dialect
        self.mentioned: list[exp.Query] = []
        """The parts that have been named, each of which therefore needs describing."""
        self._numbered = 0
        self._parts: dict[int, Phrase] = {}

    def part(self, body: exp.Query) -> Phrase:
        """The label of an inner query: a step's name, or else a number."""
        body = unbracketed(body)
        if id(body) not in self._parts:
            self.mentioned.append(body)
            if cte := step_of(body):
                self._parts[id(body)] = phrase("step “{name}”", name=in_words(cte.alias))
            else:
                self._numbered += 1
                self._parts[id(body)] = phrase("part {number}", number=self._numbered)
        return self._parts[id(body)]

    def source(self, source: exp.Expr) -> Value:
        name = self._kind(source)
        select = source.parent_select
        same = [s for s in sources(select) if self._same(s, source)] if select else []
        number = next((n for n, other in enumerate(same, 1) if other is source), 1)
        if len(same) > 1:
            return phrase("{table} #{number}", table=name, number=number)
        return name

    def row(self, source: exp.Expr, *, plural: bool = False) -> Phrase:
        name = self.source(source)
        if isinstance(name, str) and self.query.table_of(source):
            if plural:
                return phrase("{table} records", table=singular(name))
            return phrase("{table} record", table=singular(name))
        return (
            phrase("rows of {table}", table=name)
            if plural
            else phrase("row of {table}", table=name)
        )

    def column(self, column: exp.Column) -> Value:
        """The label of a column, with its source where the name alone could mislead."""
        source, select, name = source_of(column), column.parent_select, self.bare(column)
        if source is None or select is None:
            return name
        table = self.source(source)
        if source.parent_select is not select:
            return phrase("the {column} of that {row}", column=name, row=self.row(source))
        others = [other for other in sources(select) if other is not source]
        shared = any(name in map(in_words, self._columns(other)) for other in others)
        if not (shared or (others and name in VAGUE and self.query.table_of(source))):
            return name
        # Beside `orders.customer_id`, “customer id” could not also mean `customer.id`.
        taken = {in_words(known) for other in others for known in self._columns(other)}
        if not isinstance(table, str) or f"{singular(table)} {name}" in taken:
            return phrase("{column} in {table}", column=name, table=table)
        if f"{name} ".startswith((f"{table} ", f"{singular(table)} ")):
            return name
        return phrase("{table} {column}", table=singular(table), column=name)

    def bare(self, column: exp.Column) -> str:
        behind = definition(column, self.dialect)
        if behind and behind.parent and column.name.startswith("_col_"):
            return self.sql(behind)
        return in_words(column.name)

    def output(self, output: exp.Expr) -> str:
        """The name that the author gave an output, if any."""
        if not isinstance(output, exp.Alias):
            return ""
        select = output.parent
        cte = step_of(select) if select else None
        holder = cte or (select.parent if select else None)
        given = holder.alias_column_names if isinstance(holder, exp.CTE | exp.Subquery) else []
        if (output.index or 0) < len(given):
            return in_words(given[output.index or 0])
        return "" if output.meta_get(UNNAMED) else in_words(output.alias)

    def sql(self, node: exp.Expr) -> str:
        """SQL for a node with no wording. A long one is cut, and ends in a hash of the whole."""
        text = write(rewritten(node, self._without_aliases), self.dialect)
        if len(text) <= MOST_SQL:
            return text
        return f"{text[:MOST_SQL]}… [{hashlib.sha256(text.encode()).hexdigest()[:6]}]"

    def _without_aliases(self, original: exp.Expr, copied: exp.Expr) -> None:
        if isinstance(original, exp.Column) and (source := source_of(original)):
            select = original.parent_select
            siblings = sources(source.parent_select or source)
            others = [other for other in siblings if other is not source]
            if source.parent_select is select and not any(
                original.name in self._columns(other) for other in others
            ):
                copied.set("table", None)
            elif self.query.table_of(source) and source.parent_select is select:
                twice = any(self._same(other, source) for other in others)
                copied.set("table", copied.args["table"] if twice else source.this.copy())
        elif isinstance(original, exp.Alias) and original.meta_get(UNNAMED) is not None:
            if original.meta_get(UNNAMED) or original.alias == original.this.name:
                copied.replace(copied.this)
        elif isinstance(original, exp.Table) and (body := body_of(original, self.dialect)):
            self.part(body)

    def _kind(self, source: exp.Expr) -> Value:
        if table := self.query.table_of(source):
            twice = len(self.query.catalogue.named(table.name)) > 1
            return in_words(f"{table.schema} {table.name}" if twice else table.name)
        if body := body_of(source, self.dialect):
            return self.part(body)
        return self.sql(source if isinstance(source, exp.UDTF | exp.Subquery) else source.this)

    def _same(self, a: exp.Expr, b: exp.Expr) -> bool:
        tables = isinstance(a, exp.Table) and isinstance(b, exp.Table)
        return a is b or (tables and a.this == b.this and clause(a, "db") == clause(b, "db"))

    def _columns(self, source: exp.Expr) -> list[str]:
        table = self.query.table_of(source)
        return [c.name for c in table.columns] if table else output_names(source, self.dialect)


def step_of(body: exp.Expr) -> exp.CTE | None:
    parent = body.parent
    while isinstance(parent, exp.Subquery) and unbracketed(parent) is body:
        parent = parent.parent
    return parent if isinstance(parent, exp.CTE) else None
