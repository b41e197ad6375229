"""F7: the whole statement, its validation report and, once it is approved, its result."""

from contextlib import suppress

from bot.drafting.check_report import examine, report_view, stored, tally
from bot.drafting.definition_warnings import departures, with_departures
from bot.errors import ThothError
from bot.files import atomic
from bot.phases.context import Bench, Tools
from bot.phases.outcome import Outcome, Page, markdown_page
from bot.phrases import phrase
from bot.results.figures import described
from bot.sql.describe.query import describe, summary
from bot.sql.query import Query
from bot.sql.usage import link
from bot.warehouse.rows import to_json
from bot.workflow.answer_status import standing_warnings
from bot.workflow.document_parts import Code, Result, Text, View
from bot.workflow.proposals import Checks, Facts
from bot.workflow.tasks import current


async def preview(bench: Bench) -> Outcome:
    query, held = await bench.query(), bench.held
    bench.doing(phrase("Fetching the first rows"))
    rows = Text(text=held, quiet=True) if held else await bench.first_rows(query.text, "preview")
    has_steps = bool(bench.state.facts("draft").steps)
    view = View(
        lead=bench.say(summary(query)),
        parts=(
            *bench.bullets(phrase("The last step"), describe(query, None) if has_steps else ()),
            rows,
            Text(text=tally(bench, _checks(bench)), quiet=True),
            Code(title="SQL", text=query.text, folded=True),
        ),
    )
    statement = bench.state.proposals["draft"].document.hash
    return Outcome(Page(statement, bench.statement(), ".sql", view))


async def report(bench: Bench) -> Outcome:
    return Outcome(markdown_page(report_view(bench, _checks(bench))))


def _checks(bench: Bench) -> Checks:
    ran = current(bench.state, "run")
    return (ran and ran.facts.checks) or bench.state.facts("check").checks or Checks()


async def run(bench: Bench) -> Outcome:
    query, tools, approval = await bench.query(), bench.tools, bench.state.sql_approval
    assert approval, "the workflow puts the run after the SQL's gate"
    bench.doing(phrase("Running the query"))
    with atomic.reporting():
        bench.scratch.mkdir(parents=True)
    csv, keep = bench.scratch / "result.csv", tools.workspace.database.max_rows
    export = await tools.warehouse.export(query.text, csv, keep=keep, session=bench.session)
    rows = tuple(tuple(map(to_json, row)) for row in export.rows.rows)
    truncated = export.truncated or export.total > len(rows)
    vouched = bench.state.repeating or approval
    checks = None
    if bench.held:
        checks = await with_departures(bench, stored(bench, await examine(bench, query, True)))
    departed = tuple(finding.message for finding in await departures(bench, query))
    standing = (finding.message for finding in standing_warnings(bench.state, checks))
    warnings = tuple(dict.fromkeys([*standing, *departed]))
    result = Result(
        columns=export.rows.columns,
        rows=rows,
        truncated=truncated,
        total=export.total,
        csv_truncated=export.truncated,
        sentence="",
        reach=await reach(tools, query),
        ran_at=tools.now().isoformat(timespec="seconds"),
        approved_by=vouched.actor,
        approved_at=vouched.at.astimezone(tools.workspace.zone).isoformat(),
        warnings=warnings,
    )
    result = described(result, query, bench.state.opening.question, tools.language)
    return Outcome(
        markdown_page(View(lead=result.sentence), approval.document_hash),
        Facts(checks=checks),
        attachments={"result": result.model_dump_json().encode(), "result.csv": csv},
        # A repeat has no later gate to show its warnings on.
        notices=warnings if bench.state.repeating else departed,
    )


async def reach(tools: Tools, query: Query) -> str | None:
    """The dates that the query's tables span, by a column that it uses if there is one."""
    used = {table.name: table.columns for table in link(query).tables}
    # Only a remark on the result, which must not be lost over it.
    with suppress(ThothError):
        if spans := await tools.library.coverage(used):
            span = max(spans, key=lambda span: span.column in used[span.table])
            return tools.language.say(
                phrase(
                    "The data in {table} runs from {first} to {last}.",
                    table=span.table,
                    first=str(span.first)[:10],
                    last=str(span.last)[:10],
                )
            )
    return None
