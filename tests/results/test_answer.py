from datetime import date

import pytest

from bot.phrases import ENGLISH
from bot.results.answer import Answer, short_figures, table_of
from bot.results.cells import Cells
from bot.results.no_rows import DataSpan

IN_2025 = "order_date >= '2025-01-01' AND order_date < '2026-01-01'"
TOTAL = "SELECT SUM(net_revenue) AS net_revenue FROM orders"
BY_COUNTRY = f"SELECT country, SUM(net_revenue) AS revenue FROM orders WHERE {IN_2025} GROUP BY 1"
BY_MONTH = (
    "SELECT DATE_TRUNC('month', order_date) AS month, SUM(net_revenue) AS revenue"
    f" FROM orders WHERE {IN_2025} GROUP BY 1"
)
JOINED = "FROM orders o JOIN customers c ON c.id = o.customer_id"


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        (f"{TOTAL} WHERE {IN_2025}", "Net revenue in 2025 was €4,664,849."),
        (TOTAL, "Net revenue is €4,664,950."),
        (f"SELECT COUNT(*) FROM orders WHERE {IN_2025}", "Number of orders in 2025 was 3."),
        (
            "SELECT SUM(net_revenue) AS sales_last_year, COUNT(*) AS orders"
            f" FROM orders WHERE {IN_2025}",
            "Sales in 2025 were €4,664,849; number of orders was 3.",
        ),
        (
            "SELECT SUM(net_revenue) FILTER (WHERE YEAR(order_date) = 2023) AS revenue_2023,"
            " SUM(CASE WHEN YEAR(order_date) = 2025 THEN net_revenue ELSE 0 END) AS revenue_2025"
            " FROM orders",
            "Revenue in 2023 was €100.50; revenue in 2025 was €4,664,849.",
        ),
        (BY_COUNTRY, "Highest revenue in 2025: Germany, with €3,000,000."),
        (f"{BY_COUNTRY} ORDER BY 2 LIMIT 2", "Lowest revenue in 2025: Spain, with €664,849."),
        (
            f"{BY_COUNTRY} ORDER BY revenue DESC LIMIT 1",
            "Highest revenue in 2025: Germany, with €3,000,000.",
        ),
        (
            f"{BY_COUNTRY} ORDER BY country DESC LIMIT 2",
            "Highest revenue in 2025, among these rows: Italy, with €1,000,000.",
        ),
        (
            BY_MONTH,
            "Revenue went from €1,000,000 in January 2025 to €664,849 in March 2025,"
            " with a high of €3,000,000 in February 2025.",
        ),
        (f"{BY_MONTH} ORDER BY 2 DESC", "Highest revenue in 2025: Feb 2025, with €3,000,000."),
        (
            "SELECT status, COUNT(*) AS n FROM orders GROUP BY 1 ORDER BY n",
            "Lowest number of orders: past due, with 1.",
        ),
        ("SELECT name FROM customers ORDER BY 1", "Name: Acme and Birch."),
        (f"SELECT id, country FROM orders WHERE {IN_2025}", "3 orders in 2025."),
        (f"SELECT COUNT(*) {JOINED}", "Number of orders is 4."),
        (
            "SELECT 'No. ' || id AS ref, country FROM orders ORDER BY 1",
            "4 orders, among them No. 1, No. 2 and No. 3.",
        ),
        ("SELECT MAX(order_date) AS latest_order FROM orders", "Latest order: 10 Mar 2025."),
        (
            "SELECT YEAR(order_date) AS year, COUNT(*) AS orders FROM orders"
            " WHERE id = 1 GROUP BY 1",
            "Number of orders in 2023 was 1.",
        ),
    ],
)
def test_the_sentence_has_the_figure_its_unit_and_its_period(shop, sql, said):
    assert shop.says(sql) == said


def test_the_sentence_in_italian(shop):
    labels = {"net_revenue": ("Ricavi netti", "EUR"), "revenue": ("Ricavi", "EUR")}
    assert [
        shop.says(sql, "", "it", **labels) for sql in (f"{TOTAL} WHERE {IN_2025}", BY_COUNTRY)
    ] == [
        "Ricavi netti nel 2025: 4.664.849 €.",
        "Al primo posto per ricavi nel 2025: Germany, con 3.000.000 €.",
    ]


@pytest.mark.parametrize(
    ("sql", "scope"),
    [
        (
            f"WITH o AS (SELECT * FROM orders WHERE {IN_2025}) SELECT SUM(net_revenue) FROM o",
            "in 2025",
        ),
        (f"SELECT (SELECT COUNT(*) FROM orders WHERE {IN_2025}) AS n", "in 2025"),
        (f"SELECT COUNT(*) {JOINED} WHERE {IN_2025}", "in 2025"),
        (f"{TOTAL} WHERE YEAR(order_date) = YEAR(CURRENT_DATE) - 1", "in 2025"),
        (f"{TOTAL} WHERE YEAR(ship_date) = 2025", "(ship date in 2025)"),
        (
            f"SELECT SUM(o.net_revenue) {JOINED} WHERE YEAR(c.signup_date) = 2024",
            "(signup date in 2024)",
        ),
        (f"SELECT COUNT(*) {JOINED} WHERE YEAR(c.signup_date) = 2024", "(signup date in 2024)"),
        (f"{TOTAL} WHERE {IN_2025} AND country = 'Italy'", "(Italy) in 2025"),
        (f"{TOTAL} WHERE status = 3", "(past due)"),
        (f"{TOTAL} WHERE {IN_2025} AND MONTH(order_date) IN (1, 3)", ""),
        (f"{TOTAL} WHERE {IN_2025} OR id = 1", ""),
        (f"{TOTAL} WHERE {IN_2025} AND YEAR(ship_date) = 2024", ""),
        (f"{TOTAL} WHERE {IN_2025} UNION ALL {TOTAL}", ""),
        (f"SELECT ({TOTAL} WHERE {IN_2025}) / ({TOTAL}) AS part", ""),
        (
            "SELECT COUNT(*) FROM customers"
            f" WHERE id NOT IN (SELECT customer_id FROM orders WHERE {IN_2025})",
            "",
        ),
    ],
)
def test_a_period_is_said_only_if_it_holds_for_the_whole_figure(shop, sql, scope):
    assert shop.answer(sql, "What is past due, in Italy?").scope == scope


@pytest.mark.parametrize(
    ("value", "labelled", "shown"),
    [
        ("SUM(fee_cents)", "EUR", "2,490 cents"),
        ("SUM(fee_cents) / 100.0", "", "€24.90"),
        ("SUM(fee_cents) / 100.0", "USD", "€24.90"),
        ("SUM(fee_cents * discount)", "EUR", "223"),
        ("SUM(net_revenue) / 1000", "EUR", "4,664.95"),
        ("SUM(net_revenue * (1 - discount))", "", "€4,064,939"),
        ("SUM(net_revenue) / COUNT(*)", "", "€1,166,237"),
        ("SUM(net_revenue * discount)", "", "600,010.05"),
        ("COUNT(*)", "EUR", "4"),
        ("COUNT(ship_date) / COUNT(*)", "percent", "75%"),
        ("COUNT(ship_date) / COUNT(*)", "", "0.75"),
        ("100.0 * COUNT(ship_date) / COUNT(*)", "ratio", "75%"),
        ("AVG(CASE WHEN status = 3 THEN 100.0 ELSE 0 END)", "", "25%"),
        ("100.0 * SUM(status = 3) / COUNT(*)", "", "25%"),
        ("SUM(fee_cents) / 100.0 + SUM(net_revenue)", "", "€4,664,974"),
        ("SUM(fee_cents) / 12", "EUR", "207.5"),
        ("AVG(discount)", "ratio", "7.5%"),
        ("AVG(discount)", "", "0.075"),
        ("AVG(ship_date - order_date)", "days", "3.33 days"),
    ],
)
def test_the_query_overrules_a_wrong_unit(shop, value, labelled, shown):
    assert shop.says(f"SELECT {value} AS x FROM orders", x=("It", labelled)) == f"It is {shown}."


def test_no_currency_is_guessed(shop):
    assert shop.says(TOTAL, currency=None) == "Net revenue is 4,664,949.52."
    invoiced = "SELECT SUM(amount) AS x FROM invoices"
    assert shop.says(invoiced, x=("It", "EUR")) == "It is 37.5."
    assert shop.says(f"{invoiced} WHERE currency = 'USD'", x=("It", "EUR")) == "It is $20."
    each = shop.answer("SELECT currency, SUM(amount) AS x FROM invoices GROUP BY 1 ORDER BY 1")
    assert [row[1] for row in grid(each)[1:]] == ["€10.50", "£7.00", "$20.00"]
    assert each.summary().sentence == "3 rows."


def grid(answer):
    cells = Cells(answer.table.display, answer.table.rows, ENGLISH)
    return [cells.headings, *map(cells.row, answer.table.rows)]


def test_headings_dates_codes_and_ids_read_as_words(shop):
    answer = shop.answer(
        "SELECT c.id, YEAR(order_date), MONTH(order_date) AS m,"
        " STRFTIME(order_date, '%Y-%m') AS ym,"
        f" status, is_club, ship_date, ship_date - order_date AS avg_delay {JOINED} WHERE o.id = 3",
        avg_delay=("", "days"),
        m=("Month", ""),
        ym=("Period", ""),
    )
    assert list(zip(*grid(answer), strict=True)) == [
        ("Customer ID", "1002"),
        ("Year", "2025"),
        ("Month", "February"),
        ("Period", "Feb 2025"),
        ("Status", "past due"),
        ("Is club", "no"),
        ("Ship date", "15 Feb 2025"),
        ("Average delay (days)", "5"),
    ]


@pytest.mark.parametrize(
    ("sql", "complete"),
    [
        (TOTAL, True),
        (f"{BY_COUNTRY} ORDER BY 2 DESC LIMIT 1", True),
        (BY_COUNTRY, False),
        ("SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d, 5 AS e", False),
        ("SELECT REPEAT('long ', 99) AS text", False),
        ("SELECT name, name, name, name, 4 AS d FROM customers LIMIT 1", False),
    ],
)
def test_the_table_is_spared_only_if_the_sentence_has_every_value(shop, sql, complete):
    assert shop.answer(sql).summary().complete is complete


def test_some_of_the_rows_give_a_highest_only_if_they_are_ordered_by_it(shop):
    def said(sql):
        query, rows = shop.run(sql)
        first = table_of(rows).model_copy(update={"total": None})
        return Answer(query, first, shop.context()).summary().sentence

    assert said(BY_COUNTRY) == "More than 3 rows in 2025."
    assert said(f"{BY_COUNTRY} ORDER BY 2 DESC").startswith("Highest revenue in 2025: Germany")


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        (
            f"{TOTAL} WHERE YEAR(order_date) = 2019",
            "No orders in 2019; the data starts on 30 December 2023.",
        ),
        (
            "SELECT COUNT(*) FROM orders WHERE order_date >= '2026-02-01'",
            "No orders since 1 February 2026; the data ends on 10 March 2025.",
        ),
        ("SELECT id FROM orders WHERE YEAR(order_date) = 2024", "No orders in 2024."),
        (
            f"SELECT id FROM orders WHERE {IN_2025} AND id > 9",
            "Nothing in 2025 meets all the conditions.",
        ),
        (
            f"{TOTAL} WHERE {IN_2025} AND id > 9",
            "Net revenue in 2025 has no value: no matching row has one.",
        ),
        (
            "SELECT COUNT(*) FROM orders WHERE YEAR(order_date) = 2024",
            "Number of orders in 2024 was 0.",
        ),
    ],
)
def test_an_empty_answer_says_why(shop, sql, said):
    span = DataSpan(date(2023, 12, 30), date(2025, 3, 10))
    assert shop.answer(sql).summary(span).sentence == said


def test_short_figures_show_how_readings_differ(shop):
    def texts(*queries):
        return [f.text for f in short_figures(list(map(shop.run, queries)), shop.context())]

    assert texts(TOTAL, f"{TOTAL} WHERE id > 9") == ["€4,664,950", "no value"]
    assert texts(
        f"{TOTAL} WHERE id = 2", "SELECT MAX(net_revenue) + 0.25 FROM orders WHERE id = 2"
    ) == [
        "€1,000,000.01",
        "€1,000,000.26",
    ]
    ranked = "SELECT country, COUNT(*) AS n FROM orders {} GROUP BY 1 ORDER BY 1"
    assert texts(ranked.format(""), ranked.format("WHERE id > 1")) == ["Italy: 2", "Italy: 1"]
    assert texts("SELECT id FROM orders", "SELECT id FROM orders WHERE id > 9") == [
        "4 rows",
        "no rows",
    ]
