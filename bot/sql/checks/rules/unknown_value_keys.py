"""Finds a key that a query reads from a JSON column and that no row has."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress

from rapidfuzz import fuzz
from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.expressions import parent_of, substituted
from bot.sql.checks.analysis.json_paths import JsonRead, json_read
from bot.sql.checks.analysis.lineage import ColumnOrigin, origin
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding, Fix, Severity
from bot.sql.checks.fixes import fix
from bot.sql.checks.format import name_of, quoted
from bot.sql.checks.probes import Inquiry, ask_source
from bot.sql.syntax.parse import parse

FIRST_ROWS, MOST_LISTED, SAME = 200, 8, 80


def unknown_keys(block: Block) -> Iterator[Inquiry]:
    for node in block.find(exp.Func, exp.Binary):
        read, parent = json_read(node), parent_of(node)
        is_whole = read and read.path and not (parent and json_read(parent))
        if read and is_whole and (found := origin(block, read.column)):
            yield _absent_key(block, node, read, found)


def _absent_key(block: Block, node: exp.Expr, read: JsonRead, found: ColumnOrigin) -> Inquiry:
    present = f"({block.sql(substituted(node, read.column, found.node))}) IS NOT NULL"
    if (yield from ask_source(found.source, "1", [present], "LIMIT 1")):
        return None
    where, tail = [f"{found.sql} IS NOT NULL"], f"LIMIT {FIRST_ROWS}"
    documents = yield from ask_source(found.source, found.sql, where, tail, FIRST_ROWS)
    paths = {path for (document,) in documents for path in _paths(_parsed(document))}
    if not paths or read.path in paths:  # the key is there, and its value is always null
        return None
    wanted = ".".join(read.path)
    known = sorted(paths, key=lambda path: (-_likeness(read.path, path), path))
    message = phrase(
        "{name} never has an entry called {key}. It has entries such as {keys}.",
        name=name_of(block, read.column),
        key=quoted(wanted),
        keys=[quoted(".".join(path)) for path in known[:MOST_LISTED]],
    )
    hint = f"No row of {found.label} has the JSON key {wanted}. Keys are case-sensitive."
    is_fallback = isinstance(parent := parent_of(node), exp.Coalesce) and (
        sum(json_read(part) is not None for part in parent.iter_expressions()) > 1
    )
    severity: Severity = "note" if is_fallback else "warning"
    offered = None if is_fallback else _renamed(block, node, read, known)
    return Finding("unknown_value", severity, message, block.step, offered, hint)


def _parsed(document: object) -> object:
    if isinstance(document, str):
        with suppress(ValueError, RecursionError):
            return json.loads(document)
    return document


def _paths(value: object, depth: int = 4) -> Iterator[tuple[str, ...]]:
    if isinstance(value, Mapping) and depth:
        for key, inner in value.items():
            yield (str(key),)
            yield from ((str(key), *rest) for rest in _paths(inner, depth - 1))
    elif isinstance(value, list) and depth:
        yield from (path for item in value[:20] for path in _paths(item, depth - 1))


def _likeness(wanted: tuple[str, ...], path: tuple[str, ...]) -> float:
    return fuzz.ratio(*(".".join(keys).casefold().replace("_", "") for keys in (wanted, path)))


def _renamed(
    block: Block, node: exp.Expr, read: JsonRead, known: list[tuple[str, ...]]
) -> Fix | None:
    """A fix for every reading of a key, if just one stored key is another spelling of it."""
    close = [path for path in known if _likeness(read.path, path) >= SAME]
    if len(close) != 1 or close[0][:-1] != read.path[:-1] or not close[0][-1].isidentifier():
        return None
    old, new = read.path[-1], close[0][-1]

    def renamed(written: exp.Expr) -> exp.Expr:
        before, _, after = block.sql(written).rpartition(old)
        return parse(f"SELECT {before}{new}{after}", block.dialect.name).expressions[0]  # type: ignore[no-any-return]

    label = phrase("Use {value}", value=quoted(new))
    return fix(block, label, lambda editable: editable.swap_all(block, node, renamed))
