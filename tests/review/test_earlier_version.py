"""A team's sessions and memories as an earlier Thoth wrote them. Never write the fixture again."""

import json
import zipfile
from datetime import timedelta

import pytest

from bot.reports.session_html import export
from bot.review.retract import retract
from tests.support.data import ROOT
from tests.support.reviews import ME, accept, give

ROWS = {"original": 30, "repeat": 30, "follow-up": 2, "warned": 80, "view": 70, "retracted": 4}


@pytest.fixture
def ids(depot):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "team-v1.zip") as archive:
        archive.extractall(depot.home)
        return json.loads(archive.read("names.json"))


async def test_everything_opens_whole(depot, ids):
    sessions = {name: depot.repository.read(id) for name, id in ids.items()}
    for session in sessions.values():
        assert await depot.service.verify(session.id) == []
        assert await export(depot.service, session.id, ME)
    assert {name: sessions[name].result.rows[0][0] for name in ROWS} == ROWS
    assert sessions["repeat"].state.repeating.session == ids["original"]
    assert sessions["follow-up"].state.opening.inherited.sql == sessions["original"].sql
    assert sessions["retracted"].state.retracted.detail == "Scans are doubled"
    assert {name for name, s in sessions.items() if s.warnings} == {"warned", "warned repeat"}
    stored = depot.store.read()
    assert (stored.faults, len(stored.memories)) == ((), len([*depot.store.folder.rglob("*.yaml")]))
    assert {m.kind for m in stored.memories} == {"meaning", "filter", "join", "query", "note"}
    for mark in ("certified", "retired", "private_to"):
        assert sum(bool(getattr(memory, mark)) for memory in stored.memories) == 1


async def test_only_what_is_safe_is_repeated_or_offered_as_an_example(depot, ids):
    async def repeated(name):
        question = depot.repository.read(ids[name]).state.opening.question
        return (await depot.ask(question)).gate.kind == "repeat"

    assert [await repeated(n) for n in ("original", "view", "corrected")] == [True, False, False]
    session = await depot.go_on(await depot.ask("Total weight of scanned parcels"), until="F4")
    assert not any("scanned" in choice.label for choice in session.state.facts("recall").choices)


async def test_open_sessions_go_on_safely(depot, ids):
    depot.now += timedelta(days=25)
    offer = await give(depot.service, depot.repository.read(ids["offer"]), "approve")
    assert offer.result.rows == ((7,),)
    session = await give(depot.service, depot.repository.read(ids["open view"]), "approve")
    assert (session.phase, session.result) == ("F4", None)
    assert (await accept(depot.service, session)).result.rows == ((2,),)


async def test_retractions_reach_what_it_left(depot, ids):
    await depot.service.complete_retractions()
    assert depot.repository.read(ids["follow-up of retracted"]).state.flagged
    done = retract(depot.repository, ids["original"], ME)
    assert [session.id for session in done.retracted] == [ids["original"], ids["repeat"]]
    assert [session.id for session in done.flagged] == [ids["follow-up"]]
