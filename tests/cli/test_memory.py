import pytest

from tests.support.reviews import ONE_STEP, QUESTION, bookshop
from tests.support.terminal import tht
from tests.support.workspaces import write_workspace


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    config = write_workspace(tmp_path, bookshop(tmp_path), review={"route": "express"})
    return lambda *arguments, **how: tht(*arguments, "-c", config, "--json", **how)


def test_add_certify_and_retire(run, tmp_path):
    added = run("memory", "add", "Cost means book.price").json
    assert (added["term"], added["columns"]) == ("Cost", ["book.price"])
    assert run("memory", "add", "cost means book.price.").json["id"] == added["id"]
    assert run("memory", "certify", added["id"]).json["status"] == "certified"
    rival = run("memory", "add", "Cost means the price plus tax").json
    assert rival["conflicts"] == [added["id"]]
    assert (
        "conflicts with the team definition" in run("memory", "certify", rival["id"]).json["error"]
    )
    assert run("memory", "retire", added["id"]).json["status"] == "retired"
    (tmp_path / "artifacts/test/memory/bad.yaml").write_text("txet: a")
    listed = run("memory", "list")
    assert [memory["id"] for memory in listed.json] == [rival["id"]]
    assert "bad.yaml, line 1" in listed.err
    assert len(run("memory", "list", "--retired").json) == 2


@pytest.mark.parametrize(
    "arguments",
    [("add", " "), ("add", "x" * 100_000), ("retire", "../x"), ("certify", "m1")],
    ids=["empty", "huge", "path", "unknown"],
)
def test_bad_input_changes_nothing(run, tmp_path, arguments):
    assert run("memory", *arguments).code == 5
    assert list(tmp_path.glob("artifacts/*/memory/*")) == []


def test_a_repeat_and_its_retraction_need_no_model(run):
    def answer(session, choice):
        gate = session["gate"]["id"]
        return run("session", "answer", session["id"], "--gate", gate, "--choice", choice).json

    first = run("session", "new", QUESTION, "--sql", "-", stdin=ONE_STEP).json
    first = answer(answer(first, "approve"), "skip")
    again = answer(run("session", "new", QUESTION).json, "approve")
    assert (again["status"], again["result"]) == ("finalized", first["result"])
    assert run("session", "retract", first["id"], "--reason", "No").json["repeats"] == [again["id"]]
    assert "retracted" in run("session", "show", again["id"]).json["notices"][-1]
    assert run("memory", "list").json == []


def test_the_original_of_a_retracted_repeat_is_flagged_until_it_is_kept(run):
    def answer(session, choice):
        gate = session["gate"]["id"]
        return run("session", "answer", session["id"], "--gate", gate, "--choice", choice).json

    first = run("session", "new", QUESTION, "--sql", "-", stdin=ONE_STEP).json
    id = answer(answer(first, "approve"), "skip")["id"]
    assert run("session", "keep", id).code == 5
    again = answer(run("session", "new", QUESTION).json, "approve")
    assert run("session", "retract", again["id"]).json["flagged"] == [id]
    assert "Do not rely on" in run("session", "show", id).json["notices"][-1]
    assert run("session", "keep", id).json == {"id": id, "kept": True}
    assert run("session", "show", id).json["notices"] == []
