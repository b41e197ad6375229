import pytest

from bot.sql.query import prepare
from bot.sql.steps import counting, steps
from tests.support.catalogues import shop

THREE = """
WITH paid AS (SELECT * FROM orders WHERE status = 'paid'),
people AS (SELECT id FROM customer),
totals AS (SELECT sum(total) AS revenue FROM paid)
SELECT revenue FROM totals
"""


def named(sql, dialect="sqlite"):
    return {step.name: step for step in steps(prepare(sql, shop(dialect)))}


def test_a_step_runs_with_those_it_reads_and_no_others(shop_rows):
    found = named(THREE)
    assert [(s.name, s.reads, s.used) for s in found.values()] == [
        ("paid", (), True),
        ("people", (), False),
        ("totals", ("paid",), True),
    ]
    assert "people" not in found["totals"].runnable
    assert shop_rows(found["totals"].runnable) == [(18.5,)]
    assert shop_rows(counting(found["paid"].runnable, "sqlite")) == [(2,)]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("'paid'", "'open'", {"paid", "totals"}),
        ("SELECT id", "SELECT name", {"people"}),
        ("sum(", "avg(", {"totals"}),
        ("SELECT revenue", "SELECT revenue + 1", set()),
        ("sum(total) AS", "SUM( total ) /* net */", set()),
        ("WITH", "WITH RECURSIVE n AS (SELECT 1 UNION SELECT * FROM n),", set()),
    ],
)
def test_a_digest_covers_a_step_and_what_it_reads(old, new, changed):
    before, after = named(THREE), named(THREE.replace(old, new))
    assert {name for name in before if before[name].digest != after[name].digest} == changed


@pytest.mark.parametrize(("dialect", "keyword"), [("sqlite", ""), ("duckdb", "RECURSIVE")])
def test_a_recursive_step_stays_whole(dialect, keyword, shop_rows):
    sql = f"""WITH {keyword} n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3),
        top AS (SELECT max(i) FROM n) SELECT * FROM top"""
    found = named(sql, dialect)
    assert [(step.recursive, step.reads) for step in found.values()] == [
        (True, ()),
        (False, ("n",)),
    ]
    assert shop_rows(found["top"].runnable, dialect) == [(3,)]


def test_a_step_that_shadows_a_table_is_not_recursive(shop_rows):
    sql = """WITH early AS (SELECT * FROM orders), orders AS (SELECT * FROM orders WHERE id = 1),
        late AS (SELECT * FROM orders) SELECT * FROM late, main.orders"""
    found = named(sql, "duckdb")
    assert [step.reads for step in found.values()] == [(), (), ("orders",)]
    assert not found["orders"].recursive
    assert [len(shop_rows(step.runnable, "duckdb")) for step in found.values()] == [4, 1, 1]


def test_a_nested_cte_is_no_step_and_hides_one_of_its_name(shop_rows):
    sql = """WITH a AS (SELECT 1 AS x), helper AS (SELECT * FROM a),
        b AS (WITH a AS (SELECT 2 AS x) SELECT x FROM a) SELECT x FROM b UNION SELECT 3"""
    found = named(sql)
    assert [(s.reads, s.used) for s in found.values()] == [((), False), (("a",), False), ((), True)]
    assert shop_rows(found["b"].runnable) == [(2,)]


def test_a_step_comes_after_a_later_one_that_it_reads(shop_rows):
    found = named('WITH b AS (SELECT x FROM "a 1"), "a 1" AS (SELECT 5 AS x) SELECT x FROM b')
    assert list(found) == ["a 1", "b"]
    assert [shop_rows(step.runnable) for step in found.values()] == [[(5,)], [(5,)]]


def test_counting_on_mysql_renames_repeated_outputs():
    assert counting("SELECT a.id, b.id FROM a, b", "mysql") == (
        "SELECT COUNT(*) FROM (SELECT a.id, b.id AS _col_1 FROM a, b) AS counted"
    )
