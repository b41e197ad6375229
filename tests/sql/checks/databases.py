"""The databases that the cases run on."""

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
    return create_database(engine, data, _depot(engine))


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


def _insert(table, rows):
    values = (", ".join(f"'{v}'" if isinstance(v, str) else str(v) for v in row) for row in rows)
    return f"INSERT INTO {table} VALUES {', '.join(f'({row})' for row in values)}"
