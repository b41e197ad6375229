from datetime import datetime

import pytest

from tests.support.reviews import ME, accept
from tests.support.schedules import DECEMBER_15, MONTHLY, NOVEMBER, SALES, Shop


@pytest.fixture
async def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.change(f"{SALES} ALTER TABLE sale ADD town TEXT")
    shop.change("UPDATE sale SET town = IIF(id = 1, 'Bonn', 'Vigo')")
    shop.now = DECEMBER_15
    yield shop
    await shop.service.close()


async def test_a_variation_keeps_its_value_and_follows_its_own_period(shop):
    sql = NOVEMBER + " AND town = 'Bonn'"
    shop.restart(answers=[{"question": "Revenue in Bonn in November 2026", "sql": sql}])
    offer = await shop.service.start("Revenue in Vigo last month", ME)
    shop.session = await accept(shop.service, offer)
    await shop.add(MONTHLY)
    shop.now = datetime.fromisoformat("2027-01-01T08:00Z")
    assert (await shop.run()).result.rows == ((300,),)


async def test_a_run_that_would_break_a_new_rule_flags_the_answer_and_pauses(shop):
    await shop.approve("Revenue last month?", NOVEMBER)
    await shop.add(MONTHLY)
    shop.restart(rules=[{"table": "sale", "where": "amount <> 300", "why": "That one was a test."}])
    assert await shop.service.flag_rule_breakers() == []
    shop.now = datetime.fromisoformat("2027-01-01T08:00Z")
    ran = await shop.run()
    assert (ran.outcome, ran.schedule.paused_for) == ("stopped", "flag")
    await shop.service.keep(shop.session.id, ME)
    assert (await shop.run()).result.rows == ((300,),)


async def test_a_rule_that_the_approved_period_happened_to_follow_is_judged_at_each_run(shop):
    shop.restart(rules=[{"table": "sale", "where": "amount <> 300", "why": "That one was a test."}])
    await shop.approve("Revenue last month?", NOVEMBER)
    await shop.add(MONTHLY)
    shop.now = datetime.fromisoformat("2027-01-01T08:00Z")
    ran = await shop.run()
    assert (ran.outcome, ran.schedule.paused_for) == ("stopped", "flag")
