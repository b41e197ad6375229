import json
from decimal import Decimal

import pytest

from bot.evaluation.scores import share
from bot.results.compare import same_rows
from tests.support.model_server import Fail, ModelServer
from tests.support.reviews import ONE_STEP, QUESTION, bookshop
from tests.support.terminal import tht
from tests.support.workspaces import write_workspace

COUNT = "SELECT COUNT(*) FROM book"
DRAFTS = {
    "How many books are there?": "SELECT COUNT(id) AS books FROM book",
    "Which is the longest title?": "SELECT title FROM book WHERE id = 1",
    "What is the price of Fog?": "SELECT price FROM book WHERE title = 'fog'",
    "How many genres are there?": "SELECT zzzqq FROM genre",
    QUESTION: ONE_STEP,
}
GOLD = [COUNT, "SELECT 'Alibi'", "SELECT 12", "SELECT 2"]


def reply(body):
    asked = json.dumps(body["messages"])
    if "answerable" in asked:
        return {"answerable": True}
    return next((sql for question, sql in DRAFTS.items() if question in asked), "ok")


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    (tmp_path / "databases").mkdir()
    bookshop(tmp_path / "databases")
    lines = [
        json.dumps({"id": number, "db": "books", "question": question, "gold": [gold]})
        for number, (question, gold) in enumerate(zip(DRAFTS, GOLD, strict=False))
    ]
    (tmp_path / "questions.jsonl").write_text("\r\n\r\n".join(lines), encoding="utf-8-sig")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, rule=reply):
        with ModelServer(rule=rule) as server:
            for name, value in server.environ.items():
                monkeypatch.setenv(name, value)
            return tht("eval", *arguments, "--json"), server

    return run


def counts(ran):
    keys = ("right", "wrong_with_warning", "silently_wrong", "failed")
    return {s["mode"]: [s[key]["count"] for key in keys] for s in ran.json["scores"]}


def test_the_modes_are_scored_by_their_rows(evaluate, tmp_path):
    ran, server = evaluate("questions.jsonl")
    assert counts(ran) == {
        "one-shot": [1, 0, 2, 1],
        "one-shot-retried": [1, 0, 0, 3],
        "unattended": [1, 1, 1, 1],
        "reviewed": [2, 0, 0, 2],
    }
    assert not any(gold in prompt for gold in GOLD for prompt in server.prompts)
    assert "data:image/png" in (tmp_path / "eval" / "report.html").read_text()
    again, server = evaluate("questions.jsonl", "--out", "other", "--cache", "eval/cache")
    assert again.json == ran.json
    assert not any(question in prompt for question in DRAFTS for prompt in server.prompts)


def test_an_outage_stops_the_run_unscored_and_it_resumes(evaluate):
    def failing(body):
        return Fail(401) if "Fog" in json.dumps(body) else reply(body)

    assert evaluate("questions.jsonl", "--mode", "one-shot", rule=failing)[0].code == 1
    ran, server = evaluate("questions.jsonl", "--mode", "one-shot")
    assert counts(ran) == {"one-shot": [1, 0, 2, 1]}
    assert not any("How many books" in prompt for prompt in server.prompts)


def test_finalized_sessions_are_a_regression_suite(evaluate, tmp_path):
    config = write_workspace(tmp_path, bookshop(tmp_path), review={"route": "express"})
    id = tht("session", "new", QUESTION, "--sql", "-", "--json", stdin=ONE_STEP).json["id"]
    tht("ask", "--session", id, stdin="1\n1\n")
    ran, _ = evaluate("-c", config, "--mode", "unattended", "--model", "one", "--model", "two")
    assert [(s["model"], s["right"]["count"]) for s in ran.json["scores"]] == [
        ("one", 1),
        ("two", 1),
    ]
    assert len(tht("session", "list", "--json").json) == 1


def test_a_faulty_line_is_named(evaluate, tmp_path):
    (tmp_path / "bad.jsonl").write_text('\n{"id": "a", "question": "q"}')
    assert "line 2: gold" in evaluate("bad.jsonl")[0].json["error"]


@pytest.mark.parametrize(
    ("found", "ordered", "same"),
    [
        ([("b", 2.0), ("a", Decimal("0.3"))], False, True),
        ([("b", 2), ("a", 0.3)], True, False),
        ([(0.1 + 0.2, "a"), (2, "b")], True, True),
        ([("a", 2), ("b", 0.3)], False, False),
        ([("a", 0.3, 1), ("b", 2, 1)], False, False),
        ([("a", 0.3), ("b", 2), ("b", 2)], False, False),
    ],
)
def test_rows_are_compared_without_column_order(found, ordered, same):
    assert same_rows([("a", 0.3), (("b"), 2)], found, ordered=ordered) is same


def test_intervals_are_wilsons():
    assert (share(42, 100).low, share(42, 100).high) == (0.328, 0.5179)
