import json
from datetime import timedelta

import pytest

from bot.errors import InputError
from bot.store.index import Filter
from bot.store.manifest import Thread
from bot.workflow.gates import GateAnswer
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.reviews import CLEAR, ME, ONE_STEP, QUESTION, accept, begin, give, make_engine

ASKER, OTHER, ADMIN = Actor("U0ASKER"), Actor("U0OTHER"), Actor("U0ADMIN")
REVIEWER = Actor("U0REVIEWER", frozenset({"S0DATA"}))
TEAM = {"reviewers": ["S0DATA"], "admins": ["U0ADMIN"]}


def waiting(engine, actor):
    wanted = Filter(waiting_for=[actor.id, *actor.groups])
    return [entry.id for entry in engine.sessions.listing.find(wanted)]


async def test_without_reviewers_only_the_asker_answers(tmp_path):
    engine = make_engine(tmp_path)
    session = await begin(engine, actor=ASKER, sql=ONE_STEP)
    for how in ({"control": "exit"}, {"control": "freetext", "text": "x"}):
        with pytest.raises(PermissionDenied):
            await give(engine, session, actor=OTHER, **how)
    with pytest.raises(PermissionDenied):
        await engine.edit_sql(session.id, ONE_STEP, OTHER)
    assert (await accept(engine, session, actor=ASKER)).status == "finalized"


@pytest.mark.parametrize("route", ["full", "express"])
async def test_reviewers_alone_approve_from_f4(tmp_path, route):
    engine = make_engine(tmp_path, CLEAR, ONE_STEP, slack=TEAM, review={"route": route})
    session = await accept(engine, await begin(engine, actor=ASKER), until="F4", actor=ASKER)
    assert (waiting(engine, ASKER), waiting(engine, REVIEWER)) == ([], [session.id])
    for actor in (ASKER, ADMIN, OTHER):
        with pytest.raises(PermissionDenied):
            await give(engine, session, "approve", actor=actor)
    assert (await accept(engine, session, actor=REVIEWER)).status == "finalized"


async def test_a_card_cannot_pass_a_phase_that_has_other_reviewers(tmp_path):
    slack = {**TEAM, "phase_reviewers": {"F7": ["U0OTHER"]}}
    engine = make_engine(tmp_path, slack=slack, review={"route": "express"})
    card = await begin(engine, actor=ASKER, sql=ONE_STEP)
    with pytest.raises(PermissionDenied, match="F7 has other reviewers"):
        await give(engine, card, "approve", actor=REVIEWER)
    session = await give(engine, card, "expand", actor=REVIEWER)
    session = await accept(engine, session, until="sql", actor=REVIEWER)
    assert (await give(engine, session, "approve", actor=OTHER)).result


@pytest.mark.parametrize(
    ("slack", "second"), [(TEAM, Actor("U0TWO", REVIEWER.groups)), ({}, OTHER)]
)
async def test_four_eyes_keep_askers_from_approving_their_own_sql(tmp_path, slack, second):
    engine = make_engine(tmp_path, slack=slack, review={"four_eyes": True})
    session = await begin(engine, actor=REVIEWER, sql=ONE_STEP)
    session = await accept(engine, session, until="sql", actor=REVIEWER)
    with pytest.raises(PermissionDenied, match="other than the asker"):
        await give(engine, session, "approve", actor=REVIEWER)
    assert (waiting(engine, REVIEWER), waiting(engine, second)) == ([], [session.id])
    assert (await give(engine, session, "approve", actor=second)).result


async def test_guests_and_unnamed_askers_are_refused(tmp_path):
    with pytest.raises(PermissionDenied, match="Guests"):
        await make_engine(tmp_path).start(QUESTION, Actor("U0GUEST", guest=True))
    engine = make_engine(tmp_path, slack={"askers": ["U0GUEST"]})
    assert await engine.start(QUESTION, Actor("U0GUEST", guest=True))
    with pytest.raises(PermissionDenied):
        await engine.start(QUESTION, OTHER)


async def test_after_another_persons_approval_only_an_admin_deletes(tmp_path):
    engine = make_engine(tmp_path, slack=TEAM)
    session = await give(
        engine, await begin(engine, actor=ASKER, sql=ONE_STEP), "approve", actor=REVIEWER
    )
    for actor in (ASKER, REVIEWER):
        with pytest.raises(PermissionDenied):
            engine.sessions.delete(session.id, actor)
    engine.sessions.delete(session.id, ADMIN)
    line = json.loads(
        (engine.workspace.paths.artifacts / "audit.jsonl").read_text().splitlines()[-1]
    )
    assert (line["event"], line["session"], line["actor"]) == (
        "session_deleted",
        session.id,
        ADMIN.id,
    )
    assert not session.directory.exists()


async def test_a_gate_is_handed_only_to_someone_who_can_approve_it(tmp_path):
    engine, second = make_engine(tmp_path, slack=TEAM), Actor("U0TWO", REVIEWER.groups)
    session = await begin(engine, actor=ASKER, sql=ONE_STEP)
    with pytest.raises(PermissionDenied):
        engine.sessions.hand_over(session.id, session.gate.id, REVIEWER, OTHER)
    handed = engine.sessions.hand_over(session.id, session.gate.id, REVIEWER, second)
    assert handed.gate == session.gate
    assert (waiting(engine, REVIEWER), waiting(engine, second)) == ([], [session.id])


async def test_lists_leave_out_other_peoples_private_sessions(tmp_path):
    engine = make_engine(tmp_path)
    public = await engine.start(QUESTION, ASKER, thread=Thread(channel="C1", ts="1.0"))
    secret = await engine.start(
        QUESTION, ASKER, thread=Thread(channel="D1", ts="1.0", private=True)
    )
    find = engine.sessions.listing.find
    assert [entry.id for entry in find(Filter(private_channels=[]))] == [public.id]
    assert {entry.id for entry in find(Filter(private_channels=["D1"]))} == {public.id, secret.id}


async def test_finalized_and_archived_sessions_are_read_only(tmp_path):
    engine = make_engine(tmp_path)
    session = await begin(engine, sql=ONE_STEP)
    engine.sessions.set_archived(session.id, True, ME)
    with pytest.raises(InputError, match="archived"):
        engine.sessions.resume(session.id, ME)
    with pytest.raises(InputError, match="archived"):
        await give(engine, session, "approve")
    engine.sessions.set_archived(session.id, False, ME)
    await accept(engine, session)
    with pytest.raises(InputError, match="finalized"):
        engine.sessions.back(session.id, "F4", ME)


async def test_one_persons_questions_are_limited_by_the_hour(tmp_path):
    engine = make_engine(tmp_path, review={"questions_per_hour": 2})
    noon = engine.services.clock()
    for minutes in (0, 20):
        engine.services.clock = lambda minutes=minutes: noon + timedelta(minutes=minutes)
        await engine.start(QUESTION, ASKER)
    with pytest.raises(PermissionDenied, match="again in 40 min"):
        await engine.start(QUESTION, ASKER)
    await engine.start(QUESTION, OTHER)
    engine.services.clock = lambda: noon + timedelta(hours=1)
    await engine.start(QUESTION, ASKER)


async def test_so_is_asking_the_model_again_but_never_approving(tmp_path):
    engine = make_engine(tmp_path, CLEAR, CLEAR, review={"corrections_per_hour": 1})
    session = await begin(engine, actor=ASKER)
    session = await give(engine, session, control="freetext", text="Only crime", actor=ASKER)
    with pytest.raises(PermissionDenied, match="1 corrections and retries an hour"):
        await give(engine, session, "reject", actor=ASKER)
    assert (await engine.read(session.id)).records == session.records
    await engine.answer(session.id, GateAnswer(session.gate.id, ("approve",)), ASKER)
