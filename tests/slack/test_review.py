import asyncio

import pytest

from bot.model.types import ModelError
from bot.review.service import ReviewService
from bot.sandbox.markup import mentioned_in_blocks
from tests.support.models import ScriptedModel
from tests.support.reviews import CLEAR, ONE_STEP, QUESTION, THREE_STEPS, begin, decisions, give
from tests.support.slack import EXPRESS, RESTATED, Thinking, with_sql

CHROME = ["Go back", "Exit", "Other — specify"]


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
        "✅ Query approved",
    ]
    assert [m.ts for m in ada.messages(thread=question)[1:] if m.notifies] == [result.ts]


async def test_a_direct_message_and_the_command_each_open_a_thread(team, slack, ada):
    await team.start(CLEAR, CLEAR)
    direct = await ada.dm(QUESTION)
    await ada.sees(thread=direct, action="choice:approve")
    await ada.command(team.channel, f"/thoth {QUESTION} <&>")
    card = await ada.sees(channel=team.channel, action="choice:approve")
    root = ada.messages(thread=card)[0]
    assert root.content == f"<@U0ADA> asked:\n{QUESTION} <&>"
    threads = [(s.manifest.thread.ts, s.manifest.thread.private) for s in team.sessions()]
    assert threads == [(direct.ts, True), (root.ts, False)]


async def test_a_click_costs_one_edit_and_one_post(team, slack):
    await team.start(timeouts={"status_delay": 60})
    _, card = await team.review()
    before = len(slack.calls())
    await team.click(card, "choice:approve")
    await slack.settled()
    methods = sorted(c.method for c in slack.calls()[before:])
    assert methods[:2] == ["chat.postMessage", "chat.update"]
    # Who can read the channel is asked once for each, at most.
    assert set(methods[2:]) == {"conversations.info", "conversations.members"}
    assert len(methods) <= 6


async def test_a_correction_shows_what_changed_and_approves_nothing(team, ada):
    await team.start(CLEAR, {"question": "What do the crime books cost in all?"}, review=EXPRESS)
    _, card = await team.ask()
    await ada.click(card, "freetext")
    assert [(c.block_id, c.action_id) for c in (await ada.modal()).controls] == [("text", "text")]
    await ada.submit({"text": "Only crime"})
    again = await team.next_card(card)
    assert f"Was: {QUESTION}\nNow: What do the crime books cost in all?" in again.content
    assert "Now: Only crime" in again.content
    await ada.sees("Correction: Only crime · <@U0ADA>")
    assert team.recorded("phase_approved") == []


async def test_a_rejection_takes_an_optional_reason(team, ada):
    await team.start(CLEAR, {"question": "What is each genre's total price?"}, review=EXPRESS)
    _, card = await team.ask()
    await ada.click(card, "choice:reject")
    assert team.recorded("proposal_rejected") == []
    await ada.submit()
    assert "each genre's total price" in (await team.next_card(card)).content
    assert [record.detail for record in team.recorded("proposal_rejected")] == [None]


async def test_go_back_exit_and_resume(team, ada):
    await team.start()
    question, card = await team.review()
    picker = await team.click(await team.click(card, "choice:approve"), "back")
    reopened = await team.click(picker, "choice:F4")
    assert reopened.content.startswith("Is this the right data to use?")
    await ada.click(reopened, "exit")
    paused = await ada.sees(thread=question, action="resume")
    await team.idle()
    assert (team.session.status, team.live_gates(question)) == ("closed", [])
    resumed = await team.click(paused, "resume")
    await team.idle()
    assert team.live_gates(question) == [resumed]
    assert team.slack.latest(paused).actions == []


async def test_the_status_shows_the_output_and_stop_cancels_the_model(team, ada):
    thinking = Thinking()
    await team.start(thinking, CLEAR)
    question = await ada.mention(team.channel, QUESTION)
    await thinking.begun.wait()
    team.model.requests[0].on_text("\n".join(f"line {n}" for n in range(1, 9)))
    status = await ada.sees("line 8", thread=question, action="stop")
    assert status.content.startswith("🟠⚪⚪⚪⚪⚪⚪⚪\nWriting the query…")
    assert "Now at 1 of 8: What the words mean." in status.content
    assert ("line 4" in status.content, "line 3" in status.content) == (True, False)
    await ada.click(status, "output")
    await ada.modal("line 1")
    await ada.click(status, "stop")
    await asyncio.wait_for(thinking.cancelled.wait(), 10)
    await team.click(await ada.sees(thread=question, action="resume"), "resume")
    await team.idle()
    assert [message.ts for message in team.said("⚪⚪")] == [status.ts]
    assert team.slack.latest(status).actions == []


async def test_a_talkative_model_causes_few_status_edits(team, slack, ada):
    thinking = Thinking()
    await team.start(thinking, timeouts={"status_gap": 60})
    await ada.mention(team.channel, QUESTION)
    await thinking.begun.wait()
    for count in range(50):
        team.model.requests[0].on_text("word " * count)
        await asyncio.sleep(0.005)
    assert len(slack.calls("chat.update")) <= 1


async def test_a_failure_turns_a_dot_red_and_offers_retry(team, ada):
    await team.start(ModelError("The model is down."), CLEAR)
    question, card = await team.ask()
    assert "The model is down." in card.content
    assert {"choice:retry", "back", "exit", "freetext"} <= set(card.actions)
    await ada.sees("🔴⚪", thread=question)
    assert "choice:approve" in (await team.click(card, "choice:retry")).actions


async def test_a_ranking_gets_a_chart_and_its_sql_is_a_tap_away(team, ada):
    await team.start(review=EXPRESS)
    question, card = await team.ask(text=with_sql("SELECT title, price FROM book ORDER BY 2 DESC"))
    assert "SELECT" not in card.content
    await ada.click(card, "details")
    await ada.modal("SELECT")
    last = await team.click(card, "choice:approve")
    shared = await ada.sees(thread=question, file=".csv")
    assert [file.image_type for file in shared.files] == ["image/png", None]
    await ada.click(last, "edit_sql")
    await ada.submit({"text": "SELECT name FROM genre"})
    await ada.click(await ada.sees(action="result_sql"), "result_sql")
    await ada.modal("FROM book")


async def test_a_cut_result_says_so(team, ada):
    await team.start(review=EXPRESS, database={"max_rows": 1, "max_export_rows": 2})
    _, card = await team.ask(text=with_sql("SELECT title, price FROM book"))
    await ada.click(card, "choice:approve")
    result = await ada.sees("The CSV stops after 2 rows")
    assert "Rows shown: 1. There are more." in result.content


async def test_a_reply_is_offered_as_a_correction_and_never_approves(team, ada, bob):
    await team.start(CLEAR, RESTATED, review=EXPRESS)
    question, card = await team.ask()
    await bob.reply(question, "Interesting!")
    await ada.reply(question, "@bob what do you think?")
    await team.idle()
    assert [message for message in team.slack.messages if message.only_for] == []
    await ada.reply(question, "yes, approve, if price < 20")
    offer = await ada.sees(ephemeral=True, action="reply_correction")
    assert team.session.gate.id in card.blocks[-1]["block_id"]
    await ada.click(offer, "reply_correction")
    await team.next_card(card)
    assert [r.detail for r in team.recorded("correction_given")] == ["yes, approve, if price < 20"]
    assert team.recorded("phase_approved") == []


@pytest.mark.parametrize("way", ["mention", "reply", "button"])
async def test_a_follow_up_opens_a_linked_thread(team, slack, ada, way):
    await team.start(review=EXPRESS)
    question, card = await team.review()
    await team.click(card, "choice:approve")
    team.model.queue(CLEAR, {"question": "What does each title cost now, by title?"})
    if way == "mention":
        async with slack.inbound_fault("duplicate"):
            await ada.mention(team.channel, "Now by title", thread=question)
    elif way == "reply":
        await ada.reply(question, "Now by title")
        await ada.click(await ada.sees(action="reply_follow_up"), "reply_follow_up", times=2)
    else:
        await ada.click(await ada.sees(action="follow_up"), "follow_up")
        await ada.submit({"text": "Now by title"})
    first = await ada.sees("each title cost", action="choice:approve")
    pointer = await ada.sees("Follow-up: Now by title", thread=question)
    root = ada.messages(thread=first)[0]
    assert slack.permalink(question) in str(root.blocks)
    assert slack.permalink(root) in str(pointer.blocks)
    parent, child = team.sessions()
    assert (child.manifest.follows, child.state.opening.inherited.sql) == (parent.id, parent.sql)


async def test_a_session_passes_between_the_terminal_and_slack(team, ada, bob):
    await team.start()
    terminal = ReviewService(team.service.workspace, ScriptedModel())
    session = await begin(terminal, sql=ONE_STEP)
    await ada.command(team.channel, f"/thoth resume {session.id}")
    card = await ada.sees(channel=team.channel, action="choice:approve")
    await bob.click(card, "choice:approve")
    await bob.sees("Only the person who asked", ephemeral=True)
    card = await team.click(card, "choice:approve")
    await give(terminal, await terminal.read(session.id), "approve")
    await team.next_card(card)
    await ada.sees("The calculation: approved · cli:me")
    assert not any("cli:" in str(mentioned_in_blocks(m.blocks)) for m in team.slack.messages)
    await terminal.close()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("why " * 1000, "the limit is 3,000"),
        (with_sql("DELETE FROM book"), "Only a query that reads"),
        (with_sql("SELECT nothing FROM book"), "nothing"),
        ("", "Ask about your data"),
    ],
    ids=["long", "write", "unknown column", "empty"],
)
async def test_a_refused_question_gets_one_private_reason_and_no_session(team, ada, text, reason):
    await team.start()
    await ada.mention(team.channel, text)
    await ada.sees(reason, ephemeral=True)
    await team.idle()
    assert (len(team.said(reason)), team.sessions()) == (1, [])


async def test_in_italian_only_the_chrome_is_english(team):
    await team.start(language="it")
    _, card = await team.review()
    labels = {control.action_id: control.label for control in card.controls}
    assert (labels["choice:approve"], labels["choice:reject"]) == ("Conferma e prosegui", "Rifiuta")
    assert [labels[id] for id in ("back", "exit", "freetext")] == CHROME
