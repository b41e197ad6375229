"""Measures which questions get a verified answer, whether its rows are right, and how fast.

    python -m benchmarks.verified_answers

Variations and near misses are made by rule on the sample shop. The public sets are read from
THT_TEST_DATA.
"""

import asyncio
import random
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import duckdb

from bot.evaluation.questions import EvalQuestion, read_questions
from bot.memory.equivalence import wording
from bot.memory.templates import fillings
from bot.results.compare import same_rows
from bot.review.service import ReviewService
from bot.review.verified import candidates, read_templates
from bot.sample.shop import build_shop
from bot.workflow.state import REPEAT
from tests.support.data import DATA
from tests.support.models import ScriptedModel
from tests.support.reviews import ME, accept, begin
from tests.support.workspaces import make_workspace

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)
EACH = 240
COUNTRIES = ["Germany", "France", "Italy", "United Kingdom", "USA", "Spain", "Japan", "Austria"]
CATEGORIES = ["Tents", "Backpacks", "Footwear", "Clothing", "Cooking", "Lighting"]
SUPPLIERS = ["Fjellstad", "Alder & Finch", "Bergwerk Müller", "O'Rourke Outfitters"]
LINES = "order_lines l JOIN orders o ON o.order_id = l.order_id"
GOODS = f"{LINES} JOIN products p ON p.product_id = l.product_id"
BELOW = "{0} >= '2026-05-01' AND {0} < '2026-06-01'"
BETWEEN = "{0} BETWEEN DATE '2026-05-01' AND DATE '2026-05-31'"
# A question, its values, its query up to the period, the column of dates, and how they are written.
APPROVED = [
    ("Revenue in {} {}", COUNTRIES, f"SELECT SUM(l.net_revenue) AS revenue FROM {LINES} "
     "WHERE o.status <> 'cancelled' AND o.billing_country = ?", "o.order_date", BELOW),
    ("How many orders did we send to {} {}?", COUNTRIES,
     "SELECT COUNT(*) AS n FROM orders WHERE shipping_country = ?", "ship_date", BETWEEN),
    ("How many {} orders did we get {}?", ["web", "app", "phone"],
     "SELECT COUNT(*) AS n FROM orders WHERE channel = ?", "order_date", BELOW),
    ("Units of {} sold {}, by channel", CATEGORIES, "SELECT o.channel, SUM(l.quantity) AS units "
     f"FROM {GOODS} JOIN categories c ON c.category_id = p.category_id WHERE c.name = ? "
     "AND {} GROUP BY o.channel", "o.order_date", BETWEEN),
    ("Discounts on goods made by {} {}", SUPPLIERS, f"SELECT SUM(l.discount) AS n FROM {GOODS} "
     "JOIN suppliers s ON s.supplier_id = p.supplier_id WHERE s.name = ?", "o.order_date", BELOW),
    ("How much did we refund as {} {}?", ["damaged", "wrong size", "changed mind"],
     "SELECT SUM(amount) AS refunded FROM refunds WHERE reason IN (?)", "refund_date", BELOW),
    ("How many {} customers signed up {}?", ["business", "consumer", "club"],
     "SELECT COUNT(*) AS n FROM customers WHERE segment = ?", "signup_date", BELOW),
    ("Average shipping fee of {} {}", ["Postline", "Swift Parcel", "Cargo Nord"],
     "SELECT AVG(o.shipping_fee) AS fee FROM orders o JOIN carriers c ON c.carrier_id = "
     "o.carrier_id WHERE c.name = ?", "o.order_date", BELOW),
]  # fmt: skip
PERIODS = {
    "last month": (date(2026, 5, 1), date(2026, 5, 31)),
    "this month": (date(2026, 6, 1), date(2026, 6, 17)),
    "last week": (date(2026, 6, 8), date(2026, 6, 14)),
    "last quarter": (date(2026, 1, 1), date(2026, 3, 31)),
    "last year": (date(2025, 1, 1), date(2025, 12, 31)),
    "this year": (date(2026, 1, 1), date(2026, 6, 17)),
    "yesterday": (date(2026, 6, 16), date(2026, 6, 16)),
    "in the last 30 days": (date(2026, 5, 19), date(2026, 6, 17)),
    "in 2024": (date(2024, 1, 1), date(2024, 12, 31)),
    "in March": (date(2026, 3, 1), date(2026, 3, 31)),
    "in October": (date(2025, 10, 1), date(2025, 10, 31)),
    "in February 2024": (date(2024, 2, 1), date(2024, 2, 29)),
    "in Q3 2025": (date(2025, 7, 1), date(2025, 9, 30)),
}
OTHER_VALUES = ["not {}", "outside {}", "all but {}", "non-{}", "{} and {other}", "{} or {other}"]
OTHER_VALUES += ["Paris", "Europe", "each", "all", "{}s and more", "pending"]
OTHER_PERIODS = ["before March", "since March", "until last month", "after 2024", "by March", ""]
OTHER_PERIODS += ["in March and April", "in March by city", "except last month", "on 3 March"]
OTHER_PERIODS += ["last month vs last year", "in early March", "per day last month", "next March"]


def service_for(folder: Path, url: str, **keys: object) -> ReviewService:
    folder.mkdir()
    workspace = make_workspace(folder, url, review={"route": "quick"}, **keys)
    return ReviewService(workspace, ScriptedModel(), clock=lambda: NOW)


async def offered(service: ReviewService, question: str) -> str | None:
    """The SQL on the question's repeat card, if it gets one."""
    session = await service.start(question, ME)
    offer = session.state.proposals.get(REPEAT)
    return session.files.read(offer.document.file).decode() if offer else None


def with_dates(sql: str, dates: str) -> str:
    return sql.format(dates) if "{}" in sql else f"{sql} AND {dates}"


def variations() -> Iterator[tuple[str, str, list[object]]]:
    """Each question, with a query for it whose parameters the database binds."""
    for question, values, sql, column, _ in APPROVED:
        reference = with_dates(sql, f"{column} BETWEEN ? AND ?")
        for value in values:
            for words, days in PERIODS.items():
                if (value, words) != (values[0], "last month"):
                    yield question.format(value, words), reference, [value, *days]


def near_misses() -> Iterator[str]:
    for question, values, *_ in APPROVED:
        for value in values[:2]:
            others = (words.format(value, other=values[2]) for words in OTHER_VALUES)
            yield from (question.format(words, "last month") for words in others)
            yield from (question.format(value, words) for words in OTHER_PERIODS)


async def on_the_shop(folder: Path) -> None:
    path, draw = folder / "shop.duckdb", random.Random(0)
    build_shop(path, NOW.date())
    service = service_for(folder / "shop", f"duckdb:///{path}")
    for question, values, sql, column, dates in APPROVED:
        own = with_dates(sql, dates.format(column)).replace("?", f"'{values[0]}'")
        await accept(
            service, await begin(service, question.format(values[0], "last month"), sql=own)
        )
    asked, started = draw.sample(list(variations()), EACH), time.perf_counter()
    found = [await offered(service, question) for question, *_ in asked]
    seconds, misses = (time.perf_counter() - started) / EACH, sorted(set(near_misses()))
    taken = [question for question in misses if await offered(service, question)]
    await service.close()
    counts = Counter[str]()
    with duckdb.connect(path, read_only=True) as db:
        for (question, reference, parameters), sql in zip(asked, found, strict=True):
            rows = sql and db.execute(sql).fetchall()
            right = sql and same_rows(db.execute(reference, parameters).fetchall(), rows)
            counts[outcome := "right" if right else "wrong" if sql else "full review"] += 1
            if not right:
                print(f"  {outcome}: {question}")
    print(f"Variations: {dict(counts)}; {seconds:.2f} s each, with checks")
    print(f"Near misses: {len(misses)}, offered a verified answer: {taken}")


async def on_public_pairs(folder: Path, questions: list[EvalQuestion]) -> None:
    """Only pairs whose words match need a database. Those without a shared file are only listed."""
    pairs = [
        (one, other)
        for one in questions
        for other in questions
        if one.gold and fillings(one.question, one.gold[0], other.question)
        if wording(one.question) != wording(other.question)
    ]
    counts = Counter[str]()
    for number, (one, other) in enumerate(pairs):
        path = DATA / "spider_dev" / "databases" / f"{one.db}.sqlite"
        outcome = "not run"
        if one.db == other.db and path.exists():
            answers = [{"question": one.question, "sql": one.gold[0]}]
            service = service_for(folder / str(number), f"sqlite:///{path}", answers=answers)
            sql = await offered(service, other.question)
            await service.close()
            with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
                golds = (db.execute(gold).fetchall() for gold in other.gold)
                right = sql and any(same_rows(rows, db.execute(sql).fetchall()) for rows in golds)
            outcome = "right" if right else "wrong" if sql else "full review"
        counts[outcome] += 1
        print(f"  {outcome}: {one.question} | {other.question}")
    total = sum(bool(one.gold) for one in questions) * (len(questions) - 1)
    print(f"Ordered pairs: {total}; the words match in {len(pairs)}: {dict(counts)}")


def matching_time(folder: Path, questions: list[EvalQuestion]) -> None:
    pool = [{"question": one.question, "sql": one.gold[0]} for one in questions if one.gold]
    answers = [*pool, *({**one, "question": f"Again: {one['question']}"} for one in pool)][:999]
    answers.append({"question": "Revenue in Germany last month", "sql": "SELECT 'Germany'"})
    repository = service_for(folder / "many", "sqlite:///unused", answers=answers).repository
    times, started = [], time.perf_counter()
    read_templates(repository)
    warming = (time.perf_counter() - started) * 1000
    for words in PERIODS:
        started = time.perf_counter()
        assert list(candidates(repository, f"Revenue in France {words}", ME.id, None))
        times.append((time.perf_counter() - started) * 1000)
    print(
        f"Matching among {len(answers)}: {warming:.0f} ms at start-up, then a median of "
        f"{statistics.median(times):.1f} ms and at most {max(times):.1f} ms"
    )


async def main() -> None:
    sets = (read_questions(DATA / name / "questions.jsonl") for name in ("spider_dev", "defog"))
    questions = [question for found in sets for question in found]
    with tempfile.TemporaryDirectory() as temporary:
        matching_time(Path(temporary), questions)
        await on_public_pairs(Path(temporary), questions)
        await on_the_shop(Path(temporary))


if __name__ == "__main__":
    asyncio.run(main())
