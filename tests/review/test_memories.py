"""What sessions leave, and what F1 and F2 make of it."""

import pytest

from bot.errors import InputError
from bot.memory.store import MemoryStore, UnknownMemory
from bot.store.index import Filter
from bot.store.manifest import Thread
from bot.workflow.answers import InvalidAnswer
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.orders import Shop
from tests.support.reviews import ME, accept, begin, decisions, give

ADA, BOB = Actor("U0ADA"), Actor("U0BOB")
DIRECT = Thread(channel="D0ADA", ts="1.1", private=True)
OTHER = "Total turnover last month"
GROSS = Shop.SQL.replace("net_", "gross_")
COUNT = "SELECT COUNT(*) AS n FROM orders"


def option(session, words):
    [found] = [o for o in session.card.options if words in o.label]
    return found


async def test_a_finalized_session_leaves_what_it_settled_and_by_whom(shop):
    session = await shop.ask(actor=ADA, thread=Thread(channel="C1", ts="17.5"))
    session = await shop.go_on(session, actor=ADA, until="datamart")
    assert shop.kinds() == []
    await accept(shop.service, session, actor=ADA)
    assert shop.kinds() == ["filter", "meaning", "query"]
    meaning = shop.one("meaning")
    assert (meaning.term, meaning.text, meaning.columns) == (
        "revenue",
        "Net revenue",
        ("orders.net_revenue",),
    )
    assert (meaning.approved.by, meaning.approved.at) == ("U0ADA", shop.now)
    assert meaning.source.link == "https://slack.com/archives/C1/p175"
    assert shop.one("query").sql == session.sql


async def test_a_crash_while_leaving_neither_loses_nor_doubles(shop, monkeypatch):
    session = await shop.go_on(await shop.ask(), until="datamart")
    add = MemoryStore.add

    def dying(store, memory):
        add(store, memory)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(MemoryStore, "add", dying)
        await shop.service.add_decision(session.id, ME, "phase_approved", "F8")
    assert len(shop.kinds()) == 1
    shop.configure()
    await shop.service.listing.find(Filter())
    assert shop.kinds() == ["filter", "meaning", "query"]
    await shop.memories.retire(shop.one("meaning").id, ME)
    (session.directory / "ledger_head").unlink()
    shop.repository.read(session.id)
    assert shop.kinds() == ["filter", "query"]


async def test_memories_wait_for_a_folder_that_cannot_be_written(shop):
    session = await shop.go_on(await shop.ask(), until="datamart")
    shop.store.folder.write_text("in the way")
    assert (await accept(shop.service, session)).status == "finalized"
    shop.store.folder.unlink()
    await shop.service.listing.find(Filter())
    assert shop.kinds() == ["filter", "meaning", "query"]


async def test_with_a_small_model_what_was_settled_is_suggested_and_not_asked_again(shop):
    shop.model.small = True
    first = await shop.ask()
    await shop.go_on(await give(shop.service, first, option(first, "Gross").id), GROSS)
    session = await shop.ask(OTHER, BOB)
    assert session.state.facts("clarify").ambiguities == ()
    session = await shop.go_on(session, actor=BOB, until="memory")
    ticked = {o.id for o in session.card.options if o.recommended}
    assert {shop.one("meaning").id, shop.one("filter").id} <= ticked
    assert option(session, "Gross").detail == "Approved by cli:me on 2026-02-10"
    await shop.go_on(session, GROSS, actor=BOB)
    assert shop.kinds() == ["filter", "meaning", "query", "query"]


async def test_a_typed_meaning_is_settled_until_a_contrary_one_conflicts_with_it(shop):
    shop.model.small = True
    first = await give(shop.service, await shop.ask(), control="freetext", text="Net, in cents")
    await shop.go_on(first)
    second = await shop.go_on(await shop.ask(OTHER), until="memory")
    assert option(second, "Net, in cents").recommended
    await shop.memories.add("Revenue means everything billed", ME)
    third = await shop.ask("Revenue in all")
    for words in ("billed", "in cents"):
        assert option(third, words).detail.startswith("Conflicts with another memory")


async def test_only_ticked_rows_record_and_bind_and_others_return_after_a_reopening(shop):
    big = (await shop.memories.add("A whale is an order above 20", ME)).memory
    small = (await shop.memories.add("A minnow is an order below 5", ME)).memory
    gate = await shop.go_on(await shop.ask("List each whale and minnow"), until="memory")
    assert {o.id for o in gate.card.options if o.recommended} == {big.id, small.id}
    session = await give(shop.service, gate, big.id)
    assert decisions(session) == [("memory_applied", big.id), ("phase_approved", "F2")]
    session = await give(shop.service, session, "approve")
    assert "above 20" in shop.model.prompts[-1]
    assert "below 5" not in shop.model.prompts[-1]
    await shop.service.back(session.id, "F2", ME)
    session = await shop.service.advance(session.id)
    assert {o.id for o in session.card.options} == {big.id, small.id}
    assert (await give(shop.service, session)).state.remembered == []


async def test_a_teams_own_word_is_no_reason_to_decline(shop):
    await shop.memories.add("A whale is an order above 20", ME)
    shop.model.small = True
    assert (await begin(shop.service, "How many `whales`?")).gate.kind == "memory"


@pytest.mark.parametrize("ticked", [True, False])
async def test_an_approved_query_is_an_example_only_if_ticked(shop, ticked):
    await shop.settle()
    gate = await shop.go_on(await shop.ask(OTHER), until="memory")
    shop.model.requests.clear()
    session = await give(shop.service, gate, *[shop.one("query").id] * ticked)
    await give(shop.service, session, "approve")
    assert any("SUM(net_revenue)" in prompt for prompt in shop.model.prompts) == ticked


async def test_conflicting_rows_cannot_both_be_ticked(shop):
    one = (await shop.memories.add("A whale is an order above 20", ME)).memory
    added = await shop.memories.add("Whales are orders above 50", ME)
    assert added.conflicts == [one]
    session = await shop.go_on(await shop.ask("List the whales"), until="memory")
    assert not any(option.recommended for option in session.card.options)
    assert session.card.parts[0].title == "These conflict, so tick one at most"
    with pytest.raises(InvalidAnswer, match="tick only one"):
        await give(shop.service, session, one.id, added.memory.id)


async def test_a_memory_whose_column_has_gone_is_stale_and_no_repeat(shop):
    await shop.settle()
    shop.alter("ALTER TABLE orders DROP COLUMN net_revenue")
    shop.configure()
    session = await shop.go_on(await shop.ask(), until="memory")
    *stale, still_valid = session.card.options
    assert (len(stale), still_valid.id) == (2, shop.one("filter").id)
    for row in stale:
        assert row.detail.startswith("Stale: orders.net_revenue")
        assert not row.recommended
    assert "meaning" in shop.kinds()


async def test_a_column_hidden_later_is_in_no_list_card_or_prompt(shop):
    await shop.settle()
    shop.configure(database={"hidden_columns": ["orders.net_revenue"]})
    shop.model.requests.clear()
    session = await shop.settle(sql=COUNT)
    assert "net_revenue" not in str([shop.model.prompts, shop.repository.messages(session)])
    assert "net_revenue" not in str(await shop.memories.find(ME, retired=True))
    with pytest.raises(InputError, match="hidden column"):
        await shop.memories.add("Profit is orders.net_revenue", ME)


async def test_stored_values_stay_out_of_prompts_once_the_policy_says_so(shop):
    await shop.settle()
    shop.configure(database={"send_values": False})
    shop.model.requests.clear()
    gate = await shop.go_on(await shop.ask(OTHER), until="memory")
    await shop.go_on(await give(shop.service, gate, *(o.id for o in gate.card.options)), COUNT)
    assert "status <> '…'" in "".join(shop.model.prompts)
    assert "'cancelled'" not in "".join(shop.model.prompts)


async def test_a_result_that_departs_from_a_certified_definition_says_so(shop):
    await shop.settle()
    with pytest.raises(PermissionDenied):
        await shop.memories.certify(shop.one("meaning").id, ADA)
    for kind in ("meaning", "filter"):
        await shop.memories.certify(shop.one(kind).id, ME)

    async def departures(question, sql):
        session = await begin(shop.service, question, sql=sql)
        session = await accept(shop.service, session, until="datamart")
        found = [f.message for f in session.findings if f.kind == "departs_from_definition"]
        assert set(found) <= set(session.notices)
        return [message.partition(": ")[2] for message in found]

    gross = shop.SQL.replace("net_", "gross_")
    assert await departures(OTHER, shop.SQL) == []
    assert await departures(OTHER, gross) == [shop.one("meaning").text]
    assert await departures("Gross revenue last month", gross) == []
    assert await departures("How many orders?", COUNT) == [shop.one("filter").text]


async def test_a_private_conversation_reaches_nobody_until_its_owner_agrees(shop):
    first = await shop.settle(actor=ADA, thread=DIRECT)
    assert await shop.memories.find(BOB) == await shop.memories.find(ME) == []
    with pytest.raises(UnknownMemory):
        await shop.memories.share(shop.one("query").id, BOB)
    with pytest.raises(PermissionDenied):
        await shop.memories.share_session(first.id, ME)
    for actor, thread in ((BOB, DIRECT), (ADA, Thread(channel="C1", ts="2.2"))):
        session = await shop.ask(actor=actor, thread=thread)
        session = await shop.go_on(session, actor=actor, until="express")
        assert ("phase_skipped", "F2") in [(e.type, e.subject) for e in session.gate.decisions]
        assert "Remembered" not in str(shop.repository.messages(session))
    assert (await shop.ask(actor=ADA, thread=DIRECT)).gate.kind == "repeat"
    await shop.memories.share_session(first.id, ADA)
    assert len(await shop.memories.find(BOB)) == 3
    assert (await shop.ask(actor=BOB)).gate.kind == "repeat"
    assert await shop.service.verify(first.id) == []


async def test_a_follow_up_of_a_private_session_is_private(shop):
    first = await shop.settle(actor=ADA, thread=DIRECT)
    await shop.settle("And in all?", COUNT, ADA, follows=first.id)
    assert shop.kinds().count("query") == 2
    assert await shop.memories.find(BOB) == []


async def test_who_may_retire_and_only_retiring_withdraws(shop):
    session = await shop.settle(actor=ADA)
    await shop.service.delete(session.id, ME)
    meaning, query = shop.one("meaning").id, shop.one("query").id
    await shop.memories.certify(query, ME)
    for id, actor in ((meaning, BOB), (query, ADA)):
        with pytest.raises(PermissionDenied):
            await shop.memories.retire(id, actor)
    assert (await shop.memories.retire(meaning, ADA, "Outdated")).retired.reason == "Outdated"
    assert "Remembered" not in str((await shop.ask()).card)
