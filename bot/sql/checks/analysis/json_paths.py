"""Recognises the ways in which the engines read a key of a JSON column."""

import re
from dataclasses import dataclass

from sqlglot import exp

from bot.sql.checks.analysis.expressions import function_name, unparen

_EXTRACTIONS = (
    *(exp.JSONExtract, exp.JSONExtractScalar, exp.JSONBExtract, exp.JSONBExtractScalar),
    exp.JSONValue,
)
_CALLS = {
    *("json_value", "json_extract_path", "json_extract_path_text"),
    *("jsonb_extract_path", "jsonb_extract_path_text"),
}


@dataclass(frozen=True)
class JsonRead:
    column: exp.Column
    path: tuple[str, ...]
    """The keys, without positions in arrays."""


def json_read(node: exp.Expr) -> JsonRead | None:
    """The column and the keys, if `node` extracts a constant path from a column."""
    node = unparen(node)
    if isinstance(node, _EXTRACTIONS):
        document, steps = node.this, [node.args.get("path") or node.expression, *node.expressions]
    elif isinstance(node, exp.Anonymous) and function_name(node) in _CALLS:
        document, *steps = node.expressions
    else:
        return None
    while isinstance(document, exp.Paren | exp.Cast | exp.ParseJSON):
        document = document.this
    inner = JsonRead(document, ()) if isinstance(document, exp.Column) else json_read(document)
    if inner is None or not all(isinstance(step, exp.JSONPath | exp.Literal) for step in steps):
        return None
    return JsonRead(inner.column, (*inner.path, *(key for step in steps for key in _keys(step))))


def _keys(step: exp.Expr) -> list[str]:
    if isinstance(step, exp.JSONPath):
        return [part.name for part in step.expressions if isinstance(part, exp.JSONPathKey)]
    text = re.sub(r"^(lax|strict) ", "", step.name)
    keys = re.findall(r'[^$.,/{}"\[\]]+', text) if text.startswith(("$", "{", "/")) else [text]
    return [key for key in keys if not key.isdigit()]
