"""Gold queries on their real databases, for measuring the checks."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import yaml

from bot.catalogue.service import CatalogueService
from bot.drafting.check_subject import agreed_parts, asked_by
from bot.drafting.run_checks import check
from bot.errors import ThothError
from bot.sql.checks.findings import KINDS
from bot.sql.query import load
from bot.warehouse.adapters.registry import open_warehouse
from bot.workflow.proposals import Meaning
from tests.sql.checks import databases as made_up
from tests.support.catalogues import WRONG_SPIDER_GOLD
from tests.support.data import public
from tests.support.servers import create_database
from tests.support.workspaces import make_workspace

SETS = ("spider_dev", "defog", "own", "marketplace", "marketplace_bare")
"""`marketplace_bare` is `marketplace` without its team's notes."""


class Database:
    @classmethod
    async def open(cls, folder, name, url, notes=None, today=None):
        self = cls()
        self.today, self._copied = today or datetime.now(UTC).date(), {}
        self.folder, self.name, self.url = folder, name, url
        limits = {"check_seconds": 120, "timeout_seconds": 20, "max_rows": 50_000}
        self.workspace = make_workspace(
            folder, url, name=name.lower(), database=limits, **notes or {}
        )
        self.warehouse = open_warehouse(self.workspace)
        self.snapshot = await CatalogueService(self.workspace, self.warehouse).snapshot()
        self.catalogue = self.snapshot.catalogue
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

    async def check(self, sql, question="", agreed=None, only=KINDS):
        """`agreed` is an assumption that the query should follow."""
        asked = asked_by(self.snapshot, self.snapshot.read(question), self.workspace.description)
        if agreed:
            meaning = Meaning(term="", label="The filter", assumptions=(agreed,))
            asked = replace(asked, meanings=tuple(agreed_parts(meaning, agreed, ())))
        given = {"session": "", "today": self.today, "asked": asked, "only": only}
        return await check(load(sql, self.catalogue), self.warehouse, self.workspace, **given)

    async def with_old_copies(self, suffix, description):
        """A copy of a SQLite database in which each table has a twin with its earlier half."""
        if suffix not in self._copied:
            path = self.folder / f"{self.name}{suffix}.sqlite"
            shutil.copyfile(self.url.partition(":///")[2], path)
            with closing(sqlite3.connect(path)) as db:
                for table in self.catalogue.tables:
                    order = f'ORDER BY "{table.dates.column}"' if table.dates else ""
                    rows = f'SELECT * FROM "{table.name}" {order} LIMIT {table.row_count // 2}'
                    db.execute(f'CREATE TABLE "{table.name}{suffix}" AS {rows}')
                db.commit()
            notes = {"tables": {t.name + suffix: description for t in self.catalogue.tables}}
            url = f"sqlite:///{path}"
            self._copied[suffix] = await Database.open(self.folder, path.stem, url, notes)
        return self._copied[suffix]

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


async def gold(folder, sets=SETS, field="gold"):
    """The first gold query of every question, or its `naive` one. `defog` starts PostgreSQL."""
    found, databases = [], {}
    for name in sets:
        for entry in _entries(name.removesuffix("_bare")):
            db = name if name.startswith("marketplace") else entry["db"]
            if db not in databases:
                databases[db] = await _open(folder, name, db)
            sql = entry["gold"][0] if field == "gold" else entry[field]
            one = Gold(
                entry["id"].replace(entry["db"], db), name, entry["question"], sql, databases[db]
            )
            is_left_out = sql == WRONG_SPIDER_GOLD or (field == "naive" and not entry["traps"])
            found += [] if is_left_out else [one]
    return found


async def _open(folder, name, db):
    if db == "billing":
        notes = {"tables": made_up.BILLING_NOTES}
        return await Database.open(folder, db, made_up.url(db, "sqlite"), notes)
    if not name.startswith("marketplace"):
        return await Database.open(folder, db, _url(name, db))
    path = folder / "databases" / "marketplace.sqlite"
    if not path.exists():
        build = [sys.executable, public("marketplace/build.py"), folder]
        subprocess.run(build, check=True, capture_output=True)
    notes = yaml.safe_load(public("marketplace/notes.yaml").read_text(encoding="utf-8"))
    notes = notes if name == "marketplace" else {}
    return await Database.open(folder, db, f"sqlite:///{path}", notes, date(2026, 6, 30))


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
