"""Accounts, one of them a test account, with subscriptions and their invoices."""

from functools import cache

from bot.review.service import ReviewService
from tests.support.models import ScriptedModel
from tests.support.servers import create_database
from tests.support.workspaces import make_workspace

NO_TESTS = {
    "table": "accounts",
    "where": "is_test IS NOT TRUE",
    "why": "Test accounts don't count.",
}
BILLED = "SELECT SUM(amount) AS billed FROM invoices"
"""1,067, or 67 without the test account."""
_STATEMENTS = [
    "CREATE TABLE accounts (id INTEGER PRIMARY KEY, email VARCHAR(40), country VARCHAR(20), "
    "is_test BOOLEAN)",
    "CREATE TABLE plans (id INTEGER PRIMARY KEY, name VARCHAR(20))",
    "CREATE TABLE subscriptions (id INTEGER PRIMARY KEY, account_id INTEGER "
    "REFERENCES accounts (id),"
    " plan_id INTEGER REFERENCES plans (id), approved_by INTEGER REFERENCES accounts (id))",
    "CREATE TABLE invoices (id INTEGER PRIMARY KEY, amount INTEGER, discount INTEGER, "
    "status VARCHAR(20), subscription_id INTEGER REFERENCES subscriptions (id))",
    "INSERT INTO accounts VALUES (1, 'ann@a.example', 'Germany', FALSE), "
    "(2, 'bo@b.example', 'France', NULL), (3, 'qa@own.example', 'Germany', TRUE)",
    "INSERT INTO plans VALUES (1, 'Basic'), (2, 'Pro')",
    "INSERT INTO subscriptions VALUES (1, 1, 1, 3), (2, 2, 1, NULL), (3, 3, 2, NULL), "
    "(4, NULL, 1, NULL)",
    "INSERT INTO invoices VALUES (1, 10, 1, 'paid', 1), (2, 20, 2, 'open', 2), "
    "(3, 1000, 3, 'paid', 3), (4, 30, 4, 'void', 4), (5, 7, 0, 'paid', NULL)",
    "CREATE VIEW billed_by_status AS SELECT status, SUM(amount) AS billed "
    "FROM invoices GROUP BY status",
]


def accounts_url(engine="sqlite"):
    return _created(engine)


@cache
def _created(engine):
    return create_database(engine, "ruled_accounts", _STATEMENTS)


def accounts_service(folder, *replies, engine="sqlite", small=False, **keys):
    keys = {"rules": [NO_TESTS], "review": {"route": "quick"}, **keys}
    model = ScriptedModel(*replies, small=small)
    return ReviewService(make_workspace(folder, accounts_url(engine), **keys), model)
