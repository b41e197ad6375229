"""What `check` promises whatever the checks find: time, policy, and never a false "passed"."""

import asyncio
import json
from datetime import date

import pytest

from bot.drafting.run_checks import check
from bot.sql.checks import registry
from bot.sql.checks.findings import KINDS
from bot.sql.query import load, prepare
from bot.sql.steps import steps
from bot.warehouse.adapters.registry import open_warehouse
from tests.sql.checks.databases import url
from tests.support.servers import write_file
from tests.support.workspaces import make_workspace

TODAY = date(2026, 6, 15)
DOUBLED = "SELECT SUM(i.Total) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId"
SLOW = """SELECT a.Name FROM Track a, Track b, Track c
    WHERE a.Bytes + b.Bytes + c.Bytes < 0"""


class Bench:
    def __init__(self, folder, address, **database):
        self.workspace = make_workspace(folder, address, database=database)
        self.warehouse = open_warehouse(self.workspace)

    async def check(self, sql, *, probe=True, today=TODAY):
        self.query = prepare(sql, await self.warehouse.reflect())
        return await self.again(probe=probe, today=today)

    async def again(self, *, probe=True, today=TODAY):
        arguments = self.query, self.warehouse, self.workspace
        return await check(*arguments, session="s1", today=today, probe=probe)

    def statements(self):
        logs = self.workspace.paths.artifacts.glob("*.jsonl")
        lines = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
        return [line for line in lines if line.get("sql")]


@pytest.fixture
def context(tmp_path):
    return lambda data="chinook", **database: Bench(tmp_path, url(data, "sqlite"), **database)


def kinds(items):
    return {item.kind for item in items}


async def test_a_right_query_passes_every_check(context):
    report = await context().check("SELECT Country, COUNT(*) FROM Customer GROUP BY Country")
    assert (report.findings, report.passed, report.not_run) == ((), tuple(KINDS)[:-2], ())
    assert tuple(KINDS)[-2:] == ("question_mismatch", "meaning_ignored")  # nothing to go by


async def test_probes_are_audited_under_the_session_and_run_once(context):
    chinook = context()
    await chinook.check(f"{DOUBLED} HAVING SUM(i.Total) > 0 ORDER BY SUM(i.Total)")
    probes = [line for line in chinook.statements() if line["purpose"] == "check"]
    assert {line["session"] for line in probes} == {"s1"}
    assert len({line["sql"] for line in probes}) == len(probes)


async def test_without_probes_nothing_runs_and_only_the_text_is_judged(context):
    chinook = context()
    report = await chinook.check(f"{DOUBLED} WHERE i.BillingState = NULL", probe=False)
    assert chinook.statements() == []
    assert kinds(report.findings) == {"null_comparison"}
    assert kinds(report.not_run) == {"fan_out", "empty_result"}
    assert not set(report.passed) & {"null_comparison", "fan_out", "empty_result"}


async def test_a_slow_probe_is_stopped_and_not_passed(context):
    chinook = context(check_seconds=0.3)
    report = await chinook.check(SLOW)
    (missed,) = [item for item in report.not_run if item.kind == "empty_result"]
    assert "time allowed" in str(missed.reason)
    assert "empty_result" not in report.passed


async def test_cancelling_the_check_cancels_its_probes(context):
    chinook = context(check_seconds=60, timeout_seconds=60)
    await chinook.check("SELECT 1")
    chinook.query = prepare(SLOW, chinook.query.catalogue)
    started, run = asyncio.Event(), chinook.warehouse.run

    async def announced(sql, **options):
        started.set()
        return await run(sql, **options)

    chinook.warehouse.run = announced
    task = asyncio.create_task(chinook.again())
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_a_lost_warehouse_leaves_checks_not_run(tmp_path):
    path = tmp_path / "gone.sqlite"
    write_file("sqlite", path, ["CREATE TABLE t (name TEXT)", "INSERT INTO t VALUES ('a')"])
    gone = Bench(tmp_path, f"sqlite:///{path}")
    await gone.check("SELECT name FROM t WHERE name = 'a'")
    await gone.warehouse.close()
    path.unlink()
    report = await gone.again()
    assert kinds(report.not_run) == {"unknown_value", "empty_result"}
    assert "not available" in str(report.not_run[0].reason)


async def test_a_fault_in_one_check_spares_the_others(context, monkeypatch, caplog):
    monkeypatch.setitem(registry.CHECKS, "bare_column", lambda block: (1 / 0 for _ in "x"))
    report = await context().check(DOUBLED)
    assert (kinds(report.findings), kinds(report.not_run)) == ({"fan_out"}, {"bare_column"})
    assert "ZeroDivisionError" in caplog.text


async def test_a_hidden_key_is_never_probed(context):
    northwind = context("northwind", hidden_columns=["Products.SupplierID", "Customers.Address"])
    report = await northwind.check("SELECT SUM(Freight) FROM Invoices")
    assert kinds(report.findings) == {"fan_out"}
    for line in northwind.statements():
        load(line["sql"], northwind.query.catalogue)


@pytest.mark.parametrize(
    "policy", [{"tables": ["Invoices"]}, {"hidden_columns": ["Orders.OrderID"]}]
)
async def test_a_view_that_policy_keeps_closed_is_not_passed(context, policy):
    report = await context("northwind", **policy).check("SELECT SUM(Freight) FROM Invoices")
    assert kinds(report.not_run) == {"fan_out"}
    assert "view invoices" in str(report.not_run[0].reason)


async def test_hints_hold_no_stored_values_or_figures(context):
    report = await context().check(f"{DOUBLED} WHERE i.BillingCountry <> 'Brasil'")
    said, hints = (
        " ".join(str(getattr(f, k)) for f in report.findings) for k in ("message", "hint")
    )
    for stored in ("Brazil", "412"):
        assert stored in said
        assert stored not in hints


async def test_a_fix_leaves_the_other_steps_as_they_were(context):
    chinook = context()
    report = await chinook.check(
        """WITH buyers AS (SELECT * FROM Customer WHERE Country = 'Brasil'),
        sales AS (SELECT * FROM Invoice) SELECT Total FROM buyers JOIN sales USING (CustomerId)"""
    )
    (finding,) = [finding for finding in report.findings if finding.fix]
    assert finding.fix.sql == chinook.query.text.replace("Brasil", "Brazil")
    assert steps(load(finding.fix.sql, chinook.query.catalogue))[1] == steps(chinook.query)[1]


async def test_the_month_under_way_is_incomplete_however_sparse_the_rows(context):
    chinook = context()
    monthly = "SELECT strftime('%Y-%m', InvoiceDate), SUM(Total) FROM Invoice GROUP BY 1"
    assert kinds((await chinook.check(monthly, today=date(2025, 12, 23))).findings) == {
        "partial_period"
    }


async def test_warnings_come_before_notes(context):
    report = await context().check(
        "SELECT Name FROM Track WHERE Composer <> 'U2' ORDER BY UnitPrice LIMIT 1"
    )
    assert [finding.kind for finding in report.findings] == ["null_excluded", "tie_at_limit"]
