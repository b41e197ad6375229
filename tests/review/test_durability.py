import asyncio
import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.errors import InputError, OutsideError
from bot.review.actions import SessionActions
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
    make_engine,
)


class Crash(BaseException):
    """Nothing after it runs, as if the process had been killed."""


@pytest.fixture
def engine(tmp_path):
    return make_engine(tmp_path)


@pytest.fixture
async def session(engine):
    return await accept(engine, await begin(engine, sql=ONE_STEP), until="sql")


def full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def approval(session):
    return GateAnswer(session.gate.id, ("approve",))


async def test_an_unfinished_append_is_set_aside(engine, session):
    with (session.directory / LEDGER).open("ab") as ledger:
        ledger.write(b'{"v": 1, "seq": 99, "type": "sql_appr')
    assert (await engine.read(session.id)).gate == session.gate
    assert (await accept(engine, session)).status == "finalized"
    assert engine.sessions.verify(session.id) == []
    (aside,) = (session.directory / "set_aside").iterdir()
    assert aside.read_bytes().endswith(b"sql_appr")


async def test_half_of_a_cards_approvals_count_for_nothing(tmp_path):
    engine = make_engine(tmp_path, review={"route": "express"})
    card = await begin(engine, sql=THREE_STEPS)
    before = shutil.copytree(card.directory, tmp_path / "before")
    engine.sessions.answer(card.id, approval(card), ME)
    lines = (card.directory / LEDGER).read_bytes().split(b"\n")
    shutil.rmtree(card.directory)
    shutil.copytree(before, card.directory)
    (card.directory / LEDGER).write_bytes(b"\n".join(lines[:-3]) + b"\n")
    assert decisions(await engine.read(card.id)) == decisions(card)
    assert (await accept(engine, card)).result.rows == ROWS


DAMAGE = {
    "line 6 was changed": lambda lines: [*lines[:5], lines[5].replace(b'"F', b'"G'), *lines[6:]],
    "line 3 does not follow": lambda lines: lines[:2] + lines[3:],
    "line 2 is not JSON": lambda lines: [lines[0], b"<<<<<<< HEAD", *lines[1:]],
    "cut short": lambda lines: [*lines[:-2], b""],
    "was cut short": lambda lines: [*lines[:-2], lines[-2][:-9]],
    "missing or empty": lambda lines: [],
}


@pytest.mark.parametrize("named", DAMAGE)
async def test_damage_is_named_and_makes_only_that_session_read_only(engine, session, named):
    other, path = await begin(engine, sql=ONE_STEP), session.directory / LEDGER
    damaged = b"\n".join(DAMAGE[named](path.read_bytes().split(b"\n")))
    path.write_bytes(damaged)
    assert named in engine.sessions.verify(session.id)[0]
    with pytest.raises(InputError, match="damaged"):
        engine.sessions.answer(session.id, approval(session), ME)
    assert path.read_bytes() == damaged
    shutil.rmtree(engine.workspace.paths.indexes)
    listed = {entry.id: entry.damaged for entry in engine.sessions.listing.find(Filter())}
    assert listed == {session.id: True, other.id: False}


async def test_an_edited_copy_of_the_sql_is_reported_kept_and_never_run(engine, session):
    (session.directory / "sql_final.sql").write_text("SELECT 'tampered'")
    assert "sql_final.sql" in engine.sessions.verify(session.id)[0]
    assert (await accept(engine, session)).result.rows == ROWS
    (aside,) = (session.directory / "set_aside").iterdir()
    assert aside.read_text() == "SELECT 'tampered'"


async def test_an_edited_version_cannot_be_approved(engine, session):
    session.files.path(session.state.proposals["draft"].document.file).write_text("SELECT 1")
    with pytest.raises(InputError, match=r"versions/\w+\.sql was changed"):
        engine.sessions.answer(session.id, approval(session), ME)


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
    engine, session, monkeypatch, owner, step, committed
):
    def crash(*_):
        raise Crash

    engine.sessions.listing.find(Filter())
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(owner, step, crash)
        engine.sessions.answer(session.id, approval(session), ME)
    restarted = SessionActions(engine.workspace)
    assert restarted.listing.working() == [session.id] * committed
    done = await accept(engine, await engine.advance(session.id))
    assert decisions(done).count(("sql_approved", "F7")) == 1
    assert restarted.verify(session.id) == []
    messages = restarted.repository.messages(done)
    assert [message.text for message in messages].count("Query approved") == 1
    (done.directory / "outbox.jsonl").unlink()
    assert restarted.repository.messages(done) == messages


async def test_a_full_disk_refuses_the_answer_and_leaves_the_ledger_whole(
    engine, session, monkeypatch
):
    before = (session.directory / LEDGER).read_bytes()
    with monkeypatch.context() as patch, pytest.raises(OutsideError, match="No space"):
        patch.setattr(os, "fsync", full)
        engine.sessions.answer(session.id, approval(session), ME)
    assert (session.directory / LEDGER).read_bytes() == before
    assert (await accept(engine, session)).status == "finalized"


async def test_a_disk_that_fills_after_the_commit_keeps_the_answer(engine, session, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "add", full)
        engine.sessions.answer(session.id, approval(session), ME)
        assert engine.sessions.read(session.id).state.sql_approval
    done = await accept(engine, await engine.advance(session.id))
    texts = [message.text for message in engine.sessions.repository.messages(done)]
    assert (texts.count("Query approved"), engine.sessions.verify(done.id)) == (1, [])


async def test_a_full_disk_leaves_no_half_of_a_new_session(engine, monkeypatch):
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutsideError, match="No space"):
        await engine.start(QUESTION, ME)
    assert list(engine.workspace.paths.sessions.iterdir()) == []


async def test_a_holder_that_never_lets_go_is_named(engine, session, monkeypatch):
    monkeypatch.setattr("bot.files.lock._WAIT_SECONDS", 0)
    with (
        engine.sessions.repository.holding(session.id),
        pytest.raises(OutsideError, match="holding"),
    ):
        SessionActions(engine.workspace).read(session.id)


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


async def test_of_many_answers_at_once_one_counts(engine, session):
    def attempt(_):
        try:
            return SessionActions(engine.workspace).answer(session.id, approval(session), ME).id
        except StaleAnswer as stale:
            return stale.earlier.actor

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(attempt, range(6))) == [ME.id] * 5 + [session.id]


async def test_the_same_origin_opens_one_session(engine):
    starts = (engine.start(QUESTION, ME, origin="C1 1.0") for _ in range(3))
    assert len({session.id for session in await asyncio.gather(*starts)}) == 1
    assert len(list(engine.workspace.paths.sessions.iterdir())) == 1


async def test_stop_cancels_the_model_call_and_resume_redoes_it(engine):
    never = asyncio.get_running_loop().create_future()
    engine.services.model.queue(never, CLEAR)
    session = await engine.start(QUESTION, ME)
    working = asyncio.create_task(engine.advance(session.id))
    while not engine.services.model.requests:
        await asyncio.sleep(0.01)
    SessionActions(engine.workspace).stop(session.id, ME)
    assert ((await working).status, never.cancelled()) == ("closed", True)
    engine.sessions.resume(session.id, ME)
    assert (await engine.advance(session.id)).gate.subject == "F1"


async def test_a_draft_that_comes_after_an_edit_is_dropped(engine, session):
    late = asyncio.get_running_loop().create_future()
    engine.services.model.queue(late)
    working = asyncio.create_task(give(engine, session, control="freetext", text="Other"))
    while not engine.services.model.requests:
        await asyncio.sleep(0.01)
    await engine.edit_sql(session.id, THREE_STEPS, ME)
    if not late.done():
        late.set_result("SELECT COUNT(*) AS books FROM book")
    assert "priced" in (await working).sql


async def test_a_session_needs_only_its_directory(engine, session, tmp_path):
    elsewhere = make_engine(tmp_path, name="elsewhere")
    elsewhere.sessions.listing.find(Filter())
    shutil.copytree(session.directory, elsewhere.workspace.paths.sessions / session.id)
    assert [entry.id for entry in elsewhere.sessions.listing.find(Filter())] == [session.id]
    assert (await accept(elsewhere, await elsewhere.read(session.id))).result.rows == ROWS


async def test_a_garbled_index_is_built_again(engine, session):
    (engine.workspace.paths.indexes / "sessions-2.sqlite3").write_bytes(b"junk" * 1000)
    assert [entry.id for entry in engine.sessions.listing.find(Filter())] == [session.id]


async def test_any_text_comes_back_as_it_went_in(engine):
    question = "no: «perché» \u2028 \u2029 {x} 'a' \"b\" \\ 😀\n- אבג"
    session = await engine.read((await engine.start(question, ME)).id)
    assert session.manifest.question == session.state.opening.question == question
    assert engine.sessions.verify(session.id) == []
