"""An outfitter's warehouse, and its dbt project with metrics of every kind."""

import random
import shutil
from datetime import date, datetime, timedelta
from functools import cache

from tests.support.data import ROOT
from tests.support.servers import create_database

FIXTURE = ROOT / "tests/fixtures/metrics"
MANIFEST = "semantic_manifest.json"
ODD_COUNTRY = "Côte d'Ivoire {{ 1/0 }} \\"


def statements():
    """Orders at any time of day, some without a customer, and customers without a country."""
    rng = random.Random(7)
    countries = ("'Germany'", "'France'", "'Spain'", "NULL", "'Côte d''Ivoire {{ 1/0 }} \\'")
    customers = [
        f"({n}, {countries[n % 5]}, '{rng.choice(['business', 'consumer'])}', "
        f"'c{n}@example.com', {str(n % 7 == 0).upper()})"
        for n in range(1, 31)
    ]
    orders, refunds = [], []
    for n in range(1, 401):
        at = datetime(2025, 1, 1) + timedelta(minutes=rng.randrange(180 * 24 * 60))  # noqa: DTZ001
        status = rng.choice(["completed"] * 4 + ["cancelled"])
        amount, customer = rng.randrange(10, 200), rng.randrange(1, 31) if n % 40 else "NULL"
        orders.append(
            f"({n}, {customer}, '{at}', '{status}', '{rng.choice(['web', 'phone'])}', "
            f"{rng.randrange(1, 4)}, {amount}, {amount // 2})"
        )
        if n % 9 == 0:
            refunds.append(f"({n}, {n}, '{at.date() + timedelta(3)}', 'damaged', {amount // 3})")
    days = (f"('{date(2025, 1, 1) + timedelta(n)}')" for n in range(365))
    return [
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, country TEXT, segment TEXT, email TEXT, "
        "is_test BOOLEAN NOT NULL)",
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id),"
        " ordered_at TIMESTAMP, status TEXT, channel TEXT, items INTEGER, amount DECIMAL(10, 2), "
        "cost DECIMAL(10, 2))",
        "CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders(id), "
        "refunded_on DATE, reason TEXT, amount DECIMAL(10, 2))",
        "CREATE TABLE days (date_day DATE PRIMARY KEY)",
        f"INSERT INTO customers VALUES {', '.join(customers)}",
        f"INSERT INTO orders VALUES {', '.join(orders)}",
        f"INSERT INTO refunds VALUES {', '.join(refunds)}",
        f"INSERT INTO days VALUES {', '.join(days)}",
    ]


def outfitter(engine="duckdb"):
    """The URL of the warehouse."""
    return _created(engine)


@cache
def _created(engine):
    return create_database(engine, "outfitter", statements())


def project(folder, *, parsed=True):
    """Copies the project. If `parsed`, with the manifest that dbt writes for it on DuckDB."""
    copy = folder / "analytics"
    shutil.copytree(FIXTURE, copy, ignore=shutil.ignore_patterns(MANIFEST))
    if parsed:
        (copy / "target").mkdir()
        shutil.copyfile(FIXTURE / MANIFEST, copy / "target" / MANIFEST)
    return copy
