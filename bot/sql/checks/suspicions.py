"""Every check, in one list."""

from collections.abc import Iterator
from datetime import date

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.findings import Finding
from bot.sql.checks.probes import Inquiry, Suspicion
from bot.sql.query import Query

CHECKS = ("null_comparison",)


def suspicions(query: Query, today: date) -> Iterator[Suspicion]:
    for node in query.resolved.find_all(exp.EQ, exp.NEQ):
        if isinstance(node.expression, exp.Null):
            cte = node.find_ancestor(exp.CTE)
            step = cte.alias if cte else None
            yield Suspicion("null_comparison", step, _compared(node.this.name, step))


def _compared(column: str, step: str | None) -> Inquiry:
    yield from ()
    message = phrase("{column} is compared with a missing value, which never holds.", column=column)
    return Finding("null_comparison", "warning", message, step, hint="Use IS NULL, not = NULL.")
