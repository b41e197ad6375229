"""The index of a workspace: built from the warehouse, and kept in one file that can be deleted."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bot.catalogue.infer_keys import infer_keys
from bot.catalogue.profiles import ColumnProfile, Place
from bot.catalogue.sampler import Sampler
from bot.catalogue.stats import measure
from bot.catalogue.stats.joins import JoinMeasurer
from bot.catalogue.stats.types import TableStats
from bot.catalogue.value_search import store_values
from bot.files import atomic
from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue
from bot.warehouse.adapters.registry import Warehouse

log = logging.getLogger(__name__)

FORMAT = 4


class TableFacts(BaseModel):
    key: str
    """A hash of everything that the index was built from."""
    built: float
    catalogue: Catalogue
    profiles: list[tuple[Place, ColumnProfile]]
    stats: list[tuple[tuple[str, str], TableStats]]


@dataclass(frozen=True)
class CatalogueIndex:
    facts: TableFacts
    db: sqlite3.Connection
    """In memory, so that the file may be replaced or deleted at any time."""


async def build_index(
    warehouse: Warehouse,
    key: str,
    tell: Callable[[Phrase], None],
    most_rows: int = measure.COUNTED_ROWS,
) -> CatalogueIndex:
    """Builds the index. A table of more than `most_rows` is sampled but not measured whole."""
    tell(phrase("Reading the list of tables"))
    catalogue = await warehouse.reflect()
    sampler = Sampler(warehouse, catalogue)
    await sampler.read(
        lambda done, total: tell(
            phrase("Looking at table {number} of {total}", number=done + 1, total=total)
        )
    )
    tell(phrase("Working out how the tables are linked"))
    sampler.renew_time()
    counted = sampler.sample.whole
    tables = (
        replace(t, row_count=counted.get((t.schema, t.name), t.row_count)) for t in catalogue.tables
    )
    catalogue = await infer_keys(replace(catalogue, tables=tuple(tables)), sampler)
    tell(phrase("Measuring what the tables hold"))
    sampler.renew_time(measure.TOTAL_SECONDS)
    stats = await measure.TableMeasurer(catalogue, sampler, most_rows).all_tables()
    stats = await JoinMeasurer(catalogue, sampler, stats).all_tables()
    facts = TableFacts(
        key=key,
        built=time.time(),
        catalogue=catalogue,
        profiles=list(sampler.sample.profiles.items()),
        stats=list(stats.items()),
    )

    def store() -> CatalogueIndex:
        db = sqlite3.connect(":memory:", check_same_thread=False)
        store_values(db, sampler.sample.values)
        db.execute("CREATE TABLE facts (json)")
        db.execute("INSERT INTO facts VALUES (?)", [facts.model_dump_json(exclude_defaults=True)])
        db.commit()
        return CatalogueIndex(facts, db)

    return await asyncio.to_thread(store)


def save_index(index: CatalogueIndex, path: Path) -> None:
    """Writes the index. A failure is only logged, since the copy in memory still works."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.replace(path, index.db.serialize(), durable=False)
    except OSError as error:
        log.warning("The index cannot be saved as %s: %s", path, error.strerror)


def load_index(path: Path) -> CatalogueIndex | None:
    """Reads the index; None if the file is missing or damaged."""
    db = sqlite3.connect(":memory:", check_same_thread=False)
    try:
        db.deserialize(path.read_bytes() or b"empty")
        if db.execute("PRAGMA quick_check").fetchall() == [("ok",)]:
            (text,) = db.execute("SELECT json FROM facts").fetchone()
            return CatalogueIndex(TableFacts.model_validate_json(text), db)
    except (OSError, sqlite3.Error, ValidationError, UnicodeDecodeError) as error:
        log.debug("The index %s cannot be used: %s", path, type(error).__name__)
    db.close()
    return None
