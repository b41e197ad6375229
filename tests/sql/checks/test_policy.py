"""What the checks do where no data may be read, and where it is personal."""

import pytest

from bot.catalogue.service import CatalogueService
from bot.drafting.check_subject import agreed_parts, asked_by
from bot.drafting.run_checks import check
from bot.review.service import ReviewService
from bot.sql.checks.asked import Asked
from bot.sql.query import prepare
from bot.warehouse.adapters.registry import open_warehouse
from bot.workflow.assumptions import RowFilter
from bot.workflow.proposals import Meaning
from tests.drafting.test_run_checks import TODAY, Bench
from tests.sql.checks.databases import url
from tests.support.models import ScriptedModel
from tests.support.servers import write_file
from tests.support.workspaces import make_workspace


@pytest.mark.parametrize(
    ("where", "kinds"),
    [("", ["meaning_ignored"]), ("WHERE status = 'cancelled'", ["meaning_ignored"])]
    + [(f"WHERE status {test}", []) for test in ("<> 'cancelled'", "IN ('paid', 'open')")],
)
async def test_without_probes_an_agreed_filter_is_judged_by_the_text(tmp_path, where, kinds):
    billing = Bench(tmp_path, url("billing", "sqlite"))
    agreed = RowFilter(condition="invoices.status <> 'cancelled'")
    meaning = Meaning(term="sales", label="Leave out cancelled", assumptions=(agreed,))
    asked = Asked(meanings=tuple(agreed_parts(meaning, agreed, ())))
    query = prepare(f"SELECT COUNT(*) FROM invoices {where}", await billing.warehouse.reflect())
    given = {"session": "s", "today": TODAY, "probe": False, "asked": asked}
    report = await check(query, billing.warehouse, billing.workspace, **given)
    assert [finding.kind for finding in report.findings] == kinds
    assert ("meaning_ignored" in report.passed) == (not kinds)
    assert billing.statements() == []


async def test_findings_and_fixes_hold_no_personal_value_from_the_data(tmp_path):
    path = tmp_path / "people.sqlite"
    rows = ", ".join(f"""('{{"email": "ada{n}@example.com"}}', 'Ada Byron{n}')""" for n in range(9))
    table = "CREATE TABLE people (profile TEXT, full_name TEXT)"
    write_file("sqlite", path, [table, f"INSERT INTO people VALUES {rows}"])
    workspace = make_workspace(tmp_path, f"sqlite:///{path}")
    warehouse = open_warehouse(workspace)
    snapshot = await CatalogueService(workspace, warehouse).snapshot()
    sql = """SELECT profile->>'phone' FROM people
        WHERE profile->>'email' = 'ada1@exemple.com' AND full_name = 'Ada Byrom1'"""
    given = {"gateway": snapshot.gateway, "asked": asked_by(snapshot, snapshot.read("Who is it?"))}
    query = prepare(sql, snapshot.catalogue)
    report = await check(query, warehouse, workspace, session="s", today=TODAY, **given)
    assert [finding.kind for finding in report.findings].count("unknown_value") == 3
    said = " ".join(f"{f.message} {f.hint} {f.fix and f.fix.sql}" for f in report.findings)
    assert "example.com" not in said
    assert "Byron" not in said


async def test_a_persons_sql_is_compared_with_the_question(tmp_path):
    workspace = make_workspace(tmp_path, url("billing", "sqlite"), language="it")
    service = ReviewService(workspace, ScriptedModel())
    sql = "SELECT COUNT(*) FROM accounts WHERE country = 'France'"
    (finding,) = (await service.check_sql(sql, "Quanti account in Germania?")).findings
    assert (finding.kind, finding.fix_label) == ("question_mismatch", "Usa «Germania»")
    assert "'Germany'" in finding.fix_sql
    assert (await service.check_sql(sql)).findings == ()
