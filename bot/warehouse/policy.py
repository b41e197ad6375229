"""What a workspace may read: its schemas and tables, less the hidden columns."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from bot.config.workspace import Database
from bot.errors import ConfigError
from bot.phrases import phrase
from bot.sql.catalogue import Catalogue, Routine, Table
from bot.sql.routines import bodies, called, names_in
from bot.warehouse.hidden_lineage import revealing_columns


def restrict(catalogue: Catalogue, database: Database) -> Catalogue:
    require_matches("schemas", database.schemas, {t.schema for t in catalogue.tables})
    require_matches("tables", database.tables, (n for t in catalogue.tables for n in _names(t)))
    schemas = name_pattern(database.schemas or ("*",))
    tables = name_pattern(database.tables or ("*",))
    hidden = _hidden(catalogue, database.hidden_columns)
    allowed = [
        _without(table, hidden.get((table.schema, table.name), set()))
        for table in catalogue.tables
        if schemas.fullmatch(table.schema) and any(map(tables.fullmatch, _names(table)))
    ]
    visible = replace(catalogue, tables=tuple(table for table in allowed if table.columns))
    visible = replace(visible, tables=tuple(_usable_keys(visible, t) for t in visible.tables))
    return _with_sources(visible, catalogue.with_unlisted)


def _with_sources(visible: Catalogue, whole: Catalogue) -> Catalogue:
    """Keeps the other tables, views and routines that the visible views may read, at any depth."""
    listed = {(table.schema, table.name) for table in visible.tables}
    sources: dict[tuple[str, str], Table] = {}
    routines: set[Routine] = set()
    waiting = list(visible.tables)
    while waiting:
        text = waiting.pop().view_sql or ""
        calls = called(text, whole.routines)
        routines.update(calls)
        for table in (t for name in names_in(f"{text} {bodies(calls)}") for t in whole.named(name)):
            if (at := (table.schema, table.name)) not in listed and at not in sources:
                sources[at] = table
                waiting.append(table)
    return replace(
        visible,
        unlisted=tuple(sources[at] for at in sorted(sources)),
        routines=tuple(routine for routine in whole.routines if routine in routines),
    )


def _hidden(catalogue: Catalogue, entries: tuple[str, ...]) -> dict[tuple[str, str], set[str]]:
    if not entries:
        return {}
    spellings = {
        (table.schema, table.name, column.name): [f"{n}.{column.name}" for n in _names(table)]
        for table in catalogue.tables
        for column in table.columns
    }
    # A misspelt or renamed column would otherwise be shown to everyone, silently.
    require_matches("hidden_columns", entries, (n for ns in spellings.values() for n in ns))
    pattern = name_pattern(entries)
    hidden: dict[tuple[str, str], set[str]] = {}
    for (schema, table, column), names in spellings.items():
        if any(map(pattern.fullmatch, names)):
            hidden.setdefault((schema, table), set()).add(column)
    return revealing_columns(catalogue.with_unlisted, hidden)


def _names(table: Table) -> tuple[str, str]:
    return table.name, f"{table.schema}.{table.name}"


def name_pattern(entries: Iterable[str]) -> re.Pattern[str]:
    """Matches any entry. `*` is a wildcard; letter case, quotes and outer spaces do not count."""
    names = (".".join(part.strip().strip('"`') for part in e.split(".")) for e in entries)
    choices = (re.escape(name).replace(r"\*", ".*") for name in names)
    return re.compile("|".join(choices), re.IGNORECASE | re.DOTALL)


def require_matches(setting: str, entries: tuple[str, ...], names: Iterable[str]) -> None:
    known = list(names) if entries else []
    for entry in entries:
        if any(map(name_pattern([entry]).fullmatch, known)):
            continue
        by_case = {name.casefold(): name for name in known}
        near = get_close_matches(entry.casefold(), by_case, n=1)
        raise ConfigError(
            phrase(
                "The workspace's database.{setting} names “{entry}”, which the warehouse "
                "does not have. {advice}",
                setting=setting,
                entry=entry,
                advice=phrase("Did you mean “{nearest}”?", nearest=by_case[near[0]])
                if near
                else phrase("Correct it or remove it."),
            )
        )


def _without(table: Table, hidden: set[str]) -> Table:
    if not hidden:
        return table
    return replace(
        table,
        columns=tuple(column for column in table.columns if column.name not in hidden),
        hidden_columns=tuple(column.name for column in table.columns if column.name in hidden),
        primary_key=table.primary_key if hidden.isdisjoint(table.primary_key) else (),
        unique_keys=tuple(key for key in table.unique_keys if hidden.isdisjoint(key)),
    )


def _usable_keys(catalogue: Catalogue, table: Table) -> Table:
    keys = tuple(
        key
        for key in table.foreign_keys
        if (target := catalogue.find(key.target_table, key.target_schema))
        and all(map(table.column, key.columns))
        and all(map(target.column, key.target_columns))
    )
    return table if keys == table.foreign_keys else replace(table, foreign_keys=keys)
