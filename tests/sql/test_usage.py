from bot.sql.query import prepare
from bot.sql.usage import QueryUsage, UsedTable, link
from tests.support.catalogues import shop


def linked(sql):
    return link(prepare(sql, shop()))


def test_tables_joins_and_filters_are_in_the_catalogues_names():
    assert linked(
        """WITH spent AS (SELECT customer_id AS who, sum(total) AS s FROM orders GROUP BY 1)
        SELECT c.name FROM customer c LEFT JOIN spent ON who = c.id
        WHERE s > 10 AND c.id NOT IN (SELECT r.order_id FROM finance.refund r)"""
    ) == QueryUsage(
        tables=(
            UsedTable("customer", ("id", "name")),
            UsedTable("finance.refund", ("order_id",)),
            UsedTable("orders", ("customer_id", "total")),
        ),
        joins=("customer.id = orders.customer_id (LEFT JOIN)",),
        filters=(
            "SUM(orders.total) > 10",
            "customer.id NOT IN (SELECT finance.refund.order_id FROM finance.refund)",
        ),
    )


def test_aliases_layout_and_order_leave_no_trace():
    assert linked(
        "SELECT c.name FROM customer c JOIN orders o ON c.id = o.customer_id"
        " WHERE o.total>5 AND lower(c.country)='peru'"
    ) == linked(
        "select NAME as who from ORDERS, Customer x"
        " where LOWER(country) = 'peru' and (total > 5) and customer_id = X.ID"
    )


def test_a_table_joined_to_itself_is_numbered():
    found = linked("SELECT 1 FROM orders a JOIN orders b ON a.customer_id = b.id")
    assert found.joins == ("orders#2.id = orders.customer_id",)
