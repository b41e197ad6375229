"""Times a question's way to its quick card, against a mock endpoint that takes 5 s a call.

Everything but the model is real: the marketplace warehouse with its notes, both drafts, the
look-ups, the other reading's figure, the checks and the ledger. Slack is left out. The ratios are
to one bare call through the same client. Run: python -m benchmarks.drafting_speed [ROUNDS]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.strong_sets import generated
from bot.config.settings import Settings
from bot.config.workspace_file import load_workspace
from bot.drafting.prompts import SqlReply
from bot.model.factory import open_model
from bot.model.types import ModelRequest, Turn
from bot.review.lookup_notes import session_lookups
from bot.review.service import ReviewService
from bot.workflow.permissions import Actor
from tests.support.data import public
from tests.support.model_server import ModelServer

CALL_SECONDS = 5
CLEAR = "How many sales did we make in each month of 2025?"
LOOKING = "How many items did we sell in 2025?"
SALES = "o.status IN (20, 30, 40)"
IN_2025 = f"WHERE {SALES} AND o.placed_at >= '2025-01-01' AND o.placed_at < '2026-01-01'"
ASSUMPTION = {
    "term": "sales",
    "kind": "rows",
    "readings": [
        {"label": "Paid orders", "columns": ["orders.status"], "rule": f"orders.{SALES[2:]}"},
        {
            "label": "Delivered orders only",
            "columns": ["orders.status"],
            "rule": "orders.status = 40",
            "edits": [{"old": SALES, "new": "o.status = 40"}],
        },
    ],
}
DRAFTS = {
    CLEAR: "SELECT strftime('%Y-%m', o.placed_at) AS month, COUNT(*) AS sales "
    f"FROM orders o {IN_2025} GROUP BY 1 ORDER BY 1",
    LOOKING: "SELECT SUM(i.qty) AS items FROM orders o "
    f"JOIN order_items i ON i.order_id = o.order_id {IN_2025}",
}
LOOKUPS = [
    {"purpose": "Order statuses", "sql": "SELECT status, COUNT(*) FROM orders GROUP BY 1"},
    {"purpose": "Quantities", "sql": "SELECT qty, COUNT(*) FROM order_items GROUP BY 1"},
    {"purpose": "Dates of orders", "sql": "SELECT MIN(placed_at), MAX(placed_at) FROM orders"},
    {
        "purpose": "Staff accounts",
        "sql": "SELECT COUNT(*) FROM users WHERE email LIKE '%@larkbay.example'",
    },
]


def reply(body):
    time.sleep(CALL_SECONDS)
    turns = [message["content"] for message in body["messages"] if message["role"] == "user"]
    question = next((question for question in DRAFTS if question in turns[0]), None)
    if question is None:
        return "SELECT 1"
    if question == LOOKING and len(turns) == 1:
        return {"lookups": LOOKUPS}
    return {"sql": DRAFTS[question], "restated": question, "assumptions": [ASSUMPTION]}


async def timed(work):
    started = time.perf_counter()
    value = await work
    return time.perf_counter() - started, value


async def to_card(service, question):
    session = await service.advance(
        (await service.start(question, Actor("cli:me", trusted=True))).id
    )
    card = await service.content.card(session)
    assert card.kind == "quick", card
    answered = sum(note.outcome == "answered" for note in session_lookups(session.records))
    assert answered >= len(LOOKUPS) * (question == LOOKING)


async def main(home, rounds):
    generated(public("marketplace"), home, settings={"review": {"route": "quick"}})
    workspace = load_workspace(home / "databases" / "marketplace.yaml", {})
    bare = ModelRequest("", (Turn("user", "One?"),), SqlReply, 100, plain=True)
    with ModelServer(rule=reply) as server:
        model = open_model(Settings(), server.environ)
        service = ReviewService(workspace, model)
        await service.warm()
        one_call, _ = await timed(model.ask(bare))
        print(f"One call: {one_call:.2f} s")
        print(
            "| Question | Calls | Seconds, each round | Median ratio | Target |\n"
            + "| --- " * 5
            + "|"
        )
        for name, question, target in (("Clear", CLEAR, 1.3), ("With look-ups", LOOKING, 2.5)):
            before = len(server.requests)
            seconds = [(await timed(to_card(service, question)))[0] for _ in range(rounds)]
            calls, ratio = (
                (len(server.requests) - before) / rounds,
                statistics.median(seconds) / one_call,
            )
            each = ", ".join(f"{value:.2f}" for value in seconds)
            print(f"| {name} | {calls:g} | {each} | {ratio:.2f} | {target} |")
        await service.close()
        await model.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 3))
