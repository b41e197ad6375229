from datetime import UTC, datetime

from bot.sample.install import install_sample
from tests.support.reviews import CLEAR, ONE_STEP, QUESTION
from tests.support.slack import EXPRESS, with_sql

TODAY = datetime(2026, 6, 15, tzinfo=UTC)
REVENUE = """
SELECT SUM(l.gross_revenue) AS revenue FROM order_lines l JOIN orders o ON o.id = l.order_id
WHERE o.status <> 'cancelled' AND o.order_date >= '2025-01-01' AND o.order_date < '2026-01-01'
"""


async def recommended(team, person, card):
    """Take every recommendation to the end, and return the kinds of gate that were met."""
    kinds = []
    while True:
        gate = team.sessions()[-1].card
        kinds.append(gate.kind)
        choice = next((option.id for option in gate.options if option.recommended), None)
        action = "submit" if gate.widget == "multiselect" else f"choice:{choice}"
        if gate.kind in ("datamart", "repeat"):
            await person.click(card, action)
            await person.sees("Finished. The answer", thread=card)
            return kinds
        card = await team.click(card, action, person)


async def test_settled_once_then_remembered_then_repeated(team, slack, ada, bob):
    install_sample(team.home, TODAY.date())
    team.now, channel = TODAY, slack.add_channel("express", id="C0EXPRESS")
    first, second = "What was our revenue last year?", "How much turnover did we make last year?"
    await team.start(CLEAR, {"question": first}, REVENUE, CLEAR, {"question": second}, REVENUE)

    _, card = await team.ask(ada, first, channel)
    [gross] = [o for o in team.session.card.options if o.label == "Gross revenue"]
    assert not gross.recommended
    await recommended(team, ada, await team.click(card, f"choice:{gross.id}"))

    _, card = await team.ask(bob, second, channel)
    assert "Approved by Ada Byron" in card.content
    assert "memory" in await recommended(team, bob, card)
    assert f'"{first}", as an example' in team.model.prompts[-1]
    assert "gross_revenue" in team.model.prompts[-1].partition("The team has decided")[2]

    calls = len(team.model.requests)
    question, card = await team.ask(bob, first, channel)
    assert await recommended(team, bob, card) == ["repeat"]
    await bob.sees("Approved by Ada Byron. Ran on", thread=question)
    original, _, repeat = team.sessions()
    assert (repeat.result.rows, len(team.model.requests)) == (original.result.rows, calls)
    assert repeat.state.repeating.session == original.id


async def answered(team, person, channel):
    """The result's message, of a question that brought its SQL."""
    question = await person.mention(channel, with_sql(ONE_STEP))
    card = await person.sees(thread=question, action="choice:approve")
    await team.click(card, "choice:approve", person)
    return await person.sees(thread=question, action="retract")


async def finish(person, result):
    await person.click(await person.sees(thread=result, action="choice:skip"), "choice:skip")
    await person.sees("Finished. The answer", thread=result)


async def test_remember_list_certify_and_retire(team, ada, bob, cy):
    await team.start(slack={"admins": [cy.id]})
    await ada.command(team.channel, "/thoth remember Cost means book.price <!channel>")
    assert "Retire" in (await ada.sees("Remembered.")).content
    await bob.command(team.channel, "/thoth memories")
    listed = await bob.sees("Memories 1 to 1 of 1")
    assert "Cost means book.price" in listed.content
    assert not listed.actions
    await cy.command(team.channel, "/thoth memories costs")
    await cy.click(await cy.sees("Memories 1 to 1"), "memory_certify")
    await cy.sees("Now the team's definition")
    [memory] = team.service.repository.memory.everything().memories
    await ada.command(team.channel, f"/thoth retire {memory.id}")
    await ada.sees("Only an admin can retire a team definition")
    await cy.command(team.channel, f"/thoth retire {memory.id}")
    await cy.submit()
    await cy.sees("Retired: Cost means")


async def test_long_lists_are_paged(team, ada):
    await team.start()
    folder = team.service.repository.memory.store.folder
    folder.mkdir(parents=True)
    for n in range(8):
        (folder / f"{n}.yaml").write_text(f"text: Fact {n} {'😀 ' * 2000}", encoding="utf-8")
    await ada.command(team.channel, "/thoth memories")
    await ada.click(await ada.sees("Memories 1 to 6 of 8"), "Next")
    assert "Fact 7" in (await ada.sees("Memories 7 to 8 of 8")).content


async def test_what_is_private_is_shared_only_by_its_owner(team, slack, ada, bob):
    secret = slack.add_channel("secret", private=True, members=[ada, bob])
    await team.start(review=EXPRESS)
    await ada.command(secret, "/thoth remember A gem is a book above 15")
    remembered = await ada.sees("It stays in this conversation")
    result = await answered(team, ada, secret)
    await bob.click(result, "share_session")
    await bob.sees("Only the person who asked can share")
    await bob.command(secret, "/thoth memories")
    await bob.sees("No memories.")
    await ada.click(remembered, "memory_share")
    await ada.click(result, "share_session")
    await ada.modal("will be offered to colleagues")
    await ada.submit()
    await finish(ada, result)
    await bob.command(team.channel, "/thoth memories")
    assert QUESTION in (await bob.sees("Memories 1 to 2 of 2")).content


async def test_the_retraction_button_marks_the_thread_and_those_of_its_repeats(team, ada, bob):
    await team.start(review=EXPRESS)
    result = await answered(team, ada, team.channel)
    await finish(ada, result)
    again, card = await team.ask(bob)
    await recommended(team, bob, card)
    repeated = await bob.sees(thread=again, action="result_sql")
    await bob.click(repeated, "result_sql")
    await bob.modal("SELECT")
    await bob.cancel()
    await bob.click(repeated, "schedule")
    await bob.submit()
    await bob.sees("Scheduled.", ephemeral=True)
    await bob.click(result, "retract")
    await bob.sees("Only the person who asked and the reviewers")
    await ada.click(result, "retract")
    await ada.modal("cannot be undone")
    await ada.submit({"text": "Prices are stale"})
    await bob.sees("Do not rely on it. The reason: Prices are stale", thread=result)
    await bob.sees("The answer that it repeated was retracted", thread=again)
    await bob.sees("has ended", channel=bob.direct)
    await bob.sees("🟢\nThis answer was retracted", thread=result)
    assert team.service.repository.memory.everything().memories == ()
