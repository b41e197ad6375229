"""Ten questions about Chinook, asked in the sandbox of the real bot and the embedded model.

The asker accepts every recommendation on the full route. The questions and their gold SQL are
model-written. Run: make chinook
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from bot.cli.demo import demo_slack
from bot.config.deployment import Deployment
from bot.evaluation.questions import read_questions
from bot.evaluation.trials import Judge
from bot.review.workspaces import ServiceRegistry
from bot.server.lifecycle import hosting
from tests.support.data import public
from tests.support.workspaces import make_workspace

PATIENCE = 900


async def review(slack, service, channel, question):
    """Click through the thread until the session ends or fails."""
    asker = slack.people["U0ASKER"]
    card = thread = await asker.mention(channel, question.question)
    while True:
        card = await asker.sees(thread=thread, action="freetext", after=card, timeout=PATIENCE)
        session = await service.read(await service.listing.in_thread(channel.id, thread.ts))
        if session.gate.kind == "error":
            return session
        best = next((o for o in session.gate.options if o.recommended), session.gate.options[0])
        multiple = session.gate.widget == "multiselect"
        await asker.click(card, "submit" if multiple else f"choice:{best.id}")
        if (session := await service.read(session.id)).status != "open":
            return session


async def verdict(service, question, session):
    if not session.result:
        return f"failed: {session.gate.reason if session.gate else session.status}"
    ending = await (await Judge.of(service, question)).verdict(session.sql)
    warnings = ", ".join(f.kind for f in session.findings if f.severity == "warning")
    return ("right" if ending.verdict == "right" else "wrong") + (warnings and f" ({warnings})")


async def main(home):
    workspace = make_workspace(home, f"sqlite:///{public('chinook/databases/chinook.sqlite')}")
    async with await demo_slack([workspace]) as slack:
        environ = {**os.environ, **slack.environ, "THT_MODEL": "embedded"}
        registry = ServiceRegistry(Deployment(home, environ), [workspace], progress=print)
        service, channel = registry.by_name[workspace.name], slack.add_channel("music")
        async with hosting(registry):
            await slack.connected()
            started = time.perf_counter()
            await service.warm()
            print(f"{registry.model.name}, ready in {time.perf_counter() - started:.0f} s")
            print("| Question | Outcome | Model calls | Seconds |\n| --- | --- | --- | --- |")
            statements = []
            for question in read_questions(Path(__file__).with_suffix(".jsonl")):
                started = time.perf_counter()
                session = await review(slack, service, channel, question)
                seconds = time.perf_counter() - started
                calls = sum(r.data.get("usage", {}).get("calls", 0) for r in session.records)
                outcome = await verdict(service, question, session)
                print(
                    f"| {question.question} | {outcome} | {calls:.0f} | {seconds:.0f} |", flush=True
                )
                statements.append(f"{question.id}: {' '.join((session.sql or '-').split())}")
        print(*statements, f"Violations of Slack's rules: {len(slack.violations)}", sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
