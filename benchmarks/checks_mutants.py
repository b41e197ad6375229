"""Rules that plant one fault in a gold query. None of them uses the checks' own analysis.

A rule gives a wrong query, or a right and a wrong one where the gold query has to be given the
opportunity first. The caller keeps those whose rows differ.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from bot.sql.dialects import dialect_of
from bot.sql.syntax.generate import write
from bot.sql.syntax.parse import parse
from bot.warehouse.guarded import GuardedSql

RULES = []


@dataclass
class Mutant:
    wrong: str
    right: str | None = None
    """The gold query, if None."""
    differing: tuple[str, str] | None = None
    """Two readings of an arbitrary result, which must differ instead."""
    database: object = None
    agreed: object = None
    """An assumption that the right query follows."""
    has_question: bool = True
    """False if the rule changes what the query answers, so that its question no longer fits."""


def rule(kind, title):
    return lambda function: RULES.append((kind, title, function))


class Subject:
    """A fresh tree of a gold query, for a rule to change."""

    def __init__(self, gold, random):
        self.db, self.random, self.gold = gold.database, random, gold
        self.query, self.tree = gold.query, gold.query.resolved.copy()
        self.selects = list(self.tree.find_all(exp.Select))

    def text(self, node=None):
        return write(node or self.tree, self.db.dialect)

    def sql(self, text):
        return parse(f"SELECT {text}", self.db.dialect).expressions[0]

    def name(self, *parts):
        return ".".join(self.text(dialect_of(self.db.dialect).identifier(part)) for part in parts)

    def pick(self, items):
        items = list(items)
        if not items:
            raise LookupError
        return self.random.choice(items)

    def tables(self, select):
        nodes = [select.args.get("from_"), *(select.args.get("joins") or [])]
        found = ((node.this.alias, self.query.table_of(node.this)) for node in nodes if node)
        return [(alias, table) for alias, table in found if table]

    def columns(self, types="", selects=None):
        return [
            (select, self.name(alias, column.name), table, column)
            for select in selects or self.selects
            for alias, table in self.tables(select)
            for column in table.columns
            if re.search(types, column.type, re.IGNORECASE)
        ]

    async def values(self, table, column):
        name = self.name(column.name)
        listing = f"SELECT DISTINCT {name} FROM {self.name(table.schema, table.name)} ORDER BY 1"
        rows = await self.db.warehouse.run(
            GuardedSql(listing, self.db.catalogue), purpose="benchmark"
        )
        return [value for (value,) in rows.rows]

    def filtered(self, select, condition):
        old = select.args.get("where")
        text = f"({self.text(old.this)}) AND ({condition})" if old else condition
        select.set("where", exp.Where(this=self.sql(text)))
        changed = self.text()
        select.set("where", old)
        return changed

    def children(self, table):
        return [
            (child, key)
            for child in self.db.catalogue.tables
            for key in child.foreign_keys
            if key.target_table.lower() == table.name.lower() and len(key.columns) == 1
        ]

    def join_child(self, selects, side=None):
        select, alias, child, key = self.pick(
            (select, alias, *child)
            for select in selects
            for alias, table in self.tables(select)
            for child in self.children(table)
        )
        on = f"{self.name('extra', key.columns[0])} = {self.name(alias, key.target_columns[0])}"
        joining = f"SELECT 1 FROM t {side or ''} JOIN {self.name(child.schema, child.name)} extra"
        join = parse(f"{joining} ON {on}", self.db.dialect).args["joins"][0]
        select.append("joins", join)
        return select, join, child

    def measures(self):
        found = self.tree.find_all(exp.Sum, exp.Avg, exp.Count)
        return [m for m in found if m.find(exp.Column) and not m.find(exp.Distinct, exp.Case)]


def _quoted(value):
    return str(value) if isinstance(value, int) else "'" + str(value).replace("'", "''") + "'"


@rule("fan_out", "join a child table under a sum, average or count of a column")
async def _(s):
    s.join_child([s.pick(s.measures()).parent_select])
    # Rows without a child vanish too, which is another fault: the right query drops them as well.
    return _against_exists(s)


@rule("fan_out", "the same in a step or subquery that it reads")
async def _(s):
    outer = s.pick(s.measures()).parent_select
    s.join_child(
        [
            x
            for x in s.selects
            if x is not outer
            and isinstance(x.parent, exp.CTE | exp.Subquery)
            and not isinstance(x.parent.parent, exp.Predicate)
        ]
    )
    return _against_exists(s)


@rule("fan_out", "join a child table under COUNT(*)")
async def _(s):
    counts = [c for c in s.tree.find_all(exp.Count) if isinstance(c.this, exp.Star)]
    s.join_child([s.pick(counts).parent_select])
    return _against_exists(s)


def _against_exists(s):
    wrong = s.text()
    join = next(j for j in s.tree.find_all(exp.Join) if j.this.alias == "extra")
    select = join.parent
    join.pop()
    test = f"EXISTS (SELECT 1 FROM {s.text(join.this)} WHERE {s.text(join.args['on'])})"
    return Mutant(wrong, s.filtered(select, test))


@rule("fan_out", "drop DISTINCT from a count of keys")
async def _(s):
    def is_key(count):
        column = count.this.expressions[0]
        table = s.query.table_of(column)
        return table and (table.is_view or table.primary_key == (column.name,))

    counts = (c for c in s.tree.find_all(exp.Count) if isinstance(c.this, exp.Distinct))
    count = s.pick(filter(is_key, counts))
    count.replace(exp.Count(this=count.this.expressions[0]))
    return Mutant(s.text())


@rule("cartesian_join", "drop a join's condition")
async def _(s):
    join = s.pick(j for j in s.tree.find_all(exp.Join) if j.args.get("on") and not j.side)
    join.replace(exp.Join(this=join.this, kind="CROSS"))
    return Mutant(s.text())


def _equalities(s):
    ons = [join.args["on"] for join in s.tree.find_all(exp.Join) if join.args.get("on")]
    tests = (test for on in ons for test in on.find_all(exp.EQ))
    return [t for t in tests if all(map(s.query.table_of, (t.this, t.expression)))]


@rule("cartesian_join", "compare a join's column with itself")
async def _(s):
    test = s.pick(_equalities(s))
    test.set("expression", test.this.copy())
    return Mutant(s.text())


@rule("join_off_key", "swap a column of a declared key for another key of its table")
async def _(s):
    def is_declared(a, b):
        keys = (key for key in s.query.table_of(a).foreign_keys if not key.inferred)
        target = s.query.table_of(b).name.lower()
        return any(k.columns == (a.name,) and k.target_table.lower() == target for k in keys)

    sides = [(t.this, t.expression) for t in _equalities(s)]
    pair = s.pick(p for p in sides if is_declared(*p) or is_declared(*p[::-1]))
    column, other = s.random.sample(pair, 2)
    table = s.query.table_of(column)
    keys = {*table.primary_key, *(c for key in table.foreign_keys for c in key.columns)}
    # A second key to the same table gives another meaning, and contradicts nothing.
    target = s.query.table_of(other).name.lower()
    keys -= {k.columns[0] for k in table.foreign_keys if k.target_table.lower() == target}
    column.replace(s.sql(s.name(column.table, s.pick(sorted(keys - {column.name})))))
    return Mutant(s.text())


def _words(s):
    tests = s.tree.find_all(exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike)
    values = (v for t in tests if t.this.find(exp.Column) for v in t.iter_expressions())
    return [value for value in values if value.is_string and re.search("[A-Za-z]{3}", value.name)]


@rule("unknown_value", "double a letter of a text")
async def _(s):
    word = s.pick(_words(s))
    at = s.pick(n for n, letter in enumerate(word.name) if letter.isalpha())
    word.replace(exp.Literal.string(word.name[: at + 1] + word.name[at:]))
    return Mutant(s.text())


@rule("unknown_value", "change its letter case")
async def _(s):
    word = s.pick(_words(s))
    word.replace(
        exp.Literal.string(word.name.title() if word.name.islower() else word.name.lower())
    )
    return Mutant(s.text())


@rule("null_comparison", "write IS NULL as = NULL, or add such a filter")
async def _(s):
    if tests := [t for t in s.tree.find_all(exp.Is) if isinstance(t.expression, exp.Null)]:
        test = s.pick(tests)
        operator = "<>" if test.args.get("negate") else "="
        test.replace(s.sql(f"({s.text(test.this)} {operator} NULL)"))
        return Mutant(s.text())
    select, name, _, _ = s.pick(s.columns())
    return Mutant(s.filtered(select, f"{name} <> NULL"), s.filtered(select, f"{name} IS NOT NULL"))


@rule("not_in_null", "add a NULL to the list of a NOT IN")
async def _(s):
    test = s.pick(t for t in s.tree.find_all(exp.In) if isinstance(t.parent, exp.Not))
    inner = test.args.get("query")
    listed = ", ".join(map(s.text, test.expressions))
    values = f"{s.text(inner.this)} UNION ALL SELECT NULL" if inner else f"{listed}, NULL"
    test.replace(s.sql(f"{s.text(test.this)} IN ({values})"))
    return Mutant(s.text())


@rule("not_in_null", "exclude the values of a column that has NULLs")
async def _(s):
    select, name, table, column = s.pick(c for c in s.columns() if c[3].nullable)
    values = await s.values(table, column)
    own = s.name("listed", column.name)
    listing = f"{name} NOT IN (SELECT {own} FROM {s.name(table.schema, table.name)} listed WHERE"
    one = f"{own} = {_quoted(s.pick(v for v in values if v is not None))}"
    right, wrong = f"{listing} {one})", f"{listing} {one} OR {own} IS NULL)"
    return Mutant(s.filtered(select, wrong), s.filtered(select, right))


@rule("null_excluded", "exclude a value by <> or NOT IN without keeping the NULLs")
async def _(s):
    select, name, table, column = s.pick(c for c in s.columns("char|text|int") if c[3].nullable)
    value = _quoted(s.pick(v for v in await s.values(table, column) if v))
    test = s.pick([f"{name} <> {value}", f"{name} NOT IN ({value})"])
    return Mutant(s.filtered(select, test), s.filtered(select, f"{test} OR {name} IS NULL"))


@rule("text_as_number", "store the numbers as text")
async def _(s):
    s.pick(
        s.tree.find_all(
            exp.Ordered, exp.Min, exp.Max, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between
        )
    )
    s.pick([s.gold] if s.gold.set == "spider_dev" else [])
    return Mutant(s.gold.sql, database=await s.db.with_numbers_as_text())


async def _day(s, types, selects=None):
    select, name, table, column = s.pick(s.columns(types, selects))
    days = [str(v)[:10] for v in await s.values(table, column) if re.match(r"\d{4}-\d\d-", str(v))]
    return select, name, date.fromisoformat(s.pick(days))


@rule("partial_period", "group by month or year and end the rows in the first half of one")
async def _(s):
    adding = [
        x
        for x in s.selects[:1]
        if x is s.tree and any(e.find(exp.Sum, exp.Count) for e in x.expressions)
    ]
    s.pick(adding)
    select, name, day = await _day(s, "date|time", adding)
    unit = s.pick(["month", "year"])
    start = day.replace(day=1) if unit == "month" else day.replace(month=1, day=1)
    layout = "%Y-%m" if unit == "month" else "%Y"
    is_sqlite = s.db.dialect == "sqlite"
    period = f"strftime('{layout}', {name})" if is_sqlite else f"DATE_TRUNC('{unit}', {name})"
    select.select(s.sql(period), copy=False).group_by(s.sql(period), copy=False).set("limit", None)
    middle = start + timedelta(15 if unit == "month" else 182)
    end = (start + timedelta(31 if unit == "month" else 366)).replace(day=1)
    wrong, whole, before = (s.filtered(select, f"{name} < '{d}'") for d in (middle, end, start))
    # The cut period has to be in the result, and another beside it.
    s.pick(
        [wrong]
        if await s.db.rows(before) and await s.db.rows(before) != await s.db.rows(wrong)
        else []
    )
    return Mutant(wrong, whole, has_question=False)


@rule("outer_join_filtered", "outer-join a child table and filter it in WHERE rather than ON")
async def _(s):
    shown = [
        x for x in s.selects[:1] if any(isinstance(e.unalias(), exp.Column) for e in x.expressions)
    ]
    select, join, child = s.join_child(shown, "LEFT")
    column = s.pick(c for c in child.columns if re.search("char|text|int", c.type, re.IGNORECASE))
    value = s.pick(v for v in await s.values(child, column) if v is not None)
    test = f"{s.name('extra', column.name)} {s.pick(['=', '>='])} {_quoted(value)}"
    wrong = s.filtered(select, test)
    join.set("on", s.sql(f"{s.text(join.args['on'])} AND {test}"))
    return Mutant(wrong, s.text())


@rule("outer_join_filtered", "filter the optional side of an outer join")
async def _(s):
    join = s.pick(j for j in s.tree.find_all(exp.Join) if j.side == "LEFT" and j.args.get("on"))
    column = s.pick(c for c in join.args["on"].find_all(exp.Column) if c.table == join.this.alias)
    return Mutant(s.filtered(join.parent, f"{s.text(column)} = {s.text(column)}"))


@rule("integer_division", "drop the cast or the decimal from a ratio")
async def _(s):
    ratio = s.pick(s.tree.find_all(exp.Div))
    for node in list(ratio.find_all(exp.Cast, exp.Literal))[::-1]:
        if isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.REAL_TYPES):
            node.replace(node.this)
        elif node.is_number and node.name.endswith(".0"):
            node.replace(exp.Literal.number(node.name[:-2]))
    return Mutant(s.text())


@rule("integer_division", "write an average as a sum over a count")
async def _(s):
    average = s.pick(a for a in s.tree.find_all(exp.Avg) if not isinstance(a.parent, exp.Window))
    value = s.text(average.this)
    average.replace(s.sql(f"(SUM({value}) / COUNT({value}))"))
    return Mutant(s.text())


@rule("date_range_edge", "end a range at a day rather than before the next")
async def _(s):
    select, name, day = await _day(s, "time")
    start = day - timedelta(400)
    wrong = s.pick(
        [f"{name} >= '{start}' AND {name} <= '{day}'", f"{name} BETWEEN '{start}' AND '{day}'"]
    )
    right = f"{name} >= '{start}' AND {name} < '{day + timedelta(1)}'"
    return Mutant(s.filtered(select, wrong), s.filtered(select, right))


@rule("bare_column", "show a further column beside the aggregates")
async def _(s):
    grouped = [x for x in s.selects[:1] if x is s.tree and x.args.get("group")]
    s.pick(grouped if s.db.dialect == "sqlite" else [])
    select, name, _, _ = s.pick(s.columns("", grouped))
    low, high, bare = (s.text(select.select(s.sql(f"{f}({name})"))) for f in ("MIN", "MAX", ""))
    return Mutant(bare, differing=(low, high))


@rule("bare_column", "drop the GROUP BY")
async def _(s):
    select = s.pick(x for x in s.selects if x.args.get("group") and s.db.dialect == "sqlite")
    s.pick(e for e in select.expressions if isinstance(e.unalias(), exp.Column))
    select.set("group", None)
    return Mutant(s.text())


def _top(s):
    return s.pick(x for x in s.selects if x.args.get("limit") and x.args.get("order"))


@rule("unordered_limit", "drop the ORDER BY of a top-N")
async def _(s):
    _top(s).set("order", None)
    return Mutant(s.text())


@rule("tie_at_limit", "cut an ordered result elsewhere")
async def _(s):
    select = s.pick(x for x in s.selects[:1] if x is s.tree and x.args.get("order"))
    select.limit(s.random.randint(1, 5), copy=False)
    places = range(1, len(select.expressions) + 1)
    up, down = (s.text(select.order_by(*(f"{n} {way}" for n in places))) for way in ("ASC", "DESC"))
    return Mutant(s.text(), differing=(up, down))


@rule("empty_result", "put a bound out of reach")
async def _(s):
    tests = s.tree.find_all(exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
    test = s.pick(
        t for t in tests if t.expression.is_number and t.find_ancestor(exp.Where, exp.Having)
    )
    test.set(
        "expression", s.sql("-999999999" if isinstance(test, exp.LT | exp.LTE) else "1999999999")
    )
    s.pick([test] if await s.db.rows(s.text()) == [] else [])
    return Mutant(s.text())


@rule("empty_result", "write OR as AND")
async def _(s):
    either = s.pick(s.tree.find_all(exp.Or))
    either.replace(exp.And(this=either.this, expression=either.expression))
    s.pick([either] if await s.db.rows(s.text()) == [] else [])
    return Mutant(s.text())
