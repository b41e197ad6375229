import pytest

from bot.catalogue.ddl import count_tokens
from bot.model.structured_output import shape_instruction
from bot.model.types import ModelError
from tests.support.drafts import DECLINE, LOOK, NET, WHICH_REVENUE, draft
from tests.support.reviews import accept, give

MISSPELLED = NET.replace("<> 'cancelled'", "= 'Sent'")


def told(shop, call=-1):
    return shop.model.requests[call].turns[-1].text


async def test_a_clear_question_takes_one_call_whatever_code_guesses(shop):
    shop.model.queue(draft(title="Monthly revenue"))
    session = await shop.ask()
    assert session.gate.kind == "express"
    session = await accept(shop.service, session)
    labels = session.state.facts("draft").labels
    assert (session.result.rows, len(shop.model.requests)) == (((30,),), 1)
    assert (labels.name, labels.columns["revenue"].unit) == ("Monthly revenue", "EUR")
    guesses = told(shop).partition("Guesses by code")[2]
    assert "orders.gross_revenue" in guesses
    assert "'2026-01-01'" in guesses


async def test_every_call_about_every_question_has_the_prefix_that_was_warmed(shop):
    shop.model.queue(LOOK, draft(), draft())
    await shop.service.warm()
    await shop.ask()
    await shop.ask("How much did we sell?")
    requests = [*shop.model.requests, *shop.model.second_requests]
    assert {request.system for request in requests} == set(shop.model.warmed)


async def test_look_ups_are_answered_and_noted_until_the_budget_is_spent(shop):
    shop.configure(drafting={"lookup_rounds": 1})
    shop.model.queue(LOOK, LOOK, draft())
    session = await shop.ask()
    assert "No look-ups" not in told(shop, 0)
    assert '["cancelled"]' in told(shop, 1)
    assert "No look-ups can be run" in told(shop, 1)
    assert "Reply with the whole draft" in told(shop, 2)
    assert [note.purpose for note in session.state.facts("clarify").lookups] == ["order statuses"]


@pytest.mark.parametrize(
    "keys", [{"drafting": {"lookups": 0}}, {"database": {"preview": "after_approval"}}]
)
async def test_a_model_that_only_asks_to_look_where_it_may_not_is_given_up_on(shop, keys):
    shop.configure(**keys)
    shop.model.queue(*[LOOK] * 4)
    session = await accept(shop.service, await shop.ask(), until="error")
    assert "No look-ups can be run" in told(shop, 0)
    assert session.state.facts("clarify").lookups == ()
    assert session.card.can_edit_sql
    shop.model.queue(draft())
    assert "net_revenue" in (await give(shop.service, session, "retry")).sql


async def test_a_warning_goes_back_once_with_its_evidence_and_the_query_may_stay(shop):
    shop.model.queue(draft(WHICH_REVENUE, sql=NET.replace("'cancelled'", "NULL")))
    shop.model.queue({"sql": NET.replace("'cancelled'", "NULL")})
    session = await accept(shop.service, await shop.ask())
    assert "null_comparison" in [finding.kind for finding in session.findings]
    said = [f.message.lower() for f in session.findings if f.kind == "null_comparison"]
    assert all(message in told(shop).lower() for message in said)
    assert len(shop.model.requests) == 2


@pytest.mark.parametrize("then", [ModelError("Down."), "SELECT nothing FROM nowhere"])
async def test_a_failed_answer_to_a_warning_leaves_the_warned_query(shop, then):
    shop.model.queue(draft(sql=MISSPELLED), then)
    session = await accept(shop.service, await shop.ask())
    assert "unknown_value" in [finding.kind for finding in session.findings]


async def test_without_stored_values_a_warning_goes_back_without_evidence(shop):
    shop.configure(database={"send_values": False})
    shop.model.queue(draft(sql=MISSPELLED), draft())
    await shop.ask()
    assert "checks doubt" in told(shop)
    assert "sent" not in told(shop).split()
    assert "“sent”" not in told(shop)


async def test_a_decline_gives_its_reason_and_a_person_can_overrule_it(shop):
    shop.model.queue(DECLINE, DECLINE, draft())
    session = await shop.ask("What was the profit last month?")
    assert "Costs are not recorded." in session.card.lead
    assert "What was sold?" in session.card.lead
    session = await accept(shop.service, await give(shop.service, session, "reject"))
    assert session.result.rows == ((30,),)


async def test_a_correction_that_the_data_cannot_meet_is_said_so(shop):
    shop.model.queue(draft(), DECLINE)
    session = await give(shop.service, await shop.ask(), "approve")
    session = await give(shop.service, session, control="freetext", text="Less the costs")
    assert "Costs are not recorded." in session.gate.reason


@pytest.mark.parametrize("window", [4096, 8192])
async def test_a_wide_warehouse_with_large_look_ups_fits_a_small_window(shop, window):
    columns = ", ".join(f"measurement_of_kind_{n} INTEGER" for n in range(25))
    tables = (f"CREATE TABLE probe_{n} (id INTEGER PRIMARY KEY, {columns});" for n in range(30))
    shop.alter(f"BEGIN; {''.join(tables)} COMMIT;")
    shop.model.context_tokens = window
    wide = {"purpose": "pairs", "sql": "SELECT * FROM orders a, orders b, orders c"}
    shop.model.queue({"tables": ["probe_7"]}, {"lookups": [wide] * 6}, draft())
    assert (await accept(shop.service, await shop.ask())).result.rows == ((30,),)
    assert ("probe_7" in told(shop, 1)) == ("in `tables`" in told(shop, 0)) == (window > 4096)
    for request, prompt in zip(shop.model.requests, shop.model.prompts, strict=True):
        assert (
            count_tokens(prompt + shape_instruction(request.reply)) + request.max_tokens <= window
        )
