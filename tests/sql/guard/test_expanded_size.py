"""Short SQL that is huge once written out is refused, and long flat SQL is not."""

import subprocess
import sys
from dataclasses import replace

import pytest

from bot.errors import SqlError
from bot.sql.catalogue import Column, Table
from bot.sql.query import prepare
from bot.sql.syntax.parse import MOST_TERMS
from tests.support.catalogues import shop
from tests.support.reviews import CLEAR, accept, begin, make_service
from tests.warehouse.unguarded import unguarded


def chained(step, count=24, first="SELECT id, total FROM orders"):
    steps = (f", s{n + 1} AS ({step.format(f's{n}')})" for n in range(count))
    return f"WITH s0 AS ({first}){''.join(steps)} SELECT * FROM s{count}"


def nested(count):
    inner = f"({nested(count - 1)}) AS t" if count else "orders"
    return f"SELECT total + total + total + total AS total FROM {inner}"


GROWING = {
    "sums": chained("SELECT id, total + total AS total FROM {0}"),
    "qualified": chained("SELECT p.id, p.total * p.TOTAL AS Total FROM {0} AS p"),
    "two columns": chained("SELECT id + total AS id, id - total AS total FROM {0}"),
    "column lists": chained("SELECT id, total + total FROM {0} AS p(id, total)"),
    "replace": chained("SELECT * REPLACE (total + total AS total) FROM {0}"),
    "stars": chained("SELECT *, * FROM {0}"),
    "rows": chained("SELECT [p, p] AS total FROM {0} AS p"),
    "self-joins": chained("SELECT a.id, a.total FROM {0} a JOIN {0} b ON a.id = b.id"),
    "bracketed joins": chained("SELECT a.id FROM ({0} a JOIN {0} b ON a.id = b.id)"),
    "unions": chained("SELECT * FROM {0} UNION ALL SELECT * FROM {0}"),
    "filters": chained("SELECT * FROM {0} WHERE id IN (SELECT id FROM {0})"),
    "correlated": chained("SELECT id, (SELECT total + total) AS total FROM {0}"),
    "aliases": "SELECT total AS t0, {} FROM orders".format(
        ", ".join(f"t{n} + t{n} AS t{n + 1}" for n in range(24))
    ),
    "using": chained("SELECT a.id, a.total FROM {0} a JOIN {0} b USING (id)").replace(
        " AS (", " AS NOT MATERIALIZED ("
    ),
    "subqueries": nested(12),
}


@pytest.mark.parametrize("shape", GROWING)
def test_growth_is_refused(shape):
    with pytest.raises(SqlError, match="grows too large"):
        prepare(GROWING[shape], shop("duckdb"))


def test_growth_through_views_is_refused():
    columns = (Column("total", "REAL"),)
    sql = "CREATE VIEW v AS SELECT total + total AS total FROM {}"
    views = [
        Table("main", f"v{n}", columns, is_view=True, view_sql=sql.format(source))
        for n, source in enumerate(["orders", *(f"v{n}" for n in range(24))])
    ]
    catalogue = replace(shop(), tables=(*shop().tables, *views))
    assert prepare("SELECT total FROM v5", catalogue)
    with pytest.raises(SqlError, match="at v24 it grows too large"):
        prepare("SELECT total FROM v24", catalogue)


def test_many_steps_that_do_not_multiply_are_accepted(shop_rows):
    query = prepare(chained("SELECT id, 2 * total AS total FROM {0}"), shop())
    assert shop_rows(query.text)[0] == (1, 7.5 * 2**24)


CAPPED = """
import asyncio, pathlib, resource, sys
from bot.errors import SqlError
from bot.sql.query import prepare
from bot.warehouse.adapters.registry import open_warehouse
from tests.warehouse.unguarded import unguarded
from tests.support.reviews import bookshop, make_workspace

async def main(folder, sql):
    warehouse = open_warehouse(make_workspace(folder, bookshop(folder)))
    catalogue = await warehouse.reflect()
    resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)
    try:
        await warehouse.plan(prepare(sql, catalogue))
    except SqlError as error:
        print(error)

asyncio.run(main(pathlib.Path(sys.argv[1]), sys.argv[2]))
"""


def test_doubling_steps_are_refused_within_a_memory_cap(tmp_path, pytestconfig):
    sql = chained(
        "SELECT id, total + total AS total FROM {0}", first="SELECT id, price AS total FROM book"
    )
    command = [sys.executable, "-c", CAPPED, tmp_path, sql]
    done = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert "grows too large" in done.stdout, done.stderr


def flat(shape, count):
    frame, separator, term, row = {
        "or": ("SELECT SUM(price) AS n FROM book WHERE {}", " OR ", "id = {}", 37),
        "and": ("SELECT SUM(price) AS n FROM book WHERE {}", " AND ", "id <> -{}", 37),
        "plus": ("SELECT {} AS n FROM book WHERE id = 3", " + ", "price", 7 * count),
        "concat": ("SELECT {} AS n FROM book WHERE id = 1", " || ", "title", "Fog" * count),
        "when": ("SELECT SUM(CASE {} END) AS n FROM book", " ", "WHEN id = {} THEN price", 37),
        "union": (
            "SELECT SUM(b.price) AS n FROM book b JOIN ({}) u ON u.id = b.id",
            " UNION ALL ",
            "SELECT {} AS id",
            37,
        ),
    }[shape]
    return frame.format(separator.join(term.format(n) for n in range(count))), row


@pytest.mark.parametrize("shape", ["or", "and", "plus", "concat", "when", "union"])
async def test_a_flat_chain_goes_through_a_whole_review(shape, tmp_path, caplog):
    sql, value = flat(shape, MOST_TERMS if shape == "union" else 201)
    engine = make_service(tmp_path, CLEAR, *[{"sql": sql}] * 4)
    session = await accept(engine, await begin(engine, "What do the books cost?"))
    assert session.status == "finalized"
    rows = await engine.services.warehouse.run(unguarded(session.sql), purpose="test")
    assert list(map(tuple, rows.rows)) == [(value,)]
    assert not [record for record in caplog.records if record.exc_info]


@pytest.mark.parametrize("shape", ["or", "plus", "union"])
def test_a_longer_chain_is_refused_for_its_length(shape):
    assert prepare(
        flat(shape, MOST_TERMS)[0].replace("book", "orders").replace("price", "total"), shop()
    )
    with pytest.raises(SqlError, match="more than 500 terms"):
        prepare(flat(shape, MOST_TERMS + 1)[0], shop())
