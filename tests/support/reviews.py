"""A tiny shop, and a review service over it, for tests of whole reviews."""

import sqlite3
from contextlib import closing

from bot.review.service import ReviewService
from bot.workflow.gates import GateAnswer
from bot.workflow.permissions import Actor
from tests.support.models import ScriptedModel
from tests.support.workspaces import make_workspace

ME = Actor("cli:me", trusted=True)
QUESTION = "What do the books of each genre cost in all?"
CLEAR = {"answerable": True}
"""The model's reply in F1 to a question without ambiguities."""

ONE_STEP = """
SELECT g.name AS genre, SUM(b.price) AS total
FROM book b JOIN genre g ON g.id = b.genre_id GROUP BY g.name ORDER BY total DESC
"""
THREE_STEPS = """
WITH priced AS (SELECT genre_id, price FROM book WHERE price > 0),
totals AS (SELECT genre_id, SUM(price) AS total FROM priced GROUP BY genre_id),
named AS (SELECT g.name AS genre, t.total FROM totals t JOIN genre g ON g.id = t.genre_id)
SELECT genre, total FROM named ORDER BY total DESC
"""
ROWS = (("Crime", 30), ("Poetry", 7))


def bookshop(folder):
    """The URL of a SQLite file in `folder`."""
    path = folder / "books.sqlite"
    if not path.exists():
        with closing(sqlite3.connect(path)) as db:
            db.executescript(
                """
                PRAGMA synchronous = OFF;
                CREATE TABLE genre (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
                CREATE TABLE book (
                    id INTEGER PRIMARY KEY, title TEXT NOT NULL, price INTEGER NOT NULL,
                    genre_id INTEGER NOT NULL REFERENCES genre (id)
                );
                CREATE TABLE review (
                    id INTEGER PRIMARY KEY, stars INTEGER NOT NULL,
                    book_id INTEGER NOT NULL REFERENCES book (id)
                );
                INSERT INTO genre VALUES (1, 'Crime'), (2, 'Poetry');
                INSERT INTO book VALUES (1, 'Fog', 12, 1), (2, 'Alibi', 18, 1), (3, 'Odes', 7, 2);
                INSERT INTO review VALUES (1, 5, 1), (2, 3, 1), (3, 4, 2), (4, 2, 3);
                """
            )
    return f"sqlite:///{path}"


def make_service(folder, *replies, **overrides):
    """`service.services.model` is a `ScriptedModel` with these replies queued."""
    return ReviewService(
        make_workspace(folder, bookshop(folder), **overrides), ScriptedModel(*replies)
    )


async def begin(service, question=QUESTION, actor=ME, **how):
    return await service.advance((await service.start(question, actor, **how)).id)


async def give(service, session, *choices, control=None, text=None, actor=ME):
    """Answer the session's gate, and work up to the next."""
    answer = GateAnswer(session.gate.id, None if control else choices, control, text)
    await service.answer(session.id, answer, actor)
    return await service.advance(session.id)


async def accept(service, session, until=None, actor=ME):
    """Take every recommendation, up to the first gate whose kind or subject is `until`."""
    while (gate := session.gate) and until not in (gate.kind, gate.subject):
        assert gate.kind != "error", gate.reason
        recommended = [option.id for option in gate.options if option.recommended]
        session = await give(service, session, *recommended, actor=actor)
    return session


def decisions(session):
    return [(r.type, r.subject) for r in session.records if r.is_decision]
