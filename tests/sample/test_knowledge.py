from datetime import UTC, datetime

import duckdb
import pytest

from bot.config.deployment import Deployment
from bot.review.service import ReviewService
from bot.sample.install import install_sample
from tests.support.models import ScriptedModel
from tests.support.reviews import ME, give

NOW = datetime(2027, 6, 15, tzinfo=UTC)


async def test_every_suggested_question_is_answered_in_one_tap_without_a_model(tmp_path):
    install_sample(tmp_path, NOW.date(), knowledge=True)
    workspace, model = Deployment.open(tmp_path).workspace(), ScriptedModel()
    service, rows = ReviewService(workspace, model, clock=lambda: NOW), {}
    for question in workspace.questions:
        offer = await service.start(question, ME)
        assert offer.gate and offer.gate.kind == "repeat", question
        session = await give(service, offer, "approve")
        assert {f.kind for f in session.findings if f.severity == "warning"} <= {"partial_period"}
        rows[question] = session.result.rows
    await service.close()
    assert model.requests == []
    with duckdb.connect(tmp_path / "sample" / "shop.duckdb", read_only=True) as db:
        [(revenue,)] = db.execute(
            "SELECT sum(net_revenue) FROM orders NATURAL JOIN order_lines WHERE status <> "
            "'cancelled' AND billing_country = 'France' AND strftime(order_date, '%Y%m') = '202703'"
        ).fetchall()
    assert float(rows["What was our revenue in France in March?"][0][0]) == float(revenue)


@pytest.mark.dbt
async def test_dbt_builds_a_variation_with_its_variables(tmp_path):
    install_sample(tmp_path, NOW.date(), knowledge=True)
    service = ReviewService(
        Deployment.open(tmp_path).workspace(), ScriptedModel(), clock=lambda: NOW
    )
    offer = await service.start("What was our revenue in France in Q1 2027?", ME)
    linked = await service.start_datamart((await give(service, offer, "approve")).id, ME)
    linked = await service.advance(linked.id)
    await service.close()
    [mart] = (linked.directory / "datamart").rglob("models/*/mart_*.sql")
    assert mart.read_text().count("var(") == 3
    assert (linked.gate.kind, linked.card.findings) == ("phase", ())
    assert "not" not in linked.card.lead.split()
