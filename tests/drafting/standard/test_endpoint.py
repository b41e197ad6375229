"""The whole pass against a mock endpoint, in each way of asking for JSON."""

import json

import pytest

from bot.config.settings import Settings
from bot.model.factory import open_model
from bot.review.service import ReviewService
from tests.support.drafts import LOOK, NET, WHICH_REVENUE, draft
from tests.support.model_server import ModelServer
from tests.support.reviews import ME, accept, begin, give


def look_then_draft(body):
    return draft(WHICH_REVENUE) if len(body["messages"]) > 2 else LOOK


async def reviewed(shop, server, question, output="json_schema"):
    """Returns the session at its first gate, and all that its status showed."""
    settings = Settings(providers={"generic": {"output": output}})
    model, statuses = open_model(settings, server.environ), []
    service = ReviewService(shop.service.workspace, model, clock=lambda: shop.now)
    service.listeners.append(
        lambda id: (now := service.activity(id)) and statuses.extend([now.text, now.output])
    )
    try:
        return await begin(service, question), statuses
    finally:
        await model.close()


@pytest.mark.parametrize("output", ["json_schema", "json_object", "tool", "text"])
async def test_the_status_shows_words_and_sql_and_prompts_are_repeatable(shop, output):
    shop.configure(review={"second_draft": True})
    sent = []
    for _ in range(2):
        with ModelServer(rule=look_then_draft) as server:
            session, statuses = await reviewed(shop, server, shop.QUESTION, output)
        sent.append(sorted(map(json.dumps, server.requests)))
    assert (len(sent[0]), sent[0]) == (4, sent[1])
    assert session.state.facts("clarify").second_draft == "agrees"
    assert {NET, "Looking at the data: order statuses"} <= set(statuses)
    assert not any("{" in status for status in statuses)


async def test_a_personal_value_in_a_memory_stays_a_placeholder_through_every_call(shop):
    shop.alter(
        "ALTER TABLE orders ADD COLUMN last_name TEXT;"
        "UPDATE orders SET last_name = CASE id WHEN 2 THEN 'O''Qzara' ELSE 'Smith' END"
    )
    await shop.service.remember("Key accounts are orders with last_name = 'O''Qzara'", ME)
    own = "SELECT SUM(net_revenue) AS revenue FROM orders WHERE last_name = 'withheld_1'"
    swap = {"old": "last_name = 'withheld_1'", "new": "last_name <> 'withheld_1'"}
    readings = [{"label": "Theirs"}, {"label": "The others", "edits": [swap]}]

    def rule(body):
        reply = draft({"term": "revenue", "readings": readings}, sql=own)
        return reply if len(body["messages"]) > 2 else {"sql": own.replace("SUM", "NOSUCH")}

    with ModelServer(rule=rule) as server:
        session, _ = await reviewed(shop, server, "What is the revenue of key accounts?")
    assert [line for line in "\n".join(server.prompts).splitlines() if "Qzara" in line] == []
    session = await accept(shop.service, await give(shop.service, session, "r2"))
    assert session.result.rows == ((113,),)
