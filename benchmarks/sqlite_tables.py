"""Indexing 300 and 3,000 linked SQLite tables.

Run: python -m benchmarks.sqlite_tables
"""

import asyncio
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bot.catalogue.service import CatalogueService
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.workspaces import make_workspace

ROUNDS = 3
SIZES = (300, 3000)


def create(path, count):
    """Each table refers to the one before it, by a key that is left to be inferred."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN")
        for n in range(count):
            db.execute(
                f"CREATE TABLE item{n} (id INTEGER PRIMARY KEY, item{max(n - 1, 0)}_id INTEGER, "
                "name TEXT, amount REAL, sold DATE)"
            )
            rows = [(i, i, f"name {n} {i}", i * 1.5, f"2024-01-0{i}") for i in range(1, 6)]
            db.executemany(f"INSERT INTO item{n} VALUES (?, ?, ?, ?, ?)", rows)
        db.commit()


async def one_round(count):
    with tempfile.TemporaryDirectory() as folder:
        create(Path(folder, "many.db"), count)
        workspace = make_workspace(Path(folder), f"sqlite:///{folder}/many.db")
        warehouse = open_warehouse(workspace)
        await warehouse.ping()
        started = time.perf_counter()
        await CatalogueService(workspace, warehouse).catalogue()
        seconds = time.perf_counter() - started
        await warehouse.close()
    return seconds


async def measure():
    rounds = [[await one_round(count) for count in SIZES] for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    print(f"{SIZES[0]} tables: {small:.2f} s; {SIZES[1]}: {large:.2f} s; x{large / small:.1f}")


if __name__ == "__main__":
    asyncio.run(measure())
