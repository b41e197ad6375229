"""A query on its way to being the draft: guarded, tried out, mended and examined."""

import asyncio
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from sqlglot import exp

from bot.catalogue.privacy.gateway import sends_values
from bot.drafting import brief
from bot.drafting.check_report import examine, stored
from bot.drafting.unmet_assumptions import ignored
from bot.errors import OutsideError, SqlError
from bot.phases.context import WorkContext
from bot.phrases import Phrase, phrase
from bot.small_model.comparison import Comparison, Mismatch
from bot.small_model.mismatch.find import KIND, misfits
from bot.small_model.rebuild_joins import relink
from bot.small_model.rewrite.assumptions import agreed_mends
from bot.small_model.rewrite.find import mends
from bot.sql.checks.findings import Report
from bot.sql.query import Query, prepare
from bot.sql.repair.pipeline import Repaired, repair
from bot.sql.syntax.generate import regenerate
from bot.workflow.proposals import Checks, StoredFinding

_TRIAL_SECONDS = 5
_MOST_MENDS = 8
_MOST_FIXES = 3
_LONGEST_QUESTION = 500
"""In characters. In a longer one, too many words are no part of what is asked."""
_PASTED_FENCE = re.compile(r"\A\s*```\w*[ \t]*(?=\r?\n)(.*)```\s*\Z", re.DOTALL)
_SLIPS = {"join_off_key", "null_comparison", "not_in_null", "integer_division", "text_as_number"}
"""Their fixes do not change what the query sets out to do, so a small model's draft takes them."""


@dataclass(frozen=True)
class Candidate:
    query: Query
    held: Phrase | None
    changes: tuple[Phrase, ...] = ()
    report: Report | None = None
    unmet: tuple[str, ...] = ()
    """Agreed meanings that it does not follow."""
    misfits: tuple[Mismatch, ...] = ()
    doubts: tuple[StoredFinding, ...] = ()
    """What came of holding it against a second draft."""
    respelled: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.query.text.rstrip() + "\n"

    @property
    def hash(self) -> str:
        """That of the stored file, so that any tool can hold `sql_final.sql` against the ledger."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def warnings(self) -> list[str]:
        """As they are put to the model."""
        found = self.report.findings if self.report else ()
        hints = (f.hint or f.kind for f in found if f.severity == "warning")
        return [*self.unmet, *(misfit.hint for misfit in self.misfits), *hints]

    def checks(self, context: WorkContext) -> Checks | None:
        if self.report is None:
            return None
        checks = stored(context, self.report)
        said = (context.say(misfit.message) for misfit in self.misfits)
        found = (StoredFinding(kind=KIND, severity="warning", message=message) for message in said)
        return checks.model_copy(update={"findings": (*found, *self.doubts, *checks.findings)})


async def from_person(context: WorkContext, sql: str) -> Candidate:
    """Guarded and planned, and never repaired. Raises `SqlError`."""
    catalogue = await context.services.catalogues.catalogue(context.doing)
    functions = context.services.workspace.database.functions
    query = await asyncio.to_thread(prepare, _PASTED_FENCE.sub(r"\1", sql), catalogue, functions)
    return Candidate(query, await _held(context, query))


async def from_reply(context: WorkContext, sql: str) -> Candidate:
    """Repaired, mended and examined. Raises `SqlError` for what cannot be repaired."""
    sql = (await context.withheld()).into_sql(sql)
    return await _without_slips(context, await _from_model(context, sql))


async def _from_model(context: WorkContext, sql: str) -> Candidate:
    context.doing(phrase("Checking the query"))
    repaired = await _repaired(context, sql)
    fitted = await _fitted(context, repaired)
    if fitted is not repaired:
        with suppress(SqlError):
            return await _tried(context, fitted)
    return await _tried(context, repaired)


async def try_out(context: WorkContext, candidate: Candidate) -> None:
    """Some faults show only on real rows. Being slow is not one of them."""
    if candidate.held:
        return
    with suppress(OutsideError):
        await context.trial(candidate.text, "trial", 1, _TRIAL_SECONDS)


async def examined(context: WorkContext, candidate: Candidate) -> Candidate:
    report = await examine(context, candidate.query, not candidate.held)
    unmet = (f"It ignores this: {r.instruction}" for r in ignored(context.state, candidate.query))
    case = await _case(context, candidate.query)
    found = await asyncio.to_thread(misfits, case) if case else ()
    return replace(candidate, report=report, unmet=tuple(unmet), misfits=found)


async def _without_slips(context: WorkContext, candidate: Candidate) -> Candidate:
    """An examined draft of a small model, with each sure fix that leaves fewer warnings."""
    for _ in range(_MOST_FIXES if context.services.model.small else 0):
        for sql, change in _fixes(context, candidate):
            with suppress(SqlError):
                fixed = await _from_model(context, sql)
                if len(fixed.warnings) < len(candidate.warnings):
                    candidate = replace(fixed, changes=(*candidate.changes, change, *fixed.changes))
                    break
        else:
            break
    return candidate


def _fixes(context: WorkContext, candidate: Candidate) -> Iterator[tuple[str, Phrase]]:
    findings = candidate.report.findings if candidate.report else ()
    warnings = [finding for finding in findings if finding.severity == "warning"]
    # A respelled value that is withheld from prompts must be recorded, as a person's fix is.
    kinds = _SLIPS | {"unknown_value"} if sends_values(context.services.workspace) else _SLIPS
    for finding in warnings:
        if finding.fix and finding.kind in kinds:
            yield finding.fix.sql, phrase("Applied the fix “{fix}”.", fix=finding.fix.label)
    if {finding.kind for finding in warnings} & {"join_off_key", "cartesian_join"}:
        tree, catalogue = candidate.query.tree.copy(), candidate.query.catalogue
        joining = [select for select in tree.find_all(exp.Select) if select.args.get("joins")]
        if changes := [change for select in joining if (change := relink(select, catalogue))]:
            with suppress(SqlError):
                yield regenerate(tree, catalogue.dialect), changes[0]


async def _repaired(context: WorkContext, sql: str) -> Repaired:
    services = context.services
    catalogue, functions = (
        await services.catalogues.catalogue(),
        services.workspace.database.functions,
    )
    return await asyncio.to_thread(repair, sql, catalogue, functions, bold=services.model.small)


async def _fitted(context: WorkContext, draft: Repaired) -> Repaired:
    """With each mend that the question's words call for, and that repair can make whole."""
    seen = {draft.query.text}
    # A mend may have been the very reason for a rejection.
    refused = context.state.facts("draft").repairs if context.state.rejected("draft") else ()
    for _ in range(_MOST_MENDS):
        case = await _case(context, draft.query)
        found = chain(agreed_mends(context.state, case), mends(case)) if case else iter(())
        for mend in await asyncio.to_thread(list, found):
            if context.say(mend.note) in refused:
                continue
            tree = draft.query.tree.copy()
            mend.change(tree)
            with suppress(SqlError):
                mended = await _repaired(context, regenerate(tree, draft.query.catalogue.dialect))
                if mended.query.text not in seen:
                    seen.add(mended.query.text)
                    draft = Repaired(mended.query, (*draft.changes, mend.note, *mended.changes))
                    break
        else:
            break
    return draft


async def _case(context: WorkContext, query: Query) -> Comparison | None:
    """None unless the model is small, and the question's own words are all that it had to go by."""
    state = context.state
    corrected = any(r.detail or r.data.get("tables") for r in state.corrections)
    if not context.services.model.small or corrected or state.opening.inherited:
        return None
    if len(state.opening.question) > _LONGEST_QUESTION:
        return None
    agreed = " ".join(state.facts("rewrite").instructions)
    asked = await context.services.catalogues.asked(brief.whole_question(state), agreed)
    return Comparison(asked.snapshot, asked.question, asked.agreed, query)


async def _tried(context: WorkContext, repaired: Repaired) -> Candidate:
    candidate = Candidate(repaired.query, await _held(context, repaired.query), repaired.changes)
    await try_out(context, candidate)
    return await examined(context, candidate)


async def _held(context: WorkContext, query: Query) -> Phrase | None:
    try:
        plan = await context.services.warehouse.plan(query.text, session=context.session)
    except SqlError as error:
        raise (await context.services.catalogues.gateway()).refusal(error) from None
    if plan.heavy and plan.rows:
        return phrase(
            "This query is heavy: the warehouse expects to handle about {rows} rows. "
            "No part of it runs until the SQL is approved.",
            rows=plan.rows,
        )
    return context.held_by_policy
