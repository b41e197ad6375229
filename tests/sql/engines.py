"""Real databases that hold the tables of `catalogues.shop`."""

import sqlite3

import duckdb

SECRET = "secret@example.org"
SCRIPT = f"""
CREATE TABLE customer (id INTEGER, email TEXT, name TEXT, country TEXT);
INSERT INTO customer VALUES (1, '{SECRET}', 'Ada', 'Italy'), (2, '{SECRET}', 'Bo', NULL),
    (3, NULL, 'Cy', 'Peru');
CREATE TABLE orders (id INTEGER, customer_id INTEGER, total DOUBLE, placed DATE, status TEXT);
INSERT INTO orders VALUES (1, 1, 7.5, '2024-01-31', 'paid'), (2, 1, 20, '2024-03-02', 'open'),
    (3, 2, 5, '2025-03-09', NULL), (4, NULL, 11, '2025-12-31', 'paid');
CREATE TABLE newsletter (email TEXT, topic TEXT);
INSERT INTO newsletter VALUES ('open@example.org', 'wine');
CREATE TABLE Staff (StaffId INTEGER, FullName TEXT);
INSERT INTO Staff VALUES (1, 'Di');
"""


def connect(dialect):
    if dialect == "duckdb":
        return duckdb.connect(config={"threads": 1}).execute(SCRIPT)
    db = sqlite3.connect(":memory:")
    db.executescript(SCRIPT)
    return db
