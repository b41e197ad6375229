"""The checks' report, as the ledger keeps it and as a reviewer reads it."""

from bot.drafting.run_checks import check
from bot.phases.context import WorkContext
from bot.phrases import phrase
from bot.sql.checks.findings import KINDS, Report
from bot.sql.query import Query
from bot.workflow.document_parts import View
from bot.workflow.proposals import Checks, StoredFinding


async def examine(context: WorkContext, query: Query, probe: bool) -> Report:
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


def stored(context: WorkContext, report: Report) -> Checks:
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


def tally(context: WorkContext, checks: Checks) -> str:
    warnings = sum(finding.severity == "warning" for finding in checks.findings)
    return context.say(
        phrase(
            "Checks passed: {passed}. Warnings: {warnings}. Not run: {not_run}.",
            passed=len(checks.passed),
            warnings=warnings,
            not_run=len(checks.not_run),
        )
    )


def report_view(context: WorkContext, checks: Checks) -> View:
    def said(severity: str) -> list[str]:
        return [
            f"{f.message} ({', '.join(filter(None, (f.kind, f.step)))})"
            for f in checks.findings
            if f.severity == severity
        ]

    repairs = context.state.facts("draft").repairs
    return View(
        lead=tally(context, checks),
        parts=(
            *context.bullets(phrase("Warnings"), said("warning")),
            *context.bullets(phrase("Notes"), said("note")),
            *context.bullets(phrase("Not run"), checks.not_run),
            *context.bullets(phrase("Looked for and not found"), (KINDS[k] for k in checks.passed)),
            *context.bullets(phrase("Slips of the model that were repaired"), repairs),
        ),
    )
