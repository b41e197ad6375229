"""An approval covers one meaning, one set of dates and one definition of each view."""

from datetime import timedelta

import pytest

from bot.errors import InputError
from bot.review.verified import drafted_on
from bot.workflow.answer_status import result_standing
from bot.workflow.permissions import Actor
from tests.support.reviews import ME, accept, decisions, give

BOB = Actor("U0BOB")
FREIGHT = "What does the freight weigh?", "SELECT SUM(weight) AS weight FROM freight"
SCANNED = (
    "What is the total weight of scanned parcels?",
    "SELECT SUM(p.weight) AS weight FROM parcel p JOIN scan s ON s.parcel_id = p.id",
)
REDEFINITIONS = {
    "named": "DROP VIEW freight; CREATE VIEW freight AS SELECT * FROM bulky WHERE weight > 35",
    "nested": "DROP VIEW bulky; CREATE VIEW bulky AS SELECT id, weight FROM parcel WHERE id = 3",
    "table": "DROP VIEW freight; CREATE TABLE freight AS SELECT 3 AS id, 40 AS weight",
}


async def examples(shop, question):
    session = await shop.go_on(await shop.ask(question, BOB), until="datamart", actor=BOB)
    return [choice for choice in session.state.facts("recall").choices if choice.example]


@pytest.mark.parametrize("change", REDEFINITIONS)
async def test_a_redefined_view_is_not_repeated_nor_run_from_a_waiting_card(depot, change):
    assert (await depot.settle(*FREIGHT)).result.rows == ((70,),)
    depot.alter("CREATE VIEW unrelated AS SELECT 1 AS one")
    assert (await accept(depot.service, await depot.ask(FREIGHT[0]))).state.repeating
    waiting = await depot.ask(FREIGHT[0])
    depot.alter(REDEFINITIONS[change])
    assert (await depot.ask(FREIGHT[0])).gate.kind != "repeat"
    session = await give(depot.service, waiting, "approve")
    assert (session.phase, session.result, session.state.sql_approval) == ("F4", None, None)
    assert "definition of freight has changed" in " ".join(session.notices)
    session = await accept(depot.service, session)
    assert (session.result.rows, session.state.repeating) == (((40,),), None)


@pytest.mark.parametrize("route", ["full", "express"])
async def test_an_open_session_asks_again_when_its_view_is_redefined(depot, route):
    depot.configure(review={"route": route})
    session = await depot.ask(FREIGHT[0], sql=FREIGHT[1])
    session = await accept(depot.service, session, "sql" if route == "full" else "express")
    depot.alter(REDEFINITIONS["nested"])
    session = await give(depot.service, session, "approve")
    assert (session.phase, session.result, session.gate.kind == "error") == ("F4", None, False)
    assert (await accept(depot.service, session)).result.rows == ((40,),)
    assert await depot.service.verify(session.id) == []


async def test_no_datamart_is_built_over_a_view_that_changed_after_the_result(depot):
    session = await accept(depot.service, await depot.ask(FREIGHT[0], sql=FREIGHT[1]), "datamart")
    depot.alter(REDEFINITIONS["named"])
    session = await give(depot.service, session, "build")
    assert (session.phase, "build" in session.state.proposals) == ("F4", False)
    assert result_standing(session.state) == "replaced"


async def test_a_repeat_shows_and_carries_the_warning_and_the_query_is_no_example(depot):
    first = await depot.settle(*SCANNED)
    [warning] = first.result.warnings
    offer = await depot.ask(SCANNED[0])
    assert warning in [item for part in offer.card.parts for item in getattr(part, "items", ())]
    assert (await accept(depot.service, offer)).result.warnings == (warning,)
    assert await examples(depot, "Total weight of the scanned parcels") == []
    await depot.service.delete(first.id, ME)
    assert await examples(depot, "The total weight of scanned parcels, all in all") == []


async def test_a_repeat_carries_a_warning_that_no_check_could_find_again(shop):
    first = await shop.settle(sql=shop.SQL.replace("net_", "gross_"))
    [warning] = first.result.warnings
    assert "was agreed, but the query uses order gross revenue instead" in warning
    repeat = await accept(shop.service, await shop.ask())
    assert repeat.state.repeating and repeat.result.warnings == (warning,)


@pytest.mark.parametrize("kind", ["meaning", "filter", "note"])
async def test_no_repeat_rests_on_a_retired_memory(shop, kind):
    await shop.memories.add("Revenue last month never counts test orders", ME)
    first = await shop.settle()
    assert first.state.remembered
    waiting = await shop.ask()
    assert waiting.gate.kind == "repeat"
    await shop.memories.retire(shop.one(kind).id, ME)
    assert (await shop.ask()).gate.kind != "repeat"
    with pytest.raises(InputError, match="withdrawn"):
        await give(shop.service, waiting, "approve")


async def corrected(shop, how):
    narrower = shop.SQL + " AND net_revenue > 15"
    session = await shop.ask()
    if how != "clarification":
        session = await shop.go_on(session, until="datamart" if how == "edit" else how)
    shop.model.sql = narrower
    if how == "edit":
        await shop.service.edit_sql(session.id, narrower, ME)
        session = await shop.service.advance(session.id)
    else:
        session = await give(shop.service, session, control="freetext", text="Only big orders")
    return await shop.go_on(session, narrower)


@pytest.mark.parametrize("how", ["clarification", "F1", "F4", "datamart", "edit"])
async def test_a_correction_is_nobodys_one_click_answer_to_the_plain_question(shop, how):
    assert (await corrected(shop, how)).result.rows == ((20,),)
    assert (await shop.ask(actor=BOB)).gate.kind != "repeat"
    assert not any(example.recommended for example in await examples(shop, shop.QUESTION))


async def test_the_plain_answer_is_still_repeated_and_an_admin_can_prefer_the_corrected(shop):
    await shop.settle()
    shop.now += timedelta(hours=1)
    session = await give(shop.service, await shop.ask(), control="freetext", text="Only big orders")
    session = await shop.go_on(session, shop.SQL + " AND net_revenue > 15")
    assert (await accept(shop.service, await shop.ask())).result.rows == ((30,),)
    [memory] = [m for m in shop.store.read().memories if m.source.corrected]
    await shop.memories.certify(memory.id, ME)
    repeat = await accept(shop.service, await shop.ask())
    assert (repeat.state.repeating.session, repeat.result.rows) == (session.id, ((20,),))


async def test_a_result_is_replaced_by_going_back_and_stays_so(shop):
    session = await shop.go_on(await shop.ask(), until="datamart")
    [posted] = [m.seq for m in shop.repository.messages(session) if m.kind == "result"]
    assert session.cautions(posted) == []
    session = await shop.service.back(session.id, "F4", ME)
    assert "was replaced" in session.cautions(posted)[0]
    session = await accept(shop.service, await shop.service.advance(session.id))
    assert "was replaced" in session.cautions(posted)[0]
    assert session.cautions() == []


async def test_a_card_tapped_after_the_month_turned_follows_the_period(shop):
    await shop.settle()
    offer = await shop.ask()
    shop.now += timedelta(days=25)
    session = await give(shop.service, offer, "approve")
    assert (session.status, session.result.rows) == ("finalized", ((7,),))
    assert "2026-01-01 to 2026-02-01" in session.state.sql_approval.detail
    assert "calendar has moved" in " ".join(session.notices)
    assert drafted_on(session, shop.service.workspace) == shop.now.date()
    assert await shop.service.verify(session.id) == []


@pytest.mark.parametrize("choice", ["approve", "reject"])
async def test_where_dates_cannot_follow_the_person_chooses(shop, choice):
    sql = shop.SQL.replace("'2026-02-01'", "DATE('2026-01-15', '+17 days')")
    await shop.settle(sql=sql)
    offer, then = await shop.ask(), shop.now.date()
    shop.now += timedelta(days=25)
    asked = await give(shop.service, offer, "approve")
    assert (asked.gate.kind, decisions(asked), asked.result) == ("repeat", [], None)
    assert [(o.label, o.recommended) for o in asked.card.options] == [
        ("Run it with its old dates", False),
        ("Review it afresh", True),
    ]
    session = await give(shop.service, asked, choice)
    if choice == "approve":
        assert session.result.rows == ((30,),)
        assert drafted_on(session, shop.service.workspace) == then
    else:
        assert session.gate.kind == "memory"
