"""How often search has all of a gold query's tables among its first ten, and how often these
questions, which were written to be clear, get a clarification.

Each data set's databases are merged into one catalogue. Run: python -m benchmarks.table_search
"""

import asyncio
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from bot.catalogue.service import CatalogueService
from bot.clarify.detect import find_ambiguities
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.merged import merged_defog, merged_spider, missed
from tests.support.workspaces import make_workspace

SETS = {
    "spider_dev": merged_spider,
    "defog": merged_defog,
}


async def measure(name, merge, folder):
    url, questions = merge(folder)
    workspace = make_workspace(folder, url)
    warehouse = open_warehouse(workspace)
    catalogues = CatalogueService(workspace, warehouse)
    tables = len((await catalogues.catalogue()).tables)
    shares = []
    for limit in (10, 5):
        found = len(questions) - len(await missed(catalogues, questions, limit))
        shares.append(f"first {limit}: {found}/{len(questions)} = {found / len(questions):.1%}")
    today = datetime.now(UTC).date()
    unclear = [
        asked for asked in questions if await find_ambiguities(catalogues, asked.question, today)
    ]
    shares.append(f"a clarification for {len(unclear)} = {len(unclear) / len(questions):.1%}")
    print(f"{name} ({tables} tables)", *shares, sep="; ")
    await warehouse.close()


if __name__ == "__main__":
    for name, merge in SETS.items():
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(name, merge, Path(folder)))
