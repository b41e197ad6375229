"""A small model is asked twice, and the reviewer hears of it when the results differ."""

import pytest

from bot.model.types import ModelError, UnusableReply
from tests.support.club import drafted, open_club, rows, warnings
from tests.support.reviews import accept, give

QUESTION = "Show the names of players over 25."
BY_AGE = "SELECT name FROM player WHERE age > 25"
BY_BUDGET = "SELECT player.name FROM player JOIN team ON team.id = team_id WHERE budget > 25"
BROKEN, FLAWED = "SELECT nothing FROM nowhere", "SELECT name FROM player"


@pytest.fixture
async def club(tmp_path, request):
    service = open_club(tmp_path, **getattr(request, "param", {}))
    yield service
    await service.close()


async def test_a_different_result_is_a_warning_up_to_the_end(club):
    session = await drafted(club, QUESTION, BY_AGE, BY_BUDGET)
    [warning] = warnings(session)
    assert "two queries with different results" in warning and "budget" in warning
    assert await rows(club, session.sql) == [("Bo",), ("Ann",)]
    first, second = club.services.model.requests
    assert (first.turns, first.temperature) == (second.turns, 0) and second.temperature > 0
    assert warnings(await accept(club, session, until="datamart")) == [warning]


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        (f"{BY_AGE} ORDER BY age", f"{BY_AGE} ORDER BY age DESC", "The other: "),
        (f"{BY_AGE} AND salary > age / 4.0", BY_AGE, "The other lacks this: Only where sal"),
    ],
)
async def test_the_warning_says_how_they_differ(club, first, second, said):
    [warning] = warnings(await drafted(club, QUESTION, first, second))
    assert said in warning


async def test_one_tap_takes_the_other_query(club):
    session = await give(club, await drafted(club, QUESTION, BY_AGE, BY_BUDGET), "fix1")
    assert (len(await rows(club, session.sql)), warnings(session)) == (4, [])


async def test_one_agreeing_draft_confirms_it(club):
    same_rows = "SELECT name AS who FROM player WHERE age >= 26 ORDER BY age DESC"
    for further in ([BY_AGE], [same_rows], [BROKEN, BY_AGE], [FLAWED, same_rows]):
        session = await drafted(club, QUESTION, BY_AGE, *further)
        assert (await rows(club, session.sql), session.findings) == ([("Bo",), ("Ann",)], ())
        assert not club.services.model.replies


async def test_unsound_drafts_leave_it_unconfirmed_and_are_not_offered(club):
    for further in ([BROKEN, FLAWED], [UnusableReply("cut off"), BROKEN]):
        [finding] = (await drafted(club, QUESTION, BY_AGE, *further)).findings
        assert (finding.severity, finding.fix_sql) == ("warning", None)


async def test_an_outage_costs_only_the_comparison_and_is_noted(club):
    [finding] = (await drafted(club, QUESTION, BY_AGE, ModelError("It is down."))).findings
    assert (finding.severity, finding.message) == ("note", "No second draft was compared.")


async def test_whoever_rejects_a_draft_waits_for_only_one_more(club):
    session = await drafted(club, QUESTION, BY_BUDGET, BY_BUDGET)
    club.services.model.queue(BY_AGE)
    assert (await give(club, session, "reject")).findings == ()


@pytest.mark.parametrize(
    "club", [{"second_draft": False}, {"database": {"preview": "after_approval"}}], indirect=True
)
async def test_there_is_none_where_it_is_off_or_could_not_run(club):
    await drafted(club, QUESTION, BY_AGE)
    assert len(club.services.model.requests) == 1
