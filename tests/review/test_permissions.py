import json
from datetime import timedelta

import pytest

from bot.errors import InputError
from bot.store.index import Filter
from bot.store.manifest import Thread
from bot.workflow.gates import GateAnswer
from bot.workflow.permissions import Actor, PermissionDenied
from tests.support.reviews import CLEAR, ME, ONE_STEP, QUESTION, accept, begin, give, make_service

ASKER, OTHER, ADMIN = Actor("U0ASKER"), Actor("U0OTHER"), Actor("U0ADMIN")
REVIEWER = Actor("U0REVIEWER", frozenset({"S0DATA"}))
TEAM = {"reviewers": ["S0DATA"], "admins": ["U0ADMIN"]}


async def waiting(service, actor):
    wanted = Filter(waiting_for=[actor.id, *actor.groups])
    return [entry.id for entry in await service.listing.find(wanted)]


async def test_without_reviewers_only_the_asker_answers(tmp_path):
    service = make_service(tmp_path)
    session = await begin(service, actor=ASKER, sql=ONE_STEP)
    for how in ({"control": "exit"}, {"control": "freetext", "text": "x"}):
        with pytest.raises(PermissionDenied):
            await give(service, session, actor=OTHER, **how)
    with pytest.raises(PermissionDenied):
        await service.edit_sql(session.id, ONE_STEP, OTHER)
    assert (await accept(service, session, actor=ASKER)).status == "finalized"


@pytest.mark.parametrize("route", ["full", "express"])
async def test_reviewers_alone_approve_from_f4(tmp_path, route):
    service = make_service(tmp_path, CLEAR, ONE_STEP, slack=TEAM, review={"route": route})
    session = await accept(service, await begin(service, actor=ASKER), until="F4", actor=ASKER)
    assert (await waiting(service, ASKER), await waiting(service, REVIEWER)) == ([], [session.id])
    for actor in (ASKER, ADMIN, OTHER):
        with pytest.raises(PermissionDenied):
            await give(service, session, "approve", actor=actor)
    assert (await accept(service, session, actor=REVIEWER)).status == "finalized"


async def test_a_card_cannot_pass_a_phase_that_has_other_reviewers(tmp_path):
    slack = {**TEAM, "phase_reviewers": {"F7": ["U0OTHER"]}}
    service = make_service(tmp_path, slack=slack, review={"route": "express"})
    card = await begin(service, actor=ASKER, sql=ONE_STEP)
    with pytest.raises(PermissionDenied, match="has other reviewers"):
        await give(service, card, "approve", actor=REVIEWER)
    session = await give(service, card, "expand", actor=REVIEWER)
    session = await accept(service, session, until="sql", actor=REVIEWER)
    assert (await give(service, session, "approve", actor=OTHER)).result


@pytest.mark.parametrize(
    ("slack", "second"), [(TEAM, Actor("U0TWO", REVIEWER.groups)), ({}, OTHER)]
)
async def test_four_eyes_keep_askers_from_approving_their_own_sql(tmp_path, slack, second):
    service = make_service(tmp_path, slack=slack, review={"four_eyes": True})
    session = await begin(service, actor=REVIEWER, sql=ONE_STEP)
    session = await accept(service, session, until="sql", actor=REVIEWER)
    with pytest.raises(PermissionDenied, match="other than the asker"):
        await give(service, session, "approve", actor=REVIEWER)
    assert (await waiting(service, REVIEWER), await waiting(service, second)) == ([], [session.id])
    assert (await give(service, session, "approve", actor=second)).result


async def test_guests_and_unnamed_askers_are_refused(tmp_path):
    with pytest.raises(PermissionDenied, match="Guests"):
        await make_service(tmp_path).start(QUESTION, Actor("U0GUEST", guest=True))
    service = make_service(tmp_path, slack={"askers": ["U0GUEST"]})
    assert await service.start(QUESTION, Actor("U0GUEST", guest=True))
    with pytest.raises(PermissionDenied):
        await service.start(QUESTION, OTHER)


async def test_after_another_persons_approval_only_an_admin_deletes(tmp_path):
    service = make_service(tmp_path, slack=TEAM)
    session = await give(
        service, await begin(service, actor=ASKER, sql=ONE_STEP), "approve", actor=REVIEWER
    )
    for actor in (ASKER, REVIEWER):
        with pytest.raises(PermissionDenied):
            await service.delete(session.id, actor)
    await service.delete(session.id, ADMIN)
    line = json.loads(
        (service.workspace.paths.artifacts / "audit.jsonl").read_text().splitlines()[-1]
    )
    assert (line["event"], line["session"], line["actor"]) == (
        "session_deleted",
        session.id,
        ADMIN.id,
    )
    assert not session.directory.exists()


async def test_a_gate_is_handed_only_to_someone_who_can_approve_it(tmp_path):
    service, second = make_service(tmp_path, slack=TEAM), Actor("U0TWO", REVIEWER.groups)
    session = await begin(service, actor=ASKER, sql=ONE_STEP)
    with pytest.raises(PermissionDenied):
        await service.hand_over(session.id, session.gate.id, REVIEWER, OTHER)
    handed = await service.hand_over(session.id, session.gate.id, REVIEWER, second)
    assert handed.gate == session.gate
    assert (await waiting(service, REVIEWER), await waiting(service, second)) == ([], [session.id])


async def test_lists_leave_out_other_peoples_private_sessions(tmp_path):
    service = make_service(tmp_path)
    public = await service.start(QUESTION, ASKER, thread=Thread(channel="C1", ts="1.0"))
    secret = await service.start(
        QUESTION, ASKER, thread=Thread(channel="D1", ts="1.0", private=True)
    )
    find = service.listing.find
    assert [entry.id for entry in await find(Filter(private_channels=[]))] == [public.id]
    assert {entry.id for entry in await find(Filter(private_channels=["D1"]))} == {
        public.id,
        secret.id,
    }


async def test_finalized_and_archived_sessions_are_read_only(tmp_path):
    service = make_service(tmp_path)
    session = await begin(service, sql=ONE_STEP)
    await service.set_archived(session.id, True, ME)
    with pytest.raises(InputError, match="archived"):
        await service.resume(session.id, ME)
    with pytest.raises(InputError, match="archived"):
        await give(service, session, "approve")
    await service.set_archived(session.id, False, ME)
    await accept(service, session)
    with pytest.raises(InputError, match="finalized"):
        await service.back(session.id, "F4", ME)


async def test_one_persons_questions_are_limited_by_the_hour(tmp_path):
    service = make_service(tmp_path, review={"questions_per_hour": 2})
    noon = service.clock()
    for minutes in (0, 20):
        service.clock = lambda minutes=minutes: noon + timedelta(minutes=minutes)
        await service.start(QUESTION, ASKER)
    with pytest.raises(PermissionDenied, match="again in 40 min"):
        await service.start(QUESTION, ASKER)
    await service.start(QUESTION, OTHER)
    service.clock = lambda: noon + timedelta(hours=1)
    await service.start(QUESTION, ASKER)


async def test_so_is_asking_the_model_again_but_never_approving(tmp_path):
    service = make_service(tmp_path, CLEAR, CLEAR, review={"corrections_per_hour": 1})
    session = await begin(service, actor=ASKER)
    session = await give(service, session, control="freetext", text="Only crime", actor=ASKER)
    with pytest.raises(PermissionDenied, match="1 corrections and retries an hour"):
        await give(service, session, "reject", actor=ASKER)
    assert (await service.read(session.id)).records == session.records
    await service.answer(session.id, GateAnswer(session.gate.id, ("approve",)), ASKER)
