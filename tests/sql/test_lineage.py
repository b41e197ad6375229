"""Which stored columns each column of a result is computed from."""

from dataclasses import replace

import duckdb
import pytest

from bot.sql.catalogue import Catalogue, Column, Table
from bot.sql.lineage import Provenance
from bot.warehouse.hidden_lineage import revealing_columns


def catalogue(dialect):
    def table(name, columns, **more):
        return Table("main", name, tuple(Column(c, "TEXT") for c in columns.split()), **more)

    tables = (
        table("p", "id email props"),
        table("o", "total id"),
        table("h", "id", hidden_columns=("tax",)),
    )
    return Catalogue(dialect, "main", tables)


def traced(sql, names, dialect):
    return [
        " ".join(sorted({".".join([o.table, o.column, *o.keys]) for o in origins}))
        for origins in Provenance(sql, catalogue(dialect)).outputs(names)
    ]


ALL_OF_P = "p.email p.id p.props"
CASES = [
    ("SELECT substr(email, 1, 3), 1 FROM p", ["p.email", ""]),
    ("SELECT COUNT(*), COUNT(DISTINCT email), MAX(email) FROM p", ["", "", "p.email"]),
    ("SELECT COUNT(CASE WHEN email LIKE 'a%' THEN 1 END) FROM p", ["p.email"]),
    ("SELECT id FROM p WHERE email = 'a'", ["p.id"]),
    ("SELECT email AS id, id AS email FROM p", ["p.email", "p.id"]),
    ("SELECT email AS e, upper(e) FROM p", ["p.email", "p.email"]),
    ("SELECT email.upper() FROM p", ["p.email"]),
    ("WITH o(a, b) AS (SELECT email, id FROM p) SELECT b, a FROM o", ["p.id", "p.email"]),
    ("SELECT * FROM (SELECT x.* FROM p x) s", ["p.id", "p.email", "p.props"]),
    ("SELECT * EXCLUDE (props) REPLACE (email AS id) FROM p", ["p.email", "p.email"]),
    ("SELECT id, total FROM o UNION SELECT id, email FROM p", ["o.id p.id", "o.total p.email"]),
    ("SELECT (SELECT email FROM p WHERE p.id = o.id), total FROM o", ["p.email", "o.total"]),
    ("SELECT (SELECT email FROM o LIMIT 1) FROM p", ["p.email"]),
    ("SELECT l.e FROM p, LATERAL (SELECT email AS e) l", ["p.email"]),
    ("SELECT u.c FROM p, UNNEST(string_split(email, '@')) u(c)", ["p.email"]),
    ("SELECT to_json(p) FROM p", [ALL_OF_P]),
    ("SELECT COLUMNS('e.*') FROM p", [ALL_OF_P]),
    ("SELECT SUM(id) OVER (PARTITION BY email) FROM p", ["p.id"]),
    ("SELECT props->'a'->>'b', props.c FROM p", ["p.props.a.b", "p.props.c"]),
    ("SELECT j->>'$.b[0].c' FROM (SELECT props AS j FROM p)", ["p.props.b.c"]),
    ("SELECT json_object('a', props)->>'a' FROM p", ["p.props"]),
    ("SELECT e FROM (SELECT tax AS e FROM h)", ["h.tax"]),
    ("SELECT e FROM (SELECT * FROM elsewhere)", ["elsewhere.e"]),
    ("SELECT email FROM p WHERE (", [ALL_OF_P + " o.id o.total h.id h.tax"]),
    (
        "WITH RECURSIVE r(a, b, c, n) AS (SELECT '', '', email, 1 FROM p "
        "UNION ALL SELECT b, c, a, n + 1 FROM r WHERE n < 4) SELECT a, n FROM r",
        ["p.email", ""],
    ),
]


@pytest.mark.parametrize(("sql", "expected"), CASES)
def test_each_output_is_traced_to_what_it_is_computed_from(sql, expected):
    found = traced(sql, [f"c{n}" for n in range(len(expected))], "duckdb")
    assert found == [" ".join(sorted(names.split())) for names in expected]


@pytest.mark.parametrize(("dialect", "place"), [("sqlite", 0), ("postgres", 1)])
def test_a_star_over_using_follows_the_order_of_the_engine(dialect, place):
    found = traced("SELECT * FROM o JOIN p USING (id)", list("abcd"), dialect)
    assert (found[place], found[2]) == ("o.total", "p.email")


def test_a_star_over_a_column_hidden_since_goes_by_name():
    assert traced("SELECT * FROM h", ["tax", "id"], "sqlite") == ["h.tax", "h.id"]


def revealed(sql, names):
    view = Table("main", "v", tuple(Column(n, "") for n in names), is_view=True, view_sql=sql)
    tables = catalogue("duckdb").tables[:2]
    whole = replace(catalogue("duckdb"), tables=(*tables, view))
    return revealing_columns(whole, {("main", "p"): {"email"}}).get(("main", "v"), set())


@pytest.mark.parametrize(
    "value",
    [
        "count(email)",
        "count(*) OVER (PARTITION BY email)",
        "EXISTS (SELECT * FROM p)",
        "(SELECT max(id) FROM p WHERE email = 'a')",
        "(SELECT count(*) FROM (SELECT * FROM p) s)",
        "(SELECT count(*) FROM p a JOIN p b USING (email))",
        "(SELECT count(*) FROM p a NATURAL JOIN p b)",
        "(SELECT x FROM (SELECT 1 AS email) n, (SELECT email AS x) s)",
        "(SELECT x FROM unnest([1]) t(x))",
    ],
)
def test_a_view_hides_what_counts_or_filters_by_a_hidden_column(value):
    assert revealed(f"SELECT id, {value} FROM p", "ab") == {"b"}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM p JOIN (SELECT 'secret' AS email) s USING (email)",
        "SELECT id, email.lower() AS x FROM p",
        "SELECT id, email FROM p UNION SELECT id, email FROM p ORDER BY id",
    ],
)
def test_a_view_hides_the_column_in_which_duckdb_shows_the_hidden_value(sql):
    db = duckdb.connect(config={"threads": 1})
    db.execute("CREATE TABLE p AS SELECT '1' AS id, 'secret' AS email, '' AS props")
    db.execute(f"CREATE VIEW v AS {sql}")
    [(stored,)] = db.execute("SELECT sql FROM duckdb_views() WHERE view_name = 'v'").fetchall()
    view = db.sql("FROM v")
    row = dict(zip(view.columns, view.fetchall()[0], strict=True))
    assert revealed(stored, row) == {name for name, value in row.items() if value == "secret"}


@pytest.mark.parametrize(
    "source", ["(SELECT email, id FROM p)", "(p JOIN o USING (id))", "p JOIN o USING (id)"]
)
def test_an_unpivot_after_brackets_or_a_join_can_rename_a_column(source):
    sql = f"SELECT id FROM {source} UNPIVOT (id FOR kind IN (email, id))"
    assert "p.email" in traced(sql, ["id"], "duckdb")[0]
    assert revealed(sql, ["id"]) == {"id"}
