"""F7: the whole statement, its validation report and, once it is approved, its result."""

from contextlib import suppress

from bot.drafting.check_report import check_query, stored
from bot.drafting.context import Services
from bot.drafting.definition_warnings import departures, with_departures
from bot.errors import ThothError
from bot.files import atomic
from bot.phases.context import WorkContext
from bot.phases.outcome import DocumentVersion, Outcome, markdown_page
from bot.phases.validation_report import report_view, tally
from bot.phrases import phrase
from bot.results.figures import described
from bot.sql.describe.query import describe, summary
from bot.sql.query import Query
from bot.sql.usage import link
from bot.warehouse.rows import decimal_columns, to_json
from bot.workflow.answer_status import standing_warnings
from bot.workflow.document_parts import Code, StoredResult, Text, View
from bot.workflow.proposals import Checks, Facts
from bot.workflow.tasks import current


async def preview(context: WorkContext) -> Outcome:
    query, held = await context.query(), context.held
    context.doing(phrase("Fetching the first rows"))
    rows = Text(text=held, quiet=True) if held else await context.first_rows(query.text, "preview")
    has_steps = bool(context.state.facts("draft").steps)
    view = View(
        lead=context.say(summary(query)),
        parts=(
            *context.bullets(phrase("The last step"), describe(query, None) if has_steps else ()),
            rows,
            Text(text=tally(context, _checks(context)), quiet=True),
            Code(title="SQL", text=query.text, folded=True),
        ),
    )
    statement = context.state.proposals["draft"].document.hash
    return Outcome(DocumentVersion(statement, context.statement(), ".sql", view))


async def report(context: WorkContext) -> Outcome:
    return Outcome(markdown_page(report_view(context, _checks(context))))


def _checks(context: WorkContext) -> Checks:
    ran = current(context.state, "run")
    return (ran and ran.facts.checks) or context.state.facts("check").checks or Checks()


async def run(context: WorkContext) -> Outcome:
    query, services, approval = await context.query(), context.services, context.state.sql_approval
    assert approval, "the workflow puts the run after the SQL's gate"
    context.doing(phrase("Running the query"))
    with atomic.reporting():
        context.scratch.mkdir(parents=True)
    csv, keep = context.scratch / "result.csv", services.workspace.database.max_rows
    export = await services.warehouse.export(query, csv, keep=keep, session=context.session)
    rows = tuple(tuple(map(to_json, row)) for row in export.rows.rows)
    truncated = export.truncated or export.total > len(rows)
    approved = context.state.repeating or approval
    checks = None
    if context.held:
        checks = await with_departures(
            context, stored(context, await check_query(context, query, probe=True))
        )
    departed = tuple(finding.message for finding in await departures(context, query))
    standing = (finding.message for finding in standing_warnings(context.state, checks))
    warnings = tuple(dict.fromkeys([*standing, *departed]))
    result = StoredResult(
        columns=export.rows.columns,
        decimals=decimal_columns(export.rows),
        rows=rows,
        truncated=truncated,
        total=export.total,
        csv_truncated=export.truncated,
        sentence="",
        reach=await reach(services, query),
        ran_at=services.now().isoformat(timespec="seconds"),
        approved_by=approved.actor,
        approved_at=approved.at.astimezone(services.workspace.zone).isoformat(),
        warnings=warnings,
    )
    result = described(result, query, context.state.opening.question, services.language)
    return Outcome(
        markdown_page(View(lead=result.sentence), approval.document_hash),
        Facts(checks=checks),
        attachments={"result": result.model_dump_json().encode(), "result.csv": csv},
        # A repeat has no later gate to show its warnings on.
        notices=warnings if context.state.repeating else departed,
    )


async def reach(services: Services, query: Query) -> str | None:
    """Says which dates the query's tables span, by a column that it uses if there is one."""
    used = {table.name: table.columns for table in link(query).tables}
    # This is only a remark, so its failure must not cost the result.
    with suppress(ThothError):
        if spans := await services.catalogues.coverage(used):
            span = max(spans, key=lambda span: span.column in used[span.table])
            return services.language.say(
                phrase(
                    "The data in {table} runs from {first} to {last}.",
                    table=span.table,
                    first=str(span.first)[:10],
                    last=str(span.last)[:10],
                )
            )
    return None
