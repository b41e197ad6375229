"""On the quick route, where a new draft also brings new assumptions."""

import pytest

from tests.support.drafts import GROSS, NET, WHICH_ORDERS, WHICH_REVENUE, draft
from tests.support.reviews import ME, give

BIG = " AND id > 1"


@pytest.fixture
async def card(shop):
    shop.configure(review={"route": "quick"})
    shop.model.queue(draft(WHICH_REVENUE, WHICH_ORDERS))
    return await shop.ask()


def shown(session):
    """Each assumption's readings with their figures, the chosen one marked."""
    state = session.state
    figures = state.facts("draft").figures
    return [
        [
            (reading in state.chosen(asked), figure and figure.value)
            for reading in asked.readings
            for figure in [figures.get(asked.key, {}).get(reading.id)]
        ]
        for asked in state.facts("clarify").ambiguities
    ]


async def test_switching_there_and_back_needs_no_model(shop, card):
    assert shown(card) == [[(True, 30), (False, 37)], [(True, 30), (False, 120)]]
    switched = await give(shop.service, card, "switch1-r2")
    assert shown(switched) == [[(False, 30), (True, 37)], [(True, 37), (False, 136)]]
    back = await give(shop.service, switched, "switch1-r1")
    assert (back.sql, shown(back), len(shop.model.requests)) == (card.sql, shown(card), 1)


async def test_a_correction_replaces_what_was_only_assumed(shop, card):
    shop.model.queue(draft(WHICH_ORDERS, sql=GROSS))
    session = await give(shop.service, card, control="freetext", text="Before discounts")
    assert (session.gate.kind, session.findings) == ("quick", ())
    assert shown(session) == [[(True, 37), (False, 136)]]
    assert "Agreed meanings, " not in shop.model.prompts[-1]
    session = await give(shop.service, await give(shop.service, session, "switch1-r2"), "approve")
    assert (session.result.rows, len(shop.model.requests)) == (((136,),), 2)


async def test_a_correction_keeps_what_a_person_chose(shop, card):
    shop.model.queue(draft(WHICH_REVENUE, WHICH_ORDERS, sql=GROSS + BIG))
    session = await give(shop.service, card, "switch1-r2")
    session = await give(shop.service, session, control="freetext", text="Not the first order")
    assert "orders.gross_revenue" in shop.model.prompts[-1].partition("Agreed meanings, ")[2]
    assert shown(session) == [[(False, 20), (True, 25)], [(True, 25), (False, 124)]]


async def test_a_rejected_query_that_comes_again_is_an_error_and_retry_asks_anew(shop, card):
    shop.model.queue(draft(), draft(), draft(sql=NET + BIG))
    session = await give(shop.service, card, "reject")
    assert "nothing new" in session.gate.reason
    session = await give(shop.service, await give(shop.service, session, "retry"), "approve")
    assert session.result.rows == ((20,),)


async def test_a_memory_that_is_taken_off_is_drafted_without(shop):
    await shop.service.remember("Revenue means the gross revenue", ME)
    shop.configure(review={"route": "quick"})
    shop.model.queue(draft(sql=GROSS), draft())
    card = await shop.ask()
    [take_off] = [r.option for r in card.assumptions[0].readings if not r.chosen]
    session = await give(shop.service, await give(shop.service, card, take_off), "approve")
    assert session.result.rows == ((30,),)
    assert "SUM(gross_revenue)" not in shop.model.prompts[-1]
