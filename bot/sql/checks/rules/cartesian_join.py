"""Finds tables of several rows with no condition between them."""

from collections.abc import Iterator
from itertools import combinations

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.dependencies import Grain
from bot.sql.checks.analysis.expressions import unparen
from bot.sql.checks.analysis.foreign_keys import Link, links
from bot.sql.checks.analysis.select_blocks import Block, BlockSource
from bot.sql.checks.findings import Finding, Fix, Severity
from bot.sql.checks.fixes import EditableQuery, both, fix
from bot.sql.checks.format import row_count, source_name
from bot.sql.checks.probes import Inquiry, count, rows
from bot.sql.syntax.navigate import conjuncts

_AROUND = ""
"""Stands for the row of an enclosing query, which links whatever is compared with it."""


def cartesian_join(block: Block) -> Iterator[Inquiry]:
    if len(block.sources) < 2:
        return
    several = {unit[0] for unit in Grain(block).undetermined(())}
    components = [
        component
        for component in _components(block)
        if any(source.alias in several and _reads_data(source) for source in component)
        or _is_unused(block, component)
    ]
    if len(components) > 1:
        yield _combined(block, components)


def _components(block: Block) -> list[list[BlockSource]]:
    groups = [_linked(block, condition) for condition in block.conditions]
    pairs = set().union(*groups)
    for source in block.sources.values():
        pairs |= {frozenset((source.alias, alias)) for alias in source.lateral_sources}
        if source.join and source.join.method == "POSITIONAL":
            pairs |= {frozenset((source.alias, alias)) for alias in block.sources}
    components = _merged([*pairs, *(frozenset([alias]) for alias in block.sources)])
    found = [
        [s for s in block.sources.values() if s.alias in component] for component in components
    ]
    order = list(block.sources)
    return sorted(filter(None, found), key=lambda component: order.index(component[0].alias))


def _places(block: Block, node: exp.Expr) -> set[str]:
    return {alias if alias in block.sources else _AROUND for alias in block.aliases(node)}


def _linked(block: Block, condition: exp.Expr) -> set[frozenset[str]]:
    """The pairs of sources that a condition links. Under OR, every branch has to."""
    condition = unparen(condition)
    if isinstance(condition, exp.Or):
        return set.intersection(*(_linked(block, part) for part in condition.flatten()))
    if isinstance(condition, exp.And):
        groups = _merged([p for part in conjuncts(condition) for p in _linked(block, part)])
    else:
        groups = [_places(block, condition)]
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def _merged(groups: list[frozenset[str]]) -> list[set[str]]:
    merged: list[set[str]] = []
    for group in groups:
        touching = [other for other in merged if other & group]
        merged = [other for other in merged if not other & group] + [set(group).union(*touching)]
    return merged


def _reads_data(source: BlockSource) -> bool:
    """Whether a source reads a table. Constants and series are cross-joined on purpose."""
    if source.table or source.inner is None:
        return source.table is not None
    # The later branches of a recursive step lead back to itself.
    return any(map(_reads_data, source.inner.first.sources.values()))


def _combined(block: Block, components: list[list[BlockSource]]) -> Inquiry:
    large = []
    for component in components:
        size = yield from count(block, _component_rows(block, component))
        if size > 1 or (size and _is_unused(block, component)):
            large.append((component, size))
    large.sort(key=lambda counted: counted[1] == 1)
    if len(large) < 2 or large[0][1] == 1:
        return None
    (left, left_size), (right, right_size) = large[:2]
    found = [link for a in left for b in right for link in links(a, b)]
    crossed = any(s.join and s.join.kind == "CROSS" for s in (left[0], right[0]))
    severity: Severity = "note" if (crossed or _ignores_repeats(block)) and not found else "warning"
    first, second = (found[0].child, found[0].parent) if found else (left[0], right[0])
    message = phrase(
        "Nothing links {left} ({left_rows}) to {right} ({right_rows}), so every row of one is "
        "paired with every row of the other.",
        left=list(map(source_name, left)),
        left_rows=row_count(left_size),
        right=list(map(source_name, right)),
        right_rows=row_count(right_size),
    )
    hint = f"{first.label} and {second.label} are joined without a condition between them. "
    hint += f"Join them on {found[0].text}." if found else "Join them through their keys."
    offered = _link(block, found[0]) if len(found) == 1 else None
    return Finding("cartesian_join", severity, message, block.step, offered, hint)


def _is_unused(block: Block, component: list[BlockSource]) -> bool:
    """Whether tables are filtered but add nothing to the result. Even one row then needs a join."""
    aliases = {source.alias for source in component}
    clauses = (n for n in block.node.iter_expressions() if n.arg_key not in ("where", "joins"))
    used = any(block.aliases(clause) & aliases for clause in clauses)
    filtered = any(block.aliases(part) & aliases for part in block.filters)
    return filtered and not used and all(source.table for source in component)


def _ignores_repeats(block: Block) -> bool:
    """Whether it only has distinct counts and extremes over all rows, which repeats leave right."""
    unaffected = (
        isinstance(node, exp.Min | exp.Max) or isinstance(node.this, exp.Distinct)
        for node in block.aggregates
    )
    return block.is_total and all(unaffected)


def _component_rows(block: Block, component: list[BlockSource]) -> str:
    aliases = {source.alias for source in component}
    own = [part for part in block.conditions if block.aliases(part) <= aliases]
    if component[0].side == "LEFT":  # WHERE also sees the rows without a match, which are not here
        own = [part for part in own if block.clause_of(part) != "where"]
    select = exp.Select(from_=exp.From(this=component[0].without_joins()))
    for source in component[1:]:
        on = [part for part in source.conditions if any(part is other for other in own)]
        own = [part for part in own if not any(part is other for other in on)]
        join = exp.Join(this=source.without_joins(), kind=None if on else "CROSS")
        if on:
            join.set("on", both(*(part.copy() for part in on)))
            join.set("side", source.side or None)
        select.append("joins", join)
    return rows(block, where=own, sources=select)


def _link(block: Block, link: Link) -> Fix | None:
    order = list(block.sources.values())
    later = max(link.child, link.parent, key=order.index)

    def edit(editable: EditableQuery) -> None:
        join = editable[later.join] if later.join else None
        if join is None or not (join.args.get("on") or join.args.get("kind")):
            editable.require(block, link.condition)
            return
        old = join.args.get("on")
        join.set("on", both(link.condition, None if isinstance(old, exp.Boolean) else old))
        if join.args.get("kind") == "CROSS":
            join.set("kind", None)

    return fix(block, phrase("Link the tables"), edit)
