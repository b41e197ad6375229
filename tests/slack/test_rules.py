"""Making, listing and removing the team's rules in Slack."""

from bot.schedules.service import ScheduleService
from bot.slack.channels import may_post_in
from tests.support.accounts import BILLED, NO_TESTS, accounts_url

AS_A_RULE = {"is_rule": True, **NO_TESTS}


async def test_a_remembered_fact_becomes_a_rule_once_an_admin_confirms(team, ada, cy):
    wrong = {**AS_A_RULE, "where": "tst IS NULL"}
    await team.start(wrong, AS_A_RULE, url=accounts_url(), slack={"admins": [cy.id]})
    store = team.service.services.team_rules.store
    await ada.command(team.channel, "/thoth remember never count test accounts")
    offer = await ada.sees("Make this a rule")
    for words in ("is_test IS NOT TRUE", "accounts: 1 of 3 rows", "invoices: 1 of 5 rows"):
        assert words in offer.content
    await cy.command(team.channel, "/thoth rules")
    await cy.sees("No rules.")
    await ada.click(offer, "rule_submit")
    proposal = await cy.sees("A colleague proposes")
    assert store.in_force() == []
    await cy.click(proposal, "rule_confirm")
    await cy.sees("This is now a rule")
    [stored] = store.in_force()
    assert (stored.rule.proposed.by, stored.rule.confirmed.by) == (ada.id, cy.id)
    await ada.command(team.channel, "/thoth rules")
    assert not (await ada.sees("Confirmed by")).actions
    await cy.command(team.channel, "/thoth regole")
    await cy.click(await cy.sees(action="rule_remove"), "rule_remove")
    await cy.sees("No longer a rule")
    assert store.in_force() == []


async def test_a_correction_for_good_is_offered_as_a_rule(team, ada):
    fewer = f"{BILLED} WHERE id <> 3"
    keys = {"url": accounts_url(), "review": {"route": "quick"}, "slack": {"admins": [ada.id]}}
    await team.start(BILLED, fewer, AS_A_RULE, **keys)
    _, card = await team.ask(ada, "What did we bill in all?")
    await ada.click(card, "freetext")
    await ada.submit({"text": "We never count test accounts"})
    await ada.click(await ada.sees("Make this a rule"), "rule_decline")
    await ada.sees("No rule was made")
    store = team.service.services.team_rules.store
    assert store.in_force() == store.drafts.read() == []


async def test_a_confirmed_rule_flags_an_answer_in_its_thread_and_pauses_its_schedule(team, ada):
    keys = {"url": accounts_url(), "review": {"route": "quick"}, "slack": {"admins": [ada.id]}}
    await team.start(BILLED, AS_A_RULE, **keys)
    question, card = await team.ask(ada, "What did we bill in all?")
    await ada.click(card, "choice:approve")
    await ada.click(await ada.sees(thread=question, action="schedule"), "schedule")
    await ada.modal("runs this approved query")
    await ada.submit({})
    await ada.sees("Scheduled.", ephemeral=True)
    await ada.command(team.channel, "/thoth remember never count test accounts")
    await ada.click(await ada.sees("Make this a rule"), "rule_confirm")
    await ada.sees("This answer breaks the team's rule", thread=question)
    await team.idle()
    [schedule], _ = await ScheduleService(team.service, may_post_in).all()
    assert (schedule.status, schedule.paused_for) == ("paused", "flag")
