"""A catalogue with what explanations make use of: codes, flags, cents, rates and a history."""

from dataclasses import replace

from bot.sql.catalogue import Catalogue, ForeignKey
from bot.sql.query import prepare
from tests.support.catalogues import DEFAULT_SCHEMAS, table

TABLES = {
    "customers": "customer_id INTEGER, name TEXT, country TEXT, email TEXT, is_test BOOLEAN,"
    " has_card BOOLEAN, referrer_id INTEGER, created_at TIMESTAMP, deleted_at TIMESTAMP",
    "categories": "category_id INTEGER, name TEXT",
    "orders": "order_id INTEGER, customer_id INTEGER, category_id INTEGER, order_date DATE,"
    " shipped_on TEXT, status TEXT, net_revenue DOUBLE, quantity INTEGER, meta JSON",
    "invoices": "invoice_id INTEGER, customer_id INTEGER, status INTEGER, amount_cents INTEGER,"
    " currency TEXT, issued_on DATE, paid_at TIMESTAMP",
    "fx_rates": "currency TEXT, month DATE, usd_rate DOUBLE",
    "plans": "plan_id INTEGER, customer_id INTEGER, tier TEXT, valid_from DATE, valid_to DATE",
}
LABELS = {
    ("invoices", "status"): (("1", "paid"), ("3", "past due")),
    ("orders", "category_id"): (("1", "Tents"), ("2", "Backpacks")),
}
TARGETS = {"customer_id": "customers", "category_id": "categories"}


def catalogue(dialect="duckdb"):
    schema, tables = DEFAULT_SCHEMAS.get(dialect, "shop"), []
    for name, columns in TABLES.items():
        found = table(name, columns, schema=schema)
        names = [column.name for column in found.columns]
        keys = (ForeignKey((n,), schema, TARGETS[n], (n,)) for n in names[1:] if n in TARGETS)
        labelled = (replace(c, labels=LABELS.get((name, c.name), ())) for c in found.columns)
        own = tuple(names[: 2 if name == "fx_rates" else 1])
        tables.append(
            replace(found, columns=tuple(labelled), primary_key=own, foreign_keys=tuple(keys))
        )
    return Catalogue(dialect, schema, tuple(tables))


def query(sql, dialect="duckdb"):
    return prepare(sql, catalogue(dialect))


GROWTH = """
WITH yearly AS (
  SELECT c.name AS category,
    SUM(CASE WHEN EXTRACT(YEAR FROM o.order_date) = 2024 THEN o.net_revenue ELSE 0 END) AS rev_2024,
    SUM(CASE WHEN EXTRACT(YEAR FROM o.order_date) = 2025 THEN o.net_revenue ELSE 0 END) AS rev_2025
  FROM orders o JOIN categories c ON c.category_id = o.category_id
  WHERE o.status <> 'cancelled' AND o.order_date >= '2024-01-01' AND o.order_date < '2026-01-01'
  GROUP BY c.name
), grown AS (
  SELECT category, (rev_2025 - rev_2024) / NULLIF(rev_2024, 0) AS growth FROM yearly
), ranked AS (
  SELECT *, RANK() OVER (ORDER BY growth DESC) AS rnk FROM grown
)
SELECT category, ROUND(growth, 3) AS growth FROM ranked WHERE rnk <= 3 ORDER BY rnk
"""
