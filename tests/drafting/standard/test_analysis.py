import asyncio

import pytest

from bot.model.types import ModelError
from tests.support.drafts import DECLINE, GROSS, LOOK, NET, WHICH_REVENUE, draft
from tests.support.reviews import accept


@pytest.fixture(autouse=True)
def _drafts_twice(shop):
    shop.configure(review={"second_draft": True})


async def answered(shop, firsts, seconds):
    shop.model.queue(*firsts)
    shop.model.seconds += seconds
    session = await accept(shop.service, await shop.ask())
    assert shop.model.replies == []
    warnings = [finding for finding in session.findings if finding.severity == "warning"]
    return session, session.state.facts("draft").second_draft, warnings


async def test_the_drafts_are_written_at_once_and_compared_by_their_rows(shop):
    begun = asyncio.Event()

    async def first():
        await begun.wait()
        return draft()

    async def second():
        begun.set()
        return LOOK

    other = NET.replace("SUM(net_revenue)", "COUNT(*) AS orders, ROUND(SUM(net_revenue), 2)")
    _, compared, warnings = await answered(shop, [first()], [second(), other])
    assert (compared, warnings) == ("agrees", [])
    assert "may be open" not in shop.model.second_requests[0].turns[0].text


async def test_a_second_draft_that_is_an_offered_reading_needs_no_further_call(shop):
    session, compared, warnings = await answered(shop, [draft(WHICH_REVENUE)], [GROSS])
    assert (session.result.rows, compared, warnings) == (((30,),), "differs", [])


async def test_a_further_call_sees_both_drafts_may_look_and_settles_it(shop):
    session, _, warnings = await answered(shop, [draft(), LOOK, draft(sql=GROSS)], [GROSS])
    shown = shop.model.requests[1].turns[0].text
    assert all(part in shown for part in (NET, GROSS, "[30]", "[37]"))
    assert (session.result.rows, warnings) == (((37,),), [])


async def test_a_disagreement_can_become_an_assumption_with_both_figures(shop):
    session, _, _ = await answered(shop, [draft(), draft(WHICH_REVENUE)], [GROSS])
    [assumption] = session.state.facts("clarify").ambiguities
    assert [reading.figure.value for reading in assumption.readings] == [30, 37]


async def test_a_disagreement_that_is_not_settled_is_a_warning_with_both_figures(shop):
    _, _, [warning] = await answered(shop, [draft(), ModelError("Down.")], [GROSS])
    assert all(figure in warning.message for figure in ("30", "37"))
    assert "gross_revenue" in warning.fix_sql


@pytest.mark.parametrize(
    ("firsts", "second", "status"),
    [
        ([DECLINE], DECLINE, "declined"),
        ([DECLINE, draft()], NET, "finalized"),
        ([draft(), DECLINE], DECLINE, "declined"),
    ],
)
async def test_one_draft_that_declines_is_a_disagreement(shop, firsts, second, status):
    session, _, _ = await answered(shop, firsts, [second])
    assert session.status == status


@pytest.mark.parametrize("second", [[ModelError("Down.")], [KeyError()], ["SELECT no FROM no"] * 4])
async def test_a_failing_second_draft_changes_nothing(shop, second):
    session, compared, warnings = await answered(shop, [draft()], second)
    assert (session.result.rows, compared, warnings) == (((30,),), None, [])


async def test_a_slow_second_draft_is_given_up(shop):
    shop.configure(review={"second_draft": True}, drafting={"second_draft_seconds": 0.01})
    never = asyncio.get_running_loop().create_future()
    _, compared, _ = await answered(shop, [draft()], [never])
    assert (compared, never.cancelled()) == (None, True)


@pytest.mark.parametrize("review", [{}, {"second_draft": False}])
async def test_there_is_no_second_draft_unless_it_is_switched_on(shop, review):
    shop.configure(review=review)
    await answered(shop, [draft()], [GROSS])
    assert shop.model.second_requests == []
