import pytest

from bot.sandbox.server import Sandbox
from tests.support.bot_process import scripted, survive
from tests.support.model_server import ModelServer
from tests.support.slack import manifest


@pytest.mark.kills
async def test_a_killed_bot_loses_and_doubles_nothing(tmp_path):
    with ModelServer(rule=scripted) as model:
        async with Sandbox(manifest()) as slack:
            lives = [2, 0.3, 60, 90, 1.0, 120]
            crowd, faults = await survive(slack, tmp_path, slack.environ | model.environ, lives)
    assert crowd.answered
    assert faults == []
    log = (tmp_path / "bot.log").read_text()
    assert "session_opened" in log
    assert not any(private in log for private in (slack.bot_token, "genre", "Poetry"))
