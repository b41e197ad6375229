"""Every filter and period of a query is on its Slack card, or one tap away under Details."""

import random
import re
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from bot.config.languages import load_language
from bot.review.service import ReviewService
from bot.sandbox.markup import readable
from bot.slack.block_ids import Ref
from bot.slack.render import cards
from bot.sql.describe.query import explain
from tests.sql.describe.store import TABLES, query
from tests.support.models import ScriptedModel
from tests.support.reviews import begin
from tests.support.workspaces import make_workspace

COLUMNS = {
    "orders": ("status", "quantity", "order_date"),
    "invoices": ("currency", "amount_cents", "issued_on"),
    "customers": ("country", "referrer_id", "created_at"),
}
"""A text, a number and a date. Every table also has a `customer_id`."""


class RandomQuery:
    """Nests filters wherever SQL allows one. Each has a value of its own, listed in `marks`."""

    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), count(1)
        self.marks, self.steps = [], []
        last = self.select(self.chance.randint(1, 3))
        self.sql = ("WITH " + ", ".join(self.steps) + " " if self.steps else "") + last

    def mark(self, kind):
        number = next(self.numbers)
        text = {"text": f"Zed{number}x", "number": f"{7000 + number}", "year": f"{1800 + number}"}
        self.marks.append(text[kind])
        return text[kind]

    def missing_from(self, text):
        text = re.sub(r"(?<=\d)[,.](?=\d{3})", "", text)
        return [mark for mark in self.marks if mark not in text]

    def test(self, columns, depth):
        text, number, day, key = columns
        simple = [
            lambda: f"{text} {self.chance.choice(['=', '<>'])} '{self.mark('text')}'",
            lambda: f"{text} NOT IN ('{self.mark('text')}', '{self.mark('text')}')",
            lambda: f"lower({text}) LIKE '%{self.mark('text')}%'",
            lambda: f"{number} {self.chance.choice(['>', '<=', '='])} {self.mark('number')}",
            lambda: f"{number} * 2 BETWEEN {self.mark('number')} AND {self.mark('number')}",
            lambda: f"coalesce({number}, 0) < {self.mark('number')}",
            lambda: f"strftime('%Y', {day}) = '{self.mark('year')}'",
            lambda: f"{day} BETWEEN '{self.mark('year')}-03-01' AND '{self.mark('year')}-06-30'",
            lambda: (
                f"({day} >= '{self.mark('year')}-02-01' AND {day} < '{self.mark('year')}-05-01')"
            ),
        ]
        nested = [
            lambda: f"({self.test(columns, depth - 1)} OR {self.test(columns, depth - 1)})",
            lambda: f"NOT ({self.test(columns, depth - 1)})",
            lambda: f"{key} NOT IN (SELECT k FROM ({self.select(depth - 1)}))",
            lambda: f"{key} IN ({self.inner('{}.customer_id', depth)})",
            lambda: f"EXISTS ({self.inner('1', depth, f' AND {{}}.customer_id = {key}')})",
            lambda: f"{number} > ({self.inner('count(*)', depth)})",
        ]
        return self.chance.choice(simple + nested * (depth > 0))()

    def table(self):
        name, alias = self.chance.choice(list(COLUMNS)), f"t{next(self.numbers)}"
        return f"{name} {alias}", alias, [f"{alias}.{c}" for c in (*COLUMNS[name], "customer_id")]

    def inner(self, value, depth, link=""):
        table, alias, columns = self.table()
        where = self.test(columns, depth - 1) + link.format(alias)
        return f"SELECT {value.format(alias)} FROM {table} WHERE {where}"

    def source(self, depth):
        if depth <= 0 or self.chance.random() < 0.3:
            return self.table()[::2]
        body, alias = self.select(depth - 1), f"s{next(self.numbers)}"
        if self.chance.random() < 0.15:
            body += f" UNION ALL {self.select(depth - 1)}"
        columns = [f"{alias}.{name}" for name in "tndk"]
        if self.chance.random() < 0.3:
            return f"({body}) {alias}", columns
        self.steps.append(f"{alias} AS ({body})")
        return alias, columns

    def select(self, depth):
        """Gives a text `t`, a number `n`, a date `d` and a key `k`."""
        rows, columns = self.source(depth)
        text, number, day, key = columns
        if self.chance.random() < 0.4:
            other, theirs = self.source(depth - 1)
            join = self.chance.choice(["JOIN", "LEFT JOIN"])
            rows += f" {join} {other} ON {theirs[3]} = {key} AND {self.test(theirs, 0)}"
        if self.chance.random() < 0.8:
            rows += f" WHERE {self.test(columns, min(depth, 1))}"
        shape = self.chance.choice(["plain", "plain", "distinct", "grouped", "grouped", "ranked"])
        if shape == "ranked":
            number = f"rank() OVER (PARTITION BY {text} ORDER BY {number} DESC)"
        if shape == "grouped":
            rows += f" GROUP BY {text}, {day}, {key}"
            rows += self.chance.choice(["", " HAVING count(*) > {}"])
            rows = rows.format(self.mark("number")) if "{}" in rows else rows
            number = self.chance.choice(
                [
                    lambda: f"sum({number})",
                    lambda: f"sum(CASE WHEN {self.test(columns, 0)} THEN {number} END)",
                    lambda: f"count(*) FILTER (WHERE {self.test(columns, 0)})",
                ]
            )()
        distinct = "DISTINCT " * (shape == "distinct")
        return f"SELECT {distinct}{text} AS t, {number} AS n, {day} AS d, {key} AS k FROM {rows}"


@pytest.mark.parametrize("language", ["en", "it"])
def test_the_whole_explanation_has_every_filter(language):
    for seed in range(language == "it", 160, 2):
        made = RandomQuery(seed)
        whole = " ".join(explain(query(made.sql, "sqlite"), load_language(language)).whole)
        assert made.missing_from(whole) == [], (seed, made.sql, whole)


@pytest.mark.parametrize("route", ["quick", "express"])
async def test_the_card_or_its_details_have_every_filter(tmp_path, route):
    with closing(sqlite3.connect(tmp_path / "store.db")) as db:
        db.executescript(";".join(f"CREATE TABLE {n} ({columns})" for n, columns in TABLES.items()))
    url = f"sqlite:///{tmp_path / 'store.db'}"
    service = ReviewService(make_workspace(tmp_path, url, review={"route": route}), ScriptedModel())
    for seed in range(1000 + (route == "quick"), 1010, 2):
        made = RandomQuery(seed)
        card = (await begin(service, "Which rows?", sql=made.sql)).card
        words = [part for part in card.parts if part.kind in ("text", "bullets")]
        card = card.model_copy(update={"parts": tuple(words), "findings": ()})
        drawn = cards.gate(card, Ref("test", "s", card.id), service.language, cards.CardExtras())
        shown = readable([*drawn.blocks, *cards.details(card, service.language)])
        assert card.kind == route
        assert made.missing_from(shown) == [], (seed, made.sql)
    await service.close()
