"""Runs the checks for a session, and puts their report into the form that the ledger keeps."""

from bot.drafting.context import DraftContext
from bot.drafting.run_checks import check
from bot.phrases import phrase
from bot.sql.checks.findings import KINDS, Report
from bot.sql.query import Query
from bot.workflow.proposals import Checks, StoredFinding


async def check_query(context: DraftContext, query: Query, *, probe: bool) -> Report:
    context.doing(phrase("Checking the query against the data"))
    services = context.services
    return await check(
        query,
        services.warehouse,
        services.workspace,
        session=context.session,
        today=context.today,
        probe=probe,
        gateway=await services.catalogues.gateway(),
    )


def stored(context: DraftContext, report: Report) -> Checks:
    findings = tuple(
        StoredFinding(
            kind=finding.kind,
            severity=finding.severity,
            message=context.say(finding.message),
            step=finding.step,
            fix_label=finding.fix and context.say(finding.fix.label),
            fix_sql=finding.fix and finding.fix.sql,
        )
        for finding in report.findings
    )
    not_run = (f"{context.say(KINDS[n.kind])}: {context.say(n.reason)}" for n in report.not_run)
    return Checks(findings=findings, passed=report.passed, not_run=tuple(dict.fromkeys(not_run)))
