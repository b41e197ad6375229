from tests.support.sales import REVENUE, in_dialect, sales_url
from tests.support.terminal import tht
from tests.support.workspaces import write_workspace


def test_a_question_that_asks_why_is_explained_once_approved(tmp_path, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    config = ("-c", write_workspace(tmp_path, sales_url("sqlite"), review={"route": "quick"}))
    (sql := tmp_path / "q.sql").write_text(in_dialect(REVENUE, "sqlite"))
    new = tht("session", "new", "Why did it drop?", "--sql", sql, *config, "--json").json
    explain = ("session", "explain", new["id"], *config)
    assert "no approved result" in tht(*explain, "--json").json["error"]

    approve = ("--gate", new["gate"]["id"], "--choice", "approve")
    done = tht("session", "answer", new["id"], *approve, *config, "--json").json
    found = tht(*explain, "--json").json
    assert found == done["explanation"]
    assert (found["before"], found["after"], found["change"]) == (13151.6, 9910.7, -3240.9)
    first = found["drivers"][0]
    assert (first["dimension"], first["value"], first["change"]) == ("country", "Germany", -3750)
    assert "−3,750.0  Germany" in tht(*explain).out
