"""Improves a small model's draft without asking it again, and warns of what is still wrong."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from sqlglot import exp

from bot.catalogue.privacy.gateway import sends_values
from bot.drafting import brief
from bot.drafting.candidate import Candidate, repaired, tried
from bot.drafting.context import DraftContext
from bot.errors import SqlError
from bot.phrases import Phrase, phrase
from bot.small_model.comparison import Comparison
from bot.small_model.mismatch.find import KIND, find_mismatches
from bot.small_model.question import read_question
from bot.small_model.rebuild_joins import rebuild_joins
from bot.small_model.rewrite.assumptions import assumption_rewrites
from bot.small_model.rewrite.find import find_rewrites
from bot.sql.query import Query
from bot.sql.repair.pipeline import Repaired
from bot.sql.syntax.generate import regenerate
from bot.workflow.proposals import StoredFinding

_MOST_REWRITES = 8
_MOST_FIXES = 3
_LONGEST_QUESTION = 500
"""In characters. A longer question has too many words that are not part of what it asks."""
_SAFE_FIXES = {
    "join_off_key",
    "null_comparison",
    "not_in_null",
    "integer_division",
    "text_as_number",
    "rule_ignored",
}
"""The findings whose fixes do not change what the query sets out to do."""


async def improved(context: DraftContext, sql: str) -> Candidate:
    """Repairs, rewrites and checks a draft, and applies each safe fix that removes a warning."""
    candidate = await _prepared(context, sql)
    for _ in range(_MOST_FIXES):
        for fixed_sql, change in safe_fixes(context, candidate):
            with suppress(SqlError):
                fixed = await _prepared(context, fixed_sql)
                if len(fixed.warnings) < len(candidate.warnings):
                    candidate = replace(fixed, changes=(*candidate.changes, change, *fixed.changes))
                    break
        else:
            break
    return candidate


async def with_mismatches(context: DraftContext, candidate: Candidate) -> Candidate:
    """Adds a warning for each mismatch between the query and the question's words."""
    pair = await _comparison(context, candidate.query)
    found = await asyncio.to_thread(find_mismatches, pair) if pair else ()
    findings = tuple(
        StoredFinding(kind=KIND, severity="warning", message=context.say(mismatch.message))
        for mismatch in found
    )
    if found and (report := candidate.report):  # which would say the same in other words
        others = tuple(finding for finding in report.findings if finding.kind != KIND)
        candidate = replace(candidate, report=replace(report, findings=others))
    return replace(candidate, findings=findings, hints=(*candidate.hints, *(m.hint for m in found)))


async def _prepared(context: DraftContext, sql: str) -> Candidate:
    """Falls back on the draft without its rewrites if the warehouse refuses them."""
    draft = await repaired(context, sql, rebuild_joins)
    rewritten = await _rewritten(context, draft)
    if rewritten is not draft:
        with suppress(SqlError):
            return await with_mismatches(context, await tried(context, rewritten))
    return await with_mismatches(context, await tried(context, draft))


def safe_fixes(context: DraftContext, candidate: Candidate) -> Iterator[tuple[str, Phrase]]:
    """Yields the SQL of each fix that needs no person's choice, with a note of what it does."""
    findings = candidate.report.findings if candidate.report else ()
    warnings = [finding for finding in findings if finding.severity == "warning"]
    # Where values are withheld, a respelling must be recorded, which only a person's fix is.
    kinds = _SAFE_FIXES | ({"unknown_value"} if sends_values(context.services.workspace) else set())
    for finding in warnings:
        if finding.fix and finding.kind in kinds:
            yield finding.fix.sql, phrase("Applied the fix “{fix}”.", fix=finding.fix.label)
    if {finding.kind for finding in warnings} & {"join_off_key", "cartesian_join"}:
        tree, catalogue = candidate.query.tree.copy(), candidate.query.catalogue
        joining = [select for select in tree.find_all(exp.Select) if select.args.get("joins")]
        if changes := [note for select in joining if (note := rebuild_joins(select, catalogue))]:
            with suppress(SqlError):
                yield regenerate(tree, catalogue.dialect), changes[0]


async def _rewritten(context: DraftContext, draft: Repaired) -> Repaired:
    """Applies each rewrite that the question calls for and that leaves a valid query."""
    state, seen = context.state, {draft.query.text}
    # A rewrite may have been the reason for a rejection.
    refused = state.facts("draft").repairs if state.rejected("draft") else ()
    for _ in range(_MOST_REWRITES):
        pair = await _comparison(context, draft.query)
        found = chain(assumption_rewrites(state, pair), find_rewrites(pair)) if pair else iter(())
        for rewrite in await asyncio.to_thread(list, found):
            if context.say(rewrite.note) in refused:
                continue
            tree = draft.query.tree.copy()
            rewrite.change(tree)
            with suppress(SqlError):
                sql = regenerate(tree, draft.query.catalogue.dialect)
                after = await repaired(context, sql, rebuild_joins)
                if after.query.text not in seen:
                    seen.add(after.query.text)
                    draft = Repaired(after.query, (*draft.changes, rewrite.note, *after.changes))
                    break
        else:
            break
    return draft


async def _comparison(context: DraftContext, query: Query) -> Comparison | None:
    """Returns None for a long question, a follow-up, or one that a correction may overrule."""
    state = context.state
    corrected = any(r.detail or r.data.get("tables") for r in state.corrections)
    if corrected or state.opening.inherited or len(state.opening.question) > _LONGEST_QUESTION:
        return None
    facts = state.facts("rewrite")
    agreed = " ".join(facts.instructions)
    asked = await read_question(context.services.catalogues, brief.whole_question(state), agreed)
    return Comparison(asked.snapshot, asked.question, asked.agreed, query, facts.periods)
