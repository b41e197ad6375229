"""Runs the checks' probes through the warehouse, within the workspace's time for them."""

import asyncio
from datetime import date

from bot.config.workspace import Workspace
from bot.errors import OutsideError, SqlError
from bot.phrases import phrase
from bot.sql.checks.findings import Finding, NotRun, Report
from bot.sql.checks.probes import Suspicion, Undecided
from bot.sql.checks.suspicions import CHECKS, suspicions
from bot.sql.query import Query
from bot.warehouse.warehouse import Warehouse


async def check(
    query: Query,
    warehouse: Warehouse,
    workspace: Workspace,
    *,
    session: str,
    today: date,
    probe: bool = True,
) -> Report:
    """With `probe=False` nothing runs, and whatever needs the data is reported as not run."""
    deadline = asyncio.get_running_loop().time() + workspace.database.check_seconds

    async def pursue(suspicion: Suspicion) -> Finding | NotRun | None:
        try:
            asked = next(suspicion.inquiry)
            if not probe:
                raise Undecided(phrase("It needs the data, which may not be read before approval."))
            async with asyncio.timeout_at(deadline):
                while True:
                    rows = await warehouse.run(
                        asked.sql, purpose="check", session=session, max_rows=asked.max_rows
                    )
                    asked = suspicion.inquiry.send(rows.rows)
        except StopIteration as end:
            finding: Finding | None = end.value
            return finding
        except Undecided as error:
            reason = error.reason
        except (TimeoutError, SqlError, OutsideError):
            reason = phrase("The warehouse did not answer.")
        return NotRun(suspicion.kind, suspicion.step, reason)

    outcomes = [await pursue(suspicion) for suspicion in suspicions(query, today)]
    open_kinds = {outcome.kind for outcome in outcomes if outcome}
    return Report(
        tuple(outcome for outcome in outcomes if isinstance(outcome, Finding)),
        tuple(kind for kind in CHECKS if kind not in open_kinds),
        tuple(outcome for outcome in outcomes if isinstance(outcome, NotRun)),
    )
