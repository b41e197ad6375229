"""What `tht demo` runs: the sample shop and a small model, through Slack."""

from datetime import UTC, datetime

import duckdb

from bot.sample.install import install_sample
from tests.support.slack import running_team

NOW = datetime(2025, 6, 1, tzinfo=UTC)
CARELESS = "SELECT SUM(net_revenue) FROM orders"
"""The column is in another table, and the period and the agreed filter are missing."""
RIGHT = """
SELECT SUM(net_revenue) FROM order_lines JOIN orders USING (order_id)
WHERE YEAR(order_date) = 2024 AND status <> 'cancelled'
"""


async def test_a_careless_draft_reaches_the_right_result(tmp_path):
    install_sample(tmp_path, NOW.date())
    with duckdb.connect(tmp_path / "sample" / "shop.duckdb", read_only=True) as db:
        [(revenue,)] = db.execute(RIGHT).fetchall()
    async with running_team(tmp_path) as team:
        team.now, team.model.small, team.model.context_tokens = NOW, True, 4096
        channel = team.slack.add_channel("shop", id="C0EXPRESS")
        await team.start(CARELESS)
        question, card = await team.ask(text="What was our revenue last year?", channel=channel)
        while (gate := team.session.gate).kind != "datamart":
            [recommended] = [option.id for option in gate.options if option.recommended]
            card = await team.click(card, f"choice:{recommended}")
        await team.ada.sees(f"€{revenue:,.0f}", thread=question)
        assert team.session.findings == ()
        first, second = team.model.requests
        assert first.examples and (first.temperature, second.temperature) == (0, 1)
