"""F6: the draft as named steps, each run with those that it reads."""

from bot.phases.context import WorkContext
from bot.phases.outcome import Outcome, json_page, markdown_page
from bot.phrases import phrase
from bot.sql.describe.query import describe
from bot.sql.query import Query
from bot.sql.steps import Step, counting, steps
from bot.workflow.document_parts import Bullets, Code, Part, TablePart, Text, View
from bot.workflow.records import digest
from bot.workflow.tasks import findings


async def plan(context: WorkContext) -> Outcome:
    query = await context.query()
    found = steps(query)
    names = [step.name for step in found]
    lines = [f"{step.name}: {' '.join(_words(context, query, step)[:2])}" for step in found]
    unused = [
        Text(text=context.say(phrase("Nothing uses the step “{name}”.", name=step.name)))
        for step in found
        if not step.used
    ]
    view = View(
        lead=" → ".join([*names, context.say(phrase("result"))]),
        parts=(
            *context.bullets(phrase("Steps"), lines),
            *unused,
            Code(title="SQL", text=query.text, folded=True),
        ),
    )
    content = [
        {"name": s.name, "reads": s.reads, "recursive": s.recursive, "used": s.used, "sql": s.sql}
        for s in found
    ]
    return Outcome(json_page({"steps": content}, view, digest(names)))


async def test(context: WorkContext) -> Outcome:
    query, held = await context.query(), context.held
    pages, reports, lines = {}, [], []
    for step in steps(query):
        rows = None if held else await _run(context, query, step)
        first, *rest = _words(context, query, step) or [step.name]
        parts: list[Part] = [Bullets(items=tuple(rest))] if rest else []
        parts += [
            rows or Text(text=held or "", quiet=True),
            Code(title="SQL", text=step.sql, folded=True),
        ]
        pages[step.name] = markdown_page(View(lead=first, parts=tuple(parts)), step.digest)
        found = [f for f in findings(context.state) if f.step == step.name]
        reports.append(
            {
                "name": step.name,
                "hash": step.digest,
                "ran": rows is not None,
                "columns": rows and rows.columns,
                "row_count": rows and rows.total,
                "first_rows": rows and rows.rows,
                "findings": [f.model_dump(include={"kind", "severity", "message"}) for f in found],
            }
        )
        lines.append(
            phrase(
                "{name}: rows {rows}, findings {findings}",
                name=step.name,
                rows=rows.total or 0,
                findings=len(found),
            )
            if rows
            else phrase("{name}: not run", name=step.name)
        )
    lead = context.say(phrase("Every step has been reviewed. The final query comes next."))
    view = View(lead=lead, parts=(*context.bullets(phrase("Steps"), lines),))
    hash = digest([(name, page.hash) for name, page in pages.items()])
    return Outcome(json_page({"steps": reports}, view, hash), parts=pages)


def _words(context: WorkContext, query: Query, step: Step) -> list[str]:
    return [context.say(line) for line in describe(query, step.name)]


async def _run(context: WorkContext, query: Query, step: Step) -> TablePart:
    context.doing(phrase("Running the step “{name}”", name=step.name))
    rows = await context.first_rows(step.runnable, "step")
    if rows.total is not None:
        return rows
    sql = counting(step.runnable, query.catalogue.dialect)
    counted = await context.trial(sql, "step", 1)
    return rows.model_copy(update={"total": int(str(counted.rows[0][0]))})
