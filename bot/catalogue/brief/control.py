"""The bare schema with all of the team's notes: what a model would be given without Thoth."""

from bot.catalogue.brief.glossary import TITLE, glossary_lines
from bot.catalogue.brief.tables import references
from bot.catalogue.brief.text import one_line, printable, sql_names
from bot.catalogue.snapshot import CatalogueSnapshot
from bot.sql.catalogue import Table
from bot.sql.dialects.quoting import table_name


def schema_with_notes(snapshot: CatalogueSnapshot, description: str) -> str:
    """Every table with its stated keys and whole notes, and nothing that was read from rows."""
    tables = "\n".join(_statement(snapshot, table) for table in snapshot.catalogue.tables)
    terms = "\n".join([TITLE, *glossary_lines(snapshot.glossary)]) if snapshot.glossary else ""
    return "\n\n".join(filter(None, [description.strip(), tables, terms]))


def _statement(snapshot: CatalogueSnapshot, table: Table) -> str:
    catalogue = snapshot.catalogue

    def names(*columns: str) -> str:
        return sql_names(columns, catalogue.dialect)

    parts = [
        (f"{names(c.name)} {snapshot.gateway.column_type(table, c)}".strip(), c.description)
        for c in table.columns
    ]
    if table.primary_key and not table.primary_key_inferred:
        parts.append((f"PRIMARY KEY ({names(*table.primary_key)})", ""))
    parts += [(f"UNIQUE ({names(*key)})", "") for key in table.unique_keys]
    parts += [
        (f"FOREIGN KEY ({names(*key.columns)}) {references(catalogue, key)}", "")
        for key in table.foreign_keys
        if not key.inferred
    ]
    kind = "VIEW" if table.is_view else "TABLE"
    lines = [(f"CREATE {kind} {table_name(table, catalogue)} (", table.description)]
    lines += [(f"  {sql}{',' * (n < len(parts))}", note) for n, (sql, note) in enumerate(parts, 1)]
    noted = (f"{sql} -- {one_line(note)}" if note else sql for sql, note in lines)
    return "\n".join([*map(printable, noted), ");"])
