"""A shop of orders whose revenue is ambiguous, for tests of memories, repeats and retraction."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from bot.review.service import ReviewService
from tests.support.models import ScriptedModel, is_second_draft
from tests.support.reviews import CLEAR, ME, accept, begin
from tests.support.workspaces import make_workspace


class AgreeableModel(ScriptedModel):
    """Where no reply is queued it finds the question clear, restates it as asked, and drafts."""

    question = sql = ""
    assessed = False

    async def ask(self, request):
        if not is_second_draft(request):
            restating = request.reply.__name__ == "Restatement"
            usual = self.sql if self.assessed or request.plain else CLEAR
            self.assessed |= not restating
            if not self.replies:
                self.queue({"question": self.question} if restating else usual)
        return await super().ask(request)


class Shop:
    """Its revenue is gross or net, and one of its orders was cancelled."""

    QUESTION = "What was the revenue last month?"
    SQL = (
        "SELECT SUM(net_revenue) AS revenue FROM orders WHERE status <> 'cancelled' "
        "AND placed >= '2026-01-01' AND placed < '2026-02-01'"
    )

    def __init__(self, home):
        self.home, self.now = home, datetime(2026, 2, 10, tzinfo=UTC)
        self.model = AgreeableModel()
        self.alter(
            """
            CREATE TABLE orders (
                id INTEGER PRIMARY KEY, placed DATE, status TEXT,
                gross_revenue INTEGER, net_revenue INTEGER
            );
            INSERT INTO orders VALUES
                (1, '2026-01-05', 'sent', 12, 10), (2, '2026-01-20', 'sent', 25, 20),
                (3, '2026-01-21', 'cancelled', 99, 90), (4, '2026-02-03', 'sent', 9, 7),
                (5, '2025-12-03', 'sent', 3, 2), (6, '2026-03-01', 'sent', 5, 4);
            """
        )
        self.configure()

    def alter(self, script):
        with closing(sqlite3.connect(self.home / "shop.sqlite")) as db:
            db.executescript(script)

    def configure(self, **keys):
        url = f"sqlite:///{self.home / 'shop.sqlite'}"
        workspace = make_workspace(
            self.home, url, review={"route": "express"} | keys.pop("review", {}), **keys
        )
        self.service = ReviewService(workspace, self.model, clock=lambda: self.now)
        self.repository = self.service.repository
        self.memories, self.store = self.service.memories, self.repository.memory.store

    async def ask(self, question=QUESTION, actor=ME, **how):
        self.model.question, self.model.assessed = question, False
        return await begin(self.service, question, actor, **how)

    async def go_on(self, session, sql=SQL, actor=ME, until=None):
        self.model.sql = sql
        return await accept(self.service, session, until, actor)

    async def settle(self, question=QUESTION, sql=SQL, actor=ME, **how):
        return await self.go_on(await self.ask(question, actor, **how), sql, actor)

    def kinds(self):
        return sorted(m.kind for m in self.store.read().memories if not m.retired)

    def one(self, kind):
        [memory] = [m for m in self.store.read().memories if m.kind == kind]
        return memory
