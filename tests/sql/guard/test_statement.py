import duckdb
import pytest

from bot.errors import SqlError
from bot.sql.dialects import dialect_of
from bot.sql.guard.statement import UnknownFunction, guard
from bot.sql.query import UnknownName, prepare
from tests.support.catalogues import shop

ENGINES = ["sqlite", "duckdb", "postgres", "mysql", "trino"]

EVERYWHERE = [
    "",
    "-- only a comment",
    "DELETE FROM orders",
    "UPDATE orders SET total = 0",
    "INSERT INTO orders SELECT * FROM orders",
    "CREATE TABLE t AS SELECT 1",
    "DROP TABLE orders",
    "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
    "SELECT (WITH x AS (UPDATE orders SET total = 0 RETURNING id) SELECT 1 FROM x)",
    "WITH x AS (INSERT INTO orders (id) VALUES (1) RETURNING id) SELECT 1",
    "WITH x AS (SELECT 1) DELETE FROM orders",
    "SELECT * INTO copied FROM orders",
    "SELECT id FROM orders FOR UPDATE",
    "SELECT 1 UNION (SELECT id FROM orders FOR SHARE)",
    "SELECT 1; SELECT 2",
    "SELECT 1; DROP TABLE orders",
    "VACUUM",
    "EXPLAIN ANALYZE SELECT 1",
    "PRAGMA table_info(orders)",
    "ATTACH 'other.db' AS other",
    "SET x = 1",
    "CALL f()",
    "SELECT 'open",
    "SELECT (1",
    "SELECT FROM orders",
    "SELECT 1\0",
    "SELECT made_up(1)",
    'SELECT "made_up"(1)',
    "SELECT made_up(1) /* sqlglot.meta name=abs */",
    "SELECT other.abs(1)",
    "SELECT 1 FROM orders ORDER BY abs(made_up(id))",
    "SELECT * FROM made_up(1)",
    "SELECT ? FROM orders",
]

HAZARDS = {
    "sqlite": [
        "SELECT load_extension('x')",
        "SELECT readfile('x')",
        "SELECT * FROM pragma_table_info('customer')",
        "SELECT zeroblob(1000000000)",
        "SELECT 1 FROM orders WHERE status IN status",
        "SELECT date('now', (SELECT writefile('x', 'y')))",
    ],
    "duckdb": [
        "SELECT * FROM read_csv('x.csv')",
        "SELECT * FROM read_parquet('x')",
        "SELECT * FROM glob('*')",
        "SELECT * FROM range(1), histogram(secret, pin)",
        "SELECT * FROM range(1), LATERAL histogram(secret, pin)",
        "SELECT * FROM query('SELECT 1')",
        "SELECT * FROM query_table('customer')",
        "SELECT getenv('HOME')",
        "SELECT 'HOME'.getenv()",
        "SELECT current_setting('threads')",
        "SELECT nextval('s')",
        "SELECT * FROM (DESCRIBE customer)",
        "SELECT * FROM (SUMMARIZE customer)",
        "COPY orders TO 'x.csv'",
    ],
    "postgres": [
        "SELECT pg_sleep(1)",
        "SELECT pg_catalog.pg_sleep(1)",
        "SELECT (1).pg_sleep",
        "SELECT set_config('a', 'b', false)",
        "SELECT nextval('s')",
        "SELECT pg_read_file('x')",
        "SELECT lo_import('x')",
        "SELECT * FROM dblink('a', 'b') AS t(x int)",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT 1 FROM orders, LATERAL pg_sleep(1)",
        "SELECT 1 OPERATOR(other.+) 2",
    ],
    "mysql": [
        "SELECT 1 /*! , sleep(1) */",
        "/*!50000 SELECT 2 UNION */ SELECT 1",
        "SELECT 1; /*M! DROP TABLE orders */",
        "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1",
        "SELECT 1 INTO OUTFILE 'x'",
        "SELECT 1 INTO @x",
        "SELECT @x := 1",
        "SELECT @@datadir",
        "SELECT sleep(1)",
        "SELECT benchmark(1, 1)",
        "SELECT load_file('x')",
        "SELECT get_lock('a', 1)",
        "SELECT id FROM orders LOCK IN SHARE MODE",
        "SELECT NEXT VALUE FOR s",
    ],
    "trino": [
        "SELECT * FROM TABLE(system.query(query => 'SELECT 1'))",
        "SELECT fail('x')",
        "WITH FUNCTION abs(x int) RETURNS int RETURN 1 SELECT abs(1)",
    ],
    "snowflake": [
        "SELECT system$wait(1)",
        "SELECT IDENTIFIER('email') FROM customer",
        "SELECT * FROM TABLE(result_scan(-1))",
        "SELECT * FROM TABLE('customer')",
    ],
    "bigquery": ["SELECT * FROM EXTERNAL_QUERY('a', 'b')", "SELECT dataset.udf(1)"],
    "redshift": ["SELECT pg_terminate_backend(1)"],
}

HARMLESS = {
    "sqlite": [
        "SELECT julianday('now'), datetime(placed, '+1 day'), printf('%d', id) FROM orders;",
        "\ufeffSELECT 'DROP TABLE x; --' /* DELETE */ ;;\r\n",
        "SELECT key, value FROM json_each('[1]')",
    ],
    "duckdb": [
        "FROM orders SELECT status, sum(total) GROUP BY ALL ORDER BY ALL",
        "SELECT total * 2 AS twice, twice + 1 FROM orders QUALIFY rank() OVER (ORDER BY twice) = 1",
        "SELECT [x + id FOR x IN [1, 2]], list_transform([1], lambda y: y + id) FROM orders",
        "SELECT * FROM orders PIVOT (sum(total) FOR status IN ('a', 'b'))",
        "SELECT s.a FROM (SELECT {'a': 1} AS s)",
        "SELECT range FROM range(3)",
    ],
    "postgres": [
        "SELECT age(now(), placed), date_part('year', placed), st_x(st_point(1, 2)) FROM orders",
        "SELECT d::date FROM generate_series(now(), now(), interval '1 day') AS d",
        "SELECT DISTINCT ON (status) status, id FROM orders ORDER BY status, id",
        "SELECT count FROM (SELECT count(*) FROM orders) AS t",
        "SELECT status, count(*) FROM orders GROUP BY ROLLUP (status) ORDER BY count",
        "SELECT l.n FROM orders o, LATERAL (SELECT o.id AS n) l WHERE id = ANY (ARRAY[1])",
        'SELECT "FullName" COLLATE "C" FROM "Staff"',
    ],
    "mysql": [
        "SELECT yearweek(placed), '/*! text */', timestampdiff(DAY, placed, now()) FROM orders",
        "SELECT group_concat(DISTINCT status ORDER BY id SEPARATOR ', ') FROM orders",
    ],
    "trino": [
        "SELECT date_diff('day', placed, current_date), x FROM orders, UNNEST(ARRAY[1]) AS t(x)"
    ],
    "snowflake": ["SELECT dateadd(day, 1, placed), iff(id > 1, 1, 0) FROM orders"],
    "bigquery": ["SELECT SAFE.log(x), date_trunc(placed, MONTH) FROM orders, UNNEST([1]) AS x"],
    "redshift": ["SELECT datediff(day, placed, getdate()) FROM orders"],
}


def cases(by_dialect):
    return [(dialect, sql) for dialect, texts in by_dialect.items() for sql in texts]


@pytest.mark.parametrize(
    ("dialect", "sql"), cases(dict.fromkeys(ENGINES, EVERYWHERE)) + cases(HAZARDS)
)
def test_hazards_are_refused_quietly(dialect, sql, caplog):
    with pytest.raises(SqlError):
        guard(sql, dialect)
    assert not caplog.records


@pytest.mark.parametrize(("dialect", "sql"), cases(HARMLESS))
def test_everyday_sql_is_accepted_and_regenerates_to_itself(dialect, sql):
    text = prepare(sql, shop(dialect)).text
    assert prepare(text, shop(dialect)).text == text


@pytest.mark.parametrize("dialect", ENGINES)
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM secret",
        "SELECT * FROM (SHOW TABLES)",
        "SELECT * FROM 'secret.csv'",
        "SELECT 1 FROM information_schema.tables",
        "SELECT 1 FROM elsewhere.main.orders",
        "SELECT 1 FROM refund",
        "SELECT 1 FROM orders LIMIT (SELECT count(*) FROM secret)",
        "SELECT 1 FROM (orders JOIN secret ON TRUE)",
        "SELECT 1 FROM (WITH secret AS (SELECT 1) SELECT * FROM secret) AS a, secret",
        "WITH secret AS (SELECT 1) SELECT 1 FROM main.secret",
        "WITH secret AS (SELECT * FROM secret) SELECT * FROM secret",
        "WITH RECURSIVE secret AS (SELECT * FROM secret) SELECT * FROM secret",
        "WITH RECURSIVE secret AS (SELECT 1 FROM secret UNION SELECT 2) SELECT * FROM secret",
        "WITH unused AS (SELECT * FROM secret) SELECT 1",
        "WITH ſecret AS (SELECT 1) SELECT * FROM secret",
    ],
)
def test_tables_outside_the_catalogue_are_refused(dialect, sql):
    with pytest.raises(SqlError):
        prepare(sql, shop(dialect))


def test_a_table_function_of_postgres_lends_no_way_to_call_a_function():
    with pytest.raises(UnknownName):
        prepare("SELECT g.pg_sleep FROM generate_series(1, 2) AS g", shop("postgres"))


def test_duckdb_itself_finds_no_side_effect_in_its_allowed_functions():
    marked = duckdb.execute("SELECT function_name FROM duckdb_functions() WHERE has_side_effects")
    assert {name for (name,) in marked.fetchall()} & dialect_of("duckdb").functions == {"random"}


def test_a_workspace_can_allow_further_functions():
    sql = "SELECT Fiscal_Year(1), tools.tidy(2)"
    with pytest.raises(UnknownFunction, match=r"FISCAL_YEAR.*database\.functions"):
        guard(sql, "postgres")
    assert guard(sql, "postgres", ["FISCAL_YEAR", "tools.tidy"]).selects


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        pytest.param("SELECT '" + "x" * 100_000 + "'", "longer than 100,000", id="length"),
        pytest.param("SELECT " + "(" * 5000 + "1" + ")" * 5000, "too deeply", id="brackets"),
        pytest.param("SELECT " + "- " * 5000 + "1", "too deeply", id="operators"),
        pytest.param("SELECT 1" + " + 1" * 3000, "more than 500 terms", id="sum"),
        pytest.param("SELECT 1" + " UNION SELECT 1" * 500, "more than 500 terms", id="unions"),
        pytest.param(
            "SELECT id AS a0, "
            + ", ".join(f"a{n} + a{n} AS a{n + 1}" for n in range(40))
            + " FROM orders",
            "too intricate",
            id="doubling",
        ),
    ],
)
def test_size_and_nesting_are_limited(sql, cause):
    with pytest.raises(SqlError, match=cause):
        prepare(sql, shop("duckdb"))


def test_nesting_up_to_the_limit_is_accepted():
    for opening in ("abs(", "(SELECT "):
        assert prepare("SELECT " + opening * 20 + "1" + ")" * 20, shop()).text.count("(") == 20


def test_a_syntax_error_names_its_place():
    with pytest.raises(SqlError, match=r"line 2.*WHERE"):
        guard("SELECT id\nFROM WHERE id = 1", "sqlite")
