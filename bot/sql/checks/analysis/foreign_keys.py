"""The foreign keys between two sources of a block, also through steps and views."""

from dataclasses import dataclass

from sqlglot import exp

from bot.sql.catalogue import Table
from bot.sql.checks.analysis.lineage import origin
from bot.sql.checks.analysis.row_identity import column_of
from bot.sql.checks.analysis.select_blocks import BlockSource
from bot.sql.checks.fixes import both


@dataclass(frozen=True)
class Link:
    child: BlockSource
    parent: BlockSource
    pairs: tuple[tuple[str, str], ...]
    """A column of `child` and the column of `parent` that it equals."""
    inferred: bool

    @property
    def condition(self) -> exp.Expr:
        sides = ((column_of(self.child, a), column_of(self.parent, b)) for a, b in self.pairs)
        return both(*(exp.EQ(this=a, expression=b) for a, b in sides))

    @property
    def text(self) -> str:
        return ", ".join(f"{self.child.label}.{a} = {self.parent.label}.{b}" for a, b in self.pairs)


def links(a: BlockSource, b: BlockSource) -> list[Link]:
    shown = {a: _shown(a), b: _shown(b)}
    found = []
    for child, parent in (a, b), (b, a):
        catalogue = child.block.outline.catalogue
        for table, columns in shown[child]:
            for key in table.foreign_keys:
                target = catalogue.find(key.target_table, key.target_schema)
                targets = next((names for t, names in shown[parent] if t is target), {})
                pairs = tuple(
                    (columns.get(own.casefold(), ""), targets.get(other.casefold(), ""))
                    for own, other in zip(key.columns, key.target_columns, strict=False)
                )
                if pairs and all(map(all, pairs)):
                    found.append(Link(child, parent, pairs, key.inferred))
    return found


def _shown(source: BlockSource) -> list[tuple[Table, dict[str, str]]]:
    """The tables whose columns a source shows, with the name that it gives to each."""
    tables: dict[int, tuple[Table, dict[str, str]]] = {}
    for name in source.names:
        found = origin(source.block, column_of(source, name), views=True)
        if found and found.table:
            names = tables.setdefault(id(found.table), (found.table, {}))[1]
            names.setdefault(found.node.name.casefold(), name)
    return list(tables.values())
