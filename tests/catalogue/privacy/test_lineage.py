"""Which stored columns each column of a result is computed from."""

import pytest

from bot.catalogue.privacy.lineage import output_origins
from bot.sql.catalogue import Catalogue, Column, Table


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
        for origins in output_origins(sql, catalogue(dialect), names)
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
