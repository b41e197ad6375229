"""Sales of early 2025, in which Germany's orders halve in March while everything else holds."""

from datetime import UTC, date, datetime, timedelta
from functools import cache

from bot.review.service import ReviewService
from tests.support.models import ScriptedModel
from tests.support.reviews import accept, begin, give
from tests.support.servers import create_database
from tests.support.workspaces import make_workspace

NOW = datetime(2025, 6, 10, tzinfo=UTC)
MARCH = "o.order_date >= DATE '2025-03-01' AND o.order_date < DATE '2025-04-01'"
REVENUE = f"SELECT SUM(o.amount) AS revenue FROM orders o WHERE {MARCH}"
SCHEMA = """
CREATE TABLE countries (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, email VARCHAR(40), tier VARCHAR(10), gender VARCHAR(10),
    country_id INTEGER, FOREIGN KEY (country_id) REFERENCES countries (id));
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER, order_date DATE NOT NULL, channel VARCHAR(10),
    depot VARCHAR(3), amount DECIMAL(10, 2),
    FOREIGN KEY (customer_id) REFERENCES customers (id));
CREATE TABLE items (
    id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL, kind VARCHAR(10), cents INTEGER,
    FOREIGN KEY (order_id) REFERENCES orders (id));
CREATE TABLE refunds (
    id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL, refund_date DATE, amount DECIMAL(10, 2),
    FOREIGN KEY (order_id) REFERENCES orders (id));
CREATE TABLE rates (depot VARCHAR(3) PRIMARY KEY, rate DOUBLE PRECISION)
"""


def statements():
    """Orders run to 15 April. Customers 0 to 2 are German; some orders have no customer."""
    customers = [
        (n, f"c{n}@example.com", ("gold", "basic", None)[n % 3], ("female", "male")[n % 2], n // 3)
        for n in range(9)
    ]
    orders = []
    for offset in range(105):
        day = date(2025, 1, 1) + timedelta(days=offset)
        for who in (*range(9), None):
            amount = (
                10.1 + (who or 0) * 3 if who not in (0, 1, 2) else 100 if day.month != 3 else 50
            )
            channel, depot = (
                ("web", "shop")[(offset + (who or 0)) % 2],
                ("N", "S")[offset % 2],
            )
            orders.append((len(orders), who, str(day), channel, depot, amount))
    rows = {
        "countries": list(enumerate(["Germany", "France", "Italy"])),
        "customers": customers,
        "orders": orders,
        "items": [
            (2 * o[0] + n, o[0], kind, round(o[5] * share))
            for o in orders
            for n, (kind, share) in enumerate([("goods", 70), ("service", 30)])
        ],
        "refunds": [(o[0], o[0], o[2], 2) for o in orders[::7]],
        "rates": [("N", 1.0), ("S", 0.91)],
    }
    values = {name: str(found)[1:-1].replace("None", "NULL") for name, found in rows.items()}
    return [*SCHEMA.split(";"), *(f"INSERT INTO {name} VALUES {v}" for name, v in values.items())]


@cache
def sales_url(engine):
    return create_database(engine, "early_sales", statements())


def sales_service(folder, url, *replies, **keys):
    workspace = make_workspace(folder, url, **{"review": {"route": "quick"}, **keys})
    return ReviewService(workspace, ScriptedModel(*replies), clock=lambda: NOW)


def in_dialect(sql, dialect):
    return sql.replace("DATE '", "'") if dialect == "sqlite" else sql


async def approved(service, sql, question="The figure"):
    """Approves the SQL as it is, whatever its warnings."""
    session = await begin(service, question, sql=in_dialect(sql, service.dialect))
    return await accept(service, await give(service, session, "approve"))
