"""The databases that the cases run on."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from functools import cache

from tests.support.data import public
from tests.support.servers import chinook_url, create_database


@cache
def url(data, engine):
    if data == "chinook":
        return chinook_url(engine)
    if data == "northwind" and engine == "sqlite":
        return f"sqlite:///{public('northwind/databases/northwind.sqlite')}"
    if data == "northwind":
        return create_database(engine, data, _northwind())
    return create_database(engine, data, (_billing if data == "billing" else _depot)(engine))


def _northwind():
    """With its keys and the views that are not written for SQLite alone."""
    tables = "Categories Customers Employees Shippers Suppliers Products Orders"
    path = public("northwind/databases/northwind.sqlite")
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        for table in (*tables.split(), "Order Details"):
            info = db.execute("SELECT name, type, pk FROM pragma_table_info(?)", [table])
            columns = [column for column in info if column[1] != "BLOB"]
            parts = [f"{name} {kind.replace('REAL', 'DOUBLE')}" for name, kind, _ in columns]
            parts.append(f"PRIMARY KEY ({', '.join(name for name, _, key in columns if key)})")
            keys = db.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', [table])
            parts += [f"FOREIGN KEY ({a}) REFERENCES {b}" for a, b in keys if b != table]
            yield f'CREATE TABLE "{table}" ({", ".join(parts)})'
            row = " || ', ' || ".join(f"quote({name})" for name, _, _ in columns)
            values = ", ".join(
                f"({text})" for (text,) in db.execute(f'SELECT {row} FROM "{table}"')
            )
            yield f'INSERT INTO "{table}" VALUES {values}'
        for view in ("Invoices", "Orders Qry", "Order Subtotals", "Summary of Sales by Year"):
            (sql,) = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", [view]).fetchone()
            yield re.sub(r"[\[\]]", '"', sql).replace("+ ' ' +", "|| ' ' ||")


def _depot(engine):
    """What Chinook is too tidy for: times of day, numbers as text, views, keyless tables."""
    moment = "DATETIME" if engine in ("mysql", "mariadb") else "TIMESTAMP"
    days = [date(2024, 1, 20) + timedelta(n) for n in range(112)]
    parcels = [(n, n % 3 + 1, f"{day} 10:30:00", str(day), 5) for n, day in enumerate(days)]
    yield (
        "CREATE TABLE van (id INTEGER PRIMARY KEY, plate VARCHAR(9), load_kg VARCHAR(9),"
        " seats VARCHAR(9), power VARCHAR(9), bay VARCHAR(9), driver VARCHAR(9))"
    )
    yield _insert(
        "van",
        [
            (1, "AB", "900", "2", "90", "007", "Secret"),
            (2, "CD", "1200", "3", "n/a", "12", "Secret"),
            (3, "O''Neil", "80", "2", "110", "9", "Secret"),
        ],
    )
    yield (
        f"CREATE TABLE parcel (id INTEGER PRIMARY KEY, van_id INTEGER, sent {moment}, due DATE,"
        " fee INTEGER, FOREIGN KEY (van_id) REFERENCES van (id))"
    )
    yield _insert("parcel", parcels)
    yield "CREATE TABLE scan (parcel_id INTEGER, place VARCHAR(9))"
    yield _insert("scan", [(n, place) for n in range(10) for place in ("hub", "door")])
    yield "CREATE TABLE label (parcel_id INTEGER, cost INTEGER)"
    yield _insert("label", [(n, 2) for n in range(10)])
    yield "CREATE TABLE stock (counted DATE, boxes INTEGER)"
    yield _insert("stock", [(f"2024-0{month}-01", n) for month in range(1, 6) for n in range(40)])
    yield (
        "CREATE VIEW scanned AS SELECT s.place, p.fee, v.driver FROM parcel p"
        " JOIN scan s ON s.parcel_id = p.id JOIN van v ON v.id = p.van_id"
    )
    yield "CREATE VIEW fees AS SELECT fee AS amount FROM scanned"


BILLING_NOTES = {"old_invoices": "Deprecated. Use invoices."}


def _billing(engine):
    """A messy warehouse without declared keys: currencies, flags, JSON, histories, old copies."""
    months = [f"{2024 + n // 12}-{n % 12 + 1:02}" for n in range(30)]
    countries, currencies = ["Germany", "France", "Italy"], ["EUR", "USD", "GBP", "CHF"]
    yield (
        "CREATE TABLE accounts (account_id INTEGER, country VARCHAR(9), is_test BOOLEAN,"
        " is_partner INTEGER, deleted VARCHAR(1))"
    )
    flags = [(None, None, None)] * 4 + [(False, 0, "N")] * 6 + [(True, 1, "Y")] * 2
    yield _insert("accounts", [(n, countries[n % 3], *flags[n]) for n in range(12)])
    invoices = [
        (
            *(n, n % 12, f"{months[n // 4]}-{n % 4 * 7 + 2:02}", f"{months[n // 4]}-28"),
            *(["paid", "paid", "paid", "open", "cancelled"][n % 5], currencies[n % 4]),
            *(1000 + n, 800 + n, 50),
        )
        for n in range(120)
    ]
    for name, kept in ("invoices", 120), ("old_invoices", 48), ("invoices_bak", 48):
        yield (
            f"CREATE TABLE {name} (invoice_id INTEGER, account_id INTEGER, issued_on DATE,"
            " due_on DATE, status VARCHAR(9), currency VARCHAR(3), amount_cents INTEGER,"
            " net_cents INTEGER, fee_usd INTEGER)"
        )
        yield _insert(name, invoices[:kept])
    yield "CREATE TABLE invoice_lines (invoice_id INTEGER, line_no INTEGER, price INTEGER)"
    yield _insert("invoice_lines", [(n // 2, n % 2, 10) for n in range(240)])
    yield "CREATE TABLE fx_rates (currency VARCHAR(3), month DATE, usd_rate INTEGER)"
    yield _insert("fx_rates", [(c, f"{m}-01", 2) for c in currencies for m in months])
    yield (
        "CREATE TABLE plan_history (account_id INTEGER, plan_name VARCHAR(9), mrr_cents INTEGER,"
        " valid_from DATE, valid_to DATE)"
    )
    spans = ("2024-01-01", "2025-01-01"), ("2025-01-01", "2026-01-01"), ("2026-01-01", None)
    plans = [
        (n, ["Basic", "Pro"][v % 2], 100 * (v + 1), *spans[v]) for n in range(12) for v in range(3)
    ]
    yield _insert("plan_history", plans)
    yield "CREATE TABLE balances (snapshot_date DATE, account_id INTEGER, balance INTEGER)"
    days = [f"2026-03-{day:02}" for day in range(1, 32)]
    yield _insert("balances", [(d, n, k + 1) for k, d in enumerate(days) for n in range(12)])
    kind = {"sqlite": "TEXT", "postgres": "JSONB"}.get(engine, "JSON")
    yield f"CREATE TABLE events (event_id INTEGER, properties {kind})"
    documents = [{"platform": name, "app": {"buildNo": "b1"}} for name in ("iOS", "iOS", "web")]
    yield _insert("events", [(n, json.dumps(documents[n % 3])) for n in range(9)])
    yield (
        "CREATE VIEW billed AS SELECT i.invoice_id, i.issued_on, i.amount_cents, a.country"
        " FROM invoices i JOIN accounts a ON a.account_id = i.account_id"
        " WHERE i.status <> 'cancelled'"
    )
    yield "CREATE VIEW all_billed AS SELECT invoice_id, issued_on, fee_usd FROM invoices"
    yield "CREATE VIEW plans_held AS SELECT mrr_cents, valid_to FROM plan_history"
    yield "CREATE VIEW old_fees AS SELECT fee_usd FROM old_invoices"


def _literal(value):
    return f"'{value}'" if isinstance(value, str) else "NULL" if value is None else str(value)


def _insert(table, rows):
    values = (", ".join(map(_literal, row)) for row in rows)
    return f"INSERT INTO {table} VALUES {', '.join(f'({row})' for row in values)}"
