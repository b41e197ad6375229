import logging

import pytest

from tests.support.slack import running_team


@pytest.fixture
async def team(tmp_path, caplog):
    async with running_team(tmp_path) as running:
        yield running
    crashes = [r for r in caplog.get_records("call") if r.exc_info and r.name.startswith("bot.")]
    assert [logging.Formatter().format(record) for record in crashes] == []


@pytest.fixture
def slack(team):
    return team.slack


@pytest.fixture
def ada(team):
    return team.ada


@pytest.fixture
def bob(team):
    return team.bob


@pytest.fixture
def cy(team):
    return team.cy
