"""Replies of a capable model about the shop of `tests.support.orders`."""

from tests.support.orders import Shop

NET, GROSS = Shop.SQL, Shop.SQL.replace("net_", "gross_")
"""January's revenue: 30 and 37. With the cancelled order they are 120 and 136."""
LOOK = {"lookups": [{"purpose": "order statuses", "sql": "SELECT DISTINCT status FROM orders"}]}
DECLINE = {"cannot_answer": "Costs are not recorded.", "nearest_question": "What was sold?"}

WHICH_REVENUE = {
    "term": "revenue",
    "question": "Net or gross revenue?",
    "readings": [
        {"label": "Revenue is net", "columns": ["orders.net_revenue"]},
        {
            "label": "Revenue is gross",
            "columns": ["orders.gross_revenue"],
            "edits": [{"old": "net_revenue", "new": "gross_revenue"}],
        },
    ],
}
WHICH_ORDERS = {
    "term": "revenue",
    "kind": "rows",
    "question": "Should cancelled orders count?",
    "readings": [
        {
            "label": "Cancelled orders don't count",
            "columns": ["orders.status"],
            "rule": "orders.status <> 'cancelled'",
        },
        {"label": "All orders count", "edits": [{"old": "status <> 'cancelled'", "new": "TRUE"}]},
    ],
}


def draft(*assumptions, sql=NET, **more):
    labels = [{"name": "revenue", "label": "Revenue", "unit": "EUR"}]
    return {"sql": sql, "assumptions": list(assumptions), "labels": labels, **more}
