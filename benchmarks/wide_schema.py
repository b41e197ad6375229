"""Indexing and search on 375 tables in PostgreSQL, and on ten copies of them.

Run: scripts/install-servers.sh && python -m benchmarks.wide_schema
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from bot.catalogue.ddl import count_tokens
from bot.catalogue.service import CatalogueService
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.data import public
from tests.support.server_processes import Postgres
from tests.support.workspaces import make_workspace

ROUNDS = 5
TOKENS = 2048
"""What the schema may take of a model with a context of 4,096."""
QUESTIONS = [
    "Which artists have released the most albums?",
    "How many releases did each label put out per country in 2020?",
    "What is the average track length by medium format?",
    "Which editors voted on the most edits last month?",
    "List the works with the most recordings, and their languages",
    "Which tags are most often given to release groups?",
    "How many events took place in each area?",
    "Quanti artisti ci sono per paese e genere?",
]


def load(server, database, copies):
    script = public("wide_schema/databases/musicbrainz.sql").read_text()
    server.create(database)
    for schema in ["public", *(f"copy{n}" for n in range(1, copies))]:
        prelude = f"CREATE SCHEMA IF NOT EXISTS {schema}; SET search_path = {schema};"
        server.admin(prelude + script, database=database)
    server.admin("ANALYZE pg_class, pg_attribute, pg_constraint, pg_index", database=database)


async def one_round(url):
    with tempfile.TemporaryDirectory() as folder:
        workspace = make_workspace(Path(folder), url)
        warehouse = open_warehouse(workspace)
        catalogues = CatalogueService(workspace, warehouse)
        started = time.perf_counter()
        tables = len((await catalogues.catalogue()).tables)
        indexing, searches, tokens = time.perf_counter() - started, [], []
        for question in QUESTIONS:
            started = time.perf_counter()
            await catalogues.search(question)
            searches.append(time.perf_counter() - started)
            context = await catalogues.context(question, tokens=TOKENS)
            tokens.append(count_tokens(context.stable + context.specific))
        await warehouse.close()
    return tables, indexing, statistics.mean(searches), max(searches), max(tokens)


async def measure(urls):
    rounds = [[await one_round(url) for url in urls] for _ in range(ROUNDS)]
    small, large = (
        [statistics.median(column) for column in zip(*size, strict=True)]
        for size in zip(*rounds, strict=True)
    )
    for tables, indexing, mean, slowest, tokens in (small, large):
        print(
            f"{tables} tables: index {indexing:.2f} s; search {mean * 1000:.1f} ms, "
            f"slowest {slowest * 1000:.1f} ms; largest context {tokens} tokens"
        )
    print(
        f"Ten times the tables: index x{large[1] / small[1]:.1f}, search x{large[2] / small[2]:.1f}"
    )


if __name__ == "__main__":
    with Postgres() as server:
        load(server, "one", 1)
        load(server, "ten", 10)
        asyncio.run(measure([server.url("one"), server.url("ten")]))
