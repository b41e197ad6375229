"""`tht rule`, and the rules in `tht sql check`."""

from tests.support.accounts import BILLED, accounts_url
from tests.support.terminal import tht
from tests.support.workspaces import write_workspace

VOID = {"table": "invoices", "where": "status <> 'void'"}


def test_a_rule_is_added_checked_listed_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    path = write_workspace(tmp_path, accounts_url(), rules=[VOID])

    def run(*words, stdin=""):
        return tht(*words, "-c", path, "--json", stdin=stdin)

    def broken():
        found = run("sql", "check", "--file", "-", stdin=BILLED).json["findings"]
        return [finding["kind"] for finding in found]

    for where, cause in {"id < 0": "every row", "tst": "tst", " ": "`--where` is empty"}.items():
        refused = run("rule", "add", "--table", "accounts", "--where", where)
        assert refused.code == 5 and cause in refused.json["error"]
    added = run("rule", "add", "--table", "accounts", "--where", "is_test IS NOT TRUE").json
    assert added["removes"][0] == {"table": "accounts", "rows": 3, "removed": 1}
    assert added["file"] == str(tmp_path / f"artifacts/test/memory/rules/{added['id']}.yaml")
    assert broken() == ["rule_ignored"] * 2
    written, own = run("rule", "list").json
    assert (written["file"], own["id"], run("memory", "list").json) == (None, added["id"], [])
    assert "workspace file" in run("rule", "remove", written["id"]).json["error"]
    assert run("rule", "remove", own["id"]).code == 0
    assert broken() == ["rule_ignored"]
    audit = "".join(log.read_text() for log in (tmp_path / "artifacts/test").glob("*.jsonl"))
    assert "rule_added" in audit and "rule_removed" in audit


def test_the_doctor_counts_the_rules_and_names_one_that_cannot_be_applied(tmp_path, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    for where, status, said in ((VOID["where"], "ok", "rules: 1"), ("stat = 1", "failed", "stat")):
        path = write_workspace(tmp_path, accounts_url(), rules=[{**VOID, "where": where}])
        ran = tht("doctor", "-c", path, "--json")
        [check] = [one for one in ran.json["checks"] if one["name"].endswith("warehouse")]
        assert (check["status"], ran.code) == (status, status == "failed")
        assert said in check["message"]
