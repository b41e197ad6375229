import json
import threading
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from bot.evaluation.comparisons import mcnemar
from bot.evaluation.fixed_day import at_moment
from bot.evaluation.scores import share
from bot.results.compare import same_rows
from tests.support.model_server import Fail, ModelServer, is_second_draft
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


def is_control(body):
    return "CANNOT ANSWER" in body["messages"][-1]["content"]


def reply(body):
    asked = json.dumps(body["messages"])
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
    assert (counts(again), again.json["scores"][0]) == (counts(ran), ran.json["scores"][0])
    # A second draft is cancelled when the first fails, so its last reply may not be cached.
    asked = json.dumps([body for body in server.requests if not is_second_draft(body)])
    assert not any(question in asked for question in DRAFTS)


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


DEAR = "How many dear books are there?"
LOOK = {"lookups": [{"purpose": "Prices", "sql": "SELECT price FROM book"}, {"sql": "DROP VIEW v"}]}


def assuming(term, old, *others):
    edited = [{"label": new, "edits": [{"old": old, "new": new}]} for new in others]
    return {"term": term, "readings": [{"label": old}, *edited]}


ASSUMING = {
    "sql": "SELECT COUNT(*) AS books FROM book WHERE price > 1 AND genre_id > 0",
    "assumptions": [
        assuming("books", "genre_id > 0", "genre_id > 1"),
        assuming("dear", "price > 1", "price > 15", "price > 10"),
    ],
}


def looking_reply(body):
    """Looks where it may, and then assumes. Without looking, it takes every book for dear."""
    asked = json.dumps(body["messages"])
    if "weather" in asked:
        return "CANNOT ANSWER: no weather" if is_control(body) else {"cannot_answer": "No weather."}
    if "today" in body["messages"][-1]["content"] and is_control(body):
        return "SELECT date('now')"
    if "What day" in asked:
        return "SELECT '2031-02-03' AS day"
    if DEAR not in asked or is_control(body):
        return COUNT
    has_looked = any(message["role"] == "assistant" for message in body["messages"])
    return LOOK if "look-ups in all" in asked and not has_looked else ASSUMING


@pytest.fixture
def described(tmp_path, evaluate):
    notes = {"book": "One row a title.\nNever count the samples."}
    workspace = {"name": "books", "database": {"url": "sqlite:///books.sqlite"}, "tables": notes}
    workspace["glossary"] = {"bargain": "A book under 8."}
    (tmp_path / "databases" / "books.yaml").write_text(json.dumps(workspace))
    asked = {
        "dear": (DEAR, ["SELECT 2"]),
        "day": ("What day is it today?", ["SELECT '2031-02-03'"]),
        "weather": ("How was the weather?", []),
    }
    lines = (
        json.dumps({"id": id, "db": "books", "question": question, "gold": gold})
        for id, (question, gold) in asked.items()
    )
    (tmp_path / "questions.jsonl").write_text("\n".join(lines))

    def run(*arguments, rule=looking_reply):
        ran, server = evaluate("questions.jsonl", "--today", "2031-02-03", *arguments, rule=rule)
        return ran.json, json.loads((tmp_path / "eval" / "report.json").read_text()), server

    return run


def test_the_control_gets_the_notes_and_the_date_side_by_side_and_may_decline(described):
    together = threading.Barrier(3, timeout=20)

    def at_once(body):
        if is_control(body):
            together.wait()
        return looking_reply(body)

    _, report, server = described("--mode", "one-shot", "--jobs", "3", rule=at_once)
    assert {t["id"]: (t["verdict"], t["calls"]) for t in report["trials"]} == {
        "day": ("right", 1),
        "dear": ("silent", 1),
        "weather": ("declined", 1),
    }
    for text in ("Never count the samples.", "A book under 8.", "Today is 2031-02-03"):
        assert text in server.prompts[-1]


def test_a_wrong_answer_whose_assumption_offers_the_right_reading_is_counted_apart(described):
    summary, report, server = described("--mode", "unattended", "--id", "dear")
    [trial], [score] = report["trials"], summary["scores"]
    assert (trial["verdict"], trial["right_reading"]) == ("silent", "price > 10")
    assert (trial["lookups"], trial["unanswered_lookups"], trial["taps"]) == (2, 1, 1)
    assert (trial["calls"], trial["calls_in_sequence"], len(server.requests)) == (2, 2, 3)
    assert score["wrong_with_right_reading"]["count"] == 1
    assert (score["wrong_and_unflagged"]["count"], score["median_assumptions"]) == (0, 2)
    assert trial["clarifications"] == []
    assert 0.5 < score["cacheable_share"] < 1


def test_each_part_is_switched_off_in_turn_and_compared_pair_by_pair(described):
    def right_after_looking(body):
        found = looking_reply(body)
        return "SELECT 2 AS n" if "Look-up 1" in body["messages"][-1]["content"] else found

    summary, report, _ = described(
        "--mode", "unattended", "--each-part", "--id", "dear", rule=right_after_looking
    )
    assert {
        " ".join(t["without"]): (t["lookups"], t["calls"])
        for t in report["trials"]
        if t["mode"] == "unattended"
    } == {
        "": (2, 4),
        "brief": (2, 4),
        "lookups": (0, 2),
        "assumptions": (2, 4),
        "second-draft": (2, 2),
    }
    gained = {
        c["against"]: c["gained"] for c in summary["comparisons"] if c["name"] == "unattended"
    }
    assert {name for name, ids in gained.items() if ids == ["dear"]} == {
        "one-shot",
        "unattended without lookups",
    }


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("--id", "none"), "No question has the id 'none'"),
        (("--without", "checks"), "There is no part 'checks'"),
        (("--today", "30/06/2026"), "Write it like 2026-06-30"),
    ],
)
def test_a_faulty_option_is_named(evaluate, arguments, error):
    assert error in evaluate("questions.jsonl", *arguments)[0].json["error"]


def test_a_fixed_day_replaces_the_clock_and_no_text():
    noon = datetime(2026, 6, 30, 12, tzinfo=UTC)
    assert at_moment("SELECT now(), current_date, 'now', today FROM t", "postgres", noon) == (
        "SELECT (TIMESTAMP '2026-06-30 12:00:00'), (DATE '2026-06-30'), 'now', today FROM t"
    )


def test_pairs_are_tested_exactly():
    assert (mcnemar(0, 0), mcnemar(6, 0), round(mcnemar(2, 10), 4)) == (1, 0.03125, 0.0386)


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
