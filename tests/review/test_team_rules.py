"""The team's instructions and rules in a review."""

import pytest

from bot.memory.rule_store import RuleFile
from tests.support.accounts import BILLED, NO_TESTS, accounts_service
from tests.support.reviews import accept, begin, give

QUESTION = "What did we bill in all?"
FOLLOWED = "Followed: Test accounts don't count."


def rule_lines(session):
    shown = (part for part in session.card.parts if not part.folded)
    return [line for part in shown if part.title == "Team rules" for line in part.items]


def warnings(session):
    return [finding.kind for finding in session.findings if finding.severity == "warning"]


async def test_a_draft_that_breaks_a_rule_goes_back_and_then_gets_a_fix(tmp_path):
    service = accounts_service(tmp_path, BILLED, BILLED, instructions="Years start in ${MAY}.")
    card = await begin(service, QUESTION)
    first, second = service.services.model.requests
    assert "Years start in ${MAY}." in first.system
    assert "invoices.subscription_id = subscriptions.id" in first.system
    assert "approved_by" not in first.system.partition("The team's rules")[2].partition("\n\n")[0]
    assert "It breaks this rule" in second.turns[-1].text
    assert (warnings(card), card.card.primary, rule_lines(card)) == (
        ["rule_ignored"],
        ("fix1",),
        [],
    )
    fixed = await give(service, card, "fix1")
    assert (warnings(fixed), rule_lines(fixed)) == ([], [FOLLOWED])
    done = await give(service, fixed, "approve")
    assert (done.status, done.result.rows, done.result.warnings) == ("finalized", ((67,),), ())


async def test_a_small_models_draft_is_made_to_follow_the_rule(tmp_path):
    service = accounts_service(tmp_path, *[BILLED] * 3, small=True)
    card = await begin(service, "What is the total amount of invoices?")
    assert "Test accounts don't count" in service.services.model.requests[0].system
    assert (warnings(card), rule_lines(card)) == ([], [FOLLOWED])
    assert "is_test" in card.sql and "37" in card.card.lead  # void invoices are assumed away


async def test_the_card_says_that_the_question_asked_otherwise(tmp_path):
    card = await begin(accounts_service(tmp_path, BILLED), "What did we bill, test accounts too?")
    assert warnings(card) == []
    assert rule_lines(card) == ["Not applied, since the question says “test”: " + NO_TESTS["why"]]


@pytest.mark.parametrize("route", ["full", "express"])
@pytest.mark.parametrize("preview", ["always", "after_approval"])
async def test_a_persons_sql_is_warned_before_it_is_approved(tmp_path, route, preview):
    service = accounts_service(tmp_path, review={"route": route}, database={"preview": preview})
    card = await begin(service, QUESTION, sql=BILLED)
    [finding] = card.card.findings
    assert (finding.kind, "1,067" in finding.message) == ("rule_ignored", preview == "always")
    fixed = await give(service, card, "fix1")
    assert rule_lines(fixed) == [FOLLOWED]
    assert (await accept(service, fixed)).result.rows == ((67,),)


async def test_a_rule_that_came_while_the_card_waited_is_checked_with_the_result(tmp_path):
    service = accounts_service(tmp_path, BILLED, rules=[])
    card = await begin(service, QUESTION)
    service.services.team_rules.store.confirmed.add(RuleFile(**NO_TESTS))
    result = await give(service, card, "approve")
    assert result.status == "open" and "would be 67" in result.result.warnings[0]


async def test_a_faulty_rule_stops_the_review_with_its_cause(tmp_path):
    card = await begin(accounts_service(tmp_path, rules=[{**NO_TESTS, "where": "tst"}]), QUESTION)
    assert card.gate.kind == "error" and "rule on accounts cannot be applied" in card.gate.reason
