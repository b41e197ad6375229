"""Sessions that an earlier Thoth wrote must stay readable. Never write their fixtures again."""

import json
import shutil
import zipfile

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.reports.session_html import export
from bot.reports.statistics import overview
from bot.review.session_service import SessionService
from bot.store.index import Filter
from bot.store.ledger import LEDGER
from bot.store.manifest import MANIFEST
from bot.store.outbox import Outbox
from tests.support.data import ROOT
from tests.support.reviews import ME, ROWS, accept, make_service
from tests.support.workspaces import make_workspace

HALF, FINISHED = "session-v1.zip", "session-v1-finished.zip"


def unpacked(name, workspace):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / name) as archive:
        archive.extractall(workspace.paths.sessions)
        return workspace.paths.sessions / archive.namelist()[0].partition("/")[0]


@pytest.fixture
def service(tmp_path):
    return make_service(tmp_path)


async def test_a_half_finished_session_goes_on(service):
    session = await service.advance(unpacked(HALF, service.workspace).name)
    assert (session.gate.kind, await service.verify(session.id)) == ("cte_result", [])
    done = await accept(service, session)
    assert (done.status, done.result.rows) == ("finalized", ROWS)
    assert await service.verify(session.id) == []


async def test_a_finished_session_opens_whole_and_can_be_followed_up(service):
    session = await service.read(unpacked(FINISHED, service.workspace).name)
    repository = service.repository
    assert (session.status, await service.verify(session.id)) == ("finalized", [])
    assert (session.result.rows, session.state.sql_approval.actor) == (ROWS, ME.id)
    assert len(session.documents()) == 8
    assert b"Leave out books that have no price" in await export(service, session.id, ME)
    stored = repository.messages(session)
    (session.directory / "outbox.jsonl").unlink()
    assert [(m.key, m.kind) for m in repository.messages(session)] == [
        (m.key, m.kind) for m in stored
    ]
    inherited = (await service.start("Only crime", ME, follows=session.id)).state.opening.inherited
    assert (inherited.sql, inherited.meanings[0].label) == (session.sql, "The list price")


async def test_what_a_session_writes_carries_its_version(service):
    folder = unpacked(HALF, service.workspace)
    before = (folder / LEDGER).read_bytes()
    await accept(service, await service.advance(folder.name))
    assert (ledger := (folder / LEDGER).read_bytes()).startswith(before)
    assert {json.loads(line)["v"] for line in ledger[len(before) :].splitlines()} == {2}
    outbox = (folder / "outbox.jsonl").read_bytes().splitlines()
    assert {json.loads(line)["v"] for line in outbox} == {1}
    memories = list(service.workspace.paths.artifacts.glob("memory/*.yaml"))
    files = [folder / MANIFEST, *folder.glob("*.json")]
    assert {yaml.safe_load(path.read_bytes())["version"] for path in memories} == {2}
    assert {yaml.safe_load(path.read_bytes())["version"] for path in files} == {1}
    assert (folder / "ledger_head").read_text().startswith("1 ")


async def test_a_later_format_is_never_read_as_this_one(service):
    folder = unpacked(HALF, service.workspace)
    (folder / "outbox.jsonl").write_text('{"v": 2, "seq": 1, "messages": []}')
    assert Outbox(folder).read() == {}
    (folder / MANIFEST).write_text("version: 2\n")
    assert "needs a newer Thoth" in (await service.verify(folder.name))[0]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    workspace = make_workspace(tmp_path_factory.mktemp("junk"), "sqlite:///unused.db")
    return SessionService(workspace), unpacked(HALF, workspace), unpacked(FINISHED, workspace)


@settings(max_examples=10)
@given(
    name=st.sampled_from([LEDGER, MANIFEST, "ledger_head", "outbox.jsonl", "question.md"]),
    start=st.integers(0, 20_000),
    length=st.integers(0, 100),
    junk=st.binary(max_size=20),
)
@example(name=MANIFEST, start=0, length=0, junk=b"a: !!bool maybe\n")
@example(name="ledger_head", start=2, length=0, junk=b"9" * 5000)
@example(name="outbox.jsonl", start=0, length=0, junk=b'{"v": 1, "seq": 1e999}\n')
async def test_junk_in_one_session_is_reported_or_harmless(store, name, start, length, junk):
    sessions, folder, other = store
    before, path = await sessions.read(folder.name), folder / name
    sound = path.read_bytes()
    start %= len(sound)
    try:
        path.write_bytes(sound[:start] + junk + sound[start + length :])
        shutil.rmtree(sessions.workspace.paths.indexes, ignore_errors=True)
        listed = {
            entry.id: entry.damaged for entry in await sessions.listing.find(Filter(archived=None))
        }
        after = await sessions.read(folder.name)
        assert listed == {folder.name: bool(after.damage), other.name: False}
        if after.damage:
            assert after.gate is None and await sessions.verify(folder.name) == [after.damage]
        else:
            assert (after.records, after.card) == (before.records, before.card)
    finally:
        shutil.rmtree(folder)
        unpacked(HALF, sessions.workspace)


async def test_a_session_that_cannot_be_opened_hides_no_other_and_comes_back(service):
    blocked, other = unpacked(HALF, service.workspace), unpacked(FINISHED, service.workspace)
    ledger, aside = blocked / LEDGER, blocked / "aside"

    def block():
        ledger.rename(aside)
        ledger.mkdir()

    block()
    assert [entry.id for entry in await service.listing.find(Filter())] == [other.name]
    ledger.rmdir()
    aside.rename(ledger)
    assert len(await service.listing.find(Filter())) == 2
    block()
    report = await overview(service, None)
    assert (report.asked, report.damaged) == (1, (blocked.name,))
