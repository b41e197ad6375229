"""What a retraction stops, what it only flags, and who decides then."""

import pytest

from bot.errors import InputError
from bot.review.retract import keep, retract
from bot.workflow.answer_status import result_standing
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.reviews import ME, accept, give
from tests.support.terminal import tht

ADA, BOB, CY = Actor("U0ADA"), Actor("U0BOB"), Actor("U0CYY")
COUNT = "SELECT COUNT(*) AS n FROM orders"


async def follow_up(shop, parent, actor=BOB, until=None):
    session = await shop.ask("And how many orders?", actor, follows=parent.id, sql=COUNT)
    return await accept(shop.service, session, until, actor)


async def repeat(shop, actor=BOB):
    return await accept(shop.service, await shop.ask(actor=actor), actor=actor)


def standings(shop, *sessions):
    return [result_standing(shop.repository.read(session.id).state) for session in sessions]


async def test_follow_ups_are_flagged_however_far_down(shop):
    first = await shop.settle(actor=ADA)
    child = await follow_up(shop, first)
    middle = await follow_up(shop, child)
    last, of_repeat = await follow_up(shop, middle), await follow_up(shop, await repeat(shop))
    unfinished = await follow_up(shop, first, until="express")
    await shop.service.delete(middle.id, ME)
    for _ in range(2):
        done = retract(shop.repository, first.id, ADA, "A secret reason")
    assert {s.id for s in done.flagged} == {child.id, last.id, of_repeat.id, unfinished.id}
    for session in done.flagged:
        [flag] = [m for m in shop.repository.messages(session) if m.kind == "flag"]
        assert first.id in flag.text and "secret" not in flag.text
        assert await shop.service.verify(session.id) == []
    waiting = shop.repository.read(unfinished.id)
    assert (waiting.gate.id, waiting.card.findings[0].kind) == (unfinished.gate.id, "flagged")
    with pytest.raises(InputError, match="in doubt"):
        await follow_up(shop, child)
    keep(shop.repository, child.id, BOB)
    retract(shop.repository, first.id, ADA)
    assert standings(shop, child, last, of_repeat) == ["approved", "approved", "flagged"]


@pytest.mark.parametrize("decision", [keep, retract])
async def test_retracting_a_repeat_flags_the_original_for_its_approver(shop, decision):
    shop.configure(slack={"reviewers": [CY.id]})
    first = await shop.go_on(await shop.ask(actor=ADA), actor=CY)
    doubted, sibling, waiting = await repeat(shop), await repeat(shop, ADA), await shop.ask()
    child = await follow_up(shop, first, CY)
    of_doubted = await follow_up(shop, doubted, CY)
    retract(shop.repository, doubted.id, BOB)
    assert standings(shop, doubted, first, sibling, child) == ["retracted", *["flagged"] * 3]
    assert shop.repository.messages(shop.repository.read(first.id))[-1].people == (CY.id,)
    assert not any(memory.retired for memory in shop.store.read().memories)
    with pytest.raises(InputError, match="withdrawn"):
        await give(shop.service, waiting, "approve")
    fresh = await shop.go_on(await shop.ask(), until="memory")
    assert not any(shop.QUESTION in c.label for c in fresh.state.facts("recall").choices)
    for session, person in ((first, BOB), (first, ADA), (sibling, ADA)):
        with pytest.raises(PermissionDenied):
            keep(shop.repository, session.id, person)
    for _ in range(2):
        decision(shop.repository, first.id, CY)
        retract(shop.repository, doubted.id, BOB)
    after = ["approved"] * 3 if decision is keep else ["retracted", "retracted", "flagged"]
    assert standings(shop, first, sibling, child, of_doubted) == [*after, "flagged"]
    assert ((await shop.ask()).gate.kind == "repeat") == (decision is keep)


async def test_a_follow_up_that_opens_during_the_retraction_is_flagged(shop, monkeypatch):
    first, create = await shop.settle(), shop.repository.create

    def overtaken(*arguments):
        retract(shop.repository, first.id, ME)
        return create(*arguments)

    monkeypatch.setattr(shop.repository, "create", overtaken)
    assert (await shop.service.start("And by day?", BOB, follows=first.id)).state.flagged


async def test_only_a_flagged_answer_can_be_kept(shop):
    first = await shop.settle()
    with pytest.raises(InputError, match="not flagged"):
        keep(shop.repository, first.id, ME)
    retract(shop.repository, first.id, ME)
    with pytest.raises(InputError, match="retracted"):
        keep(shop.repository, first.id, ME)


@pytest.mark.parametrize(("actor", "left"), [(ADA, ["meaning"]), (ME, [])])
async def test_only_an_admins_retraction_retires_a_certified_definition(shop, actor, left):
    first = await shop.settle(actor=ADA)
    await shop.memories.certify(shop.one("meaning").id, ME)
    retract(shop.repository, first.id, actor)
    assert shop.kinds() == left


async def test_a_datamart_that_was_built_from_it_is_named(shop):
    session = await accept(shop.service, await shop.ask("How many orders?", sql=COUNT), "datamart")
    session = await give(shop.service, session, "build")
    [archive] = session.state.proposals["build"].attachments
    [session] = retract(shop.repository, session.id, ME).retracted
    named = f"The datamart “{archive.removesuffix('.zip')}” was built from it"
    assert named in shop.repository.messages(session)[-1].text
    assert named in session.cautions()[0]


async def test_the_terminals_list_shows_what_is_retracted_and_what_is_in_doubt(shop):
    original = await shop.settle()
    repeat = await shop.settle()
    await shop.service.retract(repeat.id, ME, "Wrong")
    listing = ("session", "list", "-c", shop.home / "workspaces/test.yaml")
    found = {s["id"]: (s["retracted"], s["flagged"]) for s in tht(*listing, "--json").json}
    assert found == {original.id: (False, True), repeat.id: (True, False)}
    assert "in doubt" in tht(*listing).out
