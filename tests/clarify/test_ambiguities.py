import re
from datetime import date

import pytest

from bot.clarify.detect import find_ambiguities
from bot.config.deployment import Deployment
from bot.sample.install import install_sample
from bot.text.periods import only_period
from bot.text.time_words import time_words
from bot.workflow.assumptions import AllRows, JoinMeaning, RowFilter, ValueMeaning
from tests.support.servers import ON_SERVERS

TODAY = date(2025, 6, 18)


async def asked(catalogues, question):
    return {found.kind: found for found in await find_ambiguities(catalogues, question, TODAY)}


def columns(ambiguity):
    return [column for reading in ambiguity.readings for column in reading.columns]


def figures(ambiguity):
    details = "\n".join(reading.detail for reading in ambiguity.readings)
    return re.findall(r"(?:^|: |” for )(\d[\d,.]*)(?: |$)", details, re.M)


def assumed(ambiguity):
    return [assumption for reading in ambiguity.readings for assumption in reading.assumptions]


@pytest.mark.parametrize("on", ["sqlite", "duckdb", *ON_SERVERS[:-1]])
async def test_each_open_word_is_asked_with_what_its_readings_give(agency, on):
    found = await asked(agency(on), "What was our revenue in Germany last year?")
    assert columns(found["measure"]) == ["bookings.net_amount", "bookings.gross_amount"]
    assert figures(found["measure"]) == ["5,400", "6,000"]
    assert assumed(found["status"]) == [
        RowFilter(condition="bookings.state <> 'Voided-X'"),
        AllRows(column="bookings.state"),
    ]
    assert figures(found["status"]) == ["50", "60"]
    assert found["status"].question == "Should cancelled bookings count?"
    assert [reading.label for reading in found["status"].readings] == [
        "Cancelled bookings don’t count",
        "Cancelled bookings count too",
    ]
    assert columns(found["date"]) == ["bookings.booked_on", "bookings.travel_date"]
    assert figures(found["date"]) == ["40", "20"]
    # The passport's country is always the home country, so it is no third reading.
    assert columns(found["value"]) == ["bookings.card_country", "clients.home_country"]
    assert assumed(found["value"])[0] == ValueMeaning(
        term="Germany", condition="bookings.card_country = 'Germany'"
    )
    assert figures(found["value"]) == ["20", "15"]
    assert all(sum(r.recommended for r in each.readings) == 1 for each in found.values())


@pytest.mark.parametrize(
    ("question", "kinds"),
    [
        ("Revenue by country", "measure status column"),
        ("Qual è il fatturato per paese nel 2024?", "measure status date column"),
        ("Bookings per month", "status date"),
        ("Bookings per airport", "status join"),
        ("Confirmed bookings in New York", "value"),
        ("Net revenue, without voided bookings", ""),
        ("Gross and net revenue by state", ""),
        ("Revenue after discounts, cancelled ones included", ""),
        ("Fatturato lordo, escluse le prenotazioni annullate", ""),
        ("Confirmed bookings per destination airport", ""),
        ("Confirmed bookings to New York", ""),
        ("Confirmed bookings departing from Oslo", ""),
        ("Confirmed bookings by travel date in 2024", ""),
        ("Confirmed net revenue booked in 2024 by card country", ""),
        ("Confirmed net revenue from clients in Brazil", ""),
        ("How many bookings in 2023?", ""),  # no reading changes that year
        ("Clients by country", ""),  # both columns agree
        ("How many airports are there?", ""),
        ("What is the weather like?", ""),
        ("", ""),
    ],
)
async def test_only_what_is_open_and_matters_is_asked(agency, question, kinds):
    assert list(await asked(agency(), question)) == kinds.split()


async def test_a_join_reading_names_its_key(agency):
    origin, destination = (await asked(agency(), "Bookings per airport"))["join"].readings
    assert (origin.label, destination.label) == ("Origin airport", "Destination airport")
    join = "bookings.destination_airport_id = airports.airport_id"
    assert destination.assumptions == (JoinMeaning(term="airport", table="airports", join=join),)


async def test_the_glossary_settles_a_word_or_opens_one(agency):
    glossary = {
        "Revenue": "The net amount of bookings that were not cancelled.",
        "gross margin": "Gross amount less tickets.",
        "operating margin": "Gross margin less salaries.",
    }
    catalogues = agency(glossary=glossary)
    assert not await asked(catalogues, "What is our revenue?")
    margin = (await asked(catalogues, "What is our margin?"))["measure"]
    assert [reading.label for reading in margin.readings] == ["gross margin", "operating margin"]
    assert "measure" not in await asked(catalogues, "What is our operating margin?")


async def test_a_hidden_column_is_no_reading(agency):
    catalogues = agency(database={"hidden_columns": ["bookings.gross_amount", "bookings.state"]})
    assert not await asked(catalogues, "What is our revenue?")


async def test_without_send_values_no_reading_holds_a_stored_value(agency):
    found = await asked(agency(database={"send_values": False}), "Revenue in brasil")
    assert set(found) == {"measure", "status", "value"}
    assert "Voided" not in repr(found)
    assert "Brazil" not in repr(found)
    assert assumed(found["status"])[0].condition == "LOWER(bookings.state) NOT LIKE '%void%'"


@pytest.mark.parametrize("policy", [{"preview": "after_approval"}, {"cost_warning_rows": 10}])
async def test_where_nothing_may_run_the_index_decides(agency, tmp_path, policy):
    catalogues = agency(database=policy)
    found = await asked(catalogues, "Revenue by country")
    assert columns(found["column"]) == ["bookings.card_country", "clients.home_country"]
    assert not any(" · " in reading.detail for each in found.values() for reading in each.readings)
    assert '"clarify"' not in next(tmp_path.rglob("audit.jsonl")).read_text()


async def test_tables_that_are_alike_can_count_together(made):
    catalogues = made(
        *(
            f"CREATE TABLE {kind}_orders (id INTEGER, total REAL, day TEXT)"
            for kind in ("web", "store")
        ),
        *(f"INSERT INTO {kind}_orders VALUES (1, 2, 'x')" for kind in ("web", "store")),
    )
    tables = (await asked(catalogues, "How many orders?"))["table"]
    assert tables.multiple
    assert {reading.label for reading in tables.readings} == {"web_orders", "store_orders"}
    assert not await asked(catalogues, "How many web orders?")
    twice = await find_ambiguities(catalogues, "How many orders, and the largest order?", TODAY)
    assert [ambiguity.kind for ambiguity in twice].count("table") == 1


@pytest.mark.parametrize(
    ("column", "values", "condition"),
    [
        ("is_cancelled INTEGER", "(0), (1)", "orders.is_cancelled = 0"),
        ("deleted BOOLEAN", "(0), (1), (NULL)", "(NOT orders.deleted OR orders.deleted IS NULL)"),
        ("canceled_at TEXT", "(NULL), ('2024-01-01')", "orders.canceled_at IS NULL"),
        ("stato TEXT", "('ok'), ('l''annullato')", "orders.stato <> 'l''annullato'"),
    ],
)
async def test_rows_are_cancelled_in_many_ways(made, column, values, condition):
    catalogues = made(f"CREATE TABLE orders ({column})", f"INSERT INTO orders VALUES {values}")
    assert (
        assumed((await asked(catalogues, "How many orders?"))["status"])[0].condition == condition
    )


@pytest.mark.corpus
async def test_the_sample_shops_traps_are_found(open_library, tmp_path):
    install_sample(tmp_path, TODAY)
    catalogues = open_library(Deployment.open(tmp_path).workspaces()[0])
    found = await asked(catalogues, "Revenue by country last year")
    assert list(found) == ["measure", "status", "date", "column"]
    assert list(await asked(catalogues, "Net revenue by shipping country in 2024")) == [
        "status",
        "date",
    ]
    # A cancelled order has no ship date, so it is in no period either way.
    assert list(await asked(catalogues, "Orders by country, by ship date in 2024")) == ["column"]
    assert not await asked(catalogues, "Ordini spediti il mese scorso per paese di fatturazione")


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("last year", "2024-01-01", "2025-01-01"),
        ("l'anno scorso", "2024-01-01", "2025-01-01"),
        ("each month this year", "2025-01-01", "2025-06-19"),
        ("last quarter", "2025-01-01", "2025-04-01"),
        ("la settimana scorsa", "2025-06-09", "2025-06-16"),
        ("in May", "2025-05-01", "2025-06-01"),
        ("a dicembre", "2024-12-01", "2025-01-01"),
        ("February 2024", "2024-02-01", "2024-03-01"),
        ("the last 7 days", "2025-06-12", "2025-06-19"),
        ("ieri", "2025-06-17", "2025-06-18"),
    ],
)
def test_a_single_period_is_understood(words, start, end):
    period = only_period(f"Orders {words}?", TODAY)
    assert (str(period.first), str(period.after)) == (start, end)


@pytest.mark.parametrize(
    "words", ["since 2020", "2023 and 2024", "Q1 2024", "per month", "prima del 2020"]
)
def test_other_talk_of_time_narrows_nothing(words):
    assert time_words(words)
    assert only_period(words, TODAY) is None


def test_may_is_not_always_a_month():
    assert not time_words("May I see the orders?")


@pytest.mark.parametrize(("height", "places"), [(30, []), (31, ["tower", "tower_snapshot"])])
async def test_a_side_table_with_the_same_column_is_raised_if_it_disagrees(made, height, places):
    catalogues = made(
        "CREATE TABLE tower (code INTEGER PRIMARY KEY, name TEXT, height INTEGER)",
        "CREATE TABLE tower_snapshot (code INTEGER, height INTEGER)",
        "INSERT INTO tower VALUES (1, 'North', 20), (2, 'South', 30)",
        f"INSERT INTO tower_snapshot VALUES (1, 20), (2, {height})",
    )
    found = await find_ambiguities(catalogues, "List the height of each tower", TODAY)
    assert [column for each in found for column in columns(each)] == [f"{p}.height" for p in places]
    assert await find_ambiguities(catalogues, "List the name of each tower", TODAY) == ()


@pytest.mark.parametrize(("gross", "has_figures"), [("1e30", True), ("1e999", False)])
async def test_a_total_out_of_all_range_still_leaves_the_question(made, gross, has_figures):
    catalogues = made(
        "CREATE TABLE sales (id INTEGER PRIMARY KEY, gross_amount REAL, net_amount REAL)",
        f"INSERT INTO sales VALUES (1, {gross}, 5)",
    )
    found = (await asked(catalogues, "What is our revenue?"))["measure"]
    assert len(figures(found)) == 2 * has_figures
