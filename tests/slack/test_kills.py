import pytest

from tests.support.kills import busy, rigged


@pytest.mark.kills
async def test_a_killed_bot_loses_and_doubles_nothing(tmp_path):
    async with rigged(tmp_path) as rig:
        assert await rig.kill_at(("fsync review_decisions.jsonl", 1))
        assert await rig.kill_at(("open outbox.jsonl", 4))
        assert await rig.kill_at(("rename slack_thread.json", 3))
        async with busy(rig.crowd):
            await rig.kill_after(0.3, recovering=0.05)
            await rig.kill_after(1)
    assert rig.crowd.finished >= 6  # one for each write, and the three that were under way
    log = (tmp_path / "bot.log").read_text()
    assert "session_opened" in log
    assert not any(private in log for private in (rig.slack.bot_token, "genre", "Poetry"))
