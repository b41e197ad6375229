"""What people really write: curly quotes, a database's name, fields and their own functions."""

from dataclasses import replace
from functools import cache

import pytest

from bot.errors import SqlError
from bot.sql.catalogue import Function
from bot.sql.describe.query import explain
from bot.sql.guard.user_functions import called_definitions
from bot.sql.query import load, prepare
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.catalogues import shop
from tests.support.servers import NEEDS_SERVERS, chinook_url, create_database
from tests.support.workspaces import make_workspace


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT id FROM customer WHERE name = ‘Bo’", 2),
        ("SELECT id FROM customer WHERE name=’Bo’", 2),
        ("SELECT id FROM customer WHERE name = “Bo”", 2),
        ("SELECT “name” AS “Who is it” FROM “customer” WHERE name IN (“Zed”, ‘X’, “Bo”)", "Bo"),
        ("SELECT\u00a0id\u202fFROM customer WHERE id = 2 GROUP\u00a0BY\u200b id", 2),
        ("SELECT ‘’ || ‘O’’Brien’ -- it’s ‘here", "O'Brien"),
        ("SELECT 'O’Brien ‘a’\u00a0“b”' || ‘!’", "O’Brien ‘a’\u00a0“b”!"),
        ("SELECT ‘a -- b; /*’", "a -- b; /*"),
    ],
)
def test_curly_quotes_and_special_spaces(sql, value, dialect, shop_rows):
    assert shop_rows(prepare(sql, shop(dialect)).text, dialect) == [(value,)]


@pytest.mark.parametrize(
    ("dialect", "literal"),
    [("postgres", "$$‘a’$$"), ("postgres", r"E'\'‘a’'"), ("mysql", r"'\'‘a’'")],
)
def test_each_engines_own_strings_keep_their_curly_quotes(dialect, literal):
    assert "‘a’" in prepare(f"SELECT {literal}, ‘b’", shop(dialect)).text


@pytest.mark.parametrize("value", ["‘O’Brien’", "‘Bo'", "'Bo’", "‘Kids’ toys’", "“country”"])
def test_unclear_curly_quotes_are_named_as_the_cause(value):
    with pytest.raises(SqlError, match="curly quotes"):
        prepare(f"SELECT id FROM customer WHERE name = {value}", shop())


def test_curly_quotes_do_not_uncover_a_hidden_column():
    with pytest.raises(SqlError, match="no column email"):
        prepare("SELECT “email” FROM customer", shop())


def test_a_functions_fingerprint_follows_the_functions_that_it_calls():
    def fingerprints(**bodies):
        functions = (Function("public", n, True, True, False, "sql", b) for n, b in bodies.items())
        catalogue = replace(shop("postgres"), functions=tuple(functions))
        return called_definitions("SELECT a(1), abs(1)", catalogue)

    first = fingerprints(a="SELECT b($1)", b="SELECT 1", c="SELECT 1")
    assert list(first) == ["a()"]
    assert fingerprints(a="SELECT b($1)", b="SELECT 1", c="SELECT 2") == first
    assert fingerprints(a="SELECT b($1)", b="SELECT 2", c="SELECT 1") != first


TABLES = [
    "CREATE TABLE person (id int, address place, home place, past place[], secret text)",
    "INSERT INTO person VALUES (1, ROW('Rome', ROW(41)), NULL, NULL, 'x')",
    "UPDATE person SET past = ARRAY[address]",
    "CREATE TABLE payroll (id int)",
]
TYPES = {
    "duckdb": ["CREATE TYPE place AS STRUCT(city text, geo STRUCT(lat int))"],
    "postgres": ["CREATE TYPE spot AS (lat int)", "CREATE TYPE place AS (city text, geo spot)"],
}
SQL, PLPGSQL = "RETURNS int IMMUTABLE LANGUAGE sql", "RETURNS int IMMUTABLE LANGUAGE plpgsql"
FUNCTIONS = [
    f"fiscal_year(d date) {SQL} AS $$ SELECT extract(year FROM d + interval '6 months')::int $$",
    f"fiscal_year(d date, months int) {SQL} RETURN extract(year FROM d + months * 31)",
    f"""fiscal_half(d date) {PLPGSQL} AS $$ DECLARE m numeric(2) := extract(month FROM d); BEGIN
        -- from July
        IF (m IS DISTINCT FROM NULL) AND (m > 6.5) THEN RETURN (1); END IF;
        FOR i IN 1..m LOOP m := i; END LOOP;
        RETURN fiscal_year(d) - fiscal_year(d) + 2; END $$""",
    f"tools.twice(n int) {SQL} AS 'SELECT $1 * 2'",
    f"tools.fiscal_half(n text) {SQL} AS 'SELECT count(*) FROM public.payroll'",
    "changing(n int) RETURNS int STABLE LANGUAGE sql AS 'SELECT n'",
    f"definer(n int) {SQL} SECURITY DEFINER AS 'SELECT n'",
    "native(int) RETURNS int IMMUTABLE LANGUAGE internal AS 'int4abs'",
    f"reads(n int) {SQL} AS 'SELECT length(secret) FROM person'",
    f"reads_parsed(n int) {SQL} RETURN (SELECT length(secret) FROM person)",
    f"reads_whole(n int) {SQL} AS 'TABLE payroll'",
    f"reads_inside(n int) {SQL} AS 'SELECT length(trim((SELECT secret FROM person)))'",
    f"declares(n int) {PLPGSQL} AS 'DECLARE x int := (SELECT 1 FROM person); BEGIN RETURN x; END'",
    f"executes(n int) {PLPGSQL} AS $$ BEGIN EXECUTE 'SELECT 1' INTO n; RETURN n; END $$",
    f"indirect(n int) {SQL} AS 'SELECT reads(n)'",
    f"dotted(n int) {SQL} AS 'SELECT (n).reads'",
    f"numbered(n int) {SQL} AS 'SELECT $1.reads'",
    f"defaulted(n int, m int DEFAULT reads(1)) {SQL} AS 'SELECT m'",
    f"setting(n int) {SQL} AS $$ SELECT length(current_setting('TimeZone')) $$",
    f"overloaded(n int) {SQL} AS 'SELECT n'",
    f"overloaded(n text) {SQL} AS 'SELECT reads(1)'",
    f"pg_sleep(n text) {SQL} AS 'SELECT 1'",
    f"city(n int) {SQL} AS 'SELECT reads(n)'",
]
POSTGRES = pytest.param("postgres", marks=NEEDS_SERVERS)


@cache
def store(engine):
    statements = [*TYPES[engine], *TABLES]
    if engine == "postgres":
        statements += ["CREATE SCHEMA tools", "GRANT USAGE ON SCHEMA tools TO PUBLIC"]
        statements += [f"CREATE FUNCTION {function}" for function in FUNCTIONS]
    return create_database(engine, "store", statements)


@pytest.fixture
async def value_of(engine, tmp_path):
    policy = {"tables": ["person"], "hidden_columns": ["person.secret", "person.home"]}
    warehouse = open_warehouse(make_workspace(tmp_path, store(engine), database=policy))
    catalogue = await warehouse.reflect()

    async def value_of(sql):
        query = load(prepare(sql.format(catalogue.default_schema), catalogue).text, catalogue)
        assert explain(query).brief
        return (await warehouse.run(query, purpose="test")).rows[0][-1]

    yield value_of
    await warehouse.close()


@pytest.mark.parametrize("engine", ["duckdb", POSTGRES])
async def test_a_table_may_be_named_with_the_connected_database(value_of, engine):
    assert await value_of("SELECT store.{0}.person.id FROM STORE.{0}.person") == 1
    assert await value_of("SELECT * FROM store.{0}.person") != "x"
    assert await value_of("WITH person AS (SELECT 2 AS n) SELECT id FROM store.{0}.person") == 1
    if engine == "duckdb":
        assert await value_of("SELECT store.person.id FROM store.person") == 1
    for sql in ("id FROM other.{0}.person", "id FROM store.{0}.payroll"):
        with pytest.raises(SqlError, match="no table"):
            await value_of(f"SELECT {sql}")
    with pytest.raises(SqlError, match="no column"):
        await value_of("SELECT store.{0}.person.secret FROM store.{0}.person")


@pytest.mark.parametrize("engine", [pytest.param("trino", marks=NEEDS_SERVERS)])
async def test_a_table_may_be_named_with_trinos_catalog(engine, tmp_path):
    warehouse = open_warehouse(make_workspace(tmp_path, chinook_url(engine)))
    catalogue = await warehouse.reflect()
    sql = f"SELECT COUNT(*) FROM {{}}.{catalogue.default_schema}.genre"
    rows = await warehouse.run(prepare(sql.format("chinook"), catalogue), purpose="test")
    await warehouse.close()
    assert rows.rows[0][0] == 25
    with pytest.raises(SqlError, match="no table"):
        prepare(sql.format("sandpit"), catalogue)


@pytest.mark.parametrize("engine", ["duckdb", POSTGRES])
async def test_fields_of_composite_values(value_of, engine):
    for sql in (
        "SELECT (address).city FROM person GROUP BY (address).city ORDER BY (address).city",
        "SELECT (p.past[1]).city FROM person AS p WHERE (address).geo.lat = 41",
        "WITH a AS (SELECT address AS at FROM person) SELECT (at).city FROM a",
        "SELECT (address).city FROM person UNION SELECT 'Rome'",
    ):
        assert await value_of(sql) == "Rome"
    for sql in ("(home).city", "(person).secret", "(person.*).secret"):
        with pytest.raises(SqlError, match=r"no column|not available"):
            await value_of(f"SELECT {sql} FROM person")


@pytest.mark.parametrize("engine", [POSTGRES])
async def test_a_dotted_name_that_is_no_field_is_a_call(value_of, engine):
    for sql in ("(id).city", "(past).city", "(address).geo.lat.reads", "(id).pg_sleep"):
        with pytest.raises(SqlError, match="is not allowed"):
            await value_of(f"SELECT {sql} FROM person")


@pytest.mark.parametrize("engine", [POSTGRES])
async def test_harmless_functions_of_the_database_may_be_called(value_of, engine):
    for call, value in {
        "fiscal_year(DATE '2025-08-01')": 2026,
        "public.fiscal_year(DATE '2025-08-01', 1)": 2025,
        "store.public.fiscal_year(DATE '2025-01-01')": 2025,
        "fiscal_half(DATE '2025-02-01')": 2,
        "tools.twice(id)": 2,
    }.items():
        assert await value_of(f"SELECT {call} FROM person") == value
    with pytest.raises(SqlError, match="no column secret"):
        await value_of("SELECT tools.twice(length(secret)) FROM person")


@pytest.mark.parametrize("engine", [POSTGRES])
async def test_other_functions_are_refused_with_the_cause(value_of, engine):
    for names, cause in {
        "changing pg_sleep": "not IMMUTABLE",
        "definer": "SECURITY DEFINER",
        "native": "written in internal",
        "reads reads_parsed reads_whole reads_inside declares executes": "may read a table",
        "tools.fiscal_half": "may read a table",
        "indirect dotted numbered defaulted overloaded": r"calls (public\.)?reads",
        "setting": "calls current_setting",
        "twice tools.fiscal_year other.public.fiscal_year": "not allowed on this database",
    }.items():
        for name in names.split():
            with pytest.raises(SqlError, match=cause):
                await value_of(f"SELECT {name}(1)")
