"""Finds amounts in several currencies or units that are added up without conversion."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Column, ForeignKey, Table
from bot.sql.checks.analysis.dependencies import Grain, SourcePath
from bot.sql.checks.analysis.expressions import unparen
from bot.sql.checks.analysis.lineage import origin
from bot.sql.checks.analysis.measures import (
    SAMPLE,
    Ingredient,
    Measure,
    expansions,
    ingredients,
    measured_rows,
    measures,
    visible,
)
from bot.sql.checks.analysis.row_identity import RowIdentity
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding, Fix, Severity
from bot.sql.checks.fixes import EditableQuery, fix
from bot.sql.checks.format import column_name, name_of, plain_sql, quoted
from bot.sql.checks.probes import Inquiry, ask, exists, rows
from bot.sql.dialects import quoting
from bot.text.tokens import name_words

MOST_LISTED = 6
_CURRENCY = re.compile(r"(\w+ )?(currency|ccy|valuta|divisa)( (code|id|iso|cd))?")
_MONEY = re.compile(
    r"\b(amount|amt|price|cost|fee|total|subtotal|revenue|cents|mrr|arr|balance|"
    r"importo|prezzo|costo|totale|imponibile|saldo)\b"
)
_RATE = re.compile(
    r"\b(rate|fx|exchange|conversion|factor|multiplier|cambio|tasso|fattore|to|per)\b"
)
_OTHER_RATE = re.compile(r"\b(tax|vat|discount|commission|fee|interest|iva|sconto)\b")
_AS_THEY_ARE = (
    r"(without|no|not) conver\w+|unconverted|regardless of (the )?(currency|unit)|"
    r"senza conver\w+|a prescindere dalla valuta"
)


@dataclass(frozen=True)
class UnitColumn:
    """The column that says in which currency or unit an amount is."""

    table: Table
    name: str
    key: ForeignKey | None = None
    """Leads to `table`, if that is not the amount's own."""


def mixed_units(block: Block) -> Iterator[Inquiry]:
    added = [measure for measure in measures(block) if measure.value and measure.kind != "count"]
    grain = Grain(block) if added else None
    for measure in added:
        assert grain and measure.value
        for amount in ingredients(grain, measure.value):
            unit = _unit_column(block, amount)
            if unit and not _is_converted(grain, measure.value, amount, unit):
                yield _mixed(grain, measure, amount, unit)
                break
    for node in block.find(exp.Add, exp.Sub):
        yield from _unlike_terms(block, node)


def _words(name: str) -> str:
    return " ".join(name_words(name))


def _unit_column(block: Block, amount: Ingredient) -> UnitColumn | None:
    table, unit = amount.table, amount.column.unit
    if unit and (unit.column or unit.name):
        return UnitColumn(table, unit.column) if unit.column else None
    if not _MONEY.search(_words(amount.column.name)) or _currency(table):
        return None
    found = [
        UnitColumn(parent, column.name, key)
        for key in table.foreign_keys
        if (parent := block.outline.catalogue.find(key.target_table, key.target_schema))
        if parent is not table and (column := _currency(parent))
    ]
    return max(found, key=_has_amounts, default=None)


def _currency(table: Table) -> Column | None:
    return next((c for c in table.columns if _CURRENCY.fullmatch(_words(c.name))), None)


def _has_amounts(unit: UnitColumn) -> bool:
    """Whether the table has amounts in that unit. A customer's may be only a preference."""
    is_document = re.search("order|invoice|bill|ordin|fattur", unit.table.name.lower())
    return bool(is_document) or any(c.unit and c.unit.column for c in unit.table.columns)


def _is_converted(grain: Grain, value: exp.Expr, amount: Ingredient, unit: UnitColumn) -> bool:
    """Whether the value depends on the unit or on a rate, or is a ratio of two such amounts."""
    for other in ingredients(grain, value, conditions=True):
        words = _words(other.column.name)
        if other.table is unit.table and other.column.name == unit.name:
            return True
        if other != amount and not _OTHER_RATE.search(words):
            of_rates = other.path != amount.path and _RATE.search(_words(other.table.name))
            if of_rates or _RATE.search(words):
                return True
    return any(
        _may_convert(grain, path, step, factor, amount, unit)
        for path, node in expansions(grain, value)
        for step in node.find_all(exp.Mul, exp.Div)
        for factor in step.iter_expressions()
    )


def _may_convert(
    grain: Grain,
    path: SourcePath,
    step: exp.Expr,
    factor: exp.Expr,
    amount: Ingredient,
    unit: UnitColumn,
) -> bool:
    """Whether a factor is another amount to divide by, is listed by currency, or is unknown."""
    parts = ingredients(grain, factor, path, conditions=True)
    if factor.find(exp.Query) or (factor.find(exp.Column) and not parts):
        return True
    divides = isinstance(step, exp.Div) and factor is step.expression
    return any(
        (divides and _unit_column(grain.block, part) == unit)
        or (part.table not in (amount.table, unit.table) and _currency(part.table))
        for part in parts
    )


def _mixed(grain: Grain, measure: Measure, amount: Ingredient, unit: UnitColumn) -> Inquiry:
    block, catalogue = grain.block, grain.block.outline.catalogue
    own = unit.key.columns if unit.key else (unit.name,)
    keyed, groups, keys = measured_rows(
        block, measure, [RowIdentity(amount.path, own, amount.path)]
    )
    value, joined = "measured.k0", ""
    if unit.key:
        names = [
            quoting.identifier(n, catalogue.dialect) for n in (*unit.key.target_columns, unit.name)
        ]
        on = " AND ".join(f"parent.{a} = measured.{b}" for a, b in zip(names, keys, strict=False))
        value = f"parent.{names[-1]}"
        joined = f" JOIN {quoting.table_name(unit.table, catalogue)} AS parent ON {on}"
    grouped = ", ".join([*(f"measured.{group}" for group in groups), value])
    listed = ", ".join([*(f"measured.{group}" for group in groups), f"{value} AS unit_name"])
    tails = [f" LIMIT {SAMPLE}", ""] if (amount.table.row_count or 0) > SAMPLE else [""]
    for tail in tails:
        pairs = f"SELECT {listed} FROM ({keyed}{tail}) AS measured{joined} GROUP BY {grouped}"
        by = f" GROUP BY {', '.join(groups)}" if groups else ""
        several = f"SELECT COUNT(*) FROM ({pairs}) AS pairs{by} HAVING COUNT(unit_name) > 1"
        if not (yield from exists(block, several)):
            continue
        listing = f"SELECT DISTINCT unit_name FROM ({pairs}) AS pairs WHERE unit_name IS NOT NULL"
        answer = yield from ask(block, f"{listing} ORDER BY 1 LIMIT 50", 50)
        units = {str(name).strip().upper(): str(name) for (name,) in answer if str(name).strip()}
        if len(units) > 1:
            return _finding(grain, measure, amount, unit, list(units.values()))
    return None


def _finding(
    grain: Grain, measure: Measure, amount: Ingredient, unit: UnitColumn, units: list[str]
) -> Finding:
    block = grain.block
    stored = unit.table.column(unit.name)
    names = [quoted((stored and stored.label_of(code)) or code) for code in units[:MOST_LISTED]]
    more = [phrase("others")] if len(units) > MOST_LISTED else []
    message = phrase(
        "{name} mixes amounts in {units} as if they were the same, without converting them.",
        name=column_name(amount.table, amount.column.name),
        units=[*names, *more],
    )
    hint = (
        f"{plain_sql(block, measure.node)} mixes several {unit.table.name}.{unit.name}. "
        f"Convert them to one unit first, or group by {unit.name}, or keep only one."
    )
    is_sure = (not unit.key or _has_amounts(unit)) and not block.outline.asked.says(_AS_THEY_ARE)
    severity: Severity = "warning" if is_sure else "note"
    offered = _apart(grain, amount, unit)
    return Finding("mixed_units", severity, message, block.step, offered, hint)


def _apart(grain: Grain, amount: Ingredient, unit: UnitColumn) -> Fix | None:
    """A fix that groups the result by the unit. Which rate converts it is not for code to guess."""
    block = grain.block
    paths = [path for path, source in grain.sources.items() if source.table is unit.table]
    path = paths[0] if unit.key and len(paths) == 1 else amount.path
    column = visible(grain, path, unit.name) if grain.sources[path].table is unit.table else None
    is_plain = (
        not block.find(exp.Window, exp.Rollup, exp.Cube, exp.GroupingSets) and not block.limit
    )
    if column is None or block is not block.outline.final or not is_plain:
        return None

    def edit(editable: EditableQuery) -> None:
        select = editable[block.node]
        select.append("expressions", column.copy())
        group = select.args.get("group") or exp.Group()
        if not group.args.get("all"):
            group.append("expressions", column.copy())
        select.set("group", group)

    label = phrase("Show each {name} apart", name=_words(unit.name))
    return fix(block, label, edit)


def _unlike_terms(block: Block, node: exp.Binary) -> Iterator[Inquiry]:
    """Finds two columns with different fixed units that are added, such as cents and euros."""
    sides = [unparen(side) for side in (node.this, node.expression)]
    sides = [side.this if isinstance(side, exp.Sum | exp.Coalesce) else side for side in sides]
    found = [origin(block, side, views=True) for side in sides]
    a, b = (one.column.unit if one and one.column else None for one in found)
    if a is None or b is None or "percent" in (a.name, b.name):
        return
    # That a column is not known to be in cents does not show that it is not.
    if (a.name and b.name and a.name != b.name) or (
        a.minor != b.minor and (b if a.minor else a).name
    ):
        yield _added(block, node, sides)


def _added(block: Block, node: exp.Expr, sides: list[exp.Expr]) -> Inquiry:
    where = [part for part in block.filters if not part.find(type(node))]
    both_set = [f"{block.sql(side)} <> 0" for side in sides]
    if not (yield from exists(block, rows(block, where=where, also=both_set))):
        return None
    message: Phrase = phrase(
        "{names} are in different units, but are combined without converting them.",
        names=[name_of(block, side) for side in sides],
    )
    hint = f"The two sides of {plain_sql(block, node)} are in different units. Convert one first."
    return Finding("mixed_units", "warning", message, block.step, hint=hint)
