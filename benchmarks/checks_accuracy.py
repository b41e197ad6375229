"""How many planted faults the checks catch, and what they say of right queries.

.venv/bin/python -m benchmarks.checks_accuracy gold|naive|mutants [--seed N] [--each N] [--list]
"""

import argparse
import asyncio
import csv
import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks import checks_mutants_messy  # noqa: F401 (adds its rules)
from benchmarks.checks_corpus import SETS, gold
from benchmarks.checks_mutants import RULES, Subject
from bot.errors import ThothError
from bot.sql.checks.findings import KINDS

LABELS = Path(__file__).with_name("checks_labels.csv")
TRIES = 4
"""A rule chooses at random, and most choices leave the rows as they were."""


def read_labels():
    """`helpful`, `unhelpful` or `untrue` for each question and kind, model-labelled."""
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {(id_, row["kind"]): row["label"] for row in rows for id_ in row["ids"].split()}


async def on_gold(queries, listing=False):
    """The ids of the questions under each kind and verdict."""
    labels, verdicts, reports = read_labels(), {}, {}
    for query in queries:
        key = query.database.name, query.sql, query.question
        if key not in reports:
            reports[key] = await query.database.check(query.sql, query.question)
        for missed in reports[key].not_run:
            verdicts.setdefault((missed.kind, "not run"), set()).add(query.id)
            if listing:
                print(f"{query.id} NOT RUN {missed.kind}: {missed.reason}\n  {query.sql}")
        for finding in reports[key].findings:
            label = labels.get((query.id, finding.kind), "unlabelled")
            verdicts.setdefault((finding.kind, finding.severity), set()).add(query.id)
            if label != "unhelpful" or finding.severity == "warning":
                verdicts.setdefault((finding.kind, label), set()).add(query.id)
            if listing and label == "unlabelled":
                print(f"{query.id} {finding.kind} {finding.severity}: {query.question}")
                print(f"  {' '.join(query.sql.split())}\n  > {finding.message}")
    return verdicts


def with_verdict(verdicts, verdict):
    return set().union(*(ids for (_, given), ids in verdicts.items() if given == verdict))


@dataclass
class Score:
    kind: str
    rule: str
    kept: int = 0
    caught: int = 0
    warned: int = 0
    fixes: int = 0
    restored: int = 0
    """Fixes that give the rows of the right query."""


async def on_mutants(queries, seed, each, listing=False, kinds=KINDS):
    distinct = list({(q.database.name, q.sql): q for q in queries}.values())
    scores = []
    for kind, title, mutate in (rule for rule in RULES if rule[0] in kinds):
        chance, score = random.Random(f"{seed} {title}"), Score(kind, title)
        for query in chance.sample(distinct, len(distinct)):
            if score.kept < each and (found := await _mutant(query, mutate, chance)):
                await _judge(query, *found, score, listing)
        scores.append(score)
    return scores


async def _mutant(query, mutate, chance):
    """A mutant whose rows differ, and the right rows."""
    for _ in range(TRIES):
        try:
            mutant = await mutate(Subject(query, chance))
        except (LookupError, ThothError):
            continue
        right, wrong = mutant.differing or (mutant.right or query.sql, mutant.wrong)
        database = mutant.database or query.database
        right_rows, wrong_rows = await query.database.rows(right), await database.rows(wrong)
        if None in (right_rows, wrong_rows) or await database.rows(mutant.wrong) is None:
            continue
        in_order = mutant.wrong == query.sql and "ORDER BY" in query.sql.upper()
        if (right_rows != wrong_rows) if in_order else (sorted(right_rows) != sorted(wrong_rows)):
            return mutant, right_rows
    return None


async def _judge(query, mutant, right_rows, score, listing):
    database = mutant.database or query.database
    given = query.question if mutant.has_question else "", mutant.agreed, [score.kind]
    found = (await database.check(mutant.wrong, *given)).findings
    if found and not mutant.differing:  # what was said of the right query too does not count
        before = (await query.database.check(mutant.right or query.sql, *given)).findings
        found = [f for f in found if str(f.message) not in {str(b.message) for b in before}]
    score.kept += 1
    score.caught += bool(found)
    score.warned += any(finding.severity == "warning" for finding in found)
    if fix := next((finding.fix for finding in found if finding.fix), None):
        score.fixes += 1
        restored = sorted(await database.rows(fix.sql) or []) == sorted(right_rows)
        score.restored += restored
        if listing and not restored and score.kind != "partial_period":
            print(
                f"OTHER ROWS {score.kind} {query.id}: {mutant.wrong}\n  {' '.join(fix.sql.split())}"
            )
    if listing and not found:
        print(f"MISSED {score.kind} {query.id}: {query.question}\n  {mutant.wrong}")


def print_gold(verdicts, total):
    columns = ("warning", "note", "untrue", "unhelpful", "unlabelled", "not run")
    print(f"{total} queries".ljust(22), *(f"{column:>10}" for column in columns))
    for kind in KINDS:
        print(f"{kind:22}", *(f"{len(verdicts.get((kind, c), ())):10}" for c in columns))
    print(f"{'any':22}", *(f"{len(with_verdict(verdicts, c)):10}" for c in columns))
    print(f"{'':22}", *(f"{len(with_verdict(verdicts, c)) / total:10.1%}" for c in columns))


def print_mutants(scores):
    total = Counter()
    for score in scores:
        total.update(kept=score.kept, caught=score.caught)
        print(
            f"{score.kind:20} {score.caught:3}/{score.kept:<3} caught, {score.warned:3} warned;"
            f" {score.restored:3}/{score.fixes:<3} fixes restore the rows: {score.rule}"
        )
    print(f"all: {total['caught']}/{total['kept']} = {total['caught'] / total['kept']:.1%}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["gold", "naive", "mutants"])
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--kinds", nargs="+", choices=list(KINDS), default=list(KINDS))
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--each", type=int, default=50, help="the most mutants of a rule")
    parser.add_argument("--list", action="store_true", help="show misses and unlabelled findings")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sets = [s for s in options.sets if options.part != "naive" or s.startswith("marketplace")]
        queries = await gold(Path(folder), sets, "naive" if options.part == "naive" else "gold")
        if options.part != "mutants":
            verdicts = await on_gold(queries, options.list)
            print_gold(verdicts, len(queries))
            for name in sets:
                own = {query.id for query in queries if query.set == name}
                print(
                    f"{name}: {len(own & with_verdict(verdicts, 'warning'))} of {len(own)} warned"
                )
        else:
            arguments = options.seed, options.each, options.list, options.kinds
            print_mutants(await on_mutants(queries, *arguments))


if __name__ == "__main__":
    asyncio.run(main())
