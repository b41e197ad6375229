"""The team's metrics in a review: picked by the model, compiled, explained and held to."""

import os
import sys
from datetime import UTC, date, datetime

import pytest

from bot.changes.formula import Unexplainable
from bot.drafting.standard.reply import DraftReply
from bot.memory.shift_dates import follow_always, said_in
from bot.review.service import ReviewService
from bot.schedules.conditions import read_condition
from bot.schedules.recurrence import read_timing
from bot.schedules.service import ScheduleService
from bot.slack.channels import may_post_in
from tests.support.metrics import ODD_COUNTRY, outfitter, project, statements
from tests.support.models import ScriptedModel
from tests.support.reviews import ME, accept, begin, give
from tests.support.servers import create_database
from tests.support.terminal import tht
from tests.support.workspaces import make_workspace, write_workspace

MARCH = {"start": "2025-03-01", "end": "2025-04-01"}
DONE = "status = 'completed'"
IN_MARCH = "ordered_at >= '2025-03-01' AND ordered_at < '2025-04-01'"
NO_TESTS = {"table": "customers", "where": "NOT is_test", "why": "Test accounts never count."}
DEPARTS = "departs_from_definition"


def pick(*names, **more):
    return {"metric": {"names": list(names), **more}}


@pytest.fixture
async def team(tmp_path):
    """Makes a service on the quick route, on 10 April 2025."""
    made = []

    def make(*replies, url=None, engine="duckdb", parsed=True, route="quick", **keys):
        home = tmp_path / str(len(made))
        keys = {"dbt_project": project(home, parsed=parsed), "review": {"route": route}, **keys}
        workspace = make_workspace(home, url or outfitter(engine), **keys)
        model = ScriptedModel(*replies, context_tokens=32_768)
        made.append(
            ReviewService(workspace, model, clock=lambda: datetime(2025, 4, 10, tzinfo=UTC))
        )
        return made[-1]

    yield make
    for service in made:
        await service.close()


def shown(session):
    """The card's words, without what is folded."""
    texts = (getattr(part, "text", "") for part in session.card.parts if not part.folded)
    return "\n".join([session.card.lead, *texts])


def kinds(session):
    return [finding.kind for finding in session.card.findings]


async def figure(service, sql):
    session = await accept(service, await begin(service, "Check this", sql=sql))
    return session.result.rows[0][0]


async def test_a_picked_metric_is_compiled_named_and_repeated_for_a_later_month(team):
    service = team(pick("Revenue", **MARCH))
    session = await begin(service, "Revenue last month")
    assert "The team's metric “Revenue”: What customers paid for completed" in shown(session)
    assert "March 2025" in shown(session)
    assert "status is completed" in shown(session)
    assert kinds(session) == []
    assert "- revenue (Revenue): What customers paid" in service.services.model.prompts[0]
    result = (await accept(service, session)).result
    true = await figure(service, f"SELECT SUM(amount) FROM orders WHERE {DONE} AND {IN_MARCH}")
    assert result.rows == ((true,),)

    service.clock = service.services.clock = lambda: datetime(2025, 5, 3, tzinfo=UTC)
    repeat = await begin(service, "Revenue last month")
    assert repeat.gate.kind == "repeat"
    assert repeat.card.lead.startswith("The team's metric “Revenue”")
    assert "'2025-05-01'" in (await accept(service, repeat)).sql


@pytest.mark.parametrize(
    ("name", "by", "words"),
    [
        ("average_order_value", "customer__segment", "divided by number of orders"),
        ("refund_rate", "metric_time__month", "refunded amount ÷ revenue"),
        ("profit", "order__channel", "revenue − cost of goods"),
        ("revenue_growth", "metric_time__month", "revenue − revenue 1 month earlier"),
        ("weekly_sales", "metric_time__day", "each day's value covers the last 7 days"),
        ("sales_to_date", "metric_time__month", "the value on its first day"),
    ],
)
async def test_every_kind_reads_plainly_and_its_period_follows(team, name, by, words):
    service = team(pick(name, by=[by], **MARCH), rules=[NO_TESTS])
    session = await begin(service, f"{name.replace('_', ' ')} last month, broken down")
    assert words in shown(session)
    assert "March 2025" in shown(session)
    assert not any(
        word in shown(session).lower()
        for word in ("subq", "step ", "_", "highest refunded", "sum of 1", "metric time")
    )
    assert not [f for f in session.card.findings if f.severity == "warning"]
    moved = follow_always(
        session.sql, "duckdb", said_in(session.state), date(2025, 4, 10), date(2025, 7, 1)
    )
    assert moved.dates == {"2025-03-01": "2025-06-01", "2025-04-01": "2025-07-01"}


async def test_a_metric_is_scheduled_and_built_into_a_datamart(team):
    service = team(pick("revenue", **MARCH))
    session = await accept(service, await begin(service, "Revenue last month"))
    linked = await service.advance((await service.start_datamart(session.id, ME)).id)
    built = await accept(service, linked)
    assert built.sql == session.sql and built.state.proposals["build"].attachments

    now = service.clock()
    service.clock = service.services.clock = lambda: now
    schedules = ScheduleService(service, may_post_in)
    always = read_condition("", session.result, service.language)
    timing = read_timing("every month on day 1 at 9")
    monthly, _ = await schedules.add(session, ME, timing, always, None)
    now = datetime(2025, 5, 1, 23, tzinfo=UTC)
    ran = await schedules.run(monthly.id)
    april = IN_MARCH.replace("04-01", "05-01").replace("03-01", "04-01")
    true = await figure(service, f"SELECT SUM(amount) FROM orders WHERE {DONE} AND {april}")
    assert ran.result.rows == ((true,),)


async def test_a_ratio_of_two_tables_is_explained_but_running_totals_are_never_added_up(team):
    monthly = pick("refund_rate", by=["metric_time__month"], start="2025-02-01", end="2025-04-01")
    service = team(monthly, pick("weekly_sales", by=["metric_time__day"], **MARCH))
    session = await accept(service, await begin(service, "Refund rate by month"))
    found = (await service.changes.explain(session.id, ME)).measured
    shown = [rate for _, rate in session.result.rows]
    assert [float(found.before), float(found.after)] == pytest.approx(shown)
    session = await accept(service, await begin(service, "Why did weekly sales drop in March?"))
    with pytest.raises(Unexplainable, match="running total"):
        await service.changes.explain(session.id, ME)


@pytest.mark.parametrize("route", ["express", "full"])
async def test_the_other_routes_name_the_metric_too(team, route):
    service = team(pick("profit", **MARCH), route=route, language="it")
    session, texts = await begin(service, "Profit a marzo 2025"), []
    while session.gate:
        texts.append(shown(session))
        session = await give(
            service, session, *[o.id for o in session.gate.options if o.recommended]
        )
    assert any("La metrica del team «Profit»" in text for text in texts)


@pytest.mark.parametrize(
    "value", [ODD_COUNTRY, "x' OR '1'='1", "{% raise %}", "thoth_filter_value_0"]
)
async def test_a_filter_value_stays_a_literal(team, value):
    reply = pick("revenue", filters=[{"dimension": "customer__country", "values": [value]}])
    session = await begin(team(reply, reply), "Revenue there")
    assert "customers.country = '" + value.replace("'", "''") + "'" in session.sql


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (pick("revenu"), "no metric “revenu”. Its metrics include: revenue"),
        (pick("revenue", by=["customer__email"]), "“customer__email” is no dimension"),
        (pick("revenue", filters=[{"dimension": "x') }} OR 1=1"}]), "is no dimension"),
        (
            pick("revenue", filters=[{"dimension": "order__status", "operator": "= 1 OR"}]),
            "operators",
        ),
        (pick("revenue", start="March"), "“March” is not a date"),
        (pick("sales_to_date", **MARCH), "has a value for each day"),
        (pick("revenue_growth"), "do not include 'metric_time'"),
    ],
)
async def test_a_faulty_pick_goes_back_to_the_model(team, wrong, told):
    service = team(wrong, pick("revenue"), database={"hidden_columns": ["customers.email"]})
    assert "The team's metric" in shown(await begin(service, "Revenue"))
    first, second = service.services.model.prompts
    assert told in second
    assert "email" not in first


async def test_the_teams_rules_hold_for_a_metric(team):
    service = team(pick("revenue"), rules=[NO_TESTS])
    session = await begin(service, "Revenue")
    assert "The team's metric" in shown(session)
    assert kinds(session) == []
    kept = f"SELECT SUM(amount) FROM orders WHERE {DONE} AND COALESCE(customer_id, 1) % 7 <> 0"
    assert (await accept(service, session)).result.rows == ((await figure(service, kept),),)


async def test_another_reading_is_a_pick_too_and_the_model_cannot_edit_a_metric(team):
    web = [{"dimension": "order__channel", "values": ["web"]}]
    readings = [
        {"label": "Online is the web shop", "columns": ["orders.channel"]},
        {"label": "Every channel counts", **pick("revenue")},
        {"label": "Edited", "edits": [{"old": "'completed'", "new": "'cancelled'"}]},
    ]
    assumed = {"term": "online", "readings": readings}
    service = team(pick("revenue", filters=web) | {"assumptions": [assumed]})
    session = await begin(service, "Online revenue")
    (other,) = session.card.assumptions[0].others
    switched = await give(service, session, other.option)
    assert "channel" not in switched.sql
    assert "The team's metric “Revenue”" in shown(switched)


async def test_the_model_is_told_of_a_departure_and_a_person_if_it_stays(team):
    own = "SELECT SUM(amount) AS total FROM orders"
    service = team(own, own)
    session = await begin(service, "What is our revenue?")
    assert "does not work out the team's metric revenue" in service.services.model.prompts[1]
    assert kinds(session) == [DEPARTS]
    assert "The team's metric" not in shown(session)


async def test_only_other_sql_for_the_same_thing_departs(team):
    service = team()
    cases = [
        ("Revenue", "SELECT SUM(amount) FROM orders WHERE status <> 'cancelled'", True),
        ("Revenue", f"SELECT SUM(cost) FROM orders WHERE {DONE}", True),
        ("Revenue", f"SELECT SUM(amount) FROM orders WHERE {DONE} OR items = 1", True),
        ("Takings", "SELECT SUM(amount) AS total_revenue FROM orders", True),
        ("Average order value", "SELECT AVG(amount) FROM orders", True),
        ("Average order value", f"SELECT AVG(cost) FROM orders WHERE {DONE}", True),
        ("Average order value", f"SELECT AVG(DISTINCT amount) FROM orders WHERE {DONE}", True),
        ("Average order value", f"SELECT ROUND(AVG(amount), 2) FROM orders WHERE {DONE}", False),
        ("Average order value", f"SELECT AVG(CASE WHEN {DONE} THEN amount END) FROM orders", False),
        ("Profit", f"SELECT SUM(amount) + SUM(cost) FROM orders WHERE {DONE}", True),
        ("Revenue", f"SELECT ROUND(SUM(o.amount), 2) FROM orders o WHERE o.{DONE}", False),
        ("Revenue", f"SELECT SUM(CASE WHEN {DONE} THEN amount ELSE 0 END) FROM orders", False),
        ("Revenue", f"SELECT SUM(amount) FILTER (WHERE {DONE}) FROM orders", False),
        ("Profit", f"SELECT SUM(amount - cost) FROM orders WHERE {DONE}", False),
        ("Completed orders", "SELECT COUNT(id) FROM orders WHERE status IN ('completed')", False),
        (
            "How many customers have revenue above 900?",
            f"WITH done AS (SELECT * FROM orders WHERE {DONE}) SELECT COUNT(*) FROM "
            "(SELECT 1 AS one FROM done GROUP BY customer_id HAVING SUM(amount) > 900) AS big",
            False,
        ),
        ("List the completed orders", f"SELECT id FROM orders WHERE {DONE}", False),
        ("How many items were ordered?", "SELECT SUM(items) FROM orders", False),
    ]
    for question, sql, departs in cases:
        assert (DEPARTS in kinds(await begin(service, question, sql=sql))) == departs, sql


async def test_an_average_that_skips_rows_departs_from_a_ratio_that_counts_them(team):
    gaps = [*statements(), "UPDATE orders SET amount = NULL WHERE id = 1"]
    service = team(url=create_database("duckdb", "outfitter_gaps", gaps))
    sql = f"SELECT AVG(amount) FROM orders WHERE {DONE}"
    assert DEPARTS in kinds(await begin(service, "Average order value", sql=sql))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("unparsed", "no readable semantic_manifest.json"),
        ("changed", "semantics.yml has changed"),
        ("sqlite", "MetricFlow cannot write SQL for SQLite"),
        ("uninstalled", "install thoth-bot[metrics]"),
    ],
)
async def test_without_compiling_the_card_says_why_and_the_model_gets_the_definition(
    team, monkeypatch, how, message
):
    engine = "sqlite" if how == "sqlite" else "duckdb"
    sql = f"SELECT SUM(amount) AS revenue FROM orders WHERE {DONE}"
    service = team(sql, engine=engine, parsed=how != "unparsed")
    if how == "changed":
        assert not (await service.catalogues.metrics()).fault()
        path = service.workspace.dbt_project / "models/semantics.yml"
        os.utime(path, (2**32, 2**32))
    if how == "uninstalled":
        monkeypatch.setitem(sys.modules, "metricflow.engine.metricflow_engine", None)
    (note,) = (await begin(service, "Revenue")).card.findings
    assert message in note.message
    model = service.services.model
    assert "the sum of orders.amount" in model.prompts[0]
    assert "only where orders.status = 'completed'" in model.prompts[0]
    assert model.requests[0].reply is DraftReply


def test_the_terminal_lists_and_compiles_metrics(tmp_path):
    config = write_workspace(tmp_path, outfitter(), dbt_project=project(tmp_path))
    listed = {m["name"]: m for m in tht("metric", "list", "-c", config, "--json").json}
    assert listed["revenue"]["description"] == "What customers paid for completed orders."
    assert {"customer__country", "metric_time"} <= {*listed["revenue"]["dimensions"]}
    sql = tht("metric", "sql", "revenue", "--by", "customer__country", "-c", config, "--json").json
    assert f"orders.{DONE}" in sql["sql"]
    refused = tht("metric", "sql", "revenue", "--by", "country", "-c", config, "--json")
    assert (refused.code, "customer__country" in refused.json["error"]) == (5, True)


async def test_a_model_in_another_schema_is_not_taken_for_a_table_of_its_name(team):
    service = team(*[pick("revenue")] * 4)
    manifest = service.workspace.dbt_project / "target/semantic_manifest.json"
    manifest.write_text(manifest.read_text().replace("main", "dbt_dev"))
    session = await begin(service, "Revenue")
    assert "The metric reads dbt_dev.orders" in session.card.lead
