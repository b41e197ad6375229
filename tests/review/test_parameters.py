from datetime import timedelta

import pytest

from bot.errors import InputError
from bot.memory.outdated_words import OutdatedWords
from bot.memory.templates import value_words
from bot.memory.value_parameter import stored_as
from bot.workflow.drafts import ColumnLabel, Labels
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.countries import CountryShop
from tests.support.reviews import ME, accept, give

ADA, BOB, CY = Actor("U0ADA"), Actor("U0BOB"), Actor("U0CYY")
QUESTION, SQL = CountryShop.QUESTION, CountryShop.SQL
LISTED = {"question": QUESTION, "sql": SQL}


@pytest.fixture
def shop(tmp_path):
    return CountryShop(tmp_path)


async def test_other_values_and_periods_take_one_tap_and_no_model(shop):
    first = await shop.verify()
    for question, total in {
        "sales in france in March?": 4,
        "Sales in Germany in 2025": 3,
        "Sales in France in Q2 2025": 8,
        'Sales in "France" last month': 32,
        "Sales in Côte d'Ivoire last month": 64,
        "Sales in France this year": 4128,
        "Sales in France over the last 7 days": 4096,
    }.items():
        session = await give(shop.service, await shop.offered(question), "approve")
        assert (session.status, session.result.rows) == ("finalized", ((total,),)), question
    offer = await shop.offered("Sales in France in March")
    for said in (QUESTION, "“France” instead of “Germany”", "“March” is March 2025"):
        assert said in str(offer.card.parts)
    session = await give(shop.service, offer, "approve")
    assert "sales.country from Germany to France" in session.state.sql_approval.detail
    assert (shop.model.requests, await shop.service.verify(session.id)) == ([], [])
    await shop.service.retract(first.id, ME)
    assert (await shop.service.read(session.id)).state.retracted


async def test_any_other_difference_gets_a_full_review(shop):
    await shop.verify()
    for question in (
        "Sales outside France last month",
        "Sales in France before March",
        "Sales in France since March",
        "Sales in Paris last month",
        "Sales in France by city last month",
        "Sales in France last month by city",
        "Sales in France and Germany last month",
        "Sales in France",
        "Sales in France in the first half of 2025",
        "Sales in France in March and April",
        "Sales in Peru last month",
        "Sales in Spain last month",  # also stored as 'SPAIN '
        "Sales in Italy last month",  # also stored as 'IT'
        "Sales in Monaco last month",  # also a city
        "Sales in France' OR '1'='1 last month",
    ):
        assert not await shop.offered(question), question


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("AS sales", "AS german_sales", "Sales in France last month"),
        ("AS sales", "AS sales, 'Germany' AS place", "Sales in France last month"),
        ("= 'Germany'", "IN ('Germany', 'DE')", "Sales in France last month"),
        ("= 'Germany'", "LIKE 'Germany'", "Sales in France last month"),
        ("= 'Germany'", "= 'Germany' AND city = 'Bonn'", "Sales in France last month"),
        ("SUM(amount)", "SUM(amount) * 1.19", "Sales in France last month"),
        ("SUM(amount)", "SUM(amount) / 31.0", "Sales in Germany in April"),
        ("AS sales", "AS january_sales", "Sales in Germany in March"),
        ("AS sales", "AS sales_last_month", "Sales in Germany in March"),
        ("AS sales", "AS monthly_sales", "Sales in Germany in 2025"),
        (" AND sold < '2026-02-01'", "", "Sales in Germany in March"),
    ],
)
async def test_a_query_that_depends_on_it_in_another_way_has_no_parameter(shop, old, new, asked):
    await shop.verify(sql=SQL.replace(old, new))
    assert not await shop.offered(asked)


async def test_a_personal_column_and_the_teams_own_words_are_no_parameters(shop):
    answers = [
        LISTED,
        {
            "question": "Sales to al@example.com",
            "sql": "SELECT SUM(amount) AS sales FROM sales WHERE email = 'al@example.com'",
        },
    ]
    shop.configure(answers=answers, instructions="France includes Monaco. Years start in May.")
    assert await shop.offered("Sales in Germany in March")
    for question in (
        "Sales to bo@example.com",
        "Sales in France in March",
        "Sales in Germany in 2025",
    ):
        assert not await shop.offered(question)


async def assumed(shop, term, label, kind="meaning", question=QUESTION, sql=SQL, **reading):
    """Approves a model's draft with this assumption, whose other reading gives other rows."""
    other = {"label": "Anything else", "edits": [{"old": "SUM", "new": "COUNT"}]}
    stated = {"term": term, "kind": kind, "readings": [{"label": label, **reading}, other]}
    shop.configure(review={"route": "quick"})
    shop.model.queue({"sql": sql, "assumptions": [stated]})
    assert (await accept(shop.service, await shop.ask(question))).state.clarified


@pytest.mark.parametrize(
    ("reading", "moves"),
    [
        ({"columns": ["sales.country"]}, True),
        ({"columns": ["sales.country"], "rule": "sales.country = 'Germany'"}, True),
        ({"columns": ["sales.country"], "rule": "country = 'Germany'", "kind": "rows"}, True),
        ({"columns": ["sales.country"], "rule": "Germany, except its islands"}, False),
        ({"columns": ["sales.amount"]}, False),
        ({}, False),
    ],
)
async def test_a_value_moves_if_its_assumption_holds_for_any_value(shop, reading, moves):
    await assumed(shop, "Germany", "Germany is the country of sale", **reading)
    offer = await shop.offered("Sales in France in March")
    assert bool(offer) == moves
    if offer:
        assert "France is the country of sale" in str(offer.card.parts)
        assert (await give(shop.service, offer, "approve")).result.rows == ((4,),)


async def test_a_period_moves_if_its_assumption_only_picks_the_date(shop):
    await assumed(shop, "last month", "Last month by day of sale", "date", columns=["sales.sold"])
    assert await shop.offered("Sales in France in March")


async def test_a_value_that_the_instructions_single_out_stays(shop):
    shop.configure(answers=[LISTED], instructions="For Germany alone, report sales before tax.")
    assert not await shop.offered("Sales in France last month")


async def test_nothing_runs_before_approval_where_the_workspace_says_so(shop, monkeypatch):
    shop.configure(answers=[LISTED], database={"preview": "after_approval"})
    await shop.service.catalogues.snapshot()
    with monkeypatch.context() as patched:
        patched.setattr(shop.service.services.warehouse, "run", None)
        offer = await shop.offered("Sales in France in March")
        for country in ("Spain", "Italy", "Peru"):
            assert not await shop.offered(f"Sales in {country} in March")
    assert (await give(shop.service, offer, "approve")).result.rows == ((4,),)


@pytest.mark.parametrize(
    "held",
    [("Acme", "Acme Ltd"), ("Acme S.p.A.", "Acme"), ("New York", "NY"), ("Tent", "Tents")],
)
def test_a_value_that_is_also_stored_in_a_longer_or_shorter_form_is_not_taken(held):
    assert stored_as(value_words(held[0]), held[:1]) == held[0]
    assert stored_as(value_words(held[0]), held) is None


async def test_a_status_stays_if_another_may_lack_the_date_and_so_does_a_balances_length(shop):
    shop.alter(
        "ALTER TABLE orders ADD left_on DATE; UPDATE orders SET left_on = placed WHERE id <> 3;"
        "CREATE TABLE balances (taken DATE, owed INTEGER);"
        "INSERT INTO balances VALUES ('2026-01-01', 5), ('2025-03-01', 6), ('2025-04-01', 7)"
    )
    january = "{0} >= '2026-01-01' AND {0} < '2026-02-01'".format
    counted = "SELECT COUNT(*) AS n FROM orders WHERE status = 'sent' AND "
    answers = {
        "How many sent orders last month?": counted + january("left_on"),
        "How many sent orders came in last month?": counted + january("placed"),
        "Debt last month": f"SELECT SUM(owed) AS debt FROM balances WHERE {january('taken')}",
    }
    shop.configure(answers=[{"question": q, "sql": sql} for q, sql in answers.items()])
    for question, moves in {
        "How many cancelled orders last month?": False,
        "How many cancelled orders came in last month?": True,
        "Debt in March": True,
        "Debt in 2025": False,
    }.items():
        assert bool(await shop.offered(question)) == moves, question


async def test_the_checks_run_with_the_new_values(shop):
    await shop.verify(sql="SELECT id, amount " + SQL[SQL.index("FROM") :])
    offer = await shop.offered("Sales in Germany in June")
    assert ([f.kind for f in offer.card.findings], offer.card.primary) == (["empty_result"], ())


async def test_a_waiting_card_follows_the_calendar_and_keeps_its_values(shop):
    await shop.verify("Sales in Germany in January")
    offer = await shop.offered("Sales in France last month")
    shop.now += timedelta(days=25)
    assert (await give(shop.service, offer, "approve")).result.rows == ((4096,),)
    assert await shop.offered("Sales in France in January")


@pytest.mark.parametrize(
    "rule", [{"slack": {"reviewers": [CY.id]}}, {"review": {"four_eyes": True}}]
)
async def test_a_value_needs_a_reviewer_until_one_opens_it(shop, rule):
    shop.configure(**rule)
    first = await shop.verify(asker=ADA, approver=CY)
    period = await shop.offered("Sales in Germany in March", BOB)
    assert (await give(shop.service, period, "approve", actor=BOB)).result.approved_by == CY.id
    offer = await shop.offered("Sales in France in March", BOB)
    for choice in ("approve", "open"):
        with pytest.raises(PermissionDenied):
            await give(shop.service, offer, choice, actor=BOB)
    await give(shop.service, offer, "approve", actor=CY)
    offer = await shop.offered("Sales in France in April", BOB)
    assert offer.card.waits_for != (BOB.id,)
    await give(shop.service, offer, "open", actor=CY)
    offer = await shop.offered("Sales in France last month", BOB)
    assert (await give(shop.service, offer, "approve", actor=BOB)).result.rows == ((32,),)
    assert await shop.service.verify(first.id) == []


async def test_the_workspaces_answers_are_verified_by_it_and_follow_the_calendar(shop):
    shop.now += timedelta(days=25)
    shop.configure(answers=[LISTED], slack={"reviewers": [CY.id]})
    session = await give(shop.service, await shop.offered(QUESTION, BOB), "approve", actor=BOB)
    assert "verified by the workspace" in session.state.sql_approval.detail
    assert ("'2026-03-01'" in session.sql, session.result.approved_by) == (True, "workspace")
    assert (await shop.offered("Sales in France in March", BOB)).card.waits_for == (CY.id,)
    shop.configure(answers=[LISTED | {"open": ["sales.country"]}], slack={"reviewers": [CY.id]})
    offer = await shop.offered("Sales in France last month", BOB)
    assert (await give(shop.service, offer, "approve", actor=BOB)).result.rows == ((4096,),)
    assert shop.model.requests == []


async def test_a_workspaces_answer_is_withdrawn_by_an_edit_or_a_retraction(shop):
    shop.configure(answers=[LISTED])
    waiting = await shop.offered(QUESTION)
    shop.configure(answers=[LISTED | {"sql": SQL.replace("SUM", "MAX")}])
    with pytest.raises(InputError, match="withdrawn"):
        await give(shop.service, waiting, "approve")
    session = await accept(shop.service, await shop.offered("Sales in France last month"))
    await shop.service.retract(session.id, ME)
    assert not await shop.offered(QUESTION)


def test_labels_that_name_the_old_period_or_value_are_dropped():
    labels = Labels(
        name="German sales",
        steps={"a": "Sales of November", "b": "Totals"},
        columns={"n": ColumnLabel(label="Sales, Nov 2026", unit="EUR")},
    )
    kept = OutdatedWords(["2026-11-01", "2026-12-01"], ["Germany"]).removed_from(labels)
    assert kept == Labels(steps={"b": "Totals"}, columns={"n": ColumnLabel(label="", unit="EUR")})
