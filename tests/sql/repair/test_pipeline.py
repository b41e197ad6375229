import sqlite3
from contextlib import closing

import pytest

from bot.errors import SqlError
from bot.sql.query import prepare
from bot.sql.repair.pipeline import advice, repair
from tests.support.catalogues import of_sqlite, shop
from tests.support.data import public


@pytest.fixture(scope="module")
def chinook():
    path = public("chinook/databases/chinook.sqlite")
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        yield of_sqlite(path), lambda sql: db.execute(sql).fetchall()


@pytest.mark.parametrize(
    "reply",
    [
        "```sql\nSELECT id FROM orders;\n```",
        "```\r\nSELECT id FROM orders\r\n```",
        "Sure! Here's how to select them:\n```sqlite\nSELECT id FROM orders\n```\nIt's simple.",
        "```sql\nSELECT id FROM orders",
        "SELECT id FROM orders\n```",
        "<think>Select what?</think>\nSELECT id FROM orders",
        "SQL: SELECT id FROM orders; This query lists the orders.",
        "Here is the query:\n\nSELECT id\nFROM orders\n\nThis lists the customer's orders.",
        "Use `SELECT id FROM orders` for that.",
        "```sql\nSELECT id FROM orders\n```\nOutput:\n```\n1\n2\n```",
    ],
)
def test_the_statement_is_taken_out_of_the_reply(reply):
    repaired = repair(reply, shop())
    assert repaired.query.text == prepare("SELECT id FROM orders", shop()).text
    assert [str(change) for change in repaired.changes] == ["Left out the text around the SQL."]


@pytest.mark.parametrize(
    ("draft", "meant"),
    [
        ("SELECT count(*) FROM customers", "SELECT count(*) FROM Customer"),
        ("SELECT invoice_lines.unit_price FROM invoice_lines", "SELECT UnitPrice FROM InvoiceLine"),
        ("SELECT Milisecond FROM Trakc", "SELECT Milliseconds FROM Track"),
        ("SELECT id, artist_name FROM Artist", "SELECT * FROM Artist"),
        ("SELECT Customer.City FROM Customer c", "SELECT City FROM Customer"),
        ("SELECT a.Name FROM Artist", "SELECT Name FROM Artist"),
        ("SELECT Name FROM music.Genre", "SELECT Name FROM Genre"),
        (
            "SELECT c.Total FROM Invoice i JOIN Customer c USING (CustomerId) ORDER BY InvoiceId",
            "SELECT Total FROM Invoice",
        ),
        (
            "SELECT CustomerId, max(Total) FROM Customer c JOIN Invoice i"
            " ON c.CustomerId = i.CustomerId GROUP BY CustomerId",
            "SELECT CustomerId, max(Total) FROM Invoice GROUP BY 1",
        ),
        (
            "SELECT LastName, CustomerId FROM Invoice ORDER BY InvoiceId",
            "SELECT LastName, CustomerId FROM Invoice JOIN Customer USING (CustomerId)"
            " ORDER BY InvoiceId",
        ),
        (
            "SELECT count(*) FROM Track WHERE Artist.Name = 'AC/DC'",
            "SELECT count(*) FROM Track JOIN Album USING (AlbumId) WHERE ArtistId = 1",
        ),
        (
            "SELECT Country, max(Total) FROM Customer GROUP BY Country",
            "SELECT Country, max(Total) FROM Customer JOIN Invoice USING (CustomerId) GROUP BY 1",
        ),
        (
            "SELECT count(*) FROM Artist a JOIN Track t ON a.ArtistId = t.ArtistId",
            "SELECT count(*) FROM Track",
        ),
        (
            "SELECT TOP 3 Total FROM Invoice ORDER BY Total DESC;",
            "SELECT Total FROM Invoice ORDER BY Total DESC LIMIT 3",
        ),
        (
            "SELECT (SELECT TOP (1) Name FROM Genre ORDER BY length(Name)), 2",
            "SELECT 'Pop', 2",
        ),
        (
            "SELECT count(*) FROM Invoice WHERE YEAR(InvoiceDate) > 2000"
            " AND EXTRACT(MONTH FROM InvoiceDate) = 3",
            "SELECT count(*) FROM Invoice WHERE InvoiceDate LIKE '%-03-%'",
        ),
        (
            "SELECT DATE_FORMAT(InvoiceDate, '%Y-%m'), CAST(InvoiceDate AS DATE) FROM Invoice",
            "SELECT substr(InvoiceDate, 1, 7), substr(InvoiceDate, 1, 10) FROM Invoice",
        ),
        ("SELECT DATE '2024-03-01' - INTERVAL '1 day', 7::numeric / 2", "SELECT '2024-02-29', 3.5"),
        ('SELECT GenreId FROM Genre WHERE Name IN ("Jazz", "Rock")', "VALUES (1), (2)"),
        ("SELECT GenreId FROM Genre WHERE Name = ‘Jazz’", "SELECT 2"),
        ("SELECT GenreId FROM Genre WHERE Name ILIKE 'jaz%'", "SELECT 2"),
        (
            "SELECT Name FROM Genre WHERE Name IN (‘Rock’, “Jazz”, “Name”) ORDER BY “Name”",
            "VALUES ('Jazz'), ('Rock')",
        ),
        (
            "SELECT '2024-03-01'::date - CAST('2023-12-31 10:00' AS DATE), '2024-02-29'::date + 1",
            "SELECT 61, '2024-03-01'",
        ),
        (
            "SELECT '2024-03-01 10:30'::timestamptz, '2024-03-01 10:30'::time",
            "SELECT '2024-03-01 10:30:00', '10:30:00'",
        ),
        ("SELECT len('abc' -- three\n)", "SELECT 3"),
        (
            "SELECT count(*) FROM Invoice WHERE Total > avg(Total) FILTER (WHERE Total > 20)",
            "SELECT count(*) FROM Invoice"
            " WHERE Total > (SELECT avg(Total) FROM Invoice WHERE Total > 20)",
        ),
        (
            "SELECT BillingCountry FROM Invoice WHERE total(Total) FILTER (WHERE Total > 1) > 400",
            "SELECT 'USA'",
        ),
    ],
)
def test_a_slip_with_one_reading_is_mended_and_reported(draft, meant, chinook):
    catalogue, rows = chinook
    repaired = repair(draft, catalogue)
    assert rows(repaired.query.text) == rows(meant)
    assert repaired.changes


@pytest.mark.parametrize(
    "draft",
    [
        "SELECT Name FROM Track t JOIN Genre g ON t.GenreId = g.GenreId",
        "SELECT c.Name FROM Customer c, Track t",
        "SELECT Name FROM Customer",
        "SELECT Name FROM InvoiceLine",
        "SELECT count(*), sum(Total) FROM Customer",
        "SELECT sum(Total), sum(Quantity) FROM Invoice",
        "SELECT count(ArtistId) FROM Artist a LEFT JOIN Album b ON a.ArtistId = b.ArtistId",
        "SELECT total(SupportRepId), sum(Total) FROM Customer",
        "SELECT Revenue FROM Invoice",
        "SELECT EXTRACT(DAY FROM CURRENT_DATE - InvoiceDate) FROM Invoice",
        "SELECT left(Name, -1) FROM Genre",
        "SELECT * FROM Sales",
        "SELECT TOP 1 Name FROM Genre UNION SELECT Name FROM Artist",
        "SELECT DATEDIFF(InvoiceDate, InvoiceDate) FROM Invoice",
        "SELECT Name FROM Genre; DROP TABLE Genre",
        "INSERT INTO Genre\nSELECT * FROM Genre",
        "```sql\nSELECT 1\n```\nor\n```sql\nSELECT 2\n```",
        "SELECT Name FROM Genre\n\nWhere the name is nice",
        "I cannot answer that.",
        "",
    ],
)
def test_what_has_no_single_reading_is_left_to_the_model(draft, chinook):
    with pytest.raises(SqlError) as caught:
        repair(draft, chinook[0])
    assert advice(caught.value, draft, chinook[0])


@pytest.mark.parametrize(
    ("dialect", "draft", "meant"),
    [
        ("postgres", "SELECT s.fullname FROM Staff s", 'SELECT s."FullName" FROM "Staff" s'),
        ("postgres", "SELECT Staff.StaffId FROM Staff", 'SELECT "Staff"."StaffId" FROM "Staff"'),
        ("postgres", "SELECT amount FROM refunds", "SELECT amount FROM finance.refund"),
        ("postgres", "SELECT `id` FROM `orders`", 'SELECT "id" FROM "orders"'),
        (
            "postgres",
            "SELECT group_concat(DISTINCT status, ',') FROM orders",
            "SELECT string_agg(DISTINCT CAST(status AS TEXT), ',') FROM orders",
        ),
        (
            "mysql",
            'SELECT "customer" AS kind, "orders"."id" FROM "orders", "customer"',
            "SELECT 'customer' AS kind, orders.id FROM orders, customer",
        ),
        ("duckdb", "SELECT [id] FROM [orders]", 'SELECT "id" FROM "orders"'),
        (
            "postgres",
            "SELECT strftime('%Y-%m', placed), YEAR(placed), ifnull(total, 0) FROM orders",
            "SELECT TO_CHAR(placed, 'YYYY-MM'), EXTRACT(YEAR FROM placed), COALESCE(total, 0)"
            " FROM orders",
        ),
        (
            "mysql",
            """SELECT "id", "total" FROM Orders WHERE "status" IN ("paid", "total")""",
            "SELECT id, total FROM orders WHERE status IN ('paid', 'total')",
        ),
        (
            "duckdb",
            "WITH n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n",
            "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n",
        ),
        (
            "duckdb",
            "SELECT country, total FROM orders",
            "SELECT customer.country, total FROM orders"
            " LEFT JOIN customer ON orders.customer_id = customer.id",
        ),
    ],
)
def test_slips_in_other_dialects(dialect, draft, meant):
    assert repair(draft, shop(dialect)).query.text == prepare(meant, shop(dialect)).text


def test_a_sum_of_dates_in_an_unknown_unit_is_not_made_to_run():
    with pytest.raises(SqlError, match="JULIANDAY"):
        repair("SELECT placed::date - id FROM orders", shop())


def test_a_right_draft_is_not_changed():
    sql = "SELECT `name`, 'TOP 5; This is text' AS top\n\nFROM `customer` -- Here: SELECT it"
    repaired = repair(sql, shop())
    assert (repaired.query.text, repaired.changes) == (prepare(sql, shop()).text, ())


@pytest.mark.parametrize("name", ["c.email", "c.emails", "c.emial"])
def test_a_hidden_column_is_neither_reached_nor_swapped_for_another(name):
    with pytest.raises(SqlError):
        repair(f"SELECT {name} FROM customer c, newsletter n", shop())


def test_advice_names_real_columns_and_the_way_to_them(chinook):
    draft = "SELECT sum(Total), sum(Quantity) FROM Invoice"
    with pytest.raises(SqlError) as caught:
        repair(draft, chinook[0])
    said = advice(caught.value, draft, chinook[0])
    assert "Quantity is in InvoiceLine: join on Invoice.InvoiceId = InvoiceLine.InvoiceId." in said
    assert "Invoice has: InvoiceId, CustomerId" in said


def test_advice_leaves_out_hidden_columns():
    draft = "SELECT contact FROM customer"
    with pytest.raises(SqlError) as caught:
        repair(draft, shop())
    said = advice(caught.value, draft, shop())
    assert "customer has: id, name, country." in said
    assert "email" not in said
