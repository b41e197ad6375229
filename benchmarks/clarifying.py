"""What F1 declines and what it asks about, with the embedded model, which it does not call.

Run: python -m benchmarks.clarifying
"""

import asyncio
import json
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bot.config.settings import Settings
from bot.evaluation.databases import Databases
from bot.evaluation.questions import choose, read_questions
from bot.evaluation.run import EvaluationRun, run_trials
from bot.evaluation.scores import scores
from bot.evaluation.variants import Variant
from bot.model.factory import open_model
from tests.support.data import public
from tests.support.servers import create_database

SAMPLE = 30
SPIDER = (
    "battle_death",
    "course_teach",
    "cre_Doc_Template_Mgt",
    "flight_2",
    "real_estate_properties",
    "student_transcripts_tracking",
    "world_1",
    "wta_1",
)
DEFOG = ("restaurants", "scholar")
"""These databases are reported, and so the rules are tuned on the others."""


def defog_workspaces(folder, names):
    for name in names:
        script = public(f"defog/databases/{name}.sql").read_text(encoding="utf-8")
        url = create_database("postgres", f"clarifying_{name}", [script, "ANALYZE"])
        (folder / f"{name}.yaml").write_text(json.dumps({"name": name, "database": {"url": url}}))
    return folder


def drifted(question):
    """AmbiQT's extra table agrees with the original. Here it has fallen out of step."""
    table = re.match(r"CREATE TABLE (\S+)", question.setup[0])[1]
    with closing(sqlite3.connect(":memory:")) as db:
        with closing(sqlite3.connect(public(f"spider_dev/databases/{question.db}.sqlite"))) as old:
            old.backup(db)
        db.execute(question.setup[0])
        last = db.execute(f"SELECT * FROM {table}").description[-1][0]
    change = f'UPDATE {table} SET "{last}" = NULL WHERE rowid % 3 = 1'
    return question.model_copy(update={"setup": (*question.setup, change)})


async def score(work, questions, databases):
    work = Path(tempfile.mkdtemp(dir=work))
    model = open_model(Settings(), {})
    run = EvaluationRun(
        questions,
        Databases(work, folder=databases),
        {"": model},
        [Variant("clarify")],
        0,
        work,
        work,
    )
    try:
        return scores(await run_trials(run, lambda *_: None))[0]
    finally:
        await model.close()


async def main(work):
    def tell(label, share):
        print(f"{label}: {share.count} of {share.of}, {share}", flush=True)

    def drawn(name, databases, **options):
        found = read_questions(public(f"{name}/questions.jsonl"))
        return choose(found, databases={q.db for q in found} & {*databases}, **options)

    postgres, sqlite = defog_workspaces(work, DEFOG), public("spider_dev/databases")
    defog = await score(work, drawn("defog", DEFOG), postgres)
    tell("Defog, unanswerable and declined", defog.unanswerable_declined)
    tell("Defog, answerable but declined", defog.needlessly_declined)
    tell("Defog, answerable and asked about", defog.asked_to_clarify)
    clear = await score(work, drawn("spider_dev", SPIDER, sample=100), sqlite)
    tell("Spider, declined", clear.needlessly_declined)
    tell("Spider, asked about", clear.asked_to_clarify)
    ambiguous = drawn("ambiqt", SPIDER, sample=SAMPLE)
    tell("AmbiQT, asked about", (await score(work, ambiguous, sqlite)).asked_to_clarify)
    apart = await score(work, list(map(drifted, ambiguous)), sqlite)
    tell("AmbiQT with readings that differ, asked about", apart.asked_to_clarify)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
