"""F8: the approved query as dbt models, and their way into the team's project once approved."""

import asyncio
import io
import zipfile
from collections.abc import Mapping

from bot.datamart.adding import add_files
from bot.datamart.designing import Brief, design
from bot.datamart.rendering import model_files
from bot.datamart.report import report
from bot.datamart.standalone import standalone_files
from bot.datamart.team import read_project
from bot.datamart.verifying import verify
from bot.errors import ConfigError
from bot.phases.bench import Bench
from bot.phases.outcome import Outcome, markdown_page
from bot.phrases import Value, phrase
from bot.sql.describe import synthesise
from bot.sql.query import Query
from bot.store.documents import Documents
from bot.store.manifest import read_manifest
from bot.warehouse.audit import AuditLog
from bot.workflow.meanings import agreed_meanings
from bot.workflow.proposals import Checks, Facts, Finding
from bot.workflow.records import digest
from bot.workflow.views import View


async def build(bench: Bench) -> Outcome:
    tools, workspace = bench.tools, bench.tools.workspace
    bench.doing(phrase("Writing the dbt models and trying their tests"))
    query, folder = await bench.query(), workspace.datamart.project
    team = await asyncio.to_thread(read_project, folder) if folder else None
    title = read_manifest(bench.folder).name
    brief = Brief(title, _description(bench, query), tools.language, team, bench.session)
    datamart = await design(query, brief, tools.warehouse, workspace)
    if team:
        files = model_files(datamart, models=team.model_path, tests=team.test_path)
    else:
        files = standalone_files(datamart, workspace.timezone, tools.language)
    bench.doing(phrase("Verifying the datamart with dbt"))
    [done] = await verify([datamart], tools.warehouse, workspace, bench.scratch, bench.session)
    view = report(datamart, files, done, team.folder.name if team else None, tools.language)
    page = markdown_page(view, digest(files, done.level))
    contents = {name: text.encode() for name, text in files.items()}
    warning = Finding(
        kind="datamart",
        severity="warning",
        message=bench.say(phrase("The datamart did not pass its verification.")),
    )
    checks = Checks(findings=(warning,)) if done.level in ("failed", "different") else None
    archive = _zipped(datamart.mart.name, {**contents, "datamart_report.md": page.text.encode()})
    return Outcome(
        page,
        Facts(checks=checks, joins_project=team is not None),
        attachments={f"{datamart.mart.name}.zip": archive},
        folder=contents,
    )


async def deliver(bench: Bench) -> Outcome:
    """Exactly the files that were approved, checked against their hashes."""
    workspace, built = bench.tools.workspace, bench.state.proposals["build"]
    if workspace.datamart.project is None:
        raise ConfigError(
            phrase(
                "The workspace no longer names a dbt project. "
                "Go back to F8 and build the datamart again."
            )
        )
    files = {name: Documents(bench.folder).read(file) for name, file in built.folder.items()}
    team = await asyncio.to_thread(read_project, workspace.datamart.project)
    await asyncio.to_thread(add_files, team, files)
    AuditLog(workspace).write("datamart_added", session=bench.session, files=list(files))
    said = bench.say(
        phrase("The datamart was added to the dbt project “{project}”.", project=team.folder.name)
    )
    view = View(lead=said, parts=tuple(bench.bullets(phrase("Files"), files)))
    return Outcome(markdown_page(view), notices=(said,))


def _description(bench: Bench, query: Query) -> str:
    """The question and what was agreed about it, as the earlier phases' documents have them."""
    state, told, approval = bench.state, synthesise(query), bench.state.sql_approval
    assert approval, "the workflow puts the datamart after the SQL's gate"
    meanings = agreed_meanings(state)
    remembered = [meaning.label for meaning in state.remembered]
    lines: list[Value] = [*meanings, *remembered, told.grain, *told.measures, *told.filters]
    lines += [*told.order, *told.assumptions]
    origin = phrase(
        "Query approved by {actor} on {day}, in Thoth's session {session}. Time zone: {zone}.",
        actor=approval.actor,
        day=approval.at.astimezone(bench.tools.workspace.zone).date().isoformat(),
        session=bench.session,
        zone=bench.tools.workspace.timezone,
    )
    question = state.facts("rewrite").question or state.opening.question
    points = "\n".join(f"- {bench.say(line)}" for line in lines)
    return f"{question}\n\n{points}\n\n{bench.say(origin)}"


def _zipped(root: str, files: Mapping[str, bytes]) -> bytes:
    """Without times, so that the same files give the same archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(f"{root}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
