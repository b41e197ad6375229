"""Unusual but valid SQL: no check may fail on it, nor send a probe that the engine refuses."""

from datetime import date
from pathlib import Path

import pytest

from bot.drafting.run_checks import check
from bot.sql.query import prepare
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.servers import FILES, ON_SERVERS, chinook  # noqa: F401


def shapes(engine):
    text = Path(__file__).with_name("shapes.sql").read_text(encoding="utf-8")
    for part in text.split("-- on: ")[1:]:
        engines, _, queries = part.partition("\n")
        yield from queries.split(";")[:-1] if engine in engines.split() else ()


@pytest.mark.parametrize("engine", [*FILES, *(p for p in ON_SERVERS if p.values != ("trino",))])
async def test_every_check_runs(chinook, engine):  # noqa: F811
    workspace = chinook(database={"check_seconds": 120})
    warehouse = open_warehouse(workspace)
    catalogue = await warehouse.reflect()
    failures = []
    for sql in shapes(engine):
        query = prepare(sql, catalogue)
        await warehouse.run(query, purpose="test")
        report = await check(query, warehouse, workspace, session="", today=date(2026, 6, 15))
        failures += [f"{missed.kind}: {missed.reason} {sql}" for missed in report.not_run]
    await warehouse.close()
    assert not failures, "\n".join(failures)
