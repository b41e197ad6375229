"""Adds descriptions to the catalogue. The workspace's override dbt's, and dbt's the database's."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches

from bot.config.workspace import Workspace
from bot.dbt.descriptions import DbtNotes, described_tables
from bot.errors import ConfigError
from bot.phrases import phrase
from bot.sql.catalogue import Catalogue, Table

log = logging.getLogger(__name__)


def annotate(
    catalogue: Catalogue, workspace: Workspace, dbt: DbtNotes
) -> tuple[Catalogue, dict[str, str]]:
    """The described catalogue, and the glossary."""
    tables = {(table.schema, table.name): table for table in catalogue.tables}

    def describe(table: Table, description: str, columns: Mapping[str, str]) -> None:
        at = (table.schema, table.name)
        tables[at] = _described(tables[at], description, columns)

    for entry in dbt.tables:
        for table in described_tables(entry, catalogue):
            describe(table, entry.description, entry.columns)
    restricted = bool(workspace.database.tables or workspace.database.schemas)
    for name, notes in workspace.tables.items():
        exact = catalogue.labelled(name.strip())
        found = [exact] if exact else catalogue.named(name.strip())
        if not found:
            known = [] if restricted else [catalogue.label(table) for table in catalogue.tables]
            _report_unknown("", name, known, workspace.tables)
        for table in found:
            describe(table, notes.description, notes.columns)
        columns = [n for t in found for n in (*(c.name for c in t.columns), *t.hidden_columns)]
        for column in notes.columns if found else ():
            if column.strip().casefold() not in map(str.casefold, columns):
                _report_unknown(f"{name}.", column, columns, notes.columns)
    own = {term.strip().casefold() for term in workspace.glossary}
    glossary = {term: text for term, text in dbt.glossary.items() if term.casefold() not in own}
    return replace(catalogue, tables=tuple(tables.values())), {**workspace.glossary, **glossary}


def _described(table: Table, description: str, columns: Mapping[str, str]) -> Table:
    texts = {c.name: text for name, text in columns.items() if (c := table.column(name.strip()))}
    return replace(
        table,
        description=description.strip() or table.description,
        columns=tuple(
            replace(column, description=texts.get(column.name, "").strip() or column.description)
            for column in table.columns
        ),
    )


def _report_unknown(
    prefix: str, name: str, known: Collection[str], described: Collection[str]
) -> None:
    """Reports a described name that does not exist: an error if misspelt, otherwise a warning."""
    taken = {other.strip().casefold() for other in described}
    free = {other.casefold(): other for other in known if other.casefold() not in taken}
    if near := get_close_matches(name.strip().casefold(), free, n=1, cutoff=0.75):
        raise ConfigError(
            phrase(
                "The workspace describes “{name}”, which the warehouse does not have. "
                "Did you mean “{nearest}”?",
                name=prefix + name,
                nearest=prefix + free[near[0]],
            )
        )
    log.warning("The workspace describes %s%s, which cannot be read here.", prefix, name)
