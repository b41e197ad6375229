import hashlib
import json

import pytest

from bot.errors import InputError, SqlError
from bot.model.types import ModelError, UnusableReply
from tests.support.reviews import (
    CLEAR,
    ME,
    ONE_STEP,
    QUESTION,
    ROWS,
    THREE_STEPS,
    accept,
    begin,
    decisions,
    give,
    make_service,
)

DOUBT = {
    "answerable": True,
    "ambiguities": [
        {
            "term": "cost",
            "readings": [
                {"label": "The list price", "columns": ["book.price"]},
                {"label": "The stars", "columns": ["review.stars"]},
                {"label": "Made up", "columns": ["book.wholesale"]},
            ],
        }
    ],
}
STARS = "SELECT SUM(stars) AS total FROM review"
FANNED_OUT = "SELECT SUM(b.price) AS total FROM book b JOIN review r ON r.book_id = b.id"


async def test_the_full_route_asks_at_every_gate_and_calls_the_model_once(tmp_path):
    service = make_service(tmp_path, CLEAR, THREE_STEPS)
    session, seen = await begin(service), []
    while gate := session.gate:
        seen.append((gate.kind, gate.subject))
        assert (session.result is None) == (len(seen) < 11)
        session = await give(service, session, gate.options[0].id)
    assert seen == [
        *[("phase", phase) for phase in ("F1", "F3", "F4", "F5")],
        ("cte_plan", "F6"),
        *[("cte_result", name) for name in ("priced", "totals", "named")],
        ("phase", "F6"),
        ("sql", "F7"),
        ("phase", "F7"),
        ("datamart", "F8"),
    ]
    assert (session.status, session.phase, session.result.rows) == ("finalized", None, ROWS)
    assert len(service.services.model.requests) == 1
    assert await service.verify(session.id) == []
    statement = (session.directory / "sql_final.sql").read_bytes()
    assert session.state.sql_approval.document_hash == hashlib.sha256(statement).hexdigest()
    tests = json.loads((session.directory / "cte_tests.json").read_text())
    assert [step["row_count"] for step in tests["steps"]] == [3, 2, 2]


async def test_express_takes_three_clicks_and_records_what_full_does(tmp_path):
    full = make_service(tmp_path, CLEAR, THREE_STEPS)
    express = make_service(tmp_path, CLEAR, THREE_STEPS, name="fast", review={"route": "express"})
    slow, quick = await accept(full, await begin(full)), await begin(express)
    for choice in ("approve", "approve", "skip"):
        quick = await give(express, quick, choice)

    def recorded(session):
        return [(r.type, r.subject, r.document_hash) for r in session.records if r.is_decision]

    assert quick.status == "finalized"
    assert recorded(quick) == recorded(slow)


async def test_expanding_a_card_approves_nothing(tmp_path):
    service = make_service(tmp_path, review={"route": "express"})
    card = await begin(service, sql=THREE_STEPS)
    session = await give(service, card, "expand")
    assert (session.gate.kind, session.phase) == ("phase", "F4")
    assert decisions(session) == decisions(card)


async def test_a_clarification_offers_only_real_readings_and_binds_the_draft(tmp_path):
    service = make_service(tmp_path, DOUBT, ONE_STEP)
    session = await begin(service)
    assert [option.label for option in session.card.options] == ["The list price", "The stars"]
    session = await give(service, session, control="freetext", text="Price without tax")
    assert decisions(session) == []
    assert [o.label for o in session.card.options if o.recommended] == ["Price without tax"]
    session = await accept(service, session, until="F4")
    assert "Price without tax" in (session.directory / "question.md").read_text()
    assert "Price without tax" in service.services.model.prompts[-1]
    assert len({request.system for request in service.services.model.requests}) == 1


async def test_own_sql_opens_at_f4_without_a_model(tmp_path):
    service = make_service(tmp_path)
    session = await begin(service, sql=ONE_STEP)
    assert decisions(session) == [("phase_skipped", phase) for phase in ("F1", "F2", "F3")]
    session = await accept(service, session)
    assert ("phase_skipped", "F6") in decisions(session)
    assert session.result.rows == ROWS


@pytest.mark.parametrize("sql", ["DELETE FROM book", "SELECT titel FROM book", "SELEC 1", ""])
async def test_refused_sql_changes_nothing(tmp_path, sql):
    service = make_service(tmp_path)
    with pytest.raises(SqlError):
        await service.start(QUESTION, ME, sql=sql)
    assert service.repository.folders.ids() == set()
    session = await begin(service, sql=ONE_STEP)
    before = sorted(session.directory.rglob("*"))
    with pytest.raises(SqlError):
        await service.edit_sql(session.id, sql, ME)
    assert (await service.read(session.id)).records == session.records
    assert sorted(session.directory.rglob("*")) == before


async def test_an_edit_returns_to_the_first_document_that_changed(tmp_path):
    service = make_service(tmp_path)
    session = await accept(service, await begin(service, sql=THREE_STEPS), until="datamart")
    await service.edit_sql(session.id, THREE_STEPS.replace("DESC", "ASC"), ME)
    session = await service.advance(session.id)
    assert (session.phase, session.result) == ("F5", None)
    [change] = session.card.changes
    assert ("highest first" in change.was, "lowest first" in change.text) == (True, True)
    session = await give(service, session, "approve")
    assert session.gate.kind == "sql", "the steps did not change, so their approvals stand"
    assert (await accept(service, session)).result.rows == ROWS[::-1]


async def test_a_changed_step_voids_the_steps_that_read_it(tmp_path):
    service = make_service(tmp_path)
    session = await accept(service, await begin(service, sql=THREE_STEPS), until="sql")
    await service.edit_sql(session.id, THREE_STEPS.replace("SUM", "MAX"), ME)
    session = await accept(service, await service.advance(session.id), until="cte_result")
    assert session.gate.subject == "totals"
    assert (await give(service, session, "approve")).gate.subject == "named"


async def test_a_correction_keeps_binding_later_drafts(tmp_path):
    limited = ONE_STEP + " LIMIT 1"
    service = make_service(tmp_path, CLEAR, ONE_STEP, limited, limited.replace("SUM", "MAX"))
    session = await accept(service, await begin(service), until="F5")
    approved = decisions(session)
    session = await give(service, session, control="freetext", text="Only the first")
    assert decisions(session) == approved
    assert any("LIMIT 1" in change.text for change in session.card.sql_changes)
    await give(service, session, control="freetext", text="The dearest book instead")
    assert "Only the first" in service.services.model.prompts[-1]


async def test_a_rejected_proposal_is_not_offered_again(tmp_path):
    service = make_service(tmp_path, CLEAR, ONE_STEP, ONE_STEP, ONE_STEP)
    session = await give(service, await accept(service, await begin(service), until="F4"), "reject")
    assert session.gate.kind == "error"
    assert "nothing new" in session.gate.reason
    assert session.card.can_edit_sql
    await service.edit_sql(session.id, THREE_STEPS, ME)
    assert (await service.advance(session.id)).gate.kind == "phase"


async def test_going_back_voids_later_decisions_and_keeps_the_draft(tmp_path):
    service = make_service(tmp_path, CLEAR, ONE_STEP)
    session = await accept(service, await begin(service), until="datamart")
    session = await give(service, session, control="back")
    assert [option.id for option in session.gate.options] == [
        *(f"F{n}" for n in (1, 3, 4, 5, 7, 8)),
        "cancel",
    ]
    session = await give(service, session, "F1")
    assert (session.phase, session.result) == ("F1", None)
    session = await accept(service, session)
    assert decisions(session).count(("sql_approved", "F7")) == 2
    assert len(service.services.model.requests) == 1


async def test_another_meaning_after_going_back_redrafts(tmp_path):
    service = make_service(tmp_path, DOUBT, ONE_STEP, STARS)
    session = await accept(service, await begin(service), until="F4")
    session = await give(service, await give(service, session, control="back"), "F1")
    session = await accept(service, await give(service, session, "r2"), until="F4")
    assert "stars" in session.sql
    assert "refers to book.price" not in service.services.model.prompts[-1]


async def test_exit_and_resume_keep_the_gate(tmp_path):
    service = make_service(tmp_path)
    session = await begin(service, sql=ONE_STEP)
    closed = await give(service, session, control="exit")
    assert (closed.status, closed.manifest.status, closed.gate) == ("closed", "closed", None)
    with pytest.raises(InputError, match="closed"):
        await give(service, session, "approve")
    assert (await service.resume(session.id, ME)).gate == session.gate


@pytest.mark.parametrize(
    "failure", [ModelError("The model is down."), UnusableReply("No JSON."), KeyError()]
)
async def test_a_failing_model_leaves_retry(tmp_path, failure):
    service = make_service(tmp_path, failure, CLEAR)
    session = await begin(service)
    assert (session.gate.kind, session.notices) == ("error", [session.gate.reason])
    assert (await give(service, session, "retry")).gate.kind == "phase"


async def test_going_back_leads_out_when_the_model_cannot_take_a_correction(tmp_path):
    service = make_service(tmp_path, ModelError("The model is down."))
    session = await give(service, await begin(service, sql=ONE_STEP), control="freetext", text="Hm")
    session = await give(service, await give(service, session, control="back"), "F4")
    assert (await accept(service, session)).result.rows == ROWS


async def test_errors_go_back_to_the_model_a_bounded_number_of_times(tmp_path):
    service = make_service(
        tmp_path, CLEAR, *["SELECT zzzqq FROM book"] * 4, "DROP TABLE book", ONE_STEP
    )
    session = await accept(service, await begin(service), until="error")
    assert "zzzqq" in session.gate.reason
    assert "zzzqq" in service.services.model.requests[-1].turns[-1].text
    assert (await give(service, session, "retry")).gate.subject == "F4"


async def test_a_warning_goes_to_the_model_before_a_person_sees_it(tmp_path):
    service = make_service(tmp_path, CLEAR, FANNED_OUT, "SELECT SUM(price) AS total FROM book")
    session = await accept(service, await begin(service))
    assert (session.findings, session.result.rows) == ((), ((37,),))


async def test_an_approval_records_the_warnings_shown_with_it(tmp_path):
    service = make_service(tmp_path)
    session = await accept(service, await begin(service, sql=FANNED_OUT))
    assert [w["kind"] for w in session.state.sql_approval.data["warnings"]] == ["fan_out"]
    assert "fan_out" in (session.directory / "validation_report.md").read_text()


async def test_a_fix_is_one_tap_and_needs_no_model(tmp_path):
    service = make_service(tmp_path)
    session = await begin(service, sql="SELECT title FROM book WHERE title = 'fog'")
    session = await accept(service, await give(service, session, "fix1"))
    assert session.result.rows == (("Fog",),)


async def test_nothing_runs_before_approval_where_the_policy_says_so(tmp_path):
    service = make_service(tmp_path, database={"preview": "after_approval"})
    steps = f"WITH all_of_it AS ({FANNED_OUT}) SELECT total FROM all_of_it"
    session = await accept(service, await begin(service, sql=steps), until="sql")
    audit = (service.workspace.paths.artifacts / "audit.jsonl").read_text().splitlines()
    assert {e["purpose"] for e in map(json.loads, audit) if e.get("session")} == {"plan"}
    session = await give(service, session, "approve")
    assert [finding.kind for finding in session.card.findings] == ["fan_out"]


async def test_changing_tables_is_a_correction(tmp_path):
    service = make_service(tmp_path, CLEAR, ONE_STEP, "SELECT SUM(price) AS total FROM book")
    session = await give(service, await accept(service, await begin(service), until="F4"), "tables")
    assert (session.gate.widget, session.gate.kind) == ("multiselect", "tables")
    book = next(option.id for option in session.gate.options if option.label == "book")
    session = await give(service, session, book)
    linking = json.loads((session.directory / "schema_linking.json").read_text())
    assert [table["name"] for table in linking["tables"]] == ["book"]


@pytest.mark.parametrize("route", ["full", "express"])
async def test_an_unanswerable_question_is_declined_only_if_a_person_agrees(tmp_path, route):
    no = {"answerable": False, "missing": "weather", "nearest_question": "How many books?"}
    service = make_service(tmp_path, no, no, no, review={"route": route})
    session = await begin(service, "What is the weather like?")
    assert "How many books?" in session.card.lead
    assert (await give(service, session, "approve")).status == "declined"
    overruled = await give(service, await begin(service, "What is the weather like?"), "reject")
    assert overruled.card.lead == "What is the weather like?"


async def test_a_follow_up_inherits_meanings_and_sql(tmp_path):
    service = make_service(tmp_path, DOUBT, ONE_STEP)
    first = await accept(service, await begin(service))
    service.services.model.queue(DOUBT, {"question": "What does each title cost?"}, THREE_STEPS)
    session = await begin(service, "Now the cost by title", follows=first.id)
    assert session.gate.kind == "phase", "what was settled is not asked again"
    await accept(service, session, until="F4")
    assert first.sql.strip() in service.services.model.prompts[-1]
    assert '"cost" refers to book.price' in service.services.model.prompts[-1]


@pytest.mark.parametrize(
    ("question", "declined"),
    [
        ("How many books have a `price` over 9?", False),
        ("How many books are in `Crime`?", False),
        ("What is the mean of `book.weight`?", True),
        ("Will it rain in Paris?", True),
    ],
)
async def test_a_small_model_leaves_f1_to_code(tmp_path, question, declined):
    service = make_service(tmp_path)
    service.services.model.small = True
    session = await give(service, await begin(service, question), "approve")
    assert (session.status == "declined") is declined


async def test_a_model_that_ignores_the_chosen_tables_is_pointed_out(tmp_path):
    service = make_service(tmp_path, CLEAR, ONE_STEP, THREE_STEPS, THREE_STEPS)
    session = await give(service, await accept(service, await begin(service), until="F4"), "tables")
    book = next(option.id for option in session.gate.options if option.label == "book")
    assert (
        "did not keep to the chosen tables: book" in (await give(service, session, book)).notices[0]
    )


async def test_a_correction_can_take_a_period_away(tmp_path):
    service = make_service(tmp_path, CLEAR, {"question": QUESTION}, ONE_STEP)
    session = await begin(service, "What did the books of each genre cost last month?")
    session = await accept(service, session, until="F3")
    assert "“last month” is" in (session.directory / "question.md").read_text()
    session = await give(service, session, control="freetext", text="Over all time")
    await accept(service, session, until="F4")
    assert "“last month” is" not in (session.directory / "question.md").read_text()
    assert "- Over all time" in service.services.model.prompts[-1]


@pytest.mark.parametrize(("second", "kinds"), [(ONE_STEP, []), (STARS, ["meaning_ignored"])])
async def test_a_draft_that_ignores_an_agreed_meaning_is_sent_back(tmp_path, second, kinds):
    service = make_service(tmp_path, DOUBT, STARS, second)
    session = await accept(service, await begin(service), until="F4")
    assert "book.price" in service.services.model.requests[-1].turns[-1].text
    assert [finding.kind for finding in session.card.findings] == kinds


async def test_an_approval_that_covers_an_older_wording_outlasts_the_same_sql(
    tmp_path, monkeypatch
):
    service = make_service(tmp_path)
    with monkeypatch.context() as older:
        older.setattr("bot.phases.f5_synthesis.fingerprint", lambda query: "a" * 64)
        session = await accept(service, await begin(service, sql=ONE_STEP), until="sql")
    await service.edit_sql(session.id, ONE_STEP, ME)
    assert (await service.advance(session.id)).gate.kind == "sql"
    await service.edit_sql(session.id, ONE_STEP.replace("SUM", "MAX"), ME)
    assert (await service.advance(session.id)).phase == "F5"
