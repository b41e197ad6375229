"""Lays out the checks' findings for a reviewer."""

from bot.phases.context import WorkContext
from bot.phrases import phrase
from bot.sql.checks.findings import TITLES
from bot.workflow.document_parts import View
from bot.workflow.proposals import Checks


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
        return [finding.message for finding in checks.findings if finding.severity == severity]

    kinds = dict.fromkeys(", ".join(filter(None, (f.kind, f.step))) for f in checks.findings)
    repairs = context.state.facts("draft").repairs
    return View(
        lead=tally(context, checks),
        parts=(
            *context.bullets(phrase("Warnings"), said("warning")),
            *context.bullets(phrase("Notes"), said("note")),
            *context.bullets(phrase("Team rules"), filter(None, checks.rules.values())),
            *context.bullets(phrase("Not run"), checks.not_run),
            *context.bullets(
                phrase("Looked for and not found"), (TITLES[k] for k in checks.passed)
            ),
            *context.bullets(phrase("Slips of the model that were repaired"), repairs),
            *context.bullets(phrase("The findings by kind and step"), kinds, folded=True),
        ),
    )
