import pytest

from bot.slack.handlers.session_list import PAGE
from bot.slack.requests import read_request
from bot.slack.router import Router
from bot.workflow.permissions import Actor
from tests.support.reviews import CLEAR
from tests.support.slack import EXPRESS


async def reply_to(team, person, line):
    """The one private answer to a subcommand."""
    seen = len(team.slack.messages)
    await person.command(team.channel, f"/thoth {line}")
    return await person.sees(ephemeral=True, where=lambda m: m in team.slack.messages[seen:])


async def test_lists_are_filtered_and_paged(team, ada, bob):
    await team.start()
    ids = []
    for number in range(PAGE + 2):
        ids.append((await team.service.start(f"Books of shelf{number}?", Actor(ada.id))).id)
    await reply_to(team, ada, f"group {ids[0]} “Year End”")
    await reply_to(team, ada, f"archive `{ids[1].upper()}`")

    def shown(message):
        return {id for id in ids if id in message.content}

    first = await reply_to(team, ada, "list")
    await ada.click(first, "list:older")
    second = await ada.sees(action="list:newer")
    assert (len(shown(first)), shown(first) | shown(second)) == (PAGE, set(ids) - {ids[1]})
    assert second.ts == first.ts
    assert shown(await reply_to(team, ada, "list archived")) == {ids[1]}
    assert shown(await reply_to(team, ada, "LIST group year end")) == {ids[0]}
    assert shown(await reply_to(team, ada, "list SHELF3")) == {ids[3]}
    assert shown(await reply_to(team, bob, "list")) == set()


async def test_home_leads_with_what_waits_and_acts_on_sessions(team, slack, ada, bob):
    await team.start(slack={"reviewers": [bob.id]})
    question, _ = await team.review()
    await team.review(bob)
    theirs, own = team.sessions()
    await ada.choose(await ada.open_home(), "menu", "label")
    await ada.submit({"text": "Genre totals", "group": "Finance"})
    home = await ada.home("📁 Finance\nGenre totals")
    assert home.content.startswith("Waiting for you\nNothing needs you now.")
    assert slack.permalink(question) in str(home.blocks)
    inbox = (await bob.open_home()).content.partition("Your sessions")[0]
    assert theirs.id in inbox and own.id in inbox
    assert theirs.id in (await reply_to(team, bob, "list waiting")).content
    await ada.choose(home, "menu", "archive")
    await slack.until(lambda: team.live_gates(question) == [])
    await ada.click(await ada.home("There are none."), "home:archived")
    await ada.choose(await ada.home("📦 Archived"), "menu", "unarchive")
    await slack.until(lambda: len(team.live_gates(question)) == 1)


async def test_a_refusal_on_home_opens_a_window(team, ada, bob):
    await team.start(slack={"reviewers": [bob.id]})
    await team.review()
    await bob.choose(await bob.open_home(), "menu", "delete")
    await bob.modal("Only the person who asked or an admin")


async def test_show_gives_the_documents_to_read(team, ada):
    await team.start()
    await team.review()
    await ada.command(team.channel, f"/thoth show {team.session.id}")
    await ada.click(await ada.modal("Read"), "document", value="schema_linking.json")
    document = await ada.modal("Data used")
    assert (document.actions, "submit" in document.fields) == ([], False)


async def test_resume_shows_the_gate_again_or_says_why_not(team, ada):
    await team.start(review=EXPRESS)
    question, card = await team.review()
    id = team.session.id
    await ada.command(team.channel, f"/thoth resume {id}")
    again = await team.next_card(card)
    await team.idle()
    assert team.live_gates(question) == [again]
    await ada.click(await team.click(again, "choice:approve"), "choice:skip")
    await team.idle()
    assert "finalized" in (await reply_to(team, ada, f"resume {id}")).content
    assert "Renamed to “a <b>”" in (await reply_to(team, ada, f"rename {id} a <b>")).content


async def test_mistakes_get_a_pointer_and_start_nothing(team, ada):
    await team.start()
    for line, pointer in {
        "lsit": "Did you mean “/thoth list",
        "archvie s0123456789": "Did you mean “/thoth archive ID”?",
        "renmae s0123456789 Sales by year": "Did you mean “/thoth rename ID NAME”?",
        "show": "Add the id of a session",
        "resume ../x": "There is no session",
        "delete everything now": "There is no session",
        "": "/thoth unarchive ID",
    }.items():
        assert pointer in (await reply_to(team, ada, line)).content
    assert team.sessions() == []


async def test_data_says_what_can_be_asked(team, ada):
    notes = {"book": "What is for sale."}
    await team.start(CLEAR, tables=notes, questions=["How many books are there?"])
    guide = await reply_to(team, ada, "data")
    assert "book: What is for sale." in guide.content
    await ada.click(guide, "ask")
    await ada.sees("How many books are there?", action="back")


async def test_only_an_admin_changes_settings(team, ada, cy):
    await team.start(slack={"admins": [cy.id]})
    assert "Only an admin" in (await reply_to(team, ada, "settings")).content
    await cy.command(team.channel, "/thoth settings")
    await cy.submit({"workspace": "test", "model": " none ", "thinking": "low"})
    await cy.sees("Saved.", ephemeral=True)
    saved = team.registry.deployment.settings()
    assert (saved.workspace, saved.model, saved.thinking) == ("test", "none", "low")
    assert team.service.services.model is not team.model


@pytest.mark.parametrize("private", [False, True])
async def test_the_command_in_a_channel_without_the_bot_says_how_to_add_it(team, ada, private):
    await team.start()
    lonely = team.slack.add_channel("lonely", with_app=False, private=private)
    await ada.command(lonely, "/thoth How many books are there?")
    await ada.sees("/invite @Thoth", ephemeral=True)
    assert team.sessions() == []


async def test_a_feature_can_be_added_from_outside(team, ada):
    routes = Router()
    routes.result_button("pin", "Pin")

    @routes.on("click", "pin")
    @routes.command("pin", "Pin something.")
    async def pin(request):
        await request.tell(f"Pinned by {request.user}")

    await team.start(review=EXPRESS)
    team.bot.routes.include(routes)
    assert "/thoth pin Pin something." in (await reply_to(team, ada, "help")).content
    question, card = await team.review()
    await ada.click(card, "choice:approve")
    await ada.click(await ada.sees(action="pin"), "pin")
    await ada.sees("Pinned by U0ADA", thread=question)


async def test_a_form_opened_where_the_bot_is_not_is_answered_directly(team, cy):
    await team.start(slack={"admins": [cy.id]})
    await cy.command(team.slack.add_channel("lonely", with_app=False), "/thoth settings")
    await cy.submit({"thinking": "low"})
    await cy.sees("Saved.", channel=cy.direct)


@pytest.mark.parametrize(
    "sent", ["a <> 1 AND b < 2 OR c > 3", "a &lt;&gt; 1 AND b &lt; 2 OR c > 3"]
)
async def test_comparisons_in_a_command_survive_escaped_or_not(sent):
    payload = {"command": "/thoth", "text": sent, "user_id": "U0ADA", "channel_id": "C0DATA"}
    assert read_request(None, payload).text == "a <> 1 AND b < 2 OR c > 3"
