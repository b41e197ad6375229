"""Rules that plant the faults of messy warehouses, and those against the question or a meaning."""

import re

from sqlglot import exp

from benchmarks.checks_mutants import Mutant, rule
from bot.workflow.assumptions import RowFilter


def _conjuncts(s, *clauses):
    """The parts of each WHERE or ON."""
    found = [node.this for node in s.tree.find_all(exp.Where)] if "where" in clauses else []
    found += [
        j.args["on"] for j in s.tree.find_all(exp.Join) if "on" in clauses and j.args.get("on")
    ]
    return [
        part for top in found for part in (top.flatten() if isinstance(top, exp.And) else [top])
    ]


def _drop(condition):
    while isinstance(condition.parent, exp.Paren):
        condition = condition.parent
    parent = condition.parent
    if isinstance(parent, exp.And):
        parent.replace(parent.right if parent.left is condition else parent.left)
    else:
        parent.pop()


def _reads(node, pattern):
    return any(re.search(pattern, column.name) for column in node.find_all(exp.Column))


@rule("fan_out", "join a rate on a part of its key")
async def _(s):
    s.pick(m for m in s.tree.find_all(exp.Sum) if _reads(m, "rate"))
    parts = [part for part in _conjuncts(s, "on") if isinstance(part.parent, exp.And)]
    _drop(s.pick(part for part in parts if _reads(part, "month|currency|valid_")))
    return Mutant(s.text())


@rule("fan_out", "add a parent's amount to each of its lines")
async def _(s):
    total = s.pick(m for m in s.tree.find_all(exp.Sum) if m.this.find(exp.Column))
    own = {column.table for column in total.find_all(exp.Column)}
    tables = dict(s.tables(total.parent_select))
    parents = {k.target_table for a in own & tables.keys() for k in tables[a].foreign_keys}
    name = s.pick(
        name
        for _, name, table, column in s.columns("int|real|num|dec", [total.parent_select])
        if table.name in parents and re.search("(?i)freight|fee|total|amount|budget", column.name)
    )
    total.set("this", s.sql(f"{s.text(total.this)} + {name}"))
    return Mutant(s.text())


@rule("mixed_units", "drop the conversion")
async def _(s):
    steps = s.tree.find_all(exp.Mul, exp.Div)
    step = s.pick(
        n for n in steps if _reads(n.right, "^(usd_)?rate$") and not _reads(n.left, "rate")
    )
    step.replace(step.left)
    return Mutant(s.text())


@rule("mixed_units", "drop the filter on the currency, or the grouping by it")
async def _(s):
    s.pick(s.tree.find_all(exp.Sum, exp.Avg))
    if filters := [part for part in _conjuncts(s, "where") if _reads(part, "^currency$")]:
        _drop(s.pick(filters))
        return Mutant(s.text())
    group = s.pick(g for g in s.tree.find_all(exp.Group) if _reads(g, "^currency$"))
    group.parent.set(
        "expressions", [e for e in group.parent.selects if not _reads(e, "^currency$")]
    )
    group.pop()
    return Mutant(s.text())


@rule("null_excluded", "write IS NOT TRUE as NOT or = FALSE")
async def _(s):
    test = s.pick(t for t in s.tree.find_all(exp.Is) if t.expression == exp.true())
    flag = s.text(test.this)
    test.parent.replace(s.sql(s.pick([f"NOT {flag}", f"{flag} = FALSE", f"{flag} = 0"])))
    return Mutant(s.text())


@rule("unknown_value", "misspell a JSON key")
async def _(s):
    key = s.pick(s.tree.find_all(exp.JSONPathKey)).name
    before, _, after = s.gold.sql.rpartition(f"{key}'")
    return Mutant(f"{before}{key.title()}'{after}")


@rule("history_rows", "drop the filter that picks one version or snapshot")
async def _(s):
    s.pick(s.tree.find_all(exp.Sum, exp.Count))
    dated = [
        p for p in _conjuncts(s, "where") if _reads(p, "^(valid_from|valid_to|dt|snapshot_date)$")
    ]
    s.pick(dated)
    for part in dated:
        _drop(part)
    return Mutant(s.text())


async def _old_copy(s, suffix, description):
    s.pick([s.gold] if s.gold.set == "spider_dev" else [])
    table = s.pick(t for t in s.tree.find_all(exp.Table) if s.query.table_of(t))
    table.set("this", exp.to_identifier(table.name + suffix, quoted=True))
    return Mutant(s.text(), database=await s.db.with_old_copies(suffix, description))


@rule("stale_table", "read a copy that is described as deprecated")
async def _(s):
    return await _old_copy(s, "_x", "Deprecated since the migration.")


@rule("stale_table", "read an undescribed backup")
async def _(s):
    return await _old_copy(s, "_bak", "")


def _named_year(s):
    years = re.findall(r"\b(?:19|20)\d\d\b", s.gold.question)
    dated = [n for n in s.tree.find_all(exp.Literal) if re.match(r"(19|20)\d\d(-|$)", n.name)]
    s.pick(n for n in dated if n.name[:4] in years)
    return dated


@rule("question_mismatch", "move every date two years back")
async def _(s):
    for node in _named_year(s):
        node.replace(
            exp.Literal(this=f"{int(node.name[:4]) - 2}{node.name[4:]}", is_string=node.is_string)
        )
    return Mutant(s.text())


@rule("question_mismatch", "drop the period")
async def _(s):
    dated = _named_year(s)
    parts = [p for p in _conjuncts(s, "where") if not p.find(exp.Select)]
    parts = [p for p in parts if any(n is d for n in p.walk() for d in dated)]
    s.pick(parts)
    for part in parts:
        _drop(part)
    return Mutant(s.text())


def _named_value(s):
    tests = (t for t in _conjuncts(s, "where") if isinstance(t, exp.EQ) and t.right.is_string)
    named = (
        t for t in tests if re.search("[a-z]{3}", t.right.name) and t.right.name in s.gold.question
    )
    return s.pick(test for test in named if s.query.table_of(test.left))


@rule("question_mismatch", "filter on another stored value than the one named")
async def _(s):
    test = _named_value(s)
    values = await s.values(s.query.table_of(test.left), test.left)
    others = (v for v in values if isinstance(v, str) and v not in s.gold.question)
    test.set("expression", exp.Literal.string(s.pick(others)))
    return Mutant(s.text())


@rule("question_mismatch", "drop the filter on a named value")
async def _(s):
    _drop(_named_value(s))
    return Mutant(s.text())


def _agreed(s):
    """One of the query's filters, and that filter as an agreed meaning."""
    plain = (
        p for p in _conjuncts(s, "where") if p.parent_select is s.tree and not p.find(exp.Select)
    )
    part = s.pick(
        p
        for p in plain
        if len(columns := list(p.find_all(exp.Column))) == 1 and s.query.table_of(columns[0])
    )
    column = part.find(exp.Column)
    table = s.query.table_of(column)
    stored = s.sql(s.name(table.schema, table.name, column.name))
    condition = s.text(part.transform(lambda node: stored if node == column else node))
    return part, RowFilter(condition=condition)


@rule("meaning_ignored", "drop an agreed filter")
async def _(s):
    part, agreed = _agreed(s)
    _drop(part)
    return Mutant(s.text(), agreed=agreed)


@rule("meaning_ignored", "reverse an agreed filter")
async def _(s):
    part, agreed = _agreed(s)
    part.replace(s.sql(f"NOT ({s.text(part)})"))
    return Mutant(s.text(), agreed=agreed)
