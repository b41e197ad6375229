from itertools import combinations

import pytest

from bot.errors import InputError
from bot.sql.describe.query import describe, summary, synthesise
from bot.sql.query import prepare
from bot.sql.usage import link
from tests.support.catalogues import shop

PER_CUSTOMER = """
WITH spent AS (
  SELECT customer_id, sum(total) AS revenue FROM orders WHERE status <> 'open' GROUP BY 1
)
SELECT c.country, avg(s.revenue) AS typical FROM spent s JOIN customer c ON c.id = s.customer_id
GROUP BY 1 ORDER BY typical DESC LIMIT 5
"""


def said(sql, dialect="duckdb"):
    return "\n".join(map(str, describe(prepare(sql, shop(dialect)), None)))


def test_a_step_is_described_by_itself():
    query = prepare(PER_CUSTOMER, shop())
    assert [str(line) for line in describe(query, "spent")] == [
        "Reads orders.",
        "Only rows where status is not “open”.",
        "One row for each customer id.",
        "Shows customer id.",
        "“revenue” is the sum of total.",
        "Rows where status is missing are left out too.",
    ]
    assert "status" not in said(PER_CUSTOMER)
    with pytest.raises(InputError, match="no step named other"):
        describe(query, "other")


def test_the_synthesis_reaches_through_steps():
    query = prepare(PER_CUSTOMER, shop())
    found = synthesise(query)
    assert str(found.grain) == "One row for each country."
    assert "“typical” is the average of revenue per customer id." in map(str, found.measures)
    assert "In step “spent”: “revenue” is the sum of total." in map(str, found.measures)
    assert list(map(str, found.filters)) == [
        "In step “spent”: Only rows where status is not “open”."
    ]
    assert list(map(str, found.order)) == [
        "Sorted by “typical” (highest first).",
        "Keeps only the first 5 rows.",
    ]
    assert str(found.assumptions[0]).endswith("rows without a match are left out.")
    assert str(summary(query)) == (
        "Shows typical for each country, from customer and orders, with one filter"
        " (at most 5 rows)."
    )


JOINED = "FROM customer c {} JOIN orders o ON o.customer_id = c.id"


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        (f"SELECT count(c.id) {JOINED.format('')}", "the number of order records"),
        (f"SELECT avg(total) {JOINED.format('')}", "per order record"),
        (f"SELECT count(*) {JOINED.format('LEFT')}", "combinations of customer and orders"),
        (f"SELECT name {JOINED.format('')} GROUP BY c.id, name", "for each customer record"),
        ("SELECT 1 FROM orders o LEFT JOIN customer c ON c.id = customer_id", "each order record"),
        ("SELECT 1 FROM orders, customer", "Every row of orders is paired with every row"),
        ("SELECT sum(total) OVER () FROM orders", "One row for each order record"),
        ("SELECT rank() OVER (ORDER BY sum(total)) FROM orders", "One row in all"),
        ("SELECT geomean(total) FROM orders", "One row in all"),
        ("SELECT status, geomean(total) FROM orders GROUP BY ALL", "One row for each status."),
        ("SELECT id + (SELECT max(1)) AS x, count(*) FROM orders GROUP BY ALL", "for each “x”"),
        ("SELECT unnest([id, 1]) FROM orders", "reshaped"),
        ("SELECT id FROM orders LIMIT 3", "nothing decides which"),
        ("SELECT id FROM orders WHERE status = NULL", "status = NULL"),
        ("SELECT id FROM orders WHERE placed < '2024-02-01'", "placed is before “2024-02-01”"),
        ("SELECT id FROM orders o WHERE o.status LIKE 'p_%'", "where status LIKE 'p_%'"),
        ("SELECT id FROM orders WHERE status = '{x}'", "status is “{x}”"),
        ("SELECT strftime(placed, '%Y-%m') FROM orders", "Shows the month of placed"),
        (
            "SELECT strftime(date_trunc('month', placed), '%Y-%m') FROM orders",
            "Shows the month of p",
        ),
        (
            "SELECT 1 FROM orders WHERE placed >= date_trunc('month', current_date)",
            "placed is at or after the start of the month of today",
        ),
        (
            "SELECT 1 FROM customer c WHERE NOT EXISTS (FROM orders WHERE customer_id = c.id)",
            "there is no row of orders where customer id is the id of that customer record",
        ),
    ],
)
def test_wording(sql, words):
    assert words in said(sql)


@pytest.mark.parametrize(
    ("value", "truncating"),
    [
        ("count(*) / 2", ["sqlite", "postgres"]),
        ("100 * sum(CASE WHEN total > 9 THEN 1 END) / nullif(count(*), 0)", ["sqlite", "postgres"]),
        ("sum(count(*)) OVER () / 2", ["sqlite"]),
        ("100.0 * count(*) / 2", []),
        ("sum(CASE WHEN id > 1 THEN 1 ELSE total END) / 2", []),
    ],
)
def test_a_truncating_division_is_not_called_a_division(value, truncating):
    sql, dialects = f"SELECT {value} FROM orders", ("sqlite", "postgres", "duckdb")
    assert [d for d in dialects if "whole part" in said(sql, d)] == truncating


VARIANTS = {
    "SELECT {} AS x FROM orders GROUP BY status": """
        sum(total); sum(DISTINCT total); sum(id); count(*); count(total); count(DISTINCT total)
        avg(total); round(avg(total)); round(avg(total), 2); avg(round(total, 2)); median(total)
        sum(total * id); sum(total) * 2; sum(total * 2); sum(total + 1) * 2; sum(total) + 1 * 2
        sum(total) FILTER (WHERE id > 1); sum(total)::INT; sum(total::INT); sum(total)::DECIMAL(9,1)
        sum(total - (id - 1)); sum(total - id - 1); max(total); max(total, 2); sum(total) // 2
        sum(sum(total)) OVER (); sum(sum(total)) OVER (ORDER BY status)
        lag(status) OVER (ORDER BY 1)
        sum(sum(total)) OVER (ORDER BY status ROWS 1 PRECEDING); lag(status, 2) OVER (ORDER BY 1)
    """,
    "SELECT id FROM orders WHERE {}": """
        id = 1; id = '1'; id > 1; id >= 1; NOT id > 1; id IN (1, 2); id NOT IN (1, 2); id IS NULL
        id = NULL; id BETWEEN 1 AND 2; id = 1 OR id = 2 AND total = 3; status LIKE 'a%'
        (id = 1 OR id = 2) AND total = 3; status ILIKE 'a%'; status NOT LIKE 'a%'; status LIKE '%a'
        id IN (SELECT id FROM customer); id IN (SELECT id FROM customer LIMIT 1); id IS NOT NULL
        id > ALL (SELECT id FROM customer); id > ANY (SELECT id FROM customer); id IS TRUE
    """,
    "SELECT o.id FROM orders o {}": """
        ORDER BY id; ORDER BY id DESC; ORDER BY id NULLS FIRST; ORDER BY id LIMIT 2; LIMIT 2%
        ORDER BY id LIMIT 2 OFFSET 1; USING SAMPLE 2; TABLESAMPLE (50 PERCENT); GROUP BY id, status
        GROUP BY ROLLUP (id); JOIN customer c USING (id); JOIN customer c ON c.id = o.customer_id
        LEFT JOIN customer c USING (id); RIGHT JOIN customer c USING (id); CROSS JOIN customer
        FULL JOIN customer c USING (id); ANTI JOIN customer c USING (id); UNION SELECT 1
        UNION ALL SELECT 1; EXCEPT SELECT 1; EXCEPT ALL SELECT 1; INTERSECT SELECT 1; LIMIT 2
        QUALIFY rank() OVER (ORDER BY total) = 1; QUALIFY row_number() OVER (ORDER BY total) = 1
    """,
}


@pytest.mark.parametrize("frame", VARIANTS)
@pytest.mark.parametrize("around", ["{}", "WITH s AS ({}) SELECT count(*) FROM s"])
def test_queries_that_mean_different_things_read_differently(frame, around):
    variants = VARIANTS[frame].strip().replace("\n", ";").split(";")
    texts = {
        variant: repr(synthesise(prepare(around.format(frame.format(variant)), shop("duckdb"))))
        for variant in variants
    }
    assert [(a, b) for a, b in combinations(texts, 2) if texts[a] == texts[b]] == []


def test_the_longest_queries_can_be_described():
    chain = ", ".join(f"s{n + 1} AS (SELECT x + 1 AS x FROM s{n})" for n in range(99))
    values = ", ".join(map(str, range(1500)))
    sql = (
        f"WITH s0 AS (SELECT id AS x FROM orders), {chain} SELECT x FROM s99 WHERE x IN ({values})"
    )
    query = prepare(sql, shop())
    assert str(synthesise(query).grain) == "One row for each order record."
    assert str(synthesise(query).filters[0]).endswith("1498 or 1499.")
    assert len(link(query).filters) == 1


def test_a_change_at_the_end_of_long_sql_still_shows():
    sql = "SELECT concat_ws('" + "-" * 300 + "', {}) FROM orders"
    assert said(sql.format("id")) != said(sql.format("total"))
    assert len(said(sql.format("id"))) < 300
