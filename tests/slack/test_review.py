import pytest

from tests.support.reviews import CLEAR, THREE_STEPS, decisions
from tests.support.slack import EXPRESS


async def finish(team, card):
    """Take every recommendation, and count the clicks."""
    clicks = 1
    while "choice:skip" not in card.actions:
        card, clicks = await team.click(card, "choice:approve"), clicks + 1
    await team.ada.click(card, "choice:skip")
    await team.ada.sees("Finished. The answer", thread=card)
    return clicks


async def test_express_takes_three_clicks_and_records_what_full_does(team, slack):
    quick = slack.add_channel("quick")
    team.workspace("fast", review=EXPRESS, slack={"channels": [quick.id]})
    await team.start(CLEAR, THREE_STEPS, CLEAR, THREE_STEPS, slack={"channels": [team.channel.id]})
    assert await finish(team, (await team.ask())[1]) == 12
    assert await finish(team, (await team.ask(channel=quick))[1]) == 3
    full, express = team.sessions()
    assert full.status == express.status == "finalized"
    assert decisions(express) == decisions(full)


@pytest.mark.parametrize("http", [False, True], ids=["socket", "http"])
async def test_a_mention_leads_to_a_result_with_its_csv(team, ada, http):
    await team.start(review=EXPRESS, http=http)
    question, card = await team.to_result()
    result = await ada.sees("Crime | 30", thread=question)
    assert "Approved by Ada Byron" in result.content
    [csv] = (await ada.sees(thread=question, file=".csv")).files
    assert csv.content.decode("utf-8-sig").split() == ["genre,total", "Crime,30", "Poetry,7"]
    await team.idle()
    assert team.live_gates(question) == [card]
    assert [m.content for m in team.said(" approved")] == [
        "✅ Meaning approved · <@U0ADA>",
        "✅ Query approved · <@U0ADA>",
    ]
    assert not any(message.notifies for message in ada.messages(thread=question)[1:])
