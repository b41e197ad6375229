import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.handlers.edit_sql import pieces
from bot.slack.inbound.message_text import decode, split_sql, straighten
from bot.slack.render.text import length
from tests.support.slack import with_sql

LONG = "SELECT title FROM book WHERE id IN ({})".format(", ".join(map(str, range(1, 900))))


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("a &lt; 1 &amp;&amp; b &gt;= '&amp;lt;'", "a < 1 && b >= '&lt;'"),
        ("SELECT <http://o.id|o.id>, <http://c.name|c.name>", "SELECT o.id, c.name"),
        ("m = '<mailto:a@b.co|a@b.co>' OR u = '<https://b.co/?a&amp;b>'", None),
        ("n = ‘O’Brien’ AND “Total” = ‘x'", "n = 'O’Brien' AND \"Total\" = 'x'"),
        (
            "n = 'it’s “so”\u00a0' -- don’t\nAND\u00a01\u200b",
            "n = 'it’s “so”\u00a0' -- don’t\nAND 1",
        ),
    ],
)
def test_sql_comes_back_as_it_was_typed(sent, meant):
    assert straighten(decode(sent)) == (meant or "m = 'a@b.co' OR u = 'https://b.co/?a&b'")


def test_a_code_block_is_the_questions_sql():
    assert split_sql("Right?\n```sql\nSELECT `a` FROM t```") == ("Right?", "SELECT `a` FROM t")
    assert split_sql("What is `a`?") == ("What is `a`?", None)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["a", " ", "\n", "'", "--", "😀", "x" * 900, "y z " * 400])))
def test_the_boxes_hold_all_of_a_statement(bits):
    sql = "".join(bits).strip()
    boxes = pieces(sql)
    assert "".join(text + joint for text, joint in boxes) == sql + "\n"
    assert all(length(text) <= 3000 for text, _ in boxes)


async def test_pasted_sql_is_reviewed(team):
    await team.start()
    await team.ask(text="```SELECT title FROM book WHERE price < 15 AND title <> ‘Fog’```")
    assert "price < 15" in team.session.sql
    assert "'Fog'" in team.session.sql


async def test_sql_longer_than_a_box_is_edited_in_parts(team, ada):
    await team.start()
    _, card = await team.ask(text=with_sql(LONG))
    before = team.session.sql
    await ada.click(card, "edit_sql")
    first, *others = (await ada.modal()).controls
    assert len(others) >= 2
    edited = first.element["initial_value"].replace("title", "price") + " -- cheaper"
    await ada.submit({"text": edited, others[-1].block_id: "ORDER BY price"})
    await team.next_card(card)
    assert team.session.sql.split() == f"{before.replace('title', 'price')} ORDER BY price".split()


async def test_refused_or_outdated_sql_keeps_the_form_open(team, ada, bob):
    await team.start(slack={"reviewers": [bob.id]}, timeouts={"ack": 2.5})
    _, card = await team.review()
    for person in (ada, bob):
        await person.click(card, "edit_sql")
    await ada.submit({"text": "SELECT titel FROM book"})
    assert "titel" in ada.modals[-1].errors["text"]
    await bob.submit({"text": "SELECT title FROM book"})
    await team.next_card(card)
    await ada.submit({"text": "SELECT price FROM book"})
    assert "changed meanwhile" in ada.modals[-1].errors["text"]
    assert len(team.recorded("sql_edited")) == 1


async def test_sql_refused_after_the_form_closed_is_handed_back(team, slack, ada):
    await team.start(timeouts={"ack": 0.05, "directory": 0})
    _, card = await team.review()
    await ada.click(card, "edit_sql")
    await ada.modal()
    slack.fail("users.info", "slow", seconds=0.3)
    await ada.submit({"text": "SELECT titel FROM book"})
    assert ada.modals == []
    await ada.sees("SELECT titel FROM book", ephemeral=True)


async def test_sql_in_a_reply_is_offered_as_an_edit(team, ada):
    await team.start()
    question, card = await team.review()
    await ada.reply(question, "Rather ```SELECT title FROM book WHERE price > 9```")
    await ada.click(await ada.sees(action="reply_sql"), "reply_sql")
    await team.next_card(card)
    assert "price > 9" in team.session.sql
