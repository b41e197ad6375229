"""A shop whose clock the test sets, for tests of schedules."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from bot.review.service import ReviewService
from bot.schedules.conditions import read_condition
from bot.schedules.recurrence import read_timing
from bot.schedules.service import ScheduleService
from bot.slack.channels import may_post_in
from tests.support.models import ScriptedModel
from tests.support.reviews import ME, ONE_STEP, QUESTION, accept, begin, bookshop
from tests.support.workspaces import make_workspace

SALES = """
CREATE TABLE sale (id INTEGER PRIMARY KEY, sold_on DATE NOT NULL, amount INTEGER NOT NULL);
INSERT INTO sale VALUES
    (1, '2025-06-10', 1), (2, '2026-11-10', 20), (3, '2026-12-10', 300), (4, '2027-01-10', 4000);
CREATE VIEW large_sale AS SELECT id, amount FROM sale WHERE amount > 10;
CREATE VIEW reported_sale AS SELECT id, amount FROM large_sale;
"""
REVENUE = "SELECT SUM(amount) AS revenue FROM sale WHERE "
NOVEMBER = REVENUE + "sold_on >= '2026-11-01' AND sold_on < '2026-12-01'"
BY_NUMBER = REVENUE + "strftime('%Y', sold_on) = '2026' AND strftime('%m', sold_on) = '11'"
DECEMBER_15 = datetime(2026, 12, 15, 12, tzinfo=UTC)
MONTHLY = "every month on day 1 at 9"


class Shop:
    """It is Friday 26 March 2027 in Rome. The model has no replies, so any call to it fails."""

    def __init__(self, home):
        self.home, self.now = home, datetime(2027, 3, 26, 12, tzinfo=UTC)
        self.restart()

    def restart(self, **keys):
        keys = {"timezone": "Europe/Rome", "review": {"route": "express"}, **keys}
        workspace = make_workspace(self.home, bookshop(self.home), **keys)
        self.service = ReviewService(workspace, ScriptedModel(), clock=lambda: self.now)
        self.schedules = ScheduleService(self.service, may_post_in)

    def change(self, script):
        with closing(sqlite3.connect(self.home / "books.sqlite")) as db:
            db.executescript(script)

    async def approve(self, question=QUESTION, sql=ONE_STEP, **how):
        opened = await begin(self.service, question, sql=sql, **how)
        self.session = await accept(self.service, opened, until="datamart")

    async def add(self, when="every monday at 9", condition="", channel="C0DATA", **how):
        only_if = read_condition(condition, self.session.result, self.service.language)
        schedule, _ = await self.schedules.add(
            self.session, ME, read_timing(when), only_if, channel, **how
        )
        self.id = schedule.id
        return schedule

    async def run(self, **later):
        self.now += timedelta(**later)
        return await self.schedules.run(self.id)

    def statements(self):
        lines = (self.service.workspace.paths.artifacts / "audit.jsonl").read_text().splitlines()
        return [e["sql"] for e in map(json.loads, lines) if e.get("purpose") == "export"]
