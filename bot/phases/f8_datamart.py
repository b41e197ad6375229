"""F8: turns the approved query into dbt models, and adds approved ones to the team's project."""

import asyncio
import io
import zipfile
from collections.abc import Mapping, Sequence
from datetime import date

from bot.catalogue.privacy.datamart_columns import record_personal
from bot.datamart.design import DatamartRequest, design
from bot.datamart.install import add_files
from bot.datamart.render import model_files
from bot.datamart.report import report
from bot.datamart.standalone import standalone_files
from bot.datamart.verify import verify
from bot.dbt.project import read_project
from bot.errors import ConfigError
from bot.memory.shift_dates import follow, said_in
from bot.phases.context import WorkContext
from bot.phases.datamart_parameters import parameter_names
from bot.phases.followed_assumptions import followed_meanings
from bot.phases.outcome import Outcome, markdown_page
from bot.phrases import Value, phrase
from bot.sql.describe.query import explain
from bot.sql.query import Query
from bot.store.documents import Documents
from bot.store.ledger import Ledger
from bot.store.manifest import read_manifest
from bot.text.period_words import spelled_out
from bot.warehouse.audit import AuditLog
from bot.workflow.answer_status import standing_warnings
from bot.workflow.document_parts import View
from bot.workflow.gate_builders import FIXED_DATES
from bot.workflow.proposals import Checks, Facts, StoredFinding
from bot.workflow.records import digest


async def build(context: WorkContext) -> Outcome:
    services, workspace = context.services, context.services.workspace
    context.doing(phrase("Writing the dbt models and trying their tests"))
    query, folder = await context.query(), workspace.datamart.project
    team = await asyncio.to_thread(read_project, folder) if folder else None
    title = read_manifest(context.folder).name
    then, question = await _drafted_on(context), context.state.opening.question
    warnings = [*standing_warnings(context.state), *_fixed_dates(context, query, then)]
    description, gateway = (
        _description(context, query, warnings),
        await services.catalogues.gateway(),
    )
    names = await asyncio.to_thread(parameter_names, query, question, then, gateway)
    brief = DatamartRequest(
        title, description, services.language, team, context.session, gateway, names
    )
    datamart = await design(query, brief, services.warehouse, workspace)
    personal = {model.name: model.personal for model in datamart.models}
    await asyncio.to_thread(record_personal, workspace, personal)
    if team:
        files = model_files(datamart, models=team.model_path, tests=team.test_path)
    else:
        files = standalone_files(datamart, workspace.timezone, services.language)
    context.doing(phrase("Verifying the datamart with dbt"))
    [done] = await verify(
        [datamart], services.warehouse, workspace, context.scratch, context.session
    )
    view = report(datamart, files, done, team.folder.name if team else None, services.language)
    listed = context.bullets(phrase("Warnings"), (w.message for w in warnings), folded=True)
    view = view.model_copy(update={"parts": (*listed, *view.parts)})
    page = markdown_page(view, digest(files, done.level))
    contents = {name: text.encode() for name, text in files.items()}
    if done.level in ("failed", "different"):
        message = context.say(phrase("The datamart did not pass its verification."))
        warnings.append(StoredFinding(kind="datamart", severity="warning", message=message))
    checks = Checks(findings=tuple(warnings)) if warnings else None
    archive = _zipped(datamart.mart.name, {**contents, "datamart_report.md": page.text.encode()})
    return Outcome(
        page,
        Facts(checks=checks, joins_project=team is not None),
        attachments={f"{datamart.mart.name}.zip": archive},
        folder=contents,
    )


async def deliver(context: WorkContext) -> Outcome:
    """Adds the approved files to the dbt project, after checking them against their hashes."""
    workspace, built = context.services.workspace, context.state.proposals["build"]
    if workspace.datamart.project is None:
        raise ConfigError(
            phrase(
                "The workspace no longer names a dbt project. "
                "Go back to the result and build the datamart again."
            )
        )
    files = {name: Documents(context.folder).read(file) for name, file in built.folder.items()}
    team = await asyncio.to_thread(read_project, workspace.datamart.project)
    await asyncio.to_thread(add_files, team, files)
    AuditLog(workspace).write("datamart_added", session=context.session, files=list(files))
    said = context.say(
        phrase("The datamart was added to the dbt project “{project}”.", project=team.folder.name)
    )
    view = View(lead=said, parts=tuple(context.bullets(phrase("Files"), files)))
    return Outcome(markdown_page(view), notices=(said,))


async def _drafted_on(context: WorkContext) -> date:
    chain = await asyncio.to_thread(Ledger(context.folder).read)
    cited = context.state.repeating
    drafted = chain.records[context.state.proposed_at.get("rewrite", 1) - 1].at
    if cited and not (cited.moved or cited.changed):
        drafted = cited.at
    return drafted.astimezone(context.services.workspace.zone).date()


def _fixed_dates(context: WorkContext, query: Query, then: date) -> list[StoredFinding]:
    """Warns of literal dates, which stay the same however often the datamart is rebuilt."""
    found = follow(query.text, query.catalogue.dialect, said_in(context.state), then, then)
    if found.kind in ("none", "clock") or (context.state.opening.own_sql and not found.periods):
        return []
    message = phrase("The dates written in this query will not move with the calendar.")
    if found.periods:
        message = phrase(
            "The dates are fixed, and will not follow the calendar: {periods}.",
            periods=[spelled_out(period) for period in found.periods],
        )
    return [StoredFinding(kind=FIXED_DATES, severity="warning", message=context.say(message))]


def _description(context: WorkContext, query: Query, warnings: Sequence[StoredFinding]) -> str:
    """Describes the datamart by the asker's words and by what can be read from the SQL."""
    state = context.state
    approval = state.vouching
    assert approval, "the workflow puts the datamart after the SQL's gate"
    lines: list[Value] = [phrase("Warning: {warning}", warning=w.message) for w in warnings]
    lines += [*followed_meanings(state, query), *explain(query, context.services.language).whole]
    origin = phrase(
        "Query approved by {actor} on {day}, in Thoth's session {session}. Time zone: {zone}.",
        actor=approval.actor,
        day=approval.at.astimezone(context.services.workspace.zone).date().isoformat(),
        session=context.session,
        zone=context.services.workspace.timezone,
    )
    question = context.say(phrase("Asked as: {question}", question=state.opening.question))
    points = "\n".join(f"- {context.say(line)}" for line in lines)
    return f"{question}\n\n{points}\n\n{context.say(origin)}"


def _zipped(root: str, files: Mapping[str, bytes]) -> bytes:
    """Zips the files without times, so that the same files give the same archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(f"{root}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
