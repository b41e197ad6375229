"""The checks' report, as the ledger keeps it and as a reviewer reads it."""

from bot.drafting.run_checks import check
from bot.phases.context import Bench
from bot.phrases import phrase
from bot.sql.checks.findings import KINDS, Report
from bot.sql.query import Query
from bot.workflow.document_parts import View
from bot.workflow.proposals import Checks, Finding


async def examine(bench: Bench, query: Query, probe: bool) -> Report:
    bench.doing(phrase("Checking the query against the data"))
    tools = bench.tools
    return await check(
        query,
        tools.warehouse,
        tools.workspace,
        session=bench.session,
        today=bench.today,
        probe=probe,
        gateway=await tools.library.gateway(),
    )


def stored(bench: Bench, report: Report) -> Checks:
    findings = tuple(
        Finding(
            kind=finding.kind,
            severity=finding.severity,
            message=bench.say(finding.message),
            step=finding.step,
            fix_label=finding.fix and bench.say(finding.fix.label),
            fix_sql=finding.fix and finding.fix.sql,
        )
        for finding in report.findings
    )
    not_run = (f"{bench.say(KINDS[n.kind])}: {bench.say(n.reason)}" for n in report.not_run)
    return Checks(findings=findings, passed=report.passed, not_run=tuple(dict.fromkeys(not_run)))


def tally(bench: Bench, checks: Checks) -> str:
    warnings = sum(finding.severity == "warning" for finding in checks.findings)
    return bench.say(
        phrase(
            "Checks passed: {passed}. Warnings: {warnings}. Not run: {not_run}.",
            passed=len(checks.passed),
            warnings=warnings,
            not_run=len(checks.not_run),
        )
    )


def report_view(bench: Bench, checks: Checks) -> View:
    def said(severity: str) -> list[str]:
        return [
            f"{f.message} ({', '.join(filter(None, (f.kind, f.step)))})"
            for f in checks.findings
            if f.severity == severity
        ]

    repairs = bench.state.facts("draft").repairs
    return View(
        lead=tally(bench, checks),
        parts=(
            *bench.bullets(phrase("Warnings"), said("warning")),
            *bench.bullets(phrase("Notes"), said("note")),
            *bench.bullets(phrase("Not run"), checks.not_run),
            *bench.bullets(phrase("Looked for and not found"), (KINDS[k] for k in checks.passed)),
            *bench.bullets(phrase("Slips of the model that were repaired"), repairs),
        ),
    )
