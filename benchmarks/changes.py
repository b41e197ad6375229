"""How often an explanation ranks a planted cause first, and what it costs beside its query.

Run: python -m benchmarks.changes [causes [TRIALS] | speed [ROWS]]   (default: both)

Each trial is two months of orders in DuckDB, drawn independently, with nine dimensions: skewed,
nested, correlated, and one that is nearly all one value. In the second month one segment with 4% to
35% of the orders changes by 30% to 60%, while all orders drift by up to 3%.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import duckdb

from bot.sql.query import load
from tests.support.reviews import ME
from tests.support.sales import approved, sales_service

SEED = 11
ORDERS_A_MONTH = 6000
DIMENSIONS = {
    "channel": "o.channel",
    "payment": "o.payment",
    "device": "o.device",
    "plan": "o.plan",
    "carrier": "o.carrier",
    "category": "p.category",
    "tier": "c.tier",
    "country": "k.name",
    "region": "k.region",
}
JOINS = (
    "JOIN customers c ON c.id = o.customer_id JOIN countries k ON k.id = c.country_id "
    "JOIN products p ON p.id = o.product_id"
)
KINDS = {
    "fewer or more orders, in a sum": ("SUM(amount)", "volume"),
    "other prices, in a sum": ("ROUND(SUM(amount), 2)", "price"),
    "fewer or more orders, in a count": ("COUNT(*)", "volume"),
    "other prices, in an average": ("AVG(amount)", "price"),
}
SCHEMA = """
CREATE MACRO chance(purpose, n) AS (hash(purpose || ':' || n) % 1000003) / 1000003.0;
CREATE MACRO pick(name, count, share) AS name || ' ' || floor(count * share ** 1.6)::INTEGER;
CREATE TABLE countries (id INTEGER PRIMARY KEY, name VARCHAR, region VARCHAR);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, tier VARCHAR, country_id INTEGER REFERENCES countries (id));
CREATE TABLE products (id INTEGER PRIMARY KEY, category VARCHAR);
INSERT INTO countries SELECT n, 'Country ' || n, 'Region ' || n % 4 FROM range(12) t (n);
INSERT INTO customers SELECT n,
    CASE WHEN chance('none', n) > 0.1 THEN pick('Tier', 3, chance('tier', n)) END,
    floor(12 * chance('country', n) ** 1.6) FROM range(5000) t (n);
INSERT INTO products SELECT n, pick('Category', 8, chance('category', n)) FROM range(400) t (n);
"""


def orders(rows, day):
    """Device follows channel half of the time, and amounts have a long tail."""
    return f"""
    SELECT n::INTEGER AS id, {day} AS order_date,
        floor(5000 * chance('customer', n))::INTEGER AS customer_id,
        floor(400 * chance('product', n))::INTEGER AS product_id,
        pick('Channel', 4, chance('channel', n)) AS channel,
        pick('Payment', 6, chance('payment', n)) AS payment,
        pick('Device', 4, chance(IF(n % 2 = 0, 'channel', 'device'), n)) AS device,
        IF(chance('plan', n) < 0.95, 'Standard', 'Plus') AS plan,
        pick('Carrier', 30, chance('carrier', n)) AS carrier,
        (5 - 60 * ln(1 - chance('amount', n)))::DECIMAL(12, 2) AS amount
    FROM range({rows}) t (n)"""


def plant(path, trials):
    """Gives each trial a year, with orders in July and August. Returns what was planted in each."""
    chance, planted = random.Random(SEED), []
    each = 4 * ORDERS_A_MONTH
    day = f"make_date(1900 + n // {each}, 7 + n // 2 % 2, 1 + floor(31 * chance('day', n))::INT)"
    with closing(duckdb.connect(path)) as db:
        db.execute(f"{SCHEMA} CREATE TEMP TABLE drawn AS {orders(trials * each, day)}")
        db.execute("CREATE TABLE orders AS FROM drawn LIMIT 0")
        segments = {
            name: db.execute(
                f"SELECT {column} FROM drawn o {JOINS} WHERE o.id < {each} GROUP BY 1 "
                f"HAVING COUNT(*) / {each} BETWEEN 0.04 AND 0.35 ORDER BY 1"
            ).fetchall()
            for name, column in DIMENSIONS.items()
        }
        for trial in range(trials):
            kind, name = list(KINDS)[trial % len(KINDS)], chance.choice(list(DIMENSIONS))
            [value] = chance.choice(segments[name])
            factor = 1 + chance.choice((-1, 1)) * chance.uniform(0.3, 0.6)
            volume, price = (factor, 1) if KINDS[kind][1] == "volume" else (1, factor)
            later, last = "month(order_date) = 8", (trial + 1) * each - 1
            hit = f"{later} AND {DIMENSIONS[name]} IS NOT DISTINCT FROM $value"
            kept = f"0.5 * IF({later}, {chance.uniform(0.97, 1.03)}, 1) * IF({hit}, {volume}, 1)"
            db.execute(
                f"INSERT INTO orders SELECT o.* REPLACE (amount * IF({hit}, {price}, 1) AS amount) "
                f"FROM drawn o {JOINS} WHERE o.id BETWEEN {trial * each} AND {last} "
                f"AND chance('kept', o.id) < {kept}",
                {"value": value},
            )
            planted.append((kind, name, value))
    return planted


def figure(aggregate, first, end):
    period = f"order_date >= DATE '{first}' AND order_date < DATE '{end}'"
    return f"SELECT {aggregate} AS figure FROM orders WHERE {period}"


async def causes(folder, trials=60):
    planted = plant(folder / "causes.duckdb", trials)
    service = sales_service(folder, f"duckdb:///{folder / 'causes.duckdb'}")
    counts = {name: Counter() for name in ("trials", "leading", "first driver", "largest", "exact")}
    for trial, (kind, *cause) in enumerate(planted):
        sql = figure(KINDS[kind][0], f"{1900 + trial}-08-01", f"{1900 + trial}-09-01")
        found = (await service.changes.explain((await approved(service, sql)).id, ME)).as_json()
        splits = [found["drivers"], *found["other_dimensions"]]
        assert len(splits) == len(DIMENSIONS)
        largest = max((split[0] for split in splits), key=lambda one: abs(one["change"]))
        firsts = {"leading": found["leading"], "first driver": splits[0][0], "largest": largest}
        for name, one in firsts.items():
            counts[name][kind] += bool(one) and [one["dimension"], one["value"]] == cause
        totals = {sum(one["change"] for one in split) for split in splits}
        counts["exact"][kind] += totals == {found["after"] - found["before"]}
        counts["trials"][kind] += 1
    await service.close()
    for kind in KINDS:
        print(f"{kind}: " + ", ".join(f"{name} {count[kind]}" for name, count in counts.items()))
    print("all: " + ", ".join(f"{name} {count.total()}" for name, count in counts.items()))


async def seconds(action):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        await action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


async def speed(folder, rows=10_000_000):
    """Two years of orders, in no order of date."""
    day = "DATE '2023-01-01' + floor(731 * chance('day', n))::INTEGER"
    with closing(duckdb.connect(folder / "speed.duckdb")) as db:
        # Hashing numbers, not text, makes so many rows quickly.
        quick = SCHEMA.replace("hash(purpose || ':' || n)", "hash(hash(purpose) // 2 + n)")
        db.execute(f"{quick} CREATE TABLE orders AS {orders(rows, day)}")
    service = sales_service(folder, f"duckdb:///{folder / 'speed.duckdb'}")
    month = figure("SUM(amount)", "2024-03-01", "2024-04-01")
    joined = f"FROM orders o {JOINS} WHERE k.region <> 'Region 3' AND"
    year = figure("SUM(amount)", "2024-01-01", "2025-01-01")
    for name, sql in {
        "a month": month,
        "a month, with joins": month.replace("FROM orders WHERE", joined),
        "a year": year,
        "a year, with joins": year.replace("FROM orders WHERE", joined),
    }.items():
        print(f"{name}: {await timed(service, sql)}", flush=True)
    await service.close()
    hidden = ["orders.payment", "orders.device", "orders.plan", "orders.carrier"]
    hidden += ["customers.tier", "countries.region"]
    url = f"duckdb:///{folder / 'speed.duckdb'}"
    service = sales_service(folder / "few", url, database={"hidden_columns": hidden})
    for name, sql in (("a month", month), ("a year", year)):
        print(f"{name}, three dimensions: {await timed(service, sql)}", flush=True)
    await service.close()


async def timed(service, sql):
    id = (await approved(service, sql)).id
    query = load(sql, await service.catalogues.catalogue())
    own = await seconds(lambda: service.services.warehouse.run(query, purpose="benchmark"))
    whole = await seconds(lambda: service.changes.explain(id, ME))
    return f"query {own * 1000:.0f} ms, explanation {whole * 1000:.0f} ms, {whole / own:.1f} times"


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("causes", "speed"):
        with tempfile.TemporaryDirectory() as home:
            run = {"causes": causes, "speed": speed}[part]
            asyncio.run(run(Path(home), *map(int, sys.argv[2:])))
