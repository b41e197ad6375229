"""A travel agency with the traps of real data, and no declared key."""

from functools import cache

import pytest

from bot.catalogue.service import CatalogueService
from bot.warehouse.adapters.registry import open_warehouse
from tests.support.servers import chinook, create_database, engine, write_file  # noqa: F401
from tests.support.workspaces import make_workspace


def insert(table, rows):
    values = (repr(tuple(row)).replace("None", "NULL") for row in rows)
    return f"INSERT INTO {table} VALUES {', '.join(values)}"


COUNTRIES = ("Brazil", "USA", "Germany", "Italy")
CITIES = ("Lisbon", "Oslo", "New York")
AGENCY = [
    "CREATE TABLE airports (airport_id INTEGER, name VARCHAR(40), city VARCHAR(40))",
    "CREATE TABLE clients (client_id INTEGER, name VARCHAR(40), home_country VARCHAR(40), "
    "passport_country VARCHAR(40), passport VARCHAR(40), password VARCHAR(40), "
    "total_bookings INTEGER)",
    "CREATE TABLE bookings (booking_id INTEGER, client_id INTEGER, origin_airport_id INTEGER, "
    "destination_airport_id INTEGER, booked_on DATE, travel_date DATE, updated_at DATE, "
    "state VARCHAR(20), gross_amount INTEGER, net_amount INTEGER, card_country VARCHAR(40))",
    insert("airports", ((n, f"Airfield {'ABC'[n]}", CITIES[n]) for n in range(3))),
    insert(
        "clients",
        (
            (n, f"Client {n}", *[COUNTRIES[n % 4]] * 2, f"Zebra{n}", "opensesame", 5)
            for n in range(12)
        ),
    ),
    insert(
        "bookings",
        (
            (
                n,
                n % 12,
                n % 3,
                (n + 1) % 3,
                booked,
                travel,
                "2025-06-01",
                state,
                100,
                90,
                COUNTRIES[n % 3],
            )
            for n in range(60)
            # In 2023 nothing was called off, and everybody travelled in the year they booked.
            for booked, travel, state in [
                ("2023-03-01", "2023-04-01", "confirmed")
                if n < 20
                else (
                    "2024-12-20",
                    "2025-01-05" if n % 2 else "2024-12-28",
                    "confirmed" if n % 4 else "Voided-X",
                )
            ]
        ),
    ),
]


@cache
def agency_url(engine):  # noqa: F811
    return create_database(engine, "agency", AGENCY)


@pytest.fixture
async def open_library():
    opened = []

    def open_(workspace):
        opened.append(open_warehouse(workspace))
        return CatalogueService(workspace, opened[-1])

    yield open_
    for warehouse in opened:
        await warehouse.close()


@pytest.fixture
def library_on(open_library, tmp_path):
    return lambda url, **overrides: open_library(make_workspace(tmp_path, url, **overrides))


@pytest.fixture
def agency(library_on):
    return lambda on="sqlite", **overrides: library_on(agency_url(on), **overrides)


@pytest.fixture
def made(library_on, tmp_path):
    """A library on a SQLite file of the given statements, which is `tmp_path / "made.db"`."""

    def make(*statements, **overrides):
        write_file("sqlite", tmp_path / "made.db", statements)
        return library_on(f"sqlite:///{tmp_path}/made.db", **overrides)

    return make
