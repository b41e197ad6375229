"""Finds joins that contradict a declared key, or an inferred one that the data confirms."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.catalogue import Catalogue, Table
from bot.sql.checks.analysis.expressions import unparen
from bot.sql.checks.analysis.foreign_keys import Link, links
from bot.sql.checks.analysis.lineage import ColumnOrigin, origin
from bot.sql.checks.analysis.row_identity import column_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.fixes import fix
from bot.sql.checks.format import name_of, row_count, table_name
from bot.sql.checks.probes import Inquiry, Probing, ask_source, count, exists, rows
from bot.sql.join_graph import join_path

Place: TypeAlias = tuple[str, str, str]
"""A schema, a table and a column in lower case."""


def join_off_key(block: Block) -> Iterator[Inquiry]:
    for condition in block.conditions:
        left, right = condition.args.get("this"), condition.args.get("expression")
        if isinstance(condition, exp.EQ) and left and right:
            left, right = unparen(left), unparen(right)
            if isinstance(left, exp.Column) and isinstance(right, exp.Column):
                a, b = (origin(block, side, views=True) for side in (left, right))
                if left.table != right.table and a and b and a.table and b.table:
                    yield _contradicted(block, condition, a, b)
    for node in block.find(exp.In):
        inner = block.outline.block(node.args["query"]) if node.args.get("query") else None
        if inner and len(inner.outputs) == 1:
            a, b = origin(block, node.this, views=True), origin(inner, inner.outputs[0], views=True)
            if a and b and a.table and b.table:
                yield _contradicted(block, node, a, b)


def _contradicted(block: Block, condition: exp.Expr, a: ColumnOrigin, b: ColumnOrigin) -> Inquiry:
    catalogue = block.outline.catalogue
    left, right = (set(_references(catalogue, side, inferred=True)) for side in (a, b))
    if left & right:
        return None
    if (
        a.table is b.table
        and (_is_key(a) or _is_key(b))
        and not _refers(catalogue, b if _is_key(a) else a)
    ):
        return None  # a row may well refer to another of its table, without a key that says so
    sources = [block.sources.get(column.table) for column in block.columns(condition)]
    found: list[Link] = []
    declared = []
    if isinstance(condition, exp.EQ) and sources[0] and sources[1]:
        found = links(sources[0], sources[1])
        if any(_is_joined(block, link) for link in found):
            return None
        declared = [link for link in found if not link.inferred]
    if not (yield from _keys_conflict(catalogue, a, b, declared)):
        declared = [] if declared else (yield from _confirmed(block, found, a, b))
        if not declared:
            return None
    message = yield from _evidence(block, condition, a, b, declared)
    if message is None:
        return None
    offered = None
    hint = f"{a.label} and {b.label} do not hold the same identifiers. "
    if len(declared) == 1:
        label = phrase("Link them the usual way")
        offered = fix(block, label, lambda d: d.swap(condition, lambda _: declared[0].condition))
    if declared:
        hint += f"Join on {' or '.join(link.text for link in declared)}."
    elif a.table and b.table and (path := join_path(catalogue, a.table, b.table)):
        hint += f"Join on {' AND '.join(hop.condition(catalogue) for hop in path)}."
    return Finding("join_off_key", "warning", message, block.step, offered, hint.strip())


def _keys_conflict(
    catalogue: Catalogue, a: ColumnOrigin, b: ColumnOrigin, declared: list[Link]
) -> Probing[bool]:
    """Whether the keys say that the two columns identify different things."""
    for one, other in (a, b), (b, a):
        if _refers(catalogue, one) and (_is_key(other) or _refers(catalogue, other) or declared):
            return True
    if _is_key(a) and _is_key(b) and a.table and b.table:
        path = join_path(catalogue, a.table, b.table)
        related = path is not None and not any(hop.inferred for hop in path)
        return bool(declared) or (related and not _named_after(a, b) and not _named_after(b, a))
    for key, other in (a, b), (b, a):
        # It may be a second, undeclared reference. Then its values are all among the keys.
        if _is_key(key) and declared and other.table and not _named_after(other, key):
            return _is_no_reference(other, key) or (yield from _has_orphans(other, key))
    return False


def _confirmed(
    block: Block, inferred: list[Link], a: ColumnOrigin, b: ColumnOrigin
) -> Probing[list[Link]]:
    """The inferred keys without orphans, if the join is of two other keys instead."""
    catalogue = block.outline.catalogue
    are_keys = all(
        (side.table and side.table.primary_key == (side.node.name,))
        or len(_references(catalogue, side, inferred=True)) > 1
        for side in (a, b)
    )
    if not are_keys or _named_after(a, b) or _named_after(b, a):
        return []
    confirmed = []
    for link in (link for link in inferred if len(link.pairs) == 1):
        own, key = (
            origin(block, column_of(source, name), views=True)
            for source, name in zip((link.child, link.parent), link.pairs[0], strict=True)
        )
        if own and key and not (yield from _has_orphans(own, key)):
            confirmed.append(link)
    return confirmed


def _is_no_reference(column: ColumnOrigin, key: ColumnOrigin) -> bool:
    """Whether a column is surely no reference, though like a quantity it may match by chance."""
    keys = column.table.foreign_keys if column.table else ()
    has_another = any(key.table and k.target_table == key.table.name for k in keys)
    return has_another and not re.search(
        "id|key|code|ref|by$|to$|no$|num", column.node.name.lower()
    )


def _has_orphans(column: ColumnOrigin, key: ColumnOrigin) -> Probing[bool]:
    block = key.source.block
    if key.source.alias == column.source.alias:
        return True
    match = f"SELECT 1 FROM {block.sql(key.source.without_joins())} WHERE {key.sql} = {column.sql}"
    conditions = [f"{column.sql} IS NOT NULL", f"NOT EXISTS ({match})"]
    return bool((yield from ask_source(column.source, "1", conditions, "LIMIT 1")))


def _evidence(
    block: Block, condition: exp.Expr, a: ColumnOrigin, b: ColumnOrigin, declared: list[Link]
) -> Probing[Phrase | None]:
    if not declared:
        catalogue = block.outline.catalogue
        return phrase(
            "The query matches {left} with {right}, but the first identifies {left_table} and the "
            "second {right_table}.",
            left=_name(a),
            right=_name(b),
            left_table=_identified(catalogue, a),
            right_table=_identified(catalogue, b),
        )
    follows = " OR ".join(f"({block.sql(link.condition)})" for link in declared)
    pair = exp.Select(
        from_=exp.From(this=declared[0].child.without_joins()),
        joins=[exp.Join(this=declared[0].parent.without_joins(), on=condition.copy())],
    )
    against = [f"CASE WHEN {follows} THEN 1 ELSE 0 END = 0"]
    if wrong := (yield from count(block, rows(block, where=(), also=against, sources=pair))):
        return phrase(
            "The query matches {left} with {right}, but these tables are linked by {key}. "
            "That gives {rows} pairing things that do not belong together.",
            left=_name(a),
            right=_name(b),
            key=_key_name(block, declared[0]),
            rows=row_count(wrong),
        )
    by_key = pair.copy()
    by_key.args["joins"][0].set("on", declared[0].condition)
    missed = [f"CASE WHEN {block.sql(condition)} THEN 1 ELSE 0 END = 0"]
    if not (yield from exists(block, rows(block, where=(), also=missed, sources=by_key))):
        return None
    return phrase(
        "The query matches {left} with {right}, but these tables are linked by {key}. "
        "That misses rows that belong together.",
        left=_name(a),
        right=_name(b),
        key=_key_name(block, declared[0]),
    )


def _is_joined(block: Block, link: Link) -> bool:
    """Whether the block joins by this key, so that a further equality is only a filter."""
    equal = [
        {(column.table, column.name) for column in block.columns(part)}
        for part in block.conditions
        if isinstance(part, exp.EQ)
    ]
    return all({(link.child.alias, a), (link.parent.alias, b)} in equal for a, b in link.pairs)


def _references(
    catalogue: Catalogue, column: ColumnOrigin, *, inferred: bool = False
) -> list[Place]:
    """The column itself, and every column that its foreign keys lead to."""
    found: list[Place] = []
    waiting: list[tuple[Table | None, str]] = [(column.table, column.node.name)]
    while waiting:
        table, name = waiting.pop(0)
        if table is None or (table.schema, table.name, name.casefold()) in found:
            continue
        found.append((table.schema, table.name, name.casefold()))
        for key in table.foreign_keys:
            for own, other in zip(key.columns, key.target_columns, strict=False):
                if own.casefold() == name.casefold() and (inferred or not key.inferred):
                    waiting.append((catalogue.find(key.target_table, key.target_schema), other))
    return found


def _refers(catalogue: Catalogue, column: ColumnOrigin) -> bool:
    return len(_references(catalogue, column)) > 1


def _identified(catalogue: Catalogue, column: ColumnOrigin) -> str:
    schema, name, _ = _references(catalogue, column)[-1]
    table = catalogue.find(name, schema)
    return table_name(table) if table else name


def _name(column: ColumnOrigin) -> Value:
    return name_of(column.source.block, column.node)


def _key_name(block: Block, link: Link) -> Value:
    sides = (zip((link.child, link.parent), pair, strict=True) for pair in link.pairs)
    return [name_of(block, column_of(source, name)) for side in sides for source, name in side]


def _is_key(column: ColumnOrigin) -> bool:
    table = column.table
    return bool(
        table and not table.primary_key_inferred and table.primary_key == (column.node.name,)
    )


def _named_after(column: ColumnOrigin, key: ColumnOrigin) -> bool:
    """Whether a column's name refers to a key, as `profile.user_id` does to `users.id`."""
    name, other = (c.node.name.casefold().replace("_", "") for c in (column, key))
    table = key.table.name.casefold().replace("_", "").removesuffix("s") if key.table else ""
    return table in name or (name == other and name not in ("id", "code", "key"))
