"""What the rows and the notes say about keys, codes, units, versions and old tables."""

from dataclasses import replace
from datetime import date

import pytest

from bot.catalogue.knowledge.codes import described_codes
from bot.catalogue.knowledge.keys import with_revised_keys
from bot.catalogue.knowledge.old_tables import with_deprecations
from bot.catalogue.knowledge.units import unit_of
from bot.catalogue.stats.columns import column_stats
from bot.catalogue.stats.types import ColumnStats, TableStats
from bot.sql.catalogue import (
    Catalogue,
    Column,
    DateSpan,
    Deprecation,
    ForeignKey,
    Table,
    Unit,
    Versions,
)
from tests.support.agency import insert


def table(name, *columns, **more):
    made = (c if isinstance(c, Column) else Column(c, "INTEGER") for c in columns or ["id"])
    return Table("main", name, tuple(made), **more)


def catalogue(*tables):
    return Catalogue("sqlite", "main", tables)


@pytest.mark.parametrize(
    ("note", "successor"),
    [
        ("DEPRECATED: use invoices.", "invoices"),
        ("[Deprecated] Bills of the first year.", ""),
        ("Bills (deprecated)", ""),
        ("One row a bill. This table is no longer updated; see `invoices`.", "invoices"),
        ("Copy of invoices, not refreshed since March.", "invoices"),
        ("Replaced by invoices in 2024.", "invoices"),
        ("Legacy table. Do not use.", ""),
        ("From the old system, switched off in 2025. Use invoices.", "invoices"),
        ("One row a bill. Use invoices instead.", "invoices"),
        ("`bills` is deprecated because it lacks VAT.", ""),
        ("The first attempt, deprecated.", ""),
        ("Migrata dal vecchio CRM, dismesso nel 2024.", None),
        ("Tabella obsoleta, usare invoices.", "invoices"),
        ("Vecchia estrazione, non più aggiornata dal 2024.", ""),
        ("Sostituita da invoices.", "invoices"),
        ("NON USARE: dati fermi a giugno", ""),
        ("Replaces bills_v1, which is deprecated.", None),
        ("Replaces invoices (deprecated).", None),
        ("Current. invoices is deprecated; do not use it.", None),
        ("Supersedes old_bills, no longer updated.", None),
        ("Sostituisce invoices, non più aggiornata.", None),
        ("Do not use invoices for this.", None),
        ("Do not use for revenue.", None),
        ("Legacy bills have no number.", None),
        ("Deprecated products stay here.", None),
        ("Plans: active, deprecated, retired.", None),
        ("The column total is no longer updated.", None),
        ("Migrated from the old CRM, switched off in 2024.", None),
        ("Gross amounts. For net ones, use invoices instead.", None),
        ("When corrected, a bill is cancelled and replaced by a new one.", None),
    ],
)
def test_a_table_is_deprecated_only_by_what_is_said_of_itself(note, successor):
    found = with_deprecations(catalogue(table("bills", description=note), table("invoices")))
    expected = None if successor is None else Deprecation(True, successor)
    assert [t.deprecated for t in found.tables] == [expected, None]


@pytest.mark.parametrize(
    ("name", "years", "other", "is_stale"),
    [
        ("orders_backup", (2020, 2026), "orders", True),
        ("orders_2023", (2020, 2023), "orders", True),
        ("orders", (2020, 2023), "orders_v2", True),
        ("orders_old", (2015, 2019), "orders", False),
        ("orders_archive", (2015, 2021), "orders", False),
        ("orders_1", (2020, 2023), "orders_2", False),
        ("returns_old", (2020, 2023), "orders", False),
    ],
)
def test_a_copy_is_stale_only_if_another_table_covers_its_dates(name, years, other, is_stale):
    def dated(name, first, last):
        return table(name, dates=DateSpan("day", date(first, 1, 1), date(last, 1, 1)))

    found = with_deprecations(catalogue(dated(name, *years), dated(other, 2020, 2026)))
    assert [t.deprecated for t in found.tables] == [
        Deprecation(False, other) if is_stale else None,
        None,
    ]


@pytest.mark.parametrize(
    ("note", "stored", "labels"),
    [
        ("1 open, 2 taken down (treat as deleted).", (1, 2), "1=open|2=taken down"),
        ("Status: 1 = new; 2 = solved and archived", (1,), "1=new|2=solved and archived"),
        ("Kind (0 for retail, 1 for trade)", (0, 1), "0=retail|1=trade"),
        ("A: attivo, C: cessato", ("A", "C"), "A=attivo|C=cessato"),
        ("'P' (pending) or 'S' (sent)", ("P", "S"), "P=pending|S=sent"),
        ("open (1), past due (3)", (1, 3), "1=open|3=past due"),
        ("- 1: low\n- 2: high", (), "1=low|2=high"),
        ("A or D. D rows are hidden. A row is never removed.", ("A", "D"), ""),
        ("Stars, 1 to 5. 0 if none.", (0, 1, 5), ""),
        ("30 days, 60 days", (30, 60), ""),
        ("2 depots send these, 3 times a day", (10, 20), ""),
    ],
)
def test_codes_are_read_from_a_description(note, stored, labels):
    codes = described_codes(note, ColumnStats(values=stored))
    assert "|".join(f"{code}={label}" for code, label in (codes.labels if codes else ())) == labels


async def test_labels_reach_the_columns_that_use_a_code_table(made):
    codes = [("TKT_PRI", 1, "Low"), ("TKT_PRI", 2, "High"), ("X9", 1, "Web"), ("X9", 2, "Shop")]
    found = await made(
        "CREATE TABLE decodes (domain TEXT, code INTEGER, label TEXT)",
        "CREATE TABLE topics (id INTEGER PRIMARY KEY, name TEXT)",
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT)",
        "CREATE TABLE tickets (priority INT, origin INT, n INT, topic_id INT, customer_id INT)",
        insert("decodes", codes),
        insert("topics", [(1, "Billing"), (2, "Login")]),
        insert("customers", [(1, "Ada Rossi"), (2, "Bea Neri")]),
        insert("tickets", [(1,) * 5, (2,) * 5]),
        tables={"tickets": {"columns": {"origin": "See decodes, domain X9."}}},
    ).catalogue()
    labels = [column.label_of(2) for column in found.find("tickets").columns]
    assert labels == ["High", "Shop", None, "Login", None]


@pytest.mark.parametrize(
    ("name", "note", "unit"),
    [
        ("amount_eur", "", Unit("EUR")),
        ("amount_cents", "", Unit(column="currency", minor=True)),
        ("importo", "In centesimi di euro.", Unit("EUR", minor=True)),
        ("fee", "In the order's currency, NOT in minor units.", Unit(column="currency")),
        ("total", "Total (AUD) of the order", Unit("AUD")),
        ("discount_pct", "", Unit("percent")),
        ("weight_kg", "", Unit("kg")),
        ("quantity", "", Unit(column="uom")),
        ("usd_rate", "", None),
        ("total_orders", "", None),
    ],
)
def test_a_number_has_a_unit(name, note, unit):
    column = Column(name, "INTEGER", description=note)
    holder = table("t", column, Column("currency", "TEXT"), Column("uom", "TEXT"))
    assert unit_of(holder, column, TableStats()) == unit


@pytest.mark.parametrize(
    ("name", "cells", "formats", "high"),
    [
        ("d", ["13/01/2025", "02/03/2025"], ["DD/MM/YYYY"], "2025-03-02"),
        ("d", ["01/13/2025 10:00", "02/03/2025 9:30"], ["MM/DD/YYYY HH:MM"], "2025-02-03"),
        ("d", ["01.02.2025"], ["DD.MM.YYYY or MM.DD.YYYY"], ""),
        (
            "d",
            ["2025-01-01T10:00:00Z", "n/a"],
            ["YYYY-MM-DDTHH:MM:SS with a time zone"],
            "2025-01-01",
        ),
        ("created_at", [1_750_000_000_000], ["Unix milliseconds"], "2025-06-15"),
        ("data_ordine", [20250131], ["YYYYMMDD"], "2025-01-31"),
        ("views", [1_750_000_000, float("nan")], [], "1750000000"),
        ("zip", ["00100", "20100"], ["digits as text, some with leading zeros"], ""),
        ("ref", ["C-1", "C-2", "3"], ["ids that begin with", "digits as text"], ""),
    ],
)
def test_formats_are_recognised(name, cells, formats, high):
    stats = column_stats(Column(name, ""), cells, is_id=False)
    assert ([known.name for known in stats.formats], stats.high) == (formats, high)


@pytest.mark.parametrize(
    ("note", "of_table", "target"),
    [
        ("The order that was shipped.", "", "orders.order_id"),
        ("Not always present in orders.", "", "orders.order_id"),
        ("Holds the number on the slip (order_no).", "", "orders.order_no"),
        ("Matches orders.order_no, not orders.order_id.", "", "orders.order_no"),
        ("Join on orders.order_id, not on order_no.", "", "orders.order_id"),
        ("Corrisponde a orders.order_no.", "", "orders.order_no"),
        ("References quotes.", "", "quotes.id"),
        ("The carrier's own; it does not refer to orders.", "", None),
        ("Not a foreign key.", "", None),
        ("Refers to orders.order_id or quotes.id, by kind.", "", None),
        ("", "order_id joins orders.order_no.", "orders.order_no"),
    ],
)
def test_an_inferred_join_never_contradicts_a_note(note, of_table, target):
    guess = ForeignKey(("order_id",), "main", "orders", ("order_id",), inferred=True)
    parcels = table("parcels", Column("order_id", "INTEGER", description=note))
    known = catalogue(
        replace(parcels, foreign_keys=(guess,), description=of_table),
        table("orders", "order_id", "order_no", primary_key=("order_id",)),
        table("quotes", primary_key=("id",)),
    )
    keys = with_revised_keys(known, {}, []).tables[0].foreign_keys
    assert [f"{k.target_table}.{k.target_columns[0]}" for k in keys] == ([target] if target else [])


async def test_the_data_finds_the_joins_that_names_miss_and_the_plain_brief_stays(made):
    catalogues = made(
        "CREATE TABLE orders (order_id INTEGER PRIMARY KEY, order_no INTEGER, buyer_ref TEXT)",
        "CREATE TABLE parcels (order_id INTEGER)",
        "CREATE TABLE accounts (id INTEGER PRIMARY KEY, handle TEXT)",
        insert("orders", ((n, n + 2, f"h{n % 3}x") for n in range(20))),
        "INSERT INTO parcels SELECT order_no FROM orders",
        insert("accounts", ((n, f"h{n}x") for n in range(5))),
    )
    found = await catalogues.catalogue()
    keys = {(t.name, *k.columns, *k.target_columns) for t in found.tables for k in t.foreign_keys}
    assert keys == {("parcels", "order_id", "order_no"), ("orders", "buyer_ref", "handle")}
    assert "(order_id INT REFERENCES orders(order_id))" in await catalogues.schema(tokens=500)


async def test_histories_and_snapshots_are_told_from_periods_and_daily_sums(made):
    days = [f"2025-0{month}-01" for month in (1, 2, 3)]
    spans = list(zip(days, [*days[1:], None], strict=True))
    grid = [(day, shop, 5) for day in days for shop in (1, 2)]
    found = await made(
        "CREATE TABLE plans (id INTEGER, shop_id INTEGER, valido_dal DATE, valido_al DATE)",
        "CREATE TABLE coupons (id INTEGER, shop_id INTEGER, valid_from DATE, valid_to DATE)",
        "CREATE TABLE stock (day DATE, shop_id INTEGER, qty INTEGER)",
        "CREATE TABLE sales (day DATE, shop_id INTEGER, qty INTEGER)",
        insert("plans", ((3 * s + n, s, *span) for s in (1, 2) for n, span in enumerate(spans))),
        insert("coupons", ((n, 1, day, "2026-01-01") for n, day in enumerate(days))),
        insert("stock", grid),
        insert("sales", grid),
    ).catalogue()
    assert {t.name: t.versions for t in found.tables if t.versions} == {
        "plans": Versions(("shop_id",), "valido_dal", "valido_al"),
        "stock": Versions(("shop_id",), "day"),
    }
    assert found.find("sales").unique_sets == (("day", "shop_id"),)
