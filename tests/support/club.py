"""A football club's database, and a scripted model that says it is small."""

import sqlite3
from contextlib import closing

from bot.review.service import ReviewService
from tests.support.models import ScriptedModel
from tests.support.reviews import begin, give
from tests.support.workspaces import make_workspace
from tests.warehouse.unguarded import unguarded

CLUB = """
CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT, city TEXT, budget INTEGER);
CREATE TABLE player (
    id INTEGER PRIMARY KEY, name TEXT, position TEXT, age INTEGER, salary INTEGER,
    team_id INTEGER NOT NULL REFERENCES team (id)
);
CREATE TABLE goal (id INTEGER PRIMARY KEY, minute INTEGER, player_id INTEGER REFERENCES player);
INSERT INTO team VALUES (1, 'Otters', 'Leeds', 90), (2, 'Herons', 'Bath', 40),
    (3, 'Voles', 'Leeds', 9);
INSERT INTO player VALUES (1, 'Ann', 'wing', 20, 5, 1), (2, 'Bo', 'wing', 30, 9, 1),
    (3, 'Ann', 'keeper', 35, 2, 2), (4, 'Cy', 'back', 25, 7, 1);
INSERT INTO goal VALUES (1, 10, 1), (2, 20, 3), (3, 30, 2), (4, 40, 2);
"""


def open_club(folder, *, second_draft=None, **keys):
    with closing(sqlite3.connect(folder / "club.sqlite")) as db:
        db.executescript(CLUB)
    model = ScriptedModel(context_tokens=4096)
    model.small = True
    url = f"sqlite:///{folder / 'club.sqlite'}"
    review = {"route": "express", "second_draft": second_draft}
    return ReviewService(make_workspace(folder, url, review=review, **keys), model)


async def drafted(service, question, *replies):
    service.services.model.queue(*replies)
    session = await begin(service, question)
    while session.sql is None:
        assert session.gate.kind != "error", session.gate.reason
        session = await give(service, session, session.gate.options[0].id)
    return session


async def rows(service, sql):
    return list((await service.services.warehouse.run(unguarded(sql), purpose="test")).rows)


def warnings(session):
    return [finding.message for finding in session.findings if finding.severity == "warning"]
