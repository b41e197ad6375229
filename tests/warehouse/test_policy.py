"""Allowed schemas and tables, and hidden columns."""

from dataclasses import replace

import pytest

from bot.config.workspace import Database
from bot.errors import ConfigError
from bot.sql.catalogue import Catalogue, ForeignKey
from bot.warehouse.policy import restrict
from tests.support.catalogues import table

CUSTOMER = table("Customer", "id INT, name TEXT, Email TEXT", primary_key=("id",))
ORDERS = table(
    "orders",
    "id INT, customer_id INT",
    foreign_keys=(ForeignKey(("customer_id",), "main", "Customer", ("id",)),),
)
SHOP = Catalogue(
    "duckdb", "main", (CUSTOMER, ORDERS, table("pay", "email TEXT, sum INT", schema="hr"))
)


def restricted(catalogue=SHOP, **policy):
    return restrict(catalogue, Database(url="duckdb:///any", **policy))


def with_views(*views, dialect="duckdb", hidden=("customer.email",)):
    made = [table(name, columns, is_view=True, view_sql=sql) for name, columns, sql in views]
    catalogue = replace(SHOP, dialect=dialect, tables=(*made, *SHOP.tables))
    return restricted(catalogue, hidden_columns=hidden)


@pytest.mark.parametrize(
    ("policy", "labels"),
    [
        ({"schemas": ("HR",)}, ["hr.pay"]),
        ({"tables": ("cust*", "hr.pay")}, ["Customer", "hr.pay"]),
        ({"tables": ("main.*",)}, ["Customer", "orders"]),
        ({"hidden_columns": ("hr.pay.*",)}, ["Customer", "orders"]),
    ],
)
def test_only_allowed_tables_remain(policy, labels):
    catalogue = restricted(**policy)
    assert [catalogue.label(found) for found in catalogue.tables] == labels


@pytest.mark.parametrize(
    "entry", ["customer.email", 'main."Customer".EMAIL', "Customer . Email", "*.email"]
)
def test_a_column_is_hidden_however_it_is_spelt(entry):
    customer = restricted(hidden_columns=(entry,)).find("customer")
    assert (customer.column("email"), customer.hidden_columns) == (None, ("Email",))


@pytest.mark.parametrize("policy", [{"tables": ("orders",)}, {"hidden_columns": ("customer.id",)}])
def test_no_key_leads_to_what_cannot_be_read(policy):
    assert restricted(**policy).find("orders").foreign_keys == ()


@pytest.mark.parametrize(
    ("policy", "suggestion"),
    [
        ({"hidden_columns": ("customers.email",)}, "Customer.Email"),
        ({"tables": ("order",)}, "orders"),
        ({"schemas": ("mian",)}, "main"),
    ],
)
def test_an_entry_that_matches_nothing_is_an_error(policy, suggestion):
    with pytest.raises(ConfigError, match=f"Did you mean “{suggestion}”"):
        restricted(**policy)


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql", "trino"])
@pytest.mark.parametrize(
    "sql",
    [
        "CREATE VIEW v (a, b) AS SELECT id, EMAIL FROM CUSTOMER",
        "SELECT c.id, substr(c.email, 1, 3) FROM main.Customer c WHERE email IS NOT NULL",
        "SELECT id, name FROM customer UNION ALL SELECT id, email FROM customer",
        "WITH x (k, m) AS (SELECT id, email FROM customer) SELECT * FROM x",
        "SELECT o.id, (SELECT max(email) FROM customer c WHERE c.id = o.customer_id) FROM orders o",
        "SELECT id, e FROM (SELECT *, email AS e FROM customer) s",
        "SELECT id, rank() OVER (ORDER BY email) FROM customer",
        "WITH RECURSIVE r (n, shown, kept) AS (SELECT 1, '', '' UNION ALL"
        " SELECT n + 1, kept, email FROM r JOIN customer ON id = n) SELECT n, shown FROM r",
    ],
)
def test_a_view_loses_just_the_column_that_reveals(sql, dialect):
    assert with_views(("v", "a INT, b TEXT", sql), dialect=dialect).find("v").hidden_columns == (
        "b",
    )


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, x FROM customer c, unnest(string_split(c.email, '@')) t(x)",
        "SELECT id, (SELECT count(*) FROM orders WHERE c.email LIKE 'a%') FROM customer c",
        "SELECT id, COLUMNS('Em.*') FROM customer",
        "SELECT id, name FROM (SELECT id, email, name FROM customer) s(id, name, email)",
        "SELECT id, x FROM (SELECT id, email AS x FROM customer) s(id)",
        "SELECT id, x FROM customer c, LATERAL (SELECT c.email AS x) s",
        "WITH RECURSIVE r AS (SELECT 1 AS n, '' AS shown, '' AS kept UNION ALL"
        " SELECT n + 1, kept, email FROM r JOIN customer ON id = n) SELECT n, shown FROM r",
        "WITH RECURSIVE r (n, shown, kept) AS (SELECT id, name, email FROM customer UNION ALL"
        " SELECT n + 1, kept, kept FROM r WHERE n < 3) SELECT n, shown FROM r",
        "WITH x AS (SELECT email, name FROM customer)"
        " SELECT 1, name FROM (SELECT email FROM x) UNPIVOT (name FOR kind IN (email))",
        "SELECT id, rank() OVER w FROM customer WINDOW w AS (ORDER BY email)",
        "SELECT id, count(*) OVER (w ORDER BY id) FROM customer WINDOW w AS (PARTITION BY email)",
        "SELECT rank() OVER a, rank() OVER C FROM customer"
        " WINDOW a AS (ORDER BY id), b AS (PARTITION BY email), c AS (b ORDER BY id)",
    ],
)
def test_a_column_that_may_reveal_in_a_roundabout_way_is_hidden(sql):
    view = with_views(("v", "a INT, b TEXT", sql)).find("v")
    assert ([column.name for column in view.columns], view.hidden_columns) == (["a"], ("b",))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, c FROM customer c",
        "SELECT id, to_json(c) FROM customer c",
        "SELECT id, z FROM customer c(id, y, z)",
        "WITH x AS (SELECT id, email, name FROM customer) SELECT id, name FROM x s(id, name, e)",
        "SELECT id, name FROM customer UNPIVOT (name FOR kind IN (email))",
        "WITH r AS (SELECT 1 AS n, '' AS shown, '' AS kept UNION ALL"
        " SELECT n + 1, kept, email FROM r JOIN customer ON id = n) SELECT n, shown FROM r",
        "SELECT !! FROM customer",
        None,
    ],
)
def test_a_view_that_cannot_be_followed_is_hidden_whole(sql):
    view = ("v", "a INT, b TEXT", sql)
    assert len(with_views(view, hidden=()).find("v").columns) == 2
    assert with_views(view).find("v") is None


def test_views_of_views_are_followed_and_innocent_ones_kept():
    catalogue = with_views(
        ("outer_view", "a INT, c TEXT", "SELECT a, b FROM inner_view"),
        ("inner_view", "a INT, b TEXT", "SELECT id, email FROM customer"),
        ("counts", "name TEXT, n INT", "SELECT name, count(*) FROM customer GROUP BY name"),
    )
    assert catalogue.find("outer_view").hidden_columns == ("c",)
    assert catalogue.find("counts").hidden_columns == ()
