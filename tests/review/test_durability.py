import asyncio
import errno
import os
import shutil

import pytest

from bot.errors import InputError, OutsideError
from bot.review.session_service import SessionService
from bot.store import documents
from bot.store.documents import Documents, content_hash
from bot.store.index import Filter, SessionIndex
from bot.store.ledger import LEDGER, Ledger
from bot.store.outbox import Outbox
from bot.workflow.answers import StaleAnswer
from bot.workflow.gates import GateAnswer
from tests.support.reviews import (
    CLEAR,
    ME,
    ONE_STEP,
    QUESTION,
    ROWS,
    THREE_STEPS,
    accept,
    begin,
    decisions,
    give,
    make_service,
)


class Crash(BaseException):
    """Nothing after it runs, as if the process had been killed."""


@pytest.fixture
def service(tmp_path):
    return make_service(tmp_path)


@pytest.fixture
async def session(service):
    return await accept(service, await begin(service, sql=ONE_STEP), until="sql")


def full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def approval(session):
    return GateAnswer(session.gate.id, ("approve",))


async def test_an_unfinished_append_is_set_aside(service, session):
    with (session.directory / LEDGER).open("ab") as ledger:
        ledger.write(b'{"v": 1, "seq": 99, "type": "sql_appr')
    assert (await service.read(session.id)).gate == session.gate
    assert (await accept(service, session)).status == "finalized"
    assert await service.verify(session.id) == []
    (aside,) = (session.directory / "set_aside").iterdir()
    assert aside.read_bytes().endswith(b"sql_appr")


async def test_half_of_a_cards_approvals_count_for_nothing(tmp_path):
    service = make_service(tmp_path, review={"route": "express"})
    card = await begin(service, sql=THREE_STEPS)
    before = shutil.copytree(card.directory, tmp_path / "before")
    await service.answer(card.id, approval(card), ME)
    lines = (card.directory / LEDGER).read_bytes().split(b"\n")
    shutil.rmtree(card.directory)
    shutil.copytree(before, card.directory)
    (card.directory / LEDGER).write_bytes(b"\n".join(lines[:-3]) + b"\n")
    assert decisions(await service.read(card.id)) == decisions(card)
    assert (await accept(service, card)).result.rows == ROWS


DAMAGE = {
    "line 6 was changed": lambda lines: [*lines[:5], lines[5].replace(b'"F', b'"G'), *lines[6:]],
    "line 3 does not follow": lambda lines: lines[:2] + lines[3:],
    "line 2 is not JSON": lambda lines: [lines[0], b"<<<<<<< HEAD", *lines[1:]],
    "cut short": lambda lines: [*lines[:-2], b""],
    "was cut short": lambda lines: [*lines[:-2], lines[-2][:-9]],
    "missing or empty": lambda lines: [],
}


@pytest.mark.parametrize("named", DAMAGE)
async def test_damage_is_named_and_makes_only_that_session_read_only(service, session, named):
    other, path = await begin(service, sql=ONE_STEP), session.directory / LEDGER
    damaged = b"\n".join(DAMAGE[named](path.read_bytes().split(b"\n")))
    path.write_bytes(damaged)
    assert named in (await service.verify(session.id))[0]
    with pytest.raises(InputError, match="damaged"):
        await service.answer(session.id, approval(session), ME)
    assert path.read_bytes() == damaged
    shutil.rmtree(service.workspace.paths.indexes)
    listed = {entry.id: entry.damaged for entry in await service.listing.find(Filter())}
    assert listed == {session.id: True, other.id: False}


async def test_an_edited_copy_of_the_sql_is_reported_kept_and_never_run(service, session):
    (session.directory / "sql_final.sql").write_text("SELECT 'tampered'")
    assert "sql_final.sql" in (await service.verify(session.id))[0]
    assert (await accept(service, session)).result.rows == ROWS
    (aside,) = (session.directory / "set_aside").iterdir()
    assert aside.read_text() == "SELECT 'tampered'"


async def test_an_edited_version_cannot_be_approved(service, session):
    session.files.path(session.state.proposals["draft"].document.file).write_text("SELECT 1")
    with pytest.raises(InputError, match=r"versions/\w+\.sql was changed"):
        await service.answer(session.id, approval(session), ME)


@pytest.mark.parametrize(
    ("owner", "step", "committed"),
    [
        (SessionIndex, "doubt", False),
        (Documents, "keep", False),
        (Ledger, "append", False),
        (Documents, "publish", True),
        (Outbox, "add", True),
        (SessionIndex, "put", True),
        (Ledger, "mark", True),
    ],
)
async def test_a_crash_at_each_write_loses_and_doubles_nothing(
    service, session, monkeypatch, owner, step, committed
):
    def crash(*_):
        raise Crash

    await service.listing.find(Filter())
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(owner, step, crash)
        await service.answer(session.id, approval(session), ME)
    restarted = SessionService(service.workspace)
    assert await restarted.listing.working() == [session.id] * committed
    done = await accept(service, await service.advance(session.id))
    assert decisions(done).count(("sql_approved", "F7")) == 1
    assert await restarted.verify(session.id) == []
    messages = restarted.repository.messages(done)
    assert [message.text for message in messages].count("Query approved") == 1
    (done.directory / "outbox.jsonl").unlink()
    assert restarted.repository.messages(done) == messages


async def test_a_full_disk_refuses_the_answer_and_leaves_the_ledger_whole(
    service, session, monkeypatch
):
    before = (session.directory / LEDGER).read_bytes()
    with monkeypatch.context() as patch, pytest.raises(OutsideError, match="No space"):
        patch.setattr(os, "fsync", full)
        await service.answer(session.id, approval(session), ME)
    assert (session.directory / LEDGER).read_bytes() == before
    assert (await accept(service, session)).status == "finalized"


async def test_a_disk_that_fills_after_the_commit_keeps_the_answer(service, session, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "add", full)
        await service.answer(session.id, approval(session), ME)
        assert (await service.read(session.id)).state.sql_approval
    done = await accept(service, await service.advance(session.id))
    texts = [message.text for message in service.repository.messages(done)]
    assert (texts.count("Query approved"), await service.verify(done.id)) == (1, [])


async def test_a_full_disk_leaves_no_half_of_a_new_session(service, monkeypatch):
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutsideError, match="No space"):
        await service.start(QUESTION, ME)
    assert list(service.workspace.paths.sessions.iterdir()) == []


async def test_a_holder_that_never_lets_go_is_named(service, session, monkeypatch):
    monkeypatch.setattr("bot.files.lock._WAIT_SECONDS", 0)
    with (
        service.repository.holding(session.id),
        pytest.raises(OutsideError, match="holding"),
    ):
        await SessionService(service.workspace).read(session.id)


def test_a_large_file_is_hashed_once_and_any_edit_is_still_seen(tmp_path, monkeypatch):
    content, hashed = b"a" * 200_000, []
    files, file = Documents(tmp_path), f"{content_hash(content)}.json"
    files.keep({file: content})
    path, written = files.path(file), files.path(file).stat()
    monkeypatch.setattr(documents, "_COARSEST_TICK_SECONDS", -1)
    monkeypatch.setattr(documents, "content_hash", lambda it: hashed.append(it) or content_hash(it))
    assert [files.fault(file, thorough=False) for _ in range(3)] == [None] * 3
    assert (len(hashed), files.fault(file), len(hashed)) == (1, None, 2)
    while path.stat().st_ctime_ns == written.st_ctime_ns:
        path.write_bytes(content.upper())
        os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert files.fault(file, thorough=False) == f"versions/{file} was changed"


async def test_of_many_answers_at_once_one_counts(service, session):
    async def attempt():
        try:
            return (
                await SessionService(service.workspace).answer(session.id, approval(session), ME)
            ).id
        except StaleAnswer as stale:
            return stale.earlier.actor

    outcomes = await asyncio.gather(*(attempt() for _ in range(6)))
    assert sorted(outcomes) == [ME.id] * 5 + [session.id]


async def test_the_same_origin_opens_one_session(service):
    starts = (service.start(QUESTION, ME, origin="C1 1.0") for _ in range(3))
    assert len({session.id for session in await asyncio.gather(*starts)}) == 1
    assert len(list(service.workspace.paths.sessions.iterdir())) == 1


async def test_stop_cancels_the_model_call_and_resume_redoes_it(service):
    never = asyncio.get_running_loop().create_future()
    service.services.model.queue(never, CLEAR)
    session = await service.start(QUESTION, ME)
    working = asyncio.create_task(service.advance(session.id))
    while not service.services.model.requests:
        await asyncio.sleep(0.01)
    await SessionService(service.workspace).stop(session.id, ME)
    assert ((await working).status, never.cancelled()) == ("closed", True)
    await service.resume(session.id, ME)
    assert (await service.advance(session.id)).gate.subject == "F1"


async def test_a_draft_that_comes_after_an_edit_is_dropped(service, session):
    late = asyncio.get_running_loop().create_future()
    service.services.model.queue(late)
    working = asyncio.create_task(give(service, session, control="freetext", text="Other"))
    while not service.services.model.requests:
        await asyncio.sleep(0.01)
    await service.edit_sql(session.id, THREE_STEPS, ME)
    if not late.done():
        late.set_result("SELECT COUNT(*) AS books FROM book")
    assert "priced" in (await working).sql


async def test_a_session_needs_only_its_directory(service, session, tmp_path):
    elsewhere = make_service(tmp_path, name="elsewhere")
    await elsewhere.listing.find(Filter())
    shutil.copytree(session.directory, elsewhere.workspace.paths.sessions / session.id)
    assert [entry.id for entry in await elsewhere.listing.find(Filter())] == [session.id]
    assert (await accept(elsewhere, await elsewhere.read(session.id))).result.rows == ROWS


async def test_a_garbled_index_is_built_again(service, session):
    (service.workspace.paths.indexes / "sessions-4.sqlite3").write_bytes(b"junk" * 1000)
    assert [entry.id for entry in await service.listing.find(Filter())] == [session.id]


async def test_any_text_comes_back_as_it_went_in(service):
    question = "no: «perché» \u2028 \u2029 {x} 'a' \"b\" \\ 😀\n- אבג"
    session = await service.read((await service.start(question, ME)).id)
    assert session.manifest.question == session.state.opening.question == question
    assert await service.verify(session.id) == []
