"""A draft that passes every check may still be a guess. Asked again, a guessing model differs."""

from contextlib import suppress
from dataclasses import replace

from bot.errors import OutsideError, SqlError
from bot.model.client import Request
from bot.phases.bench import Bench
from bot.phases.candidates import Candidate, from_reply
from bot.phases.draft_requests import VARIED, Draft
from bot.phrases import Phrase, phrase
from bot.sql.describe import summary, synthesise
from bot.warehouse.comparing import same_rows
from bot.warehouse.rows import Rows
from bot.workflow.proposals import Finding

KIND = "drafts_disagree"
_MOST_ROWS = 20_000
_MOST_DIFFERENCES = 2


def is_wanted(bench: Bench, draft: Candidate) -> bool:
    """A draft with a warning is looked at closely anyway, and a held one may not run."""
    chosen = bench.tools.workspace.review.second_draft
    is_on = bench.tools.model.small if chosen is None else chosen
    return is_on and not (draft.warnings or draft.held)


async def written(bench: Bench, first: Request[Draft]) -> Candidate | None:
    """None if the model gives nothing that runs."""
    bench.doing(phrase("Writing a second draft to compare"))
    with suppress(OutsideError, SqlError):
        reply = await bench.ask(replace(first, temperature=VARIED))
        return await from_reply(bench, reply.sql)
    return None


async def compared(bench: Bench, draft: Candidate, other: Candidate) -> Candidate:
    """The draft, with a warning if the other gives different rows."""
    if other.hash == draft.hash or other.held:
        return draft
    try:
        ours, theirs = await _rows(bench, draft), await _rows(bench, other)
    except (OutsideError, SqlError):
        return draft
    if (ours.truncated and theirs.truncated) or same_rows(ours.rows, theirs.rows, ordered=False):
        return draft
    message = phrase(
        "Asked twice, the model wrote two queries with different results. The other: {difference}",
        difference=" ".join(_differences(bench, draft, other)),
    )
    dispute = Finding(
        kind=KIND,
        severity="warning",
        message=bench.say(message),
        fix_label=bench.say(phrase("Use the other query")),
        fix_sql=other.query.text,
    )
    return replace(draft, disputes=(dispute,))


async def _rows(bench: Bench, candidate: Candidate) -> Rows:
    return await bench.tools.warehouse.run(
        candidate.text,
        purpose="check",
        session=bench.session,
        max_rows=_MOST_ROWS,
        timeout=bench.tools.workspace.database.check_seconds,
    )


def _differences(bench: Bench, draft: Candidate, other: Candidate) -> list[str]:
    ours, theirs = (list(map(bench.say, _account(c))) for c in (draft, other))
    return [line for line in theirs if line not in ours][:_MOST_DIFFERENCES] or theirs[:1]


def _account(candidate: Candidate) -> list[Phrase]:
    told = synthesise(candidate.query)
    return [summary(candidate.query), *told.filters, *told.measures, *told.order, told.grain]
