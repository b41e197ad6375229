"""The memory that exporting a million rows adds to a process that has already run a query.

Run: python -m benchmarks.csv_export [ENGINE…]   (default: sqlite duckdb)
"""

import asyncio
import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bot.warehouse.adapters.registry import open_warehouse
from bot.warehouse.guarded import GuardedSql
from tests.support.servers import create_database, server
from tests.support.workspaces import make_workspace

ROWS = 1_000_000


def statements(engine):
    name = "'Customer ' || i" if engine in ("sqlite", "duckdb") else "CONCAT('Customer ', i)"
    return [
        "CREATE TABLE n (k INTEGER)",
        f"INSERT INTO n VALUES {', '.join(f'({k})' for k in range(1000))}",
        "CREATE TABLE sale (id INTEGER, name VARCHAR(40), note VARCHAR(60), "
        "amount DECIMAL(12, 2), sold DATE, quantity INTEGER)",
        f"INSERT INTO sale SELECT i, {name}, 'Left at the door, as asked on the phone', i / 100.0, "
        "'2025-03-01', i % 7 FROM (SELECT a.k * 1000 + b.k AS i FROM n a, n b) s",
    ]


def database(engine):
    if engine == "trino":
        create_database("postgres", "sandpit", statements("postgres"))
        return server("trino").url("sandpit")
    return create_database(engine, "sales", statements(engine))


def megabytes(field):
    """`ru_maxrss` would not do: a new process starts with the peak of its parent."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


async def export(url, folder):
    warehouse = open_warehouse(make_workspace(folder, url, database={"timeout_seconds": 600}))
    catalogue = await warehouse.reflect()
    query = GuardedSql("SELECT * FROM sale", catalogue)
    await warehouse.run(GuardedSql("SELECT * FROM sale LIMIT 10", catalogue), purpose="benchmark")
    before, started = megabytes("VmRSS"), time.perf_counter()
    done = await warehouse.export(query, folder / "result.csv", keep=1000)
    seconds, added = time.perf_counter() - started, megabytes("VmHWM") - before
    assert (done.total, done.truncated) == (ROWS, False)
    size = (folder / "result.csv").stat().st_size / 2**20
    return f"{done.total:,} rows, {size:.0f} MB of CSV in {seconds:.1f} s; {added:.1f} MB added"


def measure(url):
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(export(url, Path(folder)))


if __name__ == "__main__":
    for engine in sys.argv[1:] or ("sqlite", "duckdb"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            print(f"{engine}: {fresh.submit(measure, database(engine)).result()}")
