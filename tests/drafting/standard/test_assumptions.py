from datetime import timedelta

import pytest

from bot.workflow.assumptions import AllRows, ColumnMeaning, RowFilter
from tests.support.drafts import GROSS, NET, WHICH_ORDERS, WHICH_REVENUE, draft
from tests.support.reviews import ME, accept, give

BOTH = draft(WHICH_REVENUE, WHICH_ORDERS)


def asked(session):
    return session.state.facts("clarify").ambiguities


def figures(session):
    found = session.state.facts("draft").figures.values()
    return [[figure.value for figure in readings.values()] for readings in found]


def other_reading(**changes):
    first, second = WHICH_REVENUE["readings"]
    return {**WHICH_REVENUE, "readings": [first, {**second, **changes}]}


async def test_readings_are_typed_and_carry_their_figures(shop):
    shop.model.queue(BOTH)
    revenue, orders = asked(await shop.ask())
    assert [(r.figure.value, r.recommended) for r in revenue.readings] == [(30, True), (37, False)]
    assert [r.figure.value for r in orders.readings] == [30, 120]
    assert [r.assumptions for r in (revenue.readings[0], *orders.readings)] == [
        (ColumnMeaning(term="revenue", column="orders.net_revenue"),),
        (RowFilter(condition="orders.status <> 'cancelled'"),),
        (AllRows(column="orders.status"),),
    ]


async def test_other_readings_need_no_model_even_in_another_process(shop):
    shop.model.queue(BOTH)
    session = await give(shop.service, await shop.ask(), "r2")
    shop.configure()
    session = await accept(shop.service, await give(shop.service, session, "r2"))
    assert (session.result.rows, len(shop.model.requests)) == (((136,),), 1)
    assert figures(session) == [[120, 136], [37, 136]]
    assert "TRUE" not in session.sql


async def test_an_assumption_that_changes_nothing_is_dropped(shop):
    shop.alter("UPDATE orders SET gross_revenue = net_revenue")
    shop.model.queue(BOTH)
    assert [one.kind for one in asked(await shop.ask())] == ["rows"]


@pytest.mark.parametrize("new", ["no_such_column", "1); DROP TABLE orders; --"])
async def test_a_reading_whose_edits_fail_is_drafted_when_it_is_chosen(shop, new):
    shop.model.queue(draft(other_reading(edits=[{"old": "net_revenue", "new": new}])))
    session = await shop.ask()
    assert asked(session)[0].readings[1].figure is None
    shop.model.queue(draft(WHICH_REVENUE, sql=GROSS))
    session = await accept(shop.service, await give(shop.service, session, "r2"))
    assert session.result.rows == ((37,),)
    assert "orders.gross_revenue" in shop.model.prompts[-1].partition("Agreed meanings, ")[2]
    assert "assumed" not in [finding.kind for finding in session.findings]


async def test_nobody_is_asked_about_a_word_that_they_did_not_type(shop):
    shop.model.queue(
        draft({**WHICH_REVENUE, "term": "takings"}, {**WHICH_ORDERS, "term": "revenues"})
    )
    session = await shop.ask()
    assert [(one.term, one.kind) for one in asked(session)] == [("revenue", "rows")]
    session = await give(shop.service, await give(shop.service, session, "r1"), "approve")
    [note] = [finding for finding in session.findings if finding.kind == "assumed"]
    assert (note.severity, note.fix_label) == ("note", "Revenue is gross → €37")
    assert note.message == "Assumed: Revenue is net"


async def test_a_deprecated_table_is_never_offered(shop):
    shop.alter("CREATE TABLE archive AS SELECT * FROM orders WHERE id = 1")
    shop.configure(tables={"archive": "Deprecated. Use orders."})
    edits = [{"old": "orders", "new": "archive"}]
    shop.model.queue(draft(other_reading(columns=["archive.net_revenue"], edits=edits)))
    assert asked(await shop.ask()) == ()


async def test_what_the_team_has_settled_is_in_the_first_prompt_and_not_asked_again(shop):
    shop.model.queue(BOTH, BOTH)
    await accept(shop.service, await shop.ask())
    session = await shop.ask("Show the revenue of the month before this one")
    decided = shop.model.prompts[-1].partition("The team has decided:")[2]
    assert "orders.net_revenue" in decided
    assert "orders.status <> 'cancelled'" in decided
    assert (asked(session), session.gate.kind) == ((), "memory")
    await accept(shop.service, session)
    assert len(shop.model.requests) == 2


async def test_a_memory_that_is_not_ticked_leaves_the_prompt(shop):
    await shop.service.remember("Revenue means the gross revenue", ME)
    shop.model.queue(draft(sql=GROSS), draft())
    session = await accept(shop.service, await give(shop.service, await shop.ask()))
    assert ["means the gross" in prompt for prompt in shop.model.prompts] == [True, False]
    assert session.result.rows == ((30,),)


async def test_with_no_likely_reading_none_is_recommended(shop):
    shop.model.queue(draft({**WHICH_REVENUE, "must_ask": True}))
    assert not any(option.recommended for option in (await shop.ask()).gate.options)


async def test_a_held_draft_has_readings_without_figures_and_no_second_draft(shop):
    shop.configure(review={"second_draft": True}, database={"preview": "after_approval"})
    shop.model.queue(draft(WHICH_REVENUE))
    session = await shop.ask()
    assert [reading.figure for reading in asked(session)[0].readings] == [None, None]
    session = await accept(shop.service, await give(shop.service, session, "r2"))
    assert (session.result.rows, shop.model.second_requests) == (((37,),), [])


async def test_another_reading_after_an_edit_of_the_sql_builds_on_the_edit(shop):
    shop.model.queue(draft(WHICH_REVENUE), draft(sql=f"{GROSS} AND id > 1"))
    session = await give(shop.service, await give(shop.service, await shop.ask(), "r1"), "approve")
    await shop.service.edit_sql(session.id, f"{NET} AND id > 1", ME)
    await shop.service.back(session.id, "F1", ME)
    session = await give(shop.service, await shop.service.advance(session.id), "r2")
    assert (await accept(shop.service, session)).result.rows == ((25,),)
    assert "id > 1" in shop.model.prompts[-1]


async def test_a_draft_is_not_kept_once_its_period_has_moved(shop):
    february = NET.replace("02-01", "03-01").replace("01-01", "02-01")
    shop.model.queue(draft(WHICH_REVENUE), draft(sql=february))
    session = await shop.ask()
    shop.now += timedelta(days=25)
    assert (await accept(shop.service, session)).result.rows == ((7,),)


async def test_a_follow_up_is_restated_and_drafted_in_one_call(shop):
    restated = "What was the revenue last month, of big orders only?"
    shop.model.queue(draft(), draft(sql=f"{NET} AND net_revenue > 15", restated=restated))
    first = await accept(shop.service, await shop.ask())
    session = await accept(shop.service, await shop.ask("Big orders only", follows=first.id))
    assert (session.state.facts("rewrite").question, session.result.rows) == (restated, ((20,),))
    assert len(shop.model.requests) == 2


async def test_assumptions_can_be_switched_off(shop):
    shop.configure(drafting={"assumptions": False})
    shop.model.queue(BOTH)
    assert asked(await shop.ask()) == ()
    assert "may be open" not in shop.model.prompts[0]


@pytest.mark.parametrize("corrects", [True, False])
async def test_a_reading_with_edits_is_not_shown_as_the_one_that_holds(shop, corrects):
    swapped = draft({**WHICH_REVENUE, "readings": WHICH_REVENUE["readings"][::-1]})
    shop.model.queue(swapped, draft(WHICH_REVENUE) if corrects else swapped)
    [revenue] = asked(await shop.ask())
    assert [(r.label, r.figure.value, r.recommended) for r in revenue.readings] == [
        ("Revenue is net", 30, True),
        ("Revenue is gross", 37, False),
    ]
    assert len(shop.model.requests) == 2
