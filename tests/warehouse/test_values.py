"""Each engine's types, in the JSON and the CSV. Where no value is given, its own text is right."""

import csv
import json
from decimal import Decimal

import pytest

from bot.errors import SqlError
from bot.warehouse.fetch import defused
from bot.warehouse.rows import Rows, as_number, decimal_columns, to_json, with_decimals
from tests.support.servers import NEEDS_SERVERS, create_database

LONG = "12345678901234567890.123"
UUID = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
DECIMALS = [
    f"CAST('{LONG}' AS DECIMAL(30, 3))",
    "CAST('1.000000000000000001' AS DECIMAL(30, 18))",
    "CAST('-0.12345678901234567890123' AS DECIMAL(30, 23))",
    ("CAST('12.50' AS DECIMAL(5, 2))", 12.5, "12.50"),
]
POSTGRES = [
    *DECIMALS,
    ("AGE(DATE '2026-03-01', DATE '2000-01-01')", "26 years 2 mons", "26 years 2 mons"),
    *(f"INTERVAL '{x}'" for x in ("-1 hour", "-1 mon 3 days -2 sec", "36 hours", "-2 years")),
    *("daterange('2024-01-01', NULL)", "'empty'::int4range", "numrange(1.50, 2, '(]')"),
    *("tstzrange('2024-01-01', 'infinity')", "'{[1,3),[7,)}'::int8multirange"),
    *(f"""'{{"n": {LONG}, "n": 1e400}}'::json""", f"'[{LONG}]'::jsonb", "'null'::jsonb"),
    *("""'"text"'::json""", "'<a>b</a>'::xml", "'$.a'::jsonpath", "'a b'::tsvector"),
    *(f"'{x}'::numeric" for x in ("1e5000", "1e-400", "NaN", "Infinity", "-Infinity")),
    *(f"'{x}'::date" for x in ("infinity", "-infinity", "0044-03-15 BC", "12345-01-01")),
    *(f"'{x}'::timestamptz" for x in ("infinity", "0044-03-15 BC", "12345-01-01")),
    *("'-infinity'::timestamp", "'24:00'::time", "'24:00+02'::timetz", "'23:59:59.999999'::time"),
    *("'-1234.5'::money", "B'00101'", "B'01'::varbit", f"'{UUID}'::uuid", "'0/16B3748'::pg_lsn"),
    *("'::ffff:1.2.3.4'::inet", "'10.0.0.0/8'::cidr", "'08:00:2b:01:02:03'::macaddr"),
    *("point(1.5, 2)", "box(point(0, 0), point(1, 1))", "ROW(1, NULL, '', INTERVAL '1 mon')"),
    *("ROW()", "'[0:1]={1,2}'::int[]", "'a'::char(3)", "'n'::regclass"),
    ("1.1::real", 1.1, "1.1"),
    ("0.1::float8 + 0.2", 0.30000000000000004, "0.30000000000000004"),
    ("'-Infinity'::float8", "-inf", "-inf"),
    ("9223372036854775807", 2**63 - 1, "9223372036854775807"),
    (r"'\x00ff'::bytea", "0x00ff", "0x00ff"),
    ("'12:00+05:30'::timetz", "12:00:00+05:30", "12:00:00+05:30"),
    ("'2024-10-27 01:30Z'::timestamptz", "2024-10-27T02:30:00+01:00", "2024-10-27 02:30:00+01:00"),
    ("ARRAY[INTERVAL '14 months', NULL]", ["1 year 2 mons", None]),
    ("ARRAY[['infinity'::date], ['2024-02-29'::date]]", [["infinity"], ["2024-02-29"]]),
    (f"ARRAY[{LONG}, 1.5]", [LONG, 1.5]),
    (f"ARRAY['[{LONG}]'::jsonb]", [f"[{LONG}]"]),
    ("ARRAY[int4range(1, NULL)]", ["[1,)"]),
    ("ARRAY[ROW(1, 'a b')]", ['(1,"a b")']),
]
DUCKDB = [
    *DECIMALS,
    *(f"INTERVAL '{x}'" for x in ("14 months", "-1 hour", "-1 month 3 days", "36 hours")),
    *(f"'{x}'::DATE" for x in ("infinity", "-infinity", "0044-03-15 (BC)", "12345-01-01")),
    *(f"'infinity'::{x}" for x in ("TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_S", "TIMESTAMP_NS")),
    *("'2024-01-01 00:00:00.123456789'::TIMESTAMP_NS", "'12:00:00.000000001'::TIME_NS"),
    *("'9999-12-31 23:30:00+00'::TIMESTAMPTZ", "'24:00'::TIME", "'9999-12-31'::DATE"),
    *(f"'[{LONG}]'::JSON", "'00101'::BIT", f"'{UUID}'::UUID", "repeat('9', 5000)::BIGNUM"),
    *("union_value(a := INTERVAL 14 MONTH)", "{'a': INTERVAL 14 MONTH}::VARIANT"),
    *("MAP {[1]: 2}", "'POINT (1 2)'::GEOMETRY", "'b'::ENUM('a', 'b')"),
    ("1.1::FLOAT", 1.1, "1.1"),
    ("'nan'::DOUBLE", "nan", "nan"),
    (f"{2**127 - 1}::HUGEINT", 2**127 - 1, str(2**127 - 1)),
    ("12::BIGNUM", 12, "12"),
    (r"'\x00\xff'::BLOB", "0x00ff", "0x00ff"),
    ("'12:00:00+05:30'::TIMETZ", "12:00:00+05:30", "12:00:00+05:30"),
    (
        "'2024-10-27 01:30:00Z'::TIMESTAMPTZ",
        "2024-10-27T02:30:00+01:00",
        "2024-10-27 02:30:00+01:00",
    ),
    ("[INTERVAL 14 MONTH, NULL]", ["1 year 2 months", None]),
    ("[1.1]::FLOAT[1]", [1.1]),
    (f"(1, 'infinity'::DATE, {LONG})", [1, "infinity", LONG]),
    ("MAP {INTERVAL 1 MONTH: ['-infinity'::DATE]}", {"1 month": ["-infinity"]}),
    (
        """{'a "b': INTERVAL 1 YEAR, 'e': 'it''s'::ENUM('it''s'), 'j': '[1]'::JSON, 'n': NULL}""",
        {'a "b': "1 year", "e": "it's", "j": "[1]", "n": None},
    ),
]
MYSQL = [
    *DECIMALS,
    *(f"CAST('{x}' AS TIME)" for x in ("838:59:59", "-01:00:00", "09:05:00", "24:00:00")),
    *("CAST('-00:00:00.5' AS TIME(6))", "TIMEDIFF('2024-01-01 00:00', '2024-01-03 01:00')"),
    *("JSON_ARRAY(18446744073709551615, 1.5)", "zero_day", "zero_time", "partial", "choices"),
    ("CAST(18446744073709551615 AS UNSIGNED)", 2**64 - 1, "18446744073709551615"),
    ("CAST(REPEAT('9', 65) AS DECIMAL(65))", 10**65 - 1, "9" * 65),
    ("x'00ff'", "0x00ff", "0x00ff"),
    *((x, 1, "1") for x in ("flag", "COALESCE(flag, flag)", "(SELECT MAX(flag) FROM odd)")),
    *((x, 53, "53") for x in ("bits", "COALESCE(bits, bits)")),
    ("single", 1.1, "1.1"),
    ("made", 2024, "2024"),
]
MYSQL_TABLE = [
    "SET sql_mode = '', time_zone = '+00:00'",
    "CREATE TABLE odd (zero_day DATE, zero_time DATETIME, partial DATE, choices SET('a', 'b'), "
    "flag BIT(1), bits BIT(8), small BIT(8), single FLOAT, made YEAR, stamp TIMESTAMP)",
    "INSERT INTO odd VALUES (0, 0, '2024-00-00', 'a,b', 1, 53, 5, 1.1, 2024, '2024-01-15 12:00')",
]
TRINO = [
    *DECIMALS,
    *("INTERVAL '14' MONTH", "INTERVAL '-1' HOUR", "INTERVAL '36' HOUR"),
    *("DATE '0000-01-01'", "TIMESTAMP '2024-12-31 23:59:59.999999999999'"),
    # A spreadsheet would subtract the month and the day from a signed year.
    ("DATE '-0044-03-15'", "-0044-03-15", "'-0044-03-15"),
    ("TIMESTAMP '12345-01-01 00:00:00'", "+12345-01-01 00:00:00", "'+12345-01-01 00:00:00"),
    *("TIME '23:59:59.999999999'", "TIME '01:00:00.000000001 +05:30'"),
    "TIMESTAMP '2024-01-01 00:00:00.123456789 Europe/Rome'",
    "TIMESTAMP '2024-10-27 01:30:00 UTC' AT TIME ZONE 'Europe/Rome'",
    *(f"UUID '{UUID}'", "IPADDRESS '2001:db8::1'", "DATE '2024-02-29'"),
    (f"CAST(ARRAY[{LONG}] AS JSON)", f"[{LONG}]", f"[{LONG}]"),
    ("REAL '1.1'", 1.1, "1.1"),
    ("-infinity()", "-inf", "-inf"),
    ("9223372036854775807", 2**63 - 1, "9223372036854775807"),
    ("X'00ff'", "0x00ff", "0x00ff"),
    ("TIMESTAMP '2024-07-01 12:00:00'", "2024-07-01T12:00:00", "2024-07-01 12:00:00"),
    (
        "TIMESTAMP '2024-07-01 12:00 +05:30'",
        "2024-07-01T12:00:00+05:30",
        "2024-07-01 12:00:00+05:30",
    ),
    ("TIMESTAMP '2024-07-01 12:00 CET'", "2024-07-01T12:00:00+02:00", "2024-07-01 12:00:00+02:00"),
    ("ARRAY[INTERVAL '14' MONTH, NULL]", ["1-2", None]),
    (f"MAP(ARRAY[DATE '0000-01-01'], ARRAY[{LONG}])", {"0000-01-01": LONG}),
    ("CAST(ROW(1.5, ARRAY[X'01']) AS ROW(a DOUBLE, b ARRAY(VARBINARY)))", [1.5, ["0x01"]]),
]
SQLITE = [
    *(f"json('[{LONG}]')", "'0000-00-00'", "'2024-01-01T00:00:00.123456789'", f"'{LONG}'"),
    ("9223372036854775807", 2**63 - 1, "9223372036854775807"),
    ("0.1 + 0.2", 0.30000000000000004, "0.30000000000000004"),
    ("-9e999", "-inf", "-inf"),
    ("x'00ff'", "0x00ff", "0x00ff"),
]
CASES = {
    "sqlite": (SQLITE, "CAST({} AS TEXT)"),
    "duckdb": (DUCKDB, "CAST({} AS VARCHAR)"),
    "postgres": (POSTGRES, "format('%s', {})"),
    "mysql": (MYSQL, "CAST({} AS CHAR)"),
    "mariadb": (MYSQL, "CAST({} AS CHAR)"),
    "trino": (TRINO, "CAST({} AS VARCHAR)"),
}
on_mysql = pytest.mark.parametrize(
    "engine", [pytest.param(name, marks=NEEDS_SERVERS) for name in ("mysql", "mariadb")]
)


async def test_every_type_keeps_its_value(connect, url, engine, tmp_path):
    cases, as_text = CASES[engine]
    source = ""
    if cases is MYSQL:
        url, source = create_database(engine, "odd", MYSQL_TABLE), " FROM odd"
    warehouse, path = connect(url, "Europe/Rome"), tmp_path / "result.csv"
    expected, found = {}, {}
    for case in cases:
        if isinstance(case, str):
            own = await warehouse.run(f"SELECT {as_text.format(case)}{source}", purpose="test")
            case = (case, own.rows[0][0], own.rows[0][0])
        sql, value, text = (*case, json.dumps(case[1]))[:3]
        done = await warehouse.export(f"SELECT {sql} AS v, NULL AS w{source}", path, keep=1)
        with path.open(encoding="utf-8-sig", newline="") as file:
            _, (cell, _) = csv.reader(file)
        stored = json.loads(json.dumps(to_json(done.rows.rows[0][0]), allow_nan=False))
        expected[sql], found[sql] = (value, text), (stored, cell)
    assert found == expected


@pytest.mark.parametrize("engine", ["duckdb"])
async def test_duckdb_keeps_names_order_and_nulls_where_it_casts(sandpit):
    sql = "SELECT i, CASE WHEN i > 0 THEN to_months(i) END AS i FROM n ORDER BY 1 DESC; -- all"
    found = await sandpit().run(sql, purpose="test")
    assert found.columns == ("i", "i")
    assert [row[0] for row in found.rows] == list(range(999, -1, -1))
    assert found.rows[-2:] == ((1, "1 month"), (0, None))


@on_mysql
async def test_a_bit_is_never_misread_and_a_timestamp_names_its_offset(connect, engine):
    view = "CREATE VIEW v AS SELECT COALESCE(small, small) AS b FROM odd"
    warehouse = connect(create_database(engine, "bits", [*MYSQL_TABLE, view]), "Asia/Tokyo")
    ((small, stamp),) = (await warehouse.run("SELECT small, stamp FROM odd", purpose="test")).rows
    assert (small, to_json(stamp)) == (5, "2024-01-15T21:00:00+09:00")
    # The digit 5 and the byte 53 are the same on the wire.
    for sql in ("SELECT COALESCE(small, small) FROM odd", "SELECT b FROM v"):
        with pytest.raises(SqlError, match=r"Add \+ 0"):
            await warehouse.run(sql, purpose="test")


@pytest.mark.parametrize("engine", [pytest.param("postgres", marks=NEEDS_SERVERS)])
async def test_the_servers_own_output_settings_change_no_value(connect, url):
    warehouse = connect(f"{url}?options=-cDateStyle%3DSQL,DMY%20-cextra_float_digits%3D-5")
    sql = "SELECT '01/02/2024'::timestamptz, 0.1::float8 + 0.2"
    (row,) = (await warehouse.run(sql, purpose="test")).rows
    assert to_json(row) == ["2024-02-01T00:00:00+00:00", 0.30000000000000004]


def test_a_long_decimal_is_still_a_number():
    assert str(as_number(LONG)) == LONG
    assert [as_number(x) for x in ("1.50", "12", "1e5", True, None, 2)] == [None] * 5 + [2]


def test_stored_decimals_are_told_from_text_and_get_every_digit_back():
    third = Decimal("0.33333333333333333333")
    row = (third, str(third), Decimal("1.5"), {"a": [third, None]}, Decimal(LONG))
    places = decimal_columns(Rows(tuple("abcde"), (row,), False))
    assert places == (0, 3, 4)
    assert [with_decimals(to_json(row[n])) for n in places] == [third, row[3], LONG]


@pytest.mark.parametrize("text", ["-1+1", "-1-2", "-1 day+A1", "-01:00:00*2", "-$A1", "-1:1"])
def test_what_only_begins_as_a_negative_value_is_defused(text):
    assert defused(text) == "'" + text
