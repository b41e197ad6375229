"""Words the verdicts on a team's rules as a session's findings, and as lines for its card."""

import asyncio
from contextlib import suppress

from bot.drafting.context import DraftContext
from bot.drafting.rule_check import RuleVerdict, judge_rules
from bot.drafting.team_knowledge import rule_instruction
from bot.errors import OutsideError, SqlError
from bot.phrases import Phrase, phrase
from bot.sql.checks.asked import Asked
from bot.sql.checks.findings import RULE_IGNORED, RULE_SET_ASIDE, Finding, Fix, NotRun, Report
from bot.sql.query import Query
from bot.sql.team_rules.apply import apply_rules
from bot.workflow.state import State


def said_in(state: State) -> list[str]:
    """What people have typed about the question, from the first to the last."""
    earlier = state.opening.inherited
    meanings = (text for texts in state.typed.values() for text in texts)
    corrections = (record.detail for record in state.corrections if record.detail)
    return [earlier.question if earlier else "", state.opening.question, *meanings, *corrections]


async def rule_report(context: DraftContext, query: Query, asked: Asked, probe: bool) -> Report:
    said = said_in(context.state)
    verdicts = await judge_rules(
        context.services, query, said, session=context.session, probe=probe, values=asked.values
    )
    broken = [verdict for verdict in verdicts if verdict.outcome == "broken"]
    fix = await _fix(context, query, broken) if broken else None
    findings = tuple(
        Finding(
            RULE_IGNORED,
            "warning",
            verdict.message,
            fix=fix,
            hint=f"It breaks this rule of the team's: {rule_instruction(verdict.rule)}",
        )
        for verdict in broken
    )
    not_run = tuple(
        NotRun(RULE_IGNORED, None, phrase("{name}: {value}", name=v.rule.why, value=v.detail))
        for v in verdicts
        if v.outcome == "unknown"
    )
    passed = (
        (RULE_IGNORED,)
        if verdicts and not (findings or not_run or any(v.mention for v in verdicts))
        else ()
    )
    aside = [await _set_aside(context, query, v) for v in verdicts if v.mention]
    return Report((*findings, *aside), passed, not_run, {v.rule.id: _line(v) for v in verdicts})


async def _set_aside(context: DraftContext, query: Query, verdict: RuleVerdict) -> Finding:
    """What the rule would change. It is a warning unless the question plainly asks for the rows."""
    assert verdict.mention
    fix = await _fix(context, query, [verdict])
    if not verdict.needs_warning:
        return Finding(RULE_SET_ASIDE, "note", verdict.message, fix=fix)
    message = phrase(
        "{warning} That is right only if “{words}” in the question asks for those rows.",
        warning=verdict.message,
        words=verdict.mention.words,
    )
    return Finding(RULE_SET_ASIDE, "warning", message, fix=fix)


async def _fix(context: DraftContext, query: Query, broken: list[RuleVerdict]) -> Fix | None:
    """One fix for all the broken rules, if the warehouse accepts it."""
    services, rules = context.services, [verdict.rule for verdict in broken]
    with suppress(SqlError, OutsideError):
        functions = services.workspace.database.functions
        fixed = await asyncio.to_thread(apply_rules, query, rules, functions)
        await services.warehouse.plan(fixed, session=context.session)
        label = phrase("Apply the team's rule" if len(rules) == 1 else "Apply the team's rules")
        return Fix(label, fixed.text)
    return None


def _line(verdict: RuleVerdict) -> Phrase | str:
    why = verdict.rule.why
    if verdict.outcome == "followed":
        return phrase("Followed: {why}", why=why)
    if verdict.mention and verdict.mention.is_plain:
        words = verdict.mention.words
        return phrase("Not applied, since the question says “{words}”: {why}", words=words, why=why)
    return phrase("Could not be checked: {why}", why=why) if verdict.outcome == "unknown" else ""
