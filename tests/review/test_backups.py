"""Sessions in a folder that cannot be written, and with a bookmark that was only half written."""

import shutil
import tempfile
from pathlib import Path

import pytest

from bot.errors import OutsideError
from bot.review.session_service import SessionService
from bot.store.ledger import LEDGER
from tests.review.test_formats import FINISHED, HALF, unpacked
from tests.support.reviews import ME
from tests.support.terminal import tht
from tests.support.unprivileged import without_privileges
from tests.support.workspaces import make_workspace


@pytest.fixture
def home():
    """Not under `tmp_path`, which other users cannot enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder) / "backup"


@pytest.fixture
def workspace(home):
    home.mkdir()
    return make_workspace(home, "sqlite:///unused.db")


def freeze(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_mode) for path in folder.rglob("*")}


def test_a_read_only_backup_is_read_and_not_written(home, workspace, tmp_path, monkeypatch):
    done, half = unpacked(FINISHED, workspace), unpacked(HALF, workspace)
    # As when the snapshot was taken between an append and what follows it.
    (half / "ledger_head").write_bytes(b"")
    (half / "question.md").unlink()
    shutil.copytree(home, tmp_path / "copy")
    monkeypatch.setenv("THT_CACHE", str(tmp_path / "cache"))
    freeze(home)
    before = snapshot(home)
    commands = [
        ["session", "verify", done.name],
        ["session", "verify", half.name],
        ["session", "show", done.name, "--json"],
        ["session", "export", done.name, "-o", "-"],
        ["session", "list", "--json"],
        ["decision", "list", "--session", done.name, "--json"],
        ["report", "--days", "0", "--json"],
        ["session", "stop", half.name],
    ]
    dropped = without_privileges(commands, rehearse_in=tmp_path / "copy", run_in=home)
    monkeypatch.setenv("THT_HOME", str(home))
    for *read, stopped in (dropped, [tht(*command) for command in commands]):
        assert [(ran.code, ran.err) for ran in read] == [(0, "")] * len(read)
        _, _, shown, page, listed, decisions, report = read
        assert shown.json["status"] == "finalized" and shown.json["result"]["rows"]
        assert "Leave out books that have no price" in page.out
        assert {entry["id"] for entry in listed.json} == {done.name, half.name}
        assert "sql_approved" in {decision["type"] for decision in decisions.json}
        assert (report.json["asked"], report.json["damaged"]) == (2, [])
        assert stopped.code == 1 and "Read-only" in stopped.err
    assert snapshot(home) == before


async def test_damage_is_found_in_a_read_only_backup(home, workspace):
    folder = unpacked(FINISHED, workspace)
    (folder / "sql_final.sql").write_text("SELECT 1")
    freeze(home)
    faults = await SessionService(workspace).verify(folder.name)
    assert "sql_final.sql is not the version" in faults[0]


async def test_a_session_that_cannot_be_locked_is_not_changed(workspace):
    folder = unpacked(HALF, workspace)
    folder.chmod(0o555)
    before, sessions = snapshot(folder), SessionService(workspace)
    for change in (sessions.stop, lambda id, actor: sessions.set_name(id, "Other", actor)):
        with pytest.raises(OutsideError, match="Read-only"):
            await change(folder.name, ME)
    assert snapshot(folder) == before


@pytest.mark.parametrize("kept", [0, 1, 3, 5, 6, 30, 68])
@pytest.mark.parametrize("rest", [b"", b"\0" * 40])
async def test_a_half_written_head_locks_only_a_ledger_that_was_cut(workspace, kept, rest):
    folder, sessions = unpacked(HALF, workspace), SessionService(workspace)
    head, ledger = folder / "ledger_head", folder / LEDGER
    whole, lines = head.read_bytes(), ledger.read_bytes().splitlines(keepends=True)
    head.write_bytes(whole[:kept] + rest)
    ledger.write_bytes(b"".join(lines[:-1]))
    assert "was cut short" in (await sessions.verify(folder.name))[0]
    ledger.write_bytes(b"".join(lines))
    assert await sessions.verify(folder.name) == []
    assert head.read_bytes() == whole
    assert (await sessions.stop(folder.name, ME)).status == "closed"
