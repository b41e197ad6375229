"""Commands that cannot be undone ask a person first, and settings keep direct messages working."""

from unittest.mock import patch

import pytest

from tests.support import terminal
from tests.support.reviews import bookshop
from tests.support.terminal import tht
from tests.support.workspaces import write_workspace


class Keyboard(terminal.io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def home(tmp_path, monkeypatch):
    write_workspace(tmp_path, bookshop(tmp_path), name="books")
    monkeypatch.setenv("THT_HOME", str(tmp_path))
    monkeypatch.setenv("THT_MODEL", "none")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "session retract s0123456789",
        "session keep s0123456789",
        "memory retire m01",
        "schedule remove r01",
        "schedule resume r01 --dates fixed",
    ],
)
def test_a_person_is_asked_and_a_script_is_not(home, command):
    with patch.object(terminal.io, "TextIOWrapper", Keyboard):
        refused = tht(*command.split(), stdin="n\n")
        unasked = [tht(*command.split(), flag) for flag in ("--yes", "--json")]
    assert "cannot be undone" in refused.err and "Nothing was changed" in refused.err
    for ran in (*unasked, tht(*command.split())):
        assert "cannot be undone" not in ran.err


def test_the_default_workspace_cannot_be_cleared_while_there_are_several(home):
    write_workspace(home, f"sqlite:///{next(home.rglob('*.sqlite'))}", name="other")
    assert tht("settings", "--workspace", "books").code == 0
    assert "direct messages would stop working" in tht("settings", "--workspace", "").err
    assert tht("settings", "--json").json["workspace"] == "books"
