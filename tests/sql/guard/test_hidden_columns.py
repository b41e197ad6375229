import pytest

from bot.errors import SqlError
from bot.sql.query import UnknownName, load, prepare
from tests.sql.engines import SECRET
from tests.support.catalogues import shop

EVERYWHERE = [
    "SELECT email FROM customer",
    "SELECT c.EMAIL AS contact FROM customer AS c",
    "SELECT name FROM customer WHERE email LIKE 's%'",
    "SELECT name AS email FROM customer WHERE email LIKE 's%'",
    "SELECT name AS email FROM customer ORDER BY lower(email)",
    "SELECT min(name) AS email FROM customer GROUP BY email",
    "(SELECT name AS email FROM customer) ORDER BY lower(email)",
    "SELECT name FROM customer ORDER BY email",
    "SELECT rank() OVER w FROM customer WINDOW w AS (ORDER BY email)",
    "SELECT count(*) FILTER (WHERE email IS NULL) FROM customer",
    "SELECT (SELECT email) FROM customer",
    "SELECT (SELECT c.email FROM orders AS c) FROM customer AS c",
    "SELECT email FROM (SELECT * FROM customer) AS t",
    "SELECT topic FROM customer JOIN newsletter USING (email)",
    "SELECT topic FROM customer NATURAL JOIN newsletter",
    "SELECT 1 FROM (SELECT 's' AS email) AS g NATURAL JOIN customer",
    "SELECT 1 FROM customer a NATURAL JOIN customer b",
    "SELECT b FROM customer AS c(a, b)",
    "SELECT b FROM (customer JOIN orders ON TRUE) AS j(a, b)",
    "SELECT * FROM (customer) AS c",
    "SELECT count(c.*) FROM customer AS c",
    "SELECT c FROM customer AS c",
    "SELECT coalesce(email -> 'a', '') FROM customer",
    "SELECT date(name, name, email) FROM customer",
    "SELECT rowid FROM customer",
]
BY_DIALECT = {
    "sqlite": [
        "SELECT c.'email' FROM customer AS c",
        "SELECT [email], `email` FROM customer",
        "WITH x AS (SELECT email FROM json_each('[1]')) SELECT (SELECT * FROM x) FROM customer",
        "SELECT (SELECT c.email FROM json_each('[1]') AS c) FROM customer AS c",
    ],
    "duckdb": [
        "SELECT #2 FROM customer",
        "SELECT COLUMNS('e.*') FROM customer",
        "SELECT min(COLUMNS(*)) FROM customer",
        "SELECT name FROM customer WHERE COLUMNS(c -> c LIKE 'e%') LIKE 's%'",
        "SELECT * LIKE 'e%' FROM customer",
        "SELECT * ILIKE 'e%' FROM customer",
        "SELECT * REPLACE (email AS name) FROM customer",
        "SELECT email.upper() FROM customer",
        "SELECT c['email'] FROM customer AS c",
        "SELECT to_json(customer) FROM customer",
        "SELECT main.customer FROM customer, range(1)",
        "SELECT concat(c -> '$.email') FROM customer AS c",
        "SELECT {'a': email} FROM customer",
        "SELECT struct_pack(email) FROM customer",
        "SELECT [email FOR email IN [email]] FROM customer",
        "SELECT date_trunc(email, now()) FROM customer",
        "SELECT * FROM customer PIVOT (count(*) FOR country IN ('Italy'))",
        "SELECT * FROM (PIVOT customer ON country USING count(*))",
        "SELECT * FROM (UNPIVOT customer ON name)",
        "SELECT x FROM customer, (SELECT email AS x)",
        "SELECT unnest(c) FROM customer AS c",
        "SELECT name FROM customer ORDER BY COLUMNS(*)",
        "SELECT x: email FROM customer",
    ],
    "postgres": [
        "SELECT row_to_json(c) FROM customer AS c",
        "SELECT c.row_to_json FROM customer AS c",
        "SELECT (c).email FROM customer AS c",
        "SELECT (c).* FROM customer AS c",
        "SELECT c::text FROM customer AS c",
        "SELECT c.*::text FROM customer AS c",
        "SELECT ROW(c.*) FROM customer AS c",
        "SELECT 1 AS c FROM customer AS c WHERE c::text LIKE '%s%'",
        'SELECT c FROM customer AS c, (SELECT 1 AS "C") AS t',
        'SELECT U&"\\0065mail" FROM customer',
        'SELECT U&"\\0065mail" FROM customer, generate_series(1, 2)',
        "SELECT date_part(email, now()) FROM customer",
        "SELECT e FROM customer AS c, json_each(to_json(c)) AS e",
        "SELECT (SELECT 1 FROM newsletter, orders a JOIN orders b ON email > '') FROM customer",
    ],
    "mysql": ["SELECT `Email` FROM customer", "SELECT _rowid FROM customer"],
    "trino": ["SELECT CAST(ROW(c.*) AS JSON) FROM customer AS c"],
    "snowflake": ["SELECT object_construct(*) FROM customer", "SELECT $2 FROM customer"],
    "bigquery": ["SELECT to_json_string(c) FROM customer AS c"],
}


@pytest.mark.parametrize(
    ("dialect", "sql"), [(d, sql) for d, own in BY_DIALECT.items() for sql in EVERYWHERE + own]
)
def test_no_way_leads_to_a_hidden_column(dialect, sql):
    for entrance in (prepare, load):
        with pytest.raises(SqlError):
            entrance(sql, shop(dialect))


@pytest.mark.parametrize(
    ("dialect", "sql", "first_row"),
    [
        ("sqlite", "SELECT * FROM customer", (1, "Ada", "Italy")),
        ("sqlite", "SELECT c.*, 5 FROM customer c", (1, "Ada", "Italy", 5)),
        ("sqlite", "SELECT * FROM customer, (SELECT 7, 8)", (1, "Ada", "Italy", 7, 8)),
        ("sqlite", "SELECT * FROM customer JOIN (SELECT 1 AS id) USING (id)", (1, "Ada", "Italy")),
        ("sqlite", "WITH t(a, b, c) AS (SELECT * FROM customer) SELECT b FROM t", ("Ada",)),
        ("sqlite", "SELECT count(*) FROM orders WHERE EXISTS (SELECT * FROM customer)", (4,)),
        ("sqlite", "SELECT name AS email FROM customer ORDER BY email", ("Ada",)),
        ("sqlite", "SELECT n.email FROM newsletter n, customer", ("open@example.org",)),
        ("sqlite", "SELECT (SELECT email FROM newsletter) FROM customer", ("open@example.org",)),
        ("sqlite", "SELECT name FROM customer NATURAL JOIN orders WHERE name <> 'email'", ("Ada",)),
        ("duckdb", "SELECT c.* FROM (SELECT c.name FROM customer c) AS c", ("Ada",)),
        ("duckdb", "FROM customer", (1, "Ada", "Italy")),
        ("duckdb", "SELECT * FROM (FROM customer)", (1, "Ada", "Italy")),
        ("duckdb", "SELECT * EXCLUDE (id, email) FROM customer", ("Ada", "Italy")),
        ("duckdb", "SELECT * REPLACE (id + 1 AS id) FROM customer", (2, "Ada", "Italy")),
        ("duckdb", "SELECT #2 FROM (SELECT * FROM customer)", ("Ada",)),
        (
            "duckdb",
            "SELECT customer.name AS customer FROM main.customer ORDER BY customer",
            ("Ada",),
        ),
        ("duckdb", "SELECT name AS customer FROM customer GROUP BY 1 ORDER BY 1", ("Ada",)),
    ],
)
def test_visible_columns_stay_within_reach(dialect, sql, first_row, shop_rows):
    rows = shop_rows(prepare(sql, shop(dialect)).text, dialect)
    assert rows[0] == first_row
    assert SECRET not in repr(rows)


def test_a_stored_star_is_refused_once_its_table_hides_a_column():
    with pytest.raises(SqlError, match="Name each column"):
        load("SELECT * FROM customer", shop())


def test_a_hidden_column_is_reported_like_a_missing_one_and_never_suggested():
    def message(name):
        with pytest.raises(UnknownName) as caught:
            prepare(f"SELECT {name} FROM customer", shop())
        return str(caught.value)

    assert "email" not in message("emial")
    assert message("email").replace("email", "emial") == message("emial")
