"""The Why? button, and questions that ask why."""

import pytest

from tests.support.drafts import draft
from tests.support.sales import NOW, REVENUE, in_dialect, sales_url
from tests.support.slack import with_sql

SQL = in_dialect(REVENUE, "sqlite")


@pytest.fixture
def answer(team, ada):
    async def answer(text, *replies, **keys):
        team.now, team.slack.timeout = NOW, 20
        await team.start(*replies, url=sales_url("sqlite"), review={"route": "quick"}, **keys)
        question, card = await team.ask(text=text)
        await ada.click(card, "choice:approve")
        result = await ada.sees(thread=question, action="export")
        await team.idle()
        return result

    return answer


def charts(slack):
    return [file for message in slack.messages for file in message.files]


async def test_the_button_explains_once_in_the_thread(team, ada, answer):
    result = await answer(with_sql(SQL, "Revenue in March"))
    assert team.said("Germany") == []
    await ada.click(result, "why", times=2)
    said = await ada.sees("By country, Germany", thread=result)
    await team.idle()
    assert said.content.startswith("Revenue fell") and len(charts(team.slack)) == 1


async def test_a_figure_without_a_period_has_no_button(answer):
    result = await answer(with_sql("SELECT SUM(amount) AS revenue FROM orders", "Revenue"))
    assert "why" not in result.actions


async def test_a_question_that_asks_why_is_explained_after_its_result(team, answer):
    result = await answer("Perché il fatturato è aumentato a marzo?", draft(sql=SQL), language="it")
    [said] = team.said("Non c’è stato un aumento.")
    assert said.ts > result.ts and "Germany" in said.content and len(charts(team.slack)) == 1
    assert "asks why a figure changed" in team.model.prompts[0]
