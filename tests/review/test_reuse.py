from datetime import timedelta

import pytest

from bot.errors import InputError
from bot.review.retract import retract
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.reviews import ME, accept, begin, decisions, give

ADA, BOB, CY = Actor("U0ADA"), Actor("U0BOB"), Actor("U0CYY")
REVIEWED = {"slack": {"reviewers": [CY.id]}, "review": {"four_eyes": True}}


async def test_one_approval_by_the_asker_gives_fresh_rows_and_cites_the_reviewer(shop):
    shop.configure(**REVIEWED)
    first = await shop.go_on(await shop.ask(actor=ADA), actor=CY)
    shop.alter("UPDATE orders SET net_revenue = 11 WHERE id = 1")
    shop.model.requests.clear()
    offer = await shop.ask(shop.QUESTION.lower(), BOB)
    assert (offer.card.widget, offer.card.kind, offer.phase) == ("confirm", "repeat", "F1")
    assert [option.id for option in offer.card.options] == ["approve", "reject"]
    assert (offer.card.waits_for, decisions(offer), offer.result) == ((BOB.id,), [], None)
    session = await give(shop.service, offer, "approve", actor=BOB)
    assert (session.status, session.result.rows) == ("finalized", ((31,),))
    assert (session.result.approved_by, session.sql) == (CY.id, first.sql)
    assert shop.model.requests == []
    cited, original = session.state.sql_approval.data["repeats"], first.state.sql_approval
    assert (cited["session"], cited["record_hash"]) == (first.id, original.hash)
    skips = [(r.subject, r.detail) for r in session.records if r.type == "phase_skipped"]
    assert skips == [(f"F{n}", "repeat") for n in range(1, 9)]
    assert await shop.service.verify(session.id) == []
    assert shop.kinds() == ["filter", "meaning", "query"]


async def test_last_month_moves_with_the_calendar_and_card_and_ledger_say_so(shop):
    first = await shop.settle()
    shop.now += timedelta(days=25)
    offer = await shop.ask()
    assert "2026-01-01 became 2026-02-01" in str(offer.card.parts)
    await shop.service.add_decision(offer.id, ME, "sql_approved", "F7")
    session = await shop.service.advance(offer.id)
    assert (session.status, session.result.rows) == ("finalized", ((7,),))
    assert session.sql == first.sql.replace("-02-", "-03-").replace("-01-", "-02-")
    assert "only these dates moved: 2026-01-01 to 2026-02-01" in session.state.sql_approval.detail


async def test_no_repeat_for_a_near_match_own_sql_a_follow_up_or_an_edited_file(shop):
    first = await shop.settle()
    assert (await shop.ask("What was not the revenue last month?")).gate.kind != "repeat"
    assert (await begin(shop.service, shop.QUESTION, sql=shop.SQL)).gate.kind != "repeat"
    follow_up = await shop.service.start(shop.QUESTION, ME, follows=first.id)
    assert follow_up.gate is None
    file = shop.store.folder / f"{shop.one('query').id}.yaml"
    whole = file.read_text()
    file.write_text(whole.replace("SUM(net_", "SUM(gross_"))
    assert (await shop.ask()).gate.kind != "repeat"
    file.write_text(whole.replace("last month?", "ever?"))
    assert (await shop.ask("What was the revenue ever?")).gate.kind != "repeat"


@pytest.mark.parametrize("rule", REVIEWED)
async def test_a_self_approval_is_not_repeated_once_the_rules_ask_for_more(shop, rule):
    await shop.settle(actor=ADA)
    shop.configure(**{rule: REVIEWED[rule]})
    assert (await shop.ask(actor=ADA)).gate.kind != "repeat"


@pytest.mark.parametrize("how", [{"control": "freetext"}, {}], ids=["correct", "reject"])
async def test_turning_it_down_starts_an_ordinary_review_that_hears_the_reason(shop, how):
    await shop.settle()
    offer = await shop.ask()
    session = await give(shop.service, offer, "reject", text="Only big orders", **how)
    assert (session.gate.kind, decisions(session), session.sql) == ("memory", [], None)
    session = await shop.go_on(session, until="datamart")
    assert "Only big orders" in shop.model.prompts[-1]
    assert not session.state.repeating


async def test_the_offer_survives_the_controls(shop):
    await shop.settle()
    offer = await give(
        shop.service, await give(shop.service, await shop.ask(), control="back"), "cancel"
    )
    await give(shop.service, offer, control="exit")
    assert (await shop.service.resume(offer.id, ME)).gate.id == offer.gate.id
    assert offer.gate.kind == "repeat"


async def test_a_query_changed_after_a_failed_repeat_needs_a_reviewer(shop):
    shop.configure(**REVIEWED)
    await shop.go_on(await shop.ask(actor=ADA), actor=CY)
    offer = await shop.ask(actor=BOB)
    shop.alter("ALTER TABLE orders DROP COLUMN net_revenue")
    failed = await give(shop.service, offer, "approve", actor=BOB)
    assert failed.gate.kind == "error"
    await shop.service.edit_sql(offer.id, "SELECT SUM(gross_revenue) AS n FROM orders", BOB)
    session = await shop.service.advance(offer.id)
    assert (session.phase, session.result) == ("F4", None)
    with pytest.raises(PermissionDenied):
        await give(shop.service, session, "approve", actor=BOB)
    await shop.service.back(offer.id, "F2", BOB)
    assert (await shop.service.advance(offer.id)).phase == "F1"


async def test_a_retraction_withdraws_memories_repeats_and_waiting_offers(shop):
    first = await shop.settle(actor=ADA)
    repeat = await accept(shop.service, await shop.ask(actor=BOB), actor=BOB)
    waiting = await shop.ask(actor=BOB)
    with pytest.raises(PermissionDenied):
        retract(shop.repository, first.id, BOB)
    with pytest.raises(InputError, match="no answer"):
        retract(shop.repository, waiting.id, BOB)
    for _ in range(2):
        origin, copy = retract(shop.repository, first.id, ADA, "Refunds are missing").retracted
    assert [r.type for r in origin.records[-2:]] == ["session_finalized", "session_retracted"]
    assert (origin.status, origin.state.retracted.actor) == ("finalized", ADA.id)
    assert "Refunds are missing" in shop.repository.messages(origin)[-1].text
    assert copy.id == repeat.id
    assert "Refunds" not in copy.state.retracted.detail
    assert shop.kinds() == await shop.service.verify(first.id) == []
    with pytest.raises(InputError, match="withdrawn"):
        await give(shop.service, waiting, "approve", actor=BOB)
    with pytest.raises(InputError, match="retracted"):
        await shop.ask("And by day?", follows=first.id)
    assert (await shop.ask()).gate.kind == "clarification"


async def test_retracting_a_repeat_stops_its_query_being_offered(shop):
    await shop.settle()
    retract(shop.repository, (await accept(shop.service, await shop.ask())).id, ME)
    assert (await shop.ask()).gate.kind != "repeat"


async def test_an_answer_retracted_before_it_is_finished_stays_unfinished(shop):
    session = await shop.go_on(await shop.ask(), until="datamart")
    [session] = retract(shop.repository, session.id, ME).retracted
    assert session.gate is None
    with pytest.raises(InputError, match="retracted"):
        await shop.service.resume(session.id, ME)
    assert shop.kinds() == []
