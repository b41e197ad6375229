"""A retracted repeat puts its original in doubt, until the approver decides."""

import pytest

from tests.slack.test_memory import answered, finish, recommended
from tests.support.slack import EXPRESS


async def waiting_for(person):
    return (await person.open_home()).content.partition("Your sessions")[0]


@pytest.mark.parametrize("how", ["button", "command", "retract"])
async def test_the_approver_keeps_or_retracts_a_flagged_original(team, ada, bob, how):
    await team.start(review=EXPRESS)
    result = await answered(team, ada, team.channel)
    await finish(ada, result)
    again, card = await team.ask(bob)
    await recommended(team, bob, card)
    await bob.click(await bob.sees(thread=again, action="retract"), "retract")
    await bob.modal("The original is flagged")
    await bob.submit({"text": "Looks low"})
    await ada.sees("keep it or retract it", thread=result)
    flagged = await ada.sees("A repeat of this answer was retracted", thread=result, action="keep")
    assert flagged.ts == result.ts and "Approved by" not in flagged.content
    await bob.click(flagged, "keep")
    await bob.sees("Only whoever approved this query")
    id = team.sessions()[0].id
    waiting = await waiting_for(ada)
    assert id in waiting and "In doubt" in waiting
    assert id not in await waiting_for(bob)
    if how == "retract":
        await ada.command(team.channel, f"/thoth retract {id}")
        await ada.modal("cannot be undone")
        await ada.submit({"text": "Bob is right"})
        await ada.sees("The reason: Bob is right", where=lambda message: message.ts == result.ts)
        assert id not in await waiting_for(ada)
        return
    if how == "button":
        await ada.click(flagged, "keep")
    else:
        await ada.command(team.channel, f"/thoth keep {id}")
    await ada.modal("cannot be undone")
    assert team.sessions()[0].state.flagged
    await ada.submit()
    await ada.sees("looked at again and kept", thread=result)
    kept = await ada.sees("Approved by Ada Byron", thread=result)
    assert kept.ts == result.ts and "keep" not in kept.actions
    assert id not in await waiting_for(ada)
