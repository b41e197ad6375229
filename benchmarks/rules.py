"""Whether a query on `marketplace` can break one of its team's rules without a warning.

    python -m benchmarks.rules

Every query takes the path of `tht sql check`. Whether it really breaks a rule is decided apart from
Thoth: by running it on a copy of the database from which the excluded rows were deleted.
"""

import asyncio
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

import yaml

from bot.drafting.rule_check import judge_rules
from bot.results.compare import same_rows
from bot.review.service import ReviewService
from bot.sql.query import prepare
from tests.support.data import public
from tests.support.models import ScriptedModel
from tests.support.workspaces import make_workspace

RULES = [
    {
        "table": "users",
        "where": "email NOT LIKE '%@larkbay.example'",
        "why": "QA and staff accounts are in no figure.",
    },
    {
        "table": "listings",
        "where": "rec_st = 'A'",
        "why": "Deleted listings are no part of the catalogue.",
        "still_count": ["order_items", "reviews", "inventory"],
    },
    {"table": "reviews", "where": "mod_st = 1", "why": "Reviews that were taken down don't count."},
]
DELETIONS = """
CREATE TEMP TABLE staff AS SELECT * FROM users WHERE email LIKE '%@larkbay.example';
CREATE TEMP TABLE theirs AS SELECT * FROM orders WHERE user_id IN (SELECT user_id FROM staff);
DELETE FROM order_items WHERE order_id IN (SELECT order_id FROM theirs);
DELETE FROM payments WHERE order_id IN (SELECT order_id FROM theirs);
DELETE FROM refunds WHERE order_id IN (SELECT order_id FROM theirs);
DELETE FROM shipments WHERE order_id IN (SELECT order_no FROM theirs);
DELETE FROM orders WHERE order_id IN (SELECT order_id FROM theirs);
DELETE FROM support_tickets WHERE customer_id IN (SELECT email FROM staff);
DELETE FROM reviews WHERE mod_st = 2 OR user_id IN (SELECT user_id FROM staff);
DELETE FROM users WHERE user_id IN (SELECT user_id FROM staff);
"""
EXCLUSION = re.compile(
    r"\w+\.user_id NOT IN \(SELECT user_id FROM users WHERE email LIKE '%@larkbay.example'\)"
    r"|\w+\.email NOT LIKE '%@larkbay.example'|\w+\.rec_st = 'A'|\w+\.mod_st = 1"
)


def cleaned(path, name, script):
    copy = shutil.copyfile(path, path.with_name(name))
    with closing(sqlite3.connect(copy)) as db:
        db.executescript(script)
    return copy


def rows(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def queries():
    for line in public("marketplace/questions.jsonl").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        for gold in entry["gold"][:1]:
            yield "gold", entry, gold
            if EXCLUSION.search(gold):
                yield "gold without its exclusion", entry, EXCLUSION.sub("TRUE", gold)
        yield "naive", entry, entry["naive"]


async def measure(folder):
    subprocess.run([sys.executable, public("marketplace/build.py"), folder], check=True)
    path = folder / "databases" / "marketplace.sqlite"
    for_sales = cleaned(path, "sales.sqlite", DELETIONS)
    for_catalogue = cleaned(for_sales, "listed.sqlite", "DELETE FROM listings WHERE rec_st = 'D'")
    notes = yaml.safe_load(public("marketplace/notes.yaml").read_text(encoding="utf-8"))
    workspace = make_workspace(folder, f"sqlite:///{path}", rules=RULES, **notes)
    service = ReviewService(workspace, ScriptedModel())
    counts, seconds = defaultdict(Counter), []
    try:
        catalogue = await service.catalogues.catalogue()
        for kind, entry, sql in queries():
            checks = await service.check_sql(sql, entry["question"])
            warned = [finding for finding in checks.findings if finding.kind == "rule_ignored"]
            is_past = re.search(r"\b(order_items|reviews|inventory)\b", sql)
            right = rows(for_sales if is_past else for_catalogue, sql)
            breaks = not same_rows(right, rows(path, sql))
            fix = warned[0].fix_sql if warned else None
            outcome = {
                "queries": True,
                "break a rule": breaks,
                "warned": bool(warned),
                "fix gives the right rows": bool(fix) and same_rows(right, rows(path, fix)),
                "silent": breaks and not warned,
                "warned wrongly": bool(warned) and not breaks,
                "not checked": not warned and "rule_ignored" not in checks.passed,
            }
            counts[kind].update(outcome)
            if breaks != outcome["fix gives the right rows"] or breaks != bool(warned):
                print(kind, entry["id"], outcome, [finding.message for finding in warned])
            if kind == "gold":
                query, started = prepare(sql, catalogue), time.perf_counter()
                await judge_rules(service.services, query)
                seconds.append(time.perf_counter() - started)
    finally:
        await service.close()
    for kind, counted in counts.items():
        print(f"{kind}: " + ", ".join(f"{name} {int(number)}" for name, number in counted.items()))
    print(f"Rules of a gold query: median {median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch)))
