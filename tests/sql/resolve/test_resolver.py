import pytest
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from bot.errors import SqlError
from bot.sql.query import UnknownName, load, prepare
from bot.sql.syntax.generate import write
from tests.support.catalogues import shop


@pytest.mark.parametrize(
    ("sql", "resolved"),
    [
        (
            "select FULLNAME, staffid + 1 from STAFF order by 2",
            "SELECT Staff.FullName AS FullName, Staff.StaffId + 1 AS _col_1"
            " FROM main.Staff AS Staff ORDER BY _col_1",
        ),
        (
            "SELECT total + 1 AS t FROM orders O WHERE t * 2 > 1 GROUP BY 1 HAVING t ORDER BY T",
            "SELECT O.total + 1 AS t FROM main.orders AS O WHERE (O.total + 1) * 2 > 1"
            " GROUP BY O.total + 1 HAVING (O.total + 1) ORDER BY t",
        ),
        (
            "SELECT * FROM (SELECT 1 AS a, 2 AS b) NATURAL JOIN (SELECT 1 AS A)",
            "SELECT _0.a AS a, _0.b AS b FROM (SELECT 1 AS a, 2 AS b) AS _0"
            " JOIN (SELECT 1 AS A) AS _1 ON _0.a = _1.A",
        ),
        (
            "WITH b AS (SELECT x FROM A), a(x) AS (SELECT 1 UNION SELECT x FROM a) SELECT X FROM B",
            "WITH RECURSIVE a(x) AS (SELECT 1 AS _col_0 UNION SELECT a.x AS x FROM a AS a),"
            " b AS (SELECT a.x AS x FROM a AS a) SELECT b.x AS x FROM b AS b",
        ),
    ],
)
def test_the_resolved_tree_spells_everything_out(sql, resolved):
    query = prepare(sql, shop())
    assert write(query.resolved, "sqlite") == resolved
    assert not traverse_scope(query.resolved)[-1].external_columns


def test_nodes_know_their_table_even_from_an_inner_query_or_a_copy():
    sql = "SELECT 1 FROM orders WHERE EXISTS (SELECT 1 FROM finance.refund WHERE order_id = id)"
    query = prepare(sql, shop())
    columns = query.resolved.copy().find_all(exp.Column)
    assert {(query.table_of(c).name, query.column_of(c).name) for c in columns} == {
        ("refund", "order_id"),
        ("orders", "id"),
    }


def test_load_keeps_the_text():
    assert load("select id\r\nfrom orders", shop()).text == "select id\r\nfrom orders"


@pytest.mark.parametrize(
    ("dialect", "sql", "kind", "suggestion"),
    [
        ("sqlite", "SELECT 1 FROM order_", "table", "orders"),
        ("sqlite", "SELECT 1 FROM refund", "table", "finance.refund"),
        ("sqlite", "SELECT totl FROM orders", "column", "total"),
        ("sqlite", "SELECT c.total FROM orders o, customer c", "column", "o.total"),
        ("postgres", "SELECT 1 FROM Staff", "table", '"Staff"'),
        ("postgres", 'SELECT FullName FROM "Staff"', "column", '"FullName"'),
        ("mysql", "SELECT 1 FROM staff", "table", "Staff"),
    ],
)
def test_an_unknown_name_comes_with_the_nearest(dialect, sql, kind, suggestion):
    with pytest.raises(UnknownName) as caught:
        prepare(sql, shop(dialect))
    assert (caught.value.kind, caught.value.suggestions[0]) == (kind, suggestion)
    assert suggestion in str(caught.value)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT id FROM orders, customer", "orders.id and customer.id"),
        ("SELECT 1 FROM orders, orders", "Two tables"),
        ("WITH a AS (SELECT 1), A AS (SELECT 2) SELECT 1", "Two steps"),
        ("WITH a AS (SELECT * FROM b), b AS (SELECT * FROM a) SELECT 1", "its own result"),
        ("WITH orders AS (SELECT * FROM orders) SELECT 1", "rename the step"),
    ],
)
def test_names_that_clash_are_explained(sql, cause):
    with pytest.raises(SqlError, match=cause):
        prepare(sql, shop())
