"""What each group of the small model's heuristics gains, by replay of stored first drafts.

Run: python -m benchmarks.small_model FOLDER [--stored] [--rules]

The embedded model writes each held-out Spider question's first draft once, with worked examples
and without. The drafts are kept in FOLDER, so a run resumes. Each is then reviewed with every
recommendation accepted, and again without each group that acted on it. The model is never asked
again, so what a warning gains through a retry or a second draft is not counted.
"""

import argparse
import asyncio
import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from unittest.mock import AsyncMock, patch

from benchmarks.clarifying import SPIDER
from bot.config.settings import Settings
from bot.drafting.prompts import SqlReply
from bot.evaluation.databases import Databases
from bot.evaluation.modes import unattended
from bot.evaluation.questions import choose, read_questions
from bot.evaluation.trials import Judge
from bot.model.factory import open_model
from bot.model.types import ModelError, Reply, UnusableReply, Usage
from bot.review.service import ReviewService
from bot.small_model import drafter, improve
from bot.small_model.mismatch import find as mismatches
from bot.small_model.rewrite import find as rewrites
from tests.support.data import public

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
STEPS = ("rebuild_joins", "safe_fixes", "assumption_rewrites")
"""The groups that are one function of `improve`. The others are modules of rules."""


class FirstDrafts:
    """A model that gives one question's stored draft once, and is down after that."""

    name, small, context_tokens = "stored", True, Settings().embedded.context_tokens

    def __init__(self, path, writer):
        self.path, self.writer, self.id, self.outage = path, writer, None, None
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self.drafts = {line["id"]: line["sql"] for line in map(json.loads, lines)}

    async def ask(self, request):
        id, self.id = self.id, None
        if id is not None and id not in self.drafts:
            await self.write(id, request)
        if not self.drafts.get(id):
            raise ModelError("There is no stored draft.")
        return Reply(SqlReply(sql=self.drafts[id]), Usage())

    async def write(self, id, request):
        try:
            self.drafts[id] = (await self.writer.ask(request)).value.sql
        except UnusableReply:
            self.drafts[id] = None
        except ModelError as error:
            self.outage = error
            raise
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"id": id, "sql": self.drafts[id]}) + "\n")


@contextmanager
def without(off, by_rule):
    """Switches one group off, and gives the set in which the others note that they acted."""
    acted = set()

    def watched(function, group):
        def call(*arguments):
            found = () if group == off else function(*arguments)
            found = list(found) if isinstance(found, Iterator) else found
            if found:
                acted.add(group)
            return found

        return call

    with ExitStack() as stack:
        for name in STEPS:
            stack.enter_context(patch.object(improve, name, watched(getattr(improve, name), name)))
        for module, name in rule_lists():
            rules = [watched(rule, group_of(rule, by_rule)) for rule in getattr(module, name)]
            stack.enter_context(patch.object(module, name, rules))
        yield acted


def rule_lists():
    return [(m, name) for m in (rewrites, mismatches) for name in ("IN_ANY_LANGUAGE", "IN_ENGLISH")]


def group_of(rule, by_rule):
    module = rule.__module__.removeprefix("bot.small_model.")
    return f"{module}.{rule.__name__}" if by_rule else module


async def replay(model, questions, by_rule=False, each_group=False):
    """Counts for each question, by the group that was off. `None` has every group on."""
    counts = defaultdict(dict)
    with tempfile.TemporaryDirectory() as work:
        databases = Databases(Path(work), folder=public("spider_dev/databases"))
        for workspace, asked in groupby(questions, databases.workspace_for):
            service = ReviewService(workspace, model)
            for question in asked:
                judge, waiting = await Judge.of(service, question), [None]
                for off in waiting:
                    model.id = question.id
                    with without(off, by_rule) as acted:
                        counts[off][question.id] = count(
                            await unattended(service, question, judge, 0)
                        )
                    if model.outage:
                        raise model.outage
                    if off is None and each_group:
                        waiting += acted
            await service.close()
    return counts


def count(ending):
    right = ending.verdict == "right"
    return Counter(
        right=right,
        silent=ending.verdict == "silent",
        warned=ending.verdict == "warned",
        false=right and bool(ending.warnings),
    )


def show(label, acted_on, counts):
    total = [sum(each[key] for each in counts) for key in ("right", "silent", "warned", "false")]
    print(f"{label:48}{acted_on:>9}" + "".join(f"{n:>16}" for n in total), flush=True)


async def main(folder, stored, by_rule):
    folder.mkdir(parents=True, exist_ok=True)
    found = read_questions(public("spider_dev/questions.jsonl"))
    questions = choose(found, databases=SPIDER, sample=100, seed=0)
    writer = open_model(Settings(model=MODEL), os.environ | {"THT_MODEL": MODEL}, print)
    first = FirstDrafts(folder / "drafts.jsonl", writer)
    bare = FirstDrafts(folder / "drafts_without_examples.jsonl", writer)
    questions = [q for q in questions if not stored or q.id in first.drafts]
    try:
        counts = await replay(first, questions, by_rule, each_group=True)
        titles = ("right", "silently wrong", "true warnings", "false warnings")
        print(
            f"{len(questions)} questions".ljust(48)
            + " acted on"
            + "".join(f"{t:>16}" for t in titles)
        )
        show("every group on", "", counts[None].values())
        rules = (rule for module, name in rule_lists() for rule in getattr(module, name))
        for group in (*STEPS, *sorted({group_of(rule, by_rule) for rule in rules})):
            show(f"without {group}", len(counts[group]), (counts[None] | counts[group]).values())
        if questions := [q for q in questions if not stored or q.id in bare.drafts]:
            with patch.object(drafter, "example_turns", AsyncMock(return_value=())):
                changed = (await replay(bare, questions))[None]
            show("without worked examples", len(changed), (counts[None] | changed).values())
    finally:
        await writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="where the drafts are kept")
    parser.add_argument("--stored", action="store_true", help="skip questions without a draft")
    parser.add_argument("--rules", action="store_true", help="switch off rules, not modules")
    options = parser.parse_args()
    asyncio.run(main(options.folder, options.stored, options.rules))
