"""The time of all checks over the time of the query itself, on 10 million rows in DuckDB.

.venv/bin/python -m benchmarks.checks_speed [ROWS]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

from bot.catalogue.service import CatalogueService
from bot.drafting.run_checks import check
from bot.sql.query import prepare
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.servers import write_file
from tests.support.workspaces import make_workspace

RUNS = 3
# No key is declared, as in most analytic warehouses. The lines are in no order.
TABLES = """
CREATE TABLE customer AS SELECT i AS customer_id, 'Customer ' || i AS name,
    ['Italy', 'France', 'Brazil', 'Japan', NULL][1 + i % 5] AS country FROM range(100000) t(i);
CREATE TABLE product AS SELECT i AS product_id, 'Kind ' || i % 20 AS category,
    (1 + i % 90)::DECIMAL(9, 2) AS price FROM range(5000) t(i);
CREATE TABLE orders AS SELECT i AS order_id, (hash(i) % 100000)::BIGINT AS customer_id,
    TIMESTAMP '2022-01-01' + INTERVAL (i * 110000000 // {orders}) SECOND AS placed,
    ['paid', 'paid', 'open', 'cancelled'][1 + i % 4] AS status,
    (i % 30)::DECIMAL(9, 2) AS freight FROM range({orders}) t(i);
CREATE TABLE line AS SELECT i AS line_id, (hash(i) % {orders})::BIGINT AS order_id,
    (hash(i + 1) % 5000)::BIGINT AS product_id, (1 + i % 7)::INTEGER AS quantity,
    (hash(i + 2) % 9000 / 100)::DECIMAL(9, 2) AS amount,
    ['web', 'shop', 'phone'][1 + i % 3] AS channel FROM range({lines}) t(i);
CREATE VIEW sale AS SELECT o.placed, o.freight, l.amount FROM orders o JOIN line l USING (order_id)
"""
SALES = "line l JOIN orders o ON o.order_id = l.order_id"
QUERIES = {
    "one scan": "SELECT channel, SUM(amount) FROM line WHERE channel <> 'phone' GROUP BY 1",
    "revenue by month": f"""SELECT date_trunc('month', o.placed), SUM(l.amount) FROM {SALES}
        WHERE o.status = 'paid' GROUP BY 1 ORDER BY 1""",
    "top products": """SELECT p.product_id, SUM(l.quantity * p.price) AS revenue FROM line l
        JOIN product p USING (product_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 10""",
    "three steps": f"""WITH sold AS (SELECT o.customer_id, l.amount FROM {SALES}
            WHERE o.status <> 'cancelled' AND o.placed BETWEEN '2023-01-01' AND '2023-12-31'),
        spent AS (SELECT customer_id, SUM(amount) AS amount FROM sold GROUP BY 1),
        placed AS (SELECT c.country, AVG(s.amount) AS amount FROM spent s
            JOIN customer c USING (customer_id) WHERE c.country <> 'Japan' GROUP BY 1)
        SELECT * FROM placed ORDER BY amount DESC LIMIT 2""",
    "lines summed first": """WITH sold AS (
            SELECT order_id, SUM(amount) AS amount FROM line GROUP BY 1)
        SELECT o.status, SUM(o.freight), SUM(s.amount) FROM orders o JOIN sold s USING (order_id)
        GROUP BY 1""",
    "freight repeated": f"SELECT o.status, SUM(o.freight), SUM(l.amount) FROM {SALES} GROUP BY 1",
    "the same in a view": "SELECT year(placed), SUM(freight) FROM sale GROUP BY 1",
    "outer join filtered": """SELECT p.category, SUM(l.amount) FROM product p
        LEFT JOIN line l USING (product_id) WHERE l.amount > 89.95 GROUP BY 1""",
    "misspelt, so empty": f"""SELECT o.status, SUM(l.amount) FROM {SALES}
        WHERE l.channel = 'Web' GROUP BY 1""",
}


async def timed(work):
    started = time.perf_counter()
    outcome = await work
    return time.perf_counter() - started, outcome


async def measure(folder, lines):
    path = folder / "large.duckdb"
    write_file("duckdb", path, TABLES.format(lines=lines, orders=lines // 4).split(";"))
    workspace = make_workspace(folder, f"duckdb:///{path}", database={"check_seconds": 60})
    warehouse = open_warehouse(workspace)
    catalogue = await CatalogueService(workspace, warehouse).catalogue()
    totals = [0.0, 0.0]
    for title, sql in QUERIES.items():
        query, times = prepare(sql, catalogue), []
        for _ in range(RUNS):
            alone, _ = await timed(warehouse.run(query, purpose="benchmark"))
            checking = check(query, warehouse, workspace, session="", today=date(2026, 1, 1))
            checks, report = await timed(checking)
            times.append((alone, checks))
        alone, checks = map(statistics.median, zip(*times, strict=True))
        totals = [totals[0] + alone, totals[1] + checks]
        said = [f.kind for f in report.findings] + [f"{n.kind} not run" for n in report.not_run]
        print(
            f"{title:20} {alone:6.3f} s {checks:6.3f} s {checks / alone:5.1f}x  {', '.join(said)}"
        )
    print(f"{'all':20} {totals[0]:6.3f} s {totals[1]:6.3f} s {totals[1] / totals[0]:5.1f}x")
    await warehouse.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(measure(Path(name), int(sys.argv[1]) if sys.argv[1:] else 10_000_000))
