"""Gold queries on their real databases, for measuring the checks."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from bot.catalogue.service import CatalogueService
from bot.drafting.run_checks import check
from bot.errors import ThothError
from bot.sql.query import load
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.catalogues import WRONG_SPIDER_GOLD
from tests.support.data import public
from tests.support.servers import create_database
from tests.support.workspaces import make_workspace

SETS = ("spider_dev", "defog", "own")


class Database:
    @classmethod
    async def open(cls, folder, name, url):
        self = cls()
        self.folder, self.name, self.url = folder, name, url
        limits = {"check_seconds": 120, "timeout_seconds": 20, "max_rows": 50_000}
        self.workspace = make_workspace(folder, url, name=name.lower(), database=limits)
        self.warehouse = open_warehouse(self.workspace)
        self.catalogue = await CatalogueService(self.workspace, self.warehouse).catalogue()
        self.dialect, self._rows, self._as_text = self.catalogue.dialect, {}, None
        return self

    async def rows(self, sql):
        """As text, numbers in one spelling; None if the statement is refused or too slow."""
        if sql not in self._rows:
            try:
                query = load(sql, self.catalogue)
                found = await self.warehouse.run(query, purpose="benchmark", timeout=3)
                self._rows[sql] = [tuple(map(_plain, row)) for row in found.rows]
            except ThothError:
                self._rows[sql] = None
        return self._rows[sql]

    async def check(self, sql):
        query, today = load(sql, self.catalogue), datetime.now(UTC).date()
        return await check(query, self.warehouse, self.workspace, session="", today=today)

    async def with_numbers_as_text(self):
        """A copy of a SQLite database in which every number but a key is stored as text."""
        if self._as_text is None:
            path = self.folder / f"{self.name}_text.sqlite"
            with closing(sqlite3.connect(path, uri=True)) as db:
                db.execute("ATTACH ? AS old", [f"file:{self.url.partition(':///')[2]}?mode=ro"])
                for table in self.catalogue.tables:
                    keys = {*table.primary_key, *(c for k in table.foreign_keys for c in k.columns)}
                    columns = (
                        f'"{c.name}" {c.type if c.name in keys else "TEXT"}' for c in table.columns
                    )
                    db.execute(f'CREATE TABLE "{table.name}" ({", ".join(columns)})')
                    db.execute(f'INSERT INTO "{table.name}" SELECT * FROM old."{table.name}"')
                db.commit()
            self._as_text = await Database.open(self.folder, path.stem, f"sqlite:///{path}")
        return self._as_text


def _plain(value):
    if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value):
        value = float(value)
    return f"{float(value):.6g}" if isinstance(value, int | float | Decimal) else str(value)


@dataclass
class Gold:
    id: str
    set: str
    question: str
    sql: str
    database: Database = field(repr=False)

    @cached_property
    def query(self):
        return load(self.sql, self.database.catalogue)


async def gold(folder, sets=SETS):
    """The first gold query of every question. `defog` starts PostgreSQL."""
    found, databases = [], {}
    for name in sets:
        for entry in _entries(name):
            db = entry["db"]
            if db not in databases:
                databases[db] = await Database.open(folder, db, _url(name, db))
            one = Gold(entry["id"], name, entry["question"], entry["gold"][0], databases[db])
            found += [one] if one.sql != WRONG_SPIDER_GOLD else []
    return found


def _entries(name):
    if name != "own":
        lines = public(f"{name}/questions.jsonl").read_text(encoding="utf-8").splitlines()
        return [entry for entry in map(json.loads, lines) if entry["gold"]]
    text = Path(__file__).with_name("checks_gold.sql").read_text(encoding="utf-8")
    return [
        {"id": f"{db}-{number:02}", "db": db, "question": "", "gold": [sql.strip()]}
        for db, queries in re.findall(r"^-- (\w+)\n(.*?)(?=^--|\Z)", text, re.DOTALL | re.MULTILINE)
        for number, sql in enumerate(queries.split(";")[:-1])
    ]


def _url(name, db):
    if name == "defog":
        script = public(f"defog/databases/{db}.sql").read_text(encoding="utf-8")
        return create_database("postgres", f"checks_{db}", [script, "ANALYZE"])
    folder = db if name == "own" else name
    return f"sqlite:///{public(folder) / 'databases' / db}.sqlite"
