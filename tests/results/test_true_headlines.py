"""A headline says nothing untrue, and names its figure even if the query does not."""

from datetime import date

import pytest

from bot.results.answer import Answer, table_of
from bot.text.masking import MASK
from bot.warehouse.rows import Rows

MIDDLE = (
    "WITH t AS (SELECT net_revenue AS v, ROW_NUMBER() OVER (ORDER BY net_revenue) AS n,"
    " COUNT(*) OVER () AS total FROM orders)"
    " SELECT ROUND(AVG(v), 2){} FROM t WHERE n IN ((total + 1) / 2, (total + 2) / 2)"
)
MONTHLY = "SELECT DATE_TRUNC('month', order_date) AS month, SUM(net_revenue) AS sales FROM orders"
RANKED = (
    "WITH c AS (SELECT country, SUM(net_revenue) AS sales FROM orders GROUP BY 1),"
    " r AS (SELECT *, RANK() OVER (ORDER BY sales DESC) AS place FROM c)"
    " SELECT country, sales FROM r WHERE {} ORDER BY sales DESC"
)


@pytest.mark.parametrize(
    ("sql", "opening"),
    [
        (MIDDLE.format(""), "Median net revenue per order is"),
        (MIDDLE.format(" AS avg_revenue"), "Median net revenue per order is"),
        ("SELECT MEDIAN(net_revenue) AS average FROM orders", "Median net revenue per order is"),
        ("SELECT AVG(v) FROM (SELECT net_revenue AS v FROM orders)", "Average net revenue per"),
        ("SELECT SUM(net_revenue * (1 - discount)) FROM orders", "Sum of net revenue ×"),
        ("SELECT COUNT(*) FROM (SELECT customer_id FROM orders GROUP BY 1)", "Number of customers"),
        (
            "SELECT YEAR(order_date) AS year, SUM(net_revenue) AS revenue FROM orders"
            " WHERE order_date >= '2025-01-01' AND order_date < '2025-03-01' GROUP BY 1",
            "Revenue from January to February 2025 was",
        ),
        (
            f"{MONTHLY} WHERE order_date BETWEEN '2025-01-05' AND '2025-03-20' GROUP BY 1",
            "Sales from 5 Jan to 20 Mar 2025 went from",
        ),
        ("SELECT id, order_date, net_revenue FROM orders", "4 orders. Highest net revenue"),
        ("SELECT order_date, COUNT(*) AS n FROM orders GROUP BY 1", "Number of orders: 1 in every"),
        ("SELECT signup_date, 2022 + id % 2 AS year_reg FROM customers", "2 customers"),
        (RANKED.format("place <= 2"), "Highest sales: Germany"),
        (RANKED.format("place > 1"), "Highest sales, among these rows: Italy"),
    ],
)
def test_the_sentence(shop, sql, opening):
    assert shop.says(sql).startswith(opening)


def test_unnamed_figures_are_headed_by_what_they_are(shop):
    sql = (
        f"WITH m AS ({MONTHLY} GROUP BY 1) SELECT month, ROUND(sales, 2),"
        " ROUND(100.0 * sales / SUM(sales) OVER (), 1) FROM m"
    )
    headings = [column.heading for column in shop.answer(sql).table.display]
    assert headings == ["Month", "Sales", "Sales as a percentage of the total"]


@pytest.mark.parametrize(
    ("sql", "rows", "said"),
    [
        (
            "SELECT name FROM customers",
            [(MASK,), (MASK,)],
            "2 customers. The values are personal, so they are masked here.",
        ),
        ("SELECT name, signup_date FROM customers", [(MASK, date(2023, 5, 1))], "One row."),
        (
            "SELECT name, COUNT(*) AS visits FROM customers GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
            [(MASK, 3)],
            "Highest number of visits: 3.",
        ),
    ],
)
def test_a_masked_value_is_never_the_answer(shop, sql, rows, said):
    query, found = shop.run(sql)
    table = table_of(Rows(found.columns, tuple(rows), False))
    assert Answer(query, table, shop.context()).summary().sentence == said
