"""The quick route, and switching assumptions on every route."""

import pytest

from bot.errors import InputError
from bot.model.types import ModelError
from bot.review.json_forms import session_json
from bot.review.session_service import SessionService
from bot.workflow.answers import StaleAnswer
from bot.workflow.gates import GateAnswer
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.drafts import WHICH_ORDERS, WHICH_REVENUE, draft
from tests.support.models import ScriptedModel
from tests.support.orders import Shop
from tests.support.reviews import ME, ONE_STEP, THREE_STEPS, accept, begin, decisions, give
from tests.support.reviews import make_service as bookshop_service
from tests.support.terminal import tht

ADA, BOB = Actor("U0ADA"), Actor("U0BOB")
HELD = {"preview": "after_approval"}
QUICK, QUESTION, SQL = {"route": "quick"}, Shop.QUESTION, Shop.SQL
NET, GROSS = (reading["label"] for reading in WHICH_REVENUE["readings"])
LEFT_OUT, COUNTED = (reading["label"] for reading in WHICH_ORDERS["readings"])
MULTIPLIED = "SELECT SUM(b.price) AS total FROM book b JOIN review r ON r.book_id = b.id"


async def ask(shop, *replies, actor=ME, question=QUESTION, review=QUICK, **keys):
    shop.model = ScriptedModel(*(replies or [draft(WHICH_REVENUE, WHICH_ORDERS)]))
    shop.configure(review=review, **keys)
    return await begin(shop.service, question, actor)


def figures(session):
    listed = session_json(session)["assumptions"]
    return {r["label"]: (r["figure"], r["chosen"]) for one in listed for r in one["readings"]}


def option_for(session, label):
    [found] = [r.option for one in session.assumptions for r in one.readings if r.label == label]
    return found


def approvals(session):
    return [record for record in session.records if record.type.endswith("_approved")]


async def test_one_approval_records_what_full_does_and_finishes(shop, tmp_path):
    card = await ask(shop)
    assert (card.gate.kind, card.phase, decisions(card)) == ("quick", "F1", [])
    assert "30" in card.card.lead and card.card.document == "sql_final.sql"
    assert figures(card) == {
        NET: (30, True),
        GROSS: (37, False),
        LEFT_OUT: (30, True),
        COUNTED: (120, False),
    }
    done = await give(shop.service, card, "approve")
    assert (done.status, done.result.rows, shop.kinds()) == ("finalized", ((30,),), ["query"])
    assert len(shop.model.requests) == 1

    full = await ask(shop, review={"route": "full"}, name="other")
    assert decisions(await accept(shop.service, full)) == decisions(done)


async def test_a_switch_opens_a_new_gate_and_only_it_is_remembered(shop):
    old = await ask(shop)
    new = await give(shop.service, old, option_for(old, GROSS))
    assert new.gate.kind == "quick" and "gross_revenue" in new.sql
    assert (figures(new)[GROSS], figures(new)[COUNTED]) == ((37, True), (136, False))
    change = new.card.changes[0]
    assert (change.was, change.text) == (f"{NET} (€30)", f"{GROSS} (€37)")
    with pytest.raises(StaleAnswer):
        await shop.service.answer(old.id, GateAnswer(old.gate.id, ("approve",)), ME)
    done = await give(shop.service, new, "approve")
    assert (done.result.rows, len(shop.model.requests)) == (((37,),), 1)
    assert shop.kinds() == ["meaning", "query"] and shop.one("meaning").text == GROSS


@pytest.mark.parametrize(("route", "at"), [("full", "sql"), ("express", "datamart")])
async def test_a_later_gate_of_any_route_switches_a_meaning(shop, route, at):
    session = await accept(shop.service, await ask(shop, review={"route": route}), until=at)
    session = await give(shop.service, session, option_for(session, COUNTED))
    assert (session.phase, session.result) == ("F1", None)
    done = await accept(shop.service, session)
    assert done.result.rows == ((120,),)
    assert [one.text for one in done.assumptions] == [NET, COUNTED]


@pytest.mark.parametrize("labelled", [True, False], ids=["label", "alias"])
async def test_the_answer_drops_the_name_of_the_reading_that_was_left(shop, labelled):
    labels = [{"name": "net_total", "label": "Net revenue", "unit": "EUR"}] * labelled
    sql = SQL.replace("AS revenue", "AS net_total")
    session = await ask(shop, draft(WHICH_REVENUE, sql=sql, labels=labels, title="Net revenue"))
    assert session.card.lead.startswith("Net") and session.manifest.name == "Net revenue"
    session = await give(shop.service, session, option_for(session, GROSS))
    assert session.card.lead.startswith("Revenue in" if labelled else "Total in")
    assert session.manifest.name == "Revenue"


async def test_picking_the_reading_that_holds_makes_it_a_decision(shop):
    session = await ask(shop)
    session = await give(shop.service, session, option_for(session, NET))
    assert (session.gate.kind, session.card.changes) == ("quick", ())
    await give(shop.service, session, "approve")
    assert shop.one("meaning").text == NET


async def test_expand_asks_what_was_only_assumed(shop):
    session = await ask(shop)
    session = await give(shop.service, session, option_for(session, GROSS))
    session = await give(shop.service, session, "expand")
    assert [option.label for option in session.card.options] == [LEFT_OUT, COUNTED]
    done = await accept(shop.service, session)
    assert (done.result.rows, shop.kinds()) == (((37,),), ["filter", "meaning", "query"])


async def test_a_word_without_a_likely_reading_is_asked_first(shop):
    session = await ask(shop, draft({**WHICH_REVENUE, "must_ask": True}, WHICH_ORDERS))
    assert session.gate.kind == "clarification"
    session = await give(shop.service, session, "r2")
    assert (session.gate.kind, figures(session)[GROSS]) == ("quick", (37, True))
    picker = await give(shop.service, session, control="back")
    assert [(o.id, o.label) for o in picker.card.options[:-1]] == [
        ("F1", "What the words mean"),
        ("F4", "The answer"),
    ]
    assert (await give(shop.service, picker, "F1")).gate.kind == "clarification"


async def test_going_back_undoes_the_switches(shop):
    session = await ask(shop)
    session = await give(shop.service, session, option_for(session, GROSS))
    picker = await give(shop.service, session, control="back")
    assert [option.id for option in picker.gate.options] == ["F1", "cancel"]
    session = await give(shop.service, picker, "F1")
    assert figures(session)[NET] == (30, True) and "net_revenue" in session.sql


async def test_a_correction_can_change_an_assumption(shop):
    gross = {"term": "revenue", "readings": [{"label": GROSS, "columns": ["orders.gross_revenue"]}]}
    gross["readings"].append(
        {**WHICH_REVENUE["readings"][0], "edits": [{"old": "gross_revenue", "new": "net_revenue"}]}
    )
    session = await ask(shop, draft(WHICH_REVENUE), draft(gross, sql=SQL.replace("net_", "gross_")))
    session = await give(shop.service, session, control="freetext", text="Before discounts")
    assert figures(session) == {GROSS: (37, True), NET: (30, False)}
    assert "30" in session.card.changes[0].was and "37" in session.card.changes[0].text


async def test_an_applied_memory_is_listed_and_can_be_taken_off(shop):
    await shop.service.remember("Revenue means what was sent", ME)
    session = await ask(shop, draft(), draft(sql=SQL.replace("status <> 'cancelled' AND ", "")))
    [listed] = session.card.assumptions
    assert (listed.kind, listed.text) == ("memory", "Revenue means what was sent")
    assert "what was sent" in shop.model.prompts[0]
    session = await give(shop.service, session, "memory1-off")
    assert "what was sent" not in shop.model.prompts[-1]
    assert session_json(session)["assumptions"] == []
    done = await give(shop.service, session, "approve")
    assert done.status == "finalized" and "memory_applied" not in dict(decisions(done))


async def test_stale_and_conflicting_memories_wait_to_be_asked_for(shop):
    shop.alter("ALTER TABLE orders ADD COLUMN old_total INTEGER")
    for text in ("Takings means orders.net_revenue", "Takings means orders.gross_revenue"):
        await shop.service.remember(text, ME)
    await shop.service.remember("Last month means orders.old_total", ME)
    shop.alter("ALTER TABLE orders DROP COLUMN old_total")
    session = await ask(shop, draft(), draft(), question="What were the takings last month?")
    assert [one.kind for one in session.card.assumptions] == ["unused_memory"] * 3
    assert "akings means" not in shop.model.prompts[0] and "old_total" not in shop.model.prompts[0]
    [net] = [one for one in session.card.assumptions if "net_revenue" in one.text]
    session = await give(shop.service, session, net.others[0].option)
    done = await give(shop.service, session, "approve")
    assert [r.detail for r in done.records if r.type == "memory_applied"] == [net.text]


@pytest.mark.parametrize(
    "keys",
    [{"slack": {"reviewers": [BOB.id]}}, {"review": {**QUICK, "four_eyes": True}}],
    ids=["reviewers", "four eyes"],
)
async def test_the_asker_switches_and_someone_else_approves(shop, keys):
    session = await ask(shop, actor=ADA, **keys)
    with pytest.raises(PermissionDenied):
        await give(shop.service, session, "approve", actor=ADA)
    switched = await give(shop.service, session, option_for(session, GROSS), actor=ADA)
    with pytest.raises(StaleAnswer):
        await give(shop.service, session, "approve", actor=BOB)
    done = await give(shop.service, switched, "approve", actor=BOB)
    assert (done.status, {r.actor for r in approvals(done)}) == ("finalized", {BOB.id})
    assert shop.one("meaning").approved.by == ADA.id


async def test_where_nothing_may_run_the_card_has_no_figure(shop):
    session = await ask(shop, database=HELD)
    assert session.card.lead == "" and {figure for figure, _ in figures(session).values()} == {None}
    done = await give(shop.service, session, "approve")
    assert (done.status, done.result.rows) == ("finalized", ((30,),))


@pytest.mark.parametrize("way", ["approve", "fix1"])
async def test_a_warning_that_comes_with_the_result_opens_one_more_gate(tmp_path, way):
    service = bookshop_service(tmp_path, review=QUICK, database=HELD)
    session = await give(service, await begin(service, sql=MULTIPLIED), "approve")
    assert (session.gate.kind, session.phase, session.card.primary) == ("phase", "F7", ("fix1",))
    [warning] = session.warnings
    session = await give(service, session, way)
    if way == "fix1":
        assert (session.gate.kind, session.result) == ("quick", None)
        session = await give(service, session, "approve")
        assert (session.result.rows, session.warnings) == (((37,),), ())
    else:
        assert approvals(session)[-1].data["warnings"][0]["message"] == warning
    assert session.status == "finalized"


async def test_a_warning_on_the_card_is_not_asked_about_again(tmp_path):
    service = bookshop_service(tmp_path, review=QUICK)
    session = await begin(service, sql=MULTIPLIED)
    assert session.card.primary == ("fix1",)
    assert (await give(service, session, "approve")).status == "finalized"


async def test_edited_sql_is_what_the_card_shows_and_approves(shop):
    session = await ask(shop)
    await shop.service.edit_sql(session.id, "SELECT COUNT(*) AS n FROM orders", ME)
    session = await shop.service.advance(session.id)
    assert (session.gate.kind, session.assumptions) == ("quick", ())
    assert (await give(shop.service, session, "approve")).result.rows == ((6,),)


async def test_a_declined_question_and_a_failure_are_no_dead_ends(shop):
    declined = {"cannot_answer": "There is no weather here."}
    session = await ask(shop, declined, ModelError("Down."), draft())
    assert [option.label for option in session.card.options] == ["Agree and end", "Try anyway"]
    session = await give(shop.service, session, "reject")
    session = await give(shop.service, session, "retry")
    assert (await give(shop.service, session, "approve")).status == "finalized"
    session = await ask(shop, declined, question="Will it rain?")
    assert (await give(shop.service, session, "approve")).status == "declined"


async def test_a_repeat_takes_one_tap_too(shop):
    await give(shop.service, await ask(shop), "approve")
    again = await begin(shop.service, QUESTION)
    assert again.gate.kind == "repeat"
    assert (await give(shop.service, again, "approve")).result.rows == ((30,),)


async def test_a_small_model_s_question_gets_one_card(shop):
    shop.model.small, shop.model.sql = True, SQL
    shop.configure(review={**QUICK, "second_draft": False})
    session = await shop.ask()
    assert session.gate.kind == "quick" and len(session.assumptions) == 2
    assert (await give(shop.service, session, "approve")).result.rows == ((30,),)


async def test_the_figure_of_a_reading_goes_once_its_column_is_hidden(shop):
    session = await ask(shop)
    shop.configure(review=QUICK, database={"hidden_columns": ["orders.gross_revenue"]})
    shown = figures(await shop.service.read(session.id))
    assert (shown[NET][0], shown[GROSS][0]) == (30, None)


async def test_a_datamart_is_built_in_a_linked_session_under_the_same_approval(tmp_path):
    service = bookshop_service(tmp_path, review=QUICK, slack={"reviewers": [BOB.id]})
    source = await begin(service, actor=ADA, sql=THREE_STEPS)
    with pytest.raises(InputError, match="Finish this review first"):
        await service.start_datamart(source.id, ADA)
    source = await give(service, source, "approve", actor=BOB)
    linked = await service.advance((await service.start_datamart(source.id, ADA)).id)
    assert (linked.manifest.follows, linked.phase, linked.gate.shows) == (source.id, "F8", "build")
    assert (linked.sql, linked.state.approver) == (source.sql, BOB.id)
    assert (await service.start_datamart(source.id, BOB)).id == linked.id
    with pytest.raises(PermissionDenied):
        await give(service, linked, "approve", actor=ADA)
    assert (await give(service, linked, "approve", actor=BOB)).status == "finalized"
    await service.retract(source.id, BOB)
    assert (await service.read(linked.id)).state.retracted


async def test_a_datamart_needs_a_new_approval_if_the_rules_have_tightened(tmp_path):
    service = bookshop_service(tmp_path, review=QUICK)
    source = await begin(service, actor=ADA, sql=ONE_STEP)
    await give(service, source, "approve", actor=ADA)
    service = bookshop_service(tmp_path, review=QUICK, slack={"reviewers": [BOB.id]})
    linked = await service.advance((await service.start_datamart(source.id, ADA)).id)
    assert (linked.gate.kind, linked.card.waits_for, linked.result) == ("express", (BOB.id,), None)


async def test_the_terminal_lists_the_switches_and_takes_one(shop, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    session = await ask(shop, question="What was the revenue in January 2026?")
    config = ("-c", shop.home / "workspaces" / "test.yaml")
    assert f"switch1-r2  {GROSS} → €37" in tht("session", "show", session.id, *config).out
    light = SessionService(shop.service.workspace)
    await light.answer(session.id, GateAnswer(session.gate.id, ("switch1-r2",)), ME)
    await shop.service.advance(session.id)
    said = tht("ask", "--session", session.id, *config, stdin="d\nswitch2-r2\n1\n").out
    assert "Looked for and not found" in said
    assert (await light.read(session.id)).result.rows == ((136,),)


async def test_a_certified_memory_with_a_rival_is_not_applied_unasked(shop):
    for text in ("Revenue means orders.net_revenue", "Revenue means orders.gross_revenue"):
        added = await shop.service.remember(text, ME)
    await shop.memories.certify(added.memory.id, ME)
    session = await ask(shop, draft())
    assert [one.kind for one in session.card.assumptions] == ["unused_memory"] * 2
    assert "The team has decided" not in shop.model.requests[0].turns[0].text
    asked = await ask(shop, draft(WHICH_REVENUE))
    assert asked.gate.kind == "clarification"
    assert ["certified" in o.detail for o in asked.card.options if o.recommended] == [True]


async def test_an_assumption_about_a_word_that_was_not_said_is_switched_like_any_other(shop):
    session = await ask(shop, draft(WHICH_REVENUE, {**WHICH_ORDERS, "term": "orders"}))
    assert [one.kind for one in session.card.assumptions] == ["reading"] * 2
    session = await give(shop.service, session, option_for(session, COUNTED))
    assert (figures(session)[COUNTED], figures(session)[GROSS]) == ((120, True), (136, False))


@pytest.mark.parametrize("picked", [GROSS, COUNTED])
async def test_a_chosen_reading_keeps_its_figures_after_a_correction(shop, picked):
    session = await ask(shop, draft(WHICH_REVENUE if picked == GROSS else WHICH_ORDERS))
    session = await give(shop.service, session, option_for(session, picked))
    shop.model.queue(draft(sql=session.sql.replace("SUM(", "2 * SUM(")))
    session = await give(shop.service, session, control="freetext", text="Double it")
    other, figure = (NET, 74) if picked == GROSS else (LEFT_OUT, 240)
    assert figures(session) == {picked: (figure, True), other: (60, False)}
    session = await give(shop.service, session, option_for(session, other))
    assert "60" in session.card.lead and len(shop.model.requests) == 2


@pytest.mark.parametrize(
    ("label", "after"),
    [
        ("Revenue excluding cancelled orders", "Revenue in"),
        ("Non-cancelled revenue", "Revenue in"),
        ("Completed revenue", "Revenue in"),
        ("Total completed revenue", "Total revenue in"),
        ("Net revenue", "Net revenue in"),
    ],
)
async def test_a_label_is_still_true_after_other_rows_are_counted(shop, label, after):
    labels = [{"name": "revenue", "label": label, "unit": "EUR"}]
    counted = {**WHICH_ORDERS["readings"][1], "label": "Cancelled orders count"}
    assumed = {**WHICH_ORDERS, "readings": [WHICH_ORDERS["readings"][0], counted]}
    session = await ask(shop, draft(assumed, labels=labels))
    session = await give(shop.service, session, option_for(session, counted["label"]))
    assert session.card.lead.startswith(after)


async def test_going_back_offers_a_reviewer_only_the_cards_that_were_theirs(shop):
    asked = draft({**WHICH_REVENUE, "must_ask": True})
    session = await ask(shop, asked, actor=ADA, slack={"reviewers": [BOB.id]})
    session = await give(shop.service, session, "r1", actor=ADA)
    for actor, labels in ((BOB, ["The answer"]), (ADA, ["What the words mean", "The answer"])):
        picker = await give(shop.service, session, control="back", actor=actor)
        assert [option.label for option in picker.card.options[:-1]] == labels
        session = await give(shop.service, picker, "cancel", actor=actor)


async def test_the_restated_question_drops_a_reading_that_was_left(shop):
    restated = "What was our net revenue last month?"
    session = await ask(
        shop, draft(WHICH_REVENUE, restated=restated), question="What was our revenue last month?"
    )
    assert session.state.facts("rewrite").question == restated
    session = await give(shop.service, session, option_for(session, GROSS))
    assert "37" in session.card.lead and "net" not in session.state.facts("rewrite").question
