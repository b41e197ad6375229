from dataclasses import replace
from datetime import date

import duckdb
import pytest

from bot.results.answer import Answer, ResultContext, table_of
from bot.sql.catalogue import Catalogue, ForeignKey, Unit
from bot.sql.query import load
from bot.warehouse.rows import Rows
from bot.workflow.drafts import ColumnLabel, Labels
from tests.support.catalogues import table
from tests.support.workspaces import make_workspace

TABLES = {
    "customers": "id INTEGER, name TEXT, signup_date DATE, is_club BOOLEAN",
    "orders": "id INTEGER, customer_id INTEGER, order_date DATE, ship_date DATE, status INTEGER,"
    " country TEXT, net_revenue DOUBLE, discount DOUBLE, fee_cents INTEGER",
    "invoices": "id INTEGER, currency TEXT, amount DOUBLE",
}
ROWS = """
INSERT INTO customers VALUES
    (1001, 'Acme', '2023-05-01', true), (1002, 'Birch', '2024-02-01', false);
INSERT INTO orders VALUES
    (1, 1001, '2023-12-30', '2024-01-02', 1, 'Italy', 100.5, 0.1, 250),
    (2, 1001, '2025-01-10', '2025-01-12', 1, 'Italy', 1000000.01, 0, 1250),
    (3, 1002, '2025-02-10', '2025-02-15', 3, 'Germany', 3000000.01, 0.2, 990),
    (4, 1002, '2025-03-10', NULL, 1, 'Spain', 664849, 0, 0);
INSERT INTO invoices VALUES (1, 'EUR', 10.5), (2, 'USD', 20), (3, 'GBP', 7);
"""
FACTS = {
    "status": {"labels": (("1", "paid"), ("3", "past due"))},
    "fee_cents": {"unit": Unit("EUR", minor=True)},
}


class Shop:
    """Runs queries on a few rows in DuckDB, and words their results on 18 March 2026."""

    def __init__(self, db, folder):
        self.db = db
        self.workspaces = {
            (language, currency): make_workspace(
                folder, "duckdb:///shop.duckdb", language=language, currency=currency
            )
            for language, currency in (("en", "EUR"), ("it", "EUR"), ("en", None))
        }
        key = ForeignKey(("customer_id",), "main", "customers", ("id",))
        tables = (
            table(name, columns, primary_key=("id",), foreign_keys=(key,) * (name == "orders"))
            for name, columns in TABLES.items()
        )
        known = (
            replace(t, columns=tuple(replace(c, **FACTS.get(c.name, {})) for c in t.columns))
            for t in tables
        )
        self.catalogue = Catalogue("duckdb", "main", tuple(known))

    def run(self, sql):
        found = self.db.execute(sql)
        rows = Rows(tuple(c[0] for c in found.description), tuple(found.fetchall()), False)
        return load(sql, self.catalogue), rows

    def context(self, question="", language="en", currency="EUR", **labels):
        given = {
            name: ColumnLabel(label=label, unit=unit) for name, (label, unit) in labels.items()
        }
        workspace = self.workspaces[language, currency]
        return ResultContext(workspace, question, date(2026, 3, 18), Labels(columns=given))

    def answer(self, sql, *more, **options):
        query, rows = self.run(sql)
        return Answer(query, table_of(rows), self.context(*more, **options))

    def says(self, sql, *more, **options):
        return self.answer(sql, *more, **options).summary().sentence.replace("\xa0", " ")


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    with duckdb.connect() as db:
        for name, columns in TABLES.items():
            db.execute(f"CREATE TABLE {name} ({columns})")
        db.execute(ROWS)
        yield Shop(db, tmp_path_factory.mktemp("results"))
