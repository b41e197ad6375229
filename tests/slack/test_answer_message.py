"""An answer is said once, to the asker, in words."""

from datetime import UTC, datetime

from tests.support.drafts import draft
from tests.support.orders import Shop
from tests.support.reviews import give

BY_DAY = "SELECT placed AS day, SUM(net_revenue) AS revenue FROM orders GROUP BY 1 ORDER BY 1"


async def answered(team, ada, question, reply):
    team.now = datetime(2026, 2, 10, tzinfo=UTC)
    url = f"sqlite:///{Shop(team.home).home}/shop.sqlite"
    await team.start(reply, url=url, review={"route": "quick"})
    question, card = await team.ask(text=question)
    await ada.click(card, "choice:approve")
    result = await ada.sees("Ran on", thread=question)
    await team.idle()
    return result


async def test_a_single_figure_is_one_sentence_to_the_asker(team, ada, slack):
    result = await answered(team, ada, Shop.QUESTION, draft())
    assert [message.ts for message in team.said("€30")] == [result.ts]
    assert "Revenue in January 2026 was €30." in result.content
    assert result.blocks[0]["elements"][0]["elements"][0] == {"type": "user", "user_id": ada.id}
    assert not any(block["type"] == "table" for block in result.blocks)
    assert not any(message.files for message in slack.messages)


async def test_files_are_named_in_words_and_the_csv_is_exact(team, ada, slack):
    result = await answered(team, ada, "What was our daily revenue?", draft(sql=BY_DAY))
    assert "Day | Revenue\n3 Dec 2025 | €2" in result.content
    chart, csv = (file for message in slack.messages for file in message.files)
    assert (chart.name, csv.name) == ("revenue-by-day.png", "daily-revenue.csv")
    assert team.session.csv.read_text("utf-8-sig").splitlines()[:2] == [
        "day,revenue",
        "2025-12-03,2",
    ]


async def test_a_total_of_nothing_says_where_the_data_starts(tmp_path):
    shop = Shop(tmp_path)
    session = await shop.ask(sql=Shop.SQL.replace("2026", "2019"))
    said = "No orders in January 2019; the data starts on 3 December 2025."
    assert said in [session.card.lead, *(getattr(part, "text", "") for part in session.card.parts)]
    result = (await give(shop.service, session, "approve")).result
    assert (result.sentence, result.reach, result.needs_table) == (said, None, False)


async def test_a_repeat_keeps_the_labels_and_names_its_own_period(tmp_path):
    shop = Shop(tmp_path)
    shop.model.queue(draft())
    await shop.settle()
    shop.now = datetime(2026, 3, 10, tzinfo=UTC)
    session = await give(shop.service, await shop.ask(), "approve")
    assert session.result.sentence == "Revenue in February 2026 was €7."
