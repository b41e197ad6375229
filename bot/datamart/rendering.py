"""A datamart's files: models, sources, properties and tests."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

import yaml

from bot.datamart.blueprint import Datamart, Expectation, Model, Origin
from bot.datamart.descriptions import discreet
from bot.datamart.escaping import inert
from bot.datamart.probing import repeated
from bot.sql.dialects import identifier

Files = dict[str, str]
"""Contents by their path within a dbt project."""
Node = dict[str, Any]

_ROWS = "\0"
"""Stands for a model's `ref` while the text around it is escaped."""


def model_files(
    datamart: Datamart, database: str | None = None, models: str = "models", tests: str = "tests"
) -> Files:
    """`database` holds the sources, where that is not the target's own."""
    folder = PurePosixPath(models, datamart.mart.name)
    files = {str(folder / f"{model.name}.sql"): model.sql for model in datamart.models}
    described = [_model(model, datamart) for model in datamart.models]
    files[str(folder / "_models.yml")] = to_yaml({"version": 2, "models": described})
    if declared := [origin for origin in datamart.origins if origin.declared]:
        found = sources(declared, database, datamart)
        files[str(folder / "_sources.yml")] = to_yaml({"version": 2, "sources": found})
    for model in datamart.models:
        # dbt's own `unique` takes one column, and a package is not worth a dependency.
        for test in (test for test in model.tests if len(test.columns) > 1):
            path = PurePosixPath(tests, datamart.mart.name, f"{model.test_name(test)}.sql")
            sql = inert(repeated(test.columns, _ROWS, datamart.dialect))
            files[str(path)] = sql.replace(_ROWS, f"{{{{ ref({model.name!r}) }}}}") + "\n"
    return files


def sources(origins: Sequence[Origin], database: str | None, datamart: Datamart) -> list[Node]:
    found: dict[str | None, Node] = {}
    for origin in origins:
        table = origin.table
        start = {"name": origin.source, "database": database, "schema": inert(table.schema)}
        source = found.setdefault(
            origin.source,
            {**_filled(start), "quoting": {"schema": True, "identifier": True}, "tables": []},
        )
        columns = [
            _filled({"name": inert(c.name), "description": inert(discreet(c.description, table))})
            for c in table.columns
            if (table, c.name) in datamart.read
        ]
        entry = {
            "name": origin.name,
            "identifier": inert(table.name),
            "description": inert(discreet(table.description, table)),
            "columns": columns,
        }
        source["tables"].append(_filled(entry))
    return list(found.values())


def to_yaml(content: Node) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _model(model: Model, datamart: Datamart) -> Node:
    columns = [
        {
            "name": inert(field.name),
            "description": inert(field.description),
            "quote": identifier(field.name, datamart.dialect).quoted,
            "data_tests": list(_tests(field.name, model, datamart)),
        }
        for field in model.fields
    ]
    return _filled(
        {
            "name": model.name,
            "description": inert(model.description),
            "config": {"materialized": "table" if model.step is None else "view"},
            "columns": [_filled(column) for column in columns],
        }
    )


def _tests(column: str, model: Model, datamart: Datamart) -> Iterator[Node]:
    for test in model.tests:
        if test.columns == (column,):
            body = {"name": model.test_name(test), "arguments": _arguments(test, datamart)}
            yield {test.kind: _filled(body)}


def _arguments(test: Expectation, datamart: Datamart) -> Node:
    for origin in datamart.origins:
        if origin.table == test.target:
            field = identifier(test.target_column, datamart.dialect).sql(datamart.dialect)
            return {"to": origin.call, "field": field}
    return {}


def _filled(node: Node) -> Node:
    return {key: value for key, value in node.items() if value}


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        if not set(value).isdisjoint("\x85\u2028\u2029"):
            style = '"'  # unescaped, these line separators do not come back as they went in
        elif "\n" in value:
            style = "|"
        return super().represent_scalar(tag, value, style)
