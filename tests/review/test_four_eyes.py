"""Whoever wrote the SQL is not its second pair of eyes."""

import pytest

from bot.store.index import Filter
from bot.workflow.permissions import TERMINAL, Actor, PermissionDenied
from tests.support.reviews import ME, accept, give

ADA, BOB, CY = Actor("U0ADA"), Actor("U0BOB"), Actor("U0CYY")


async def edited(shop, reviewers, sql=None, four_eyes=True):
    shop.configure(slack={"reviewers": reviewers}, review={"four_eyes": four_eyes})
    session = await shop.go_on(await shop.ask(actor=ADA), actor=ADA, until="F4")
    await shop.service.edit_sql(session.id, sql or shop.SQL + " AND id > 1", BOB)
    return await shop.service.advance(session.id)


async def on_home(shop, person):
    return bool(await shop.service.listing.find(Filter(waiting_for=(person.id, "S0TEAM"))))


@pytest.mark.parametrize("reviewers", [[BOB.id, CY.id], []], ids=["named", "anyone"])
async def test_an_editor_is_not_waited_for_and_cannot_approve(shop, reviewers):
    session = await edited(shop, reviewers)
    assert session.card.waits_for == tuple(reviewers[1:])
    assert [await on_home(shop, person) for person in (ADA, BOB, CY)] == [False, False, True]
    with pytest.raises(PermissionDenied, match="You edited this SQL"):
        await give(shop.service, session, "approve", actor=BOB)
    with pytest.raises(PermissionDenied, match="cannot approve"):
        await shop.service.hand_over(session.id, session.gate.id, ADA, BOB)
    assert (await accept(shop.service, session, actor=CY)).result.approved_by == CY.id


async def test_a_redraft_does_not_wash_the_edit_out(shop):
    session = await edited(shop, [BOB.id])
    shop.model.sql = session.sql + " AND id < 99"
    session = await give(shop.service, session, control="freetext", text="Tidy it", actor=BOB)
    assert session.card.waits_for == (TERMINAL,)
    assert not any([await on_home(shop, person) for person in (ADA, BOB, CY)])
    with pytest.raises(PermissionDenied):
        await give(shop.service, session, "approve", actor=BOB)
    assert (await accept(shop.service, session)).status == "finalized"


async def test_saving_the_sql_unchanged_is_no_edit(shop):
    session = await edited(shop, [BOB.id], shop.SQL)
    assert (await accept(shop.service, session, actor=BOB)).status == "finalized"
    assert (await shop.ask()).gate.kind == "repeat"


async def test_an_editors_own_approval_is_not_repeated_under_four_eyes(shop):
    session = await edited(shop, [BOB.id], four_eyes=False)
    await accept(shop.service, session, actor=BOB)
    await shop.memories.certify(shop.one("query").id, ME)
    assert (await shop.ask()).gate.kind == "repeat"
    shop.configure(slack={"reviewers": [BOB.id]}, review={"four_eyes": True})
    assert (await shop.ask()).gate.kind != "repeat"


@pytest.mark.parametrize(
    ("text", "wrote"),
    [
        ("Use exactly ```{sql}```", True),
        ("run select sum(net_revenue) from orders", True),
        ("Make it `SUM(net_revenue) * 2`", True),
        ("Select only the orders from January (not the cancelled ones)", False),
    ],
)
async def test_sql_in_a_correction_counts_as_an_edit(shop, text, wrote):
    shop.configure(slack={"reviewers": [BOB.id, CY.id]}, review={"four_eyes": True})
    session = await shop.go_on(await shop.ask(actor=ADA), actor=ADA, until="F4")
    shop.model.sql = shop.SQL + " AND id > 1"
    said = text.format(sql=shop.model.sql)
    session = await give(shop.service, session, control="freetext", text=said, actor=BOB)
    assert "id > 1" in session.sql
    assert session.card.waits_for == ((CY.id,) if wrote else (BOB.id, CY.id))
