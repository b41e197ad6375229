"""The team's instructions and rules in a review."""

import pytest

from bot.memory.rule_store import RuleFile
from tests.support.accounts import BILLED, NO_TESTS, accounts_service
from tests.support.reviews import ME, accept, begin, give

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
    [note] = card.card.findings
    assert "the result is 1,067, and would be 67" in note.message and note.fix_sql


@pytest.mark.parametrize(
    "question",
    ["What did we bill just during the price test?", "What did the A/B test bill accounts?"],
)
async def test_words_that_may_mean_something_else_leave_a_warning(tmp_path, question):
    service = accounts_service(tmp_path, BILLED)
    card = await begin(service, question)
    assert (warnings(card), card.card.primary) == (["rule_set_aside"], ("fix1",))
    assert len(service.services.model.requests) == 1
    assert "would be 67" in (await give(service, card, "approve")).result.warnings[0]


async def test_a_rules_fix_names_its_key_once(tmp_path):
    service = accounts_service(tmp_path)
    card = await begin(service, QUESTION, sql="SELECT COUNT(*) AS n FROM subscriptions")
    said = str((await give(service, card, "fix1")).card.parts)
    assert "with no accounts marked test, going by account." in said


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


async def test_what_a_rule_settles_is_not_asked(tmp_path):
    void = {"table": "invoices", "where": "status <> 'void'"}
    service = accounts_service(tmp_path, small=True, review={"route": "full"}, rules=[void])
    question = "What is the total amount of invoices?"
    assert (await begin(service, question)).state.facts("clarify").ambiguities == ()
    service = accounts_service(tmp_path, small=True, review={"route": "full"}, rules=[], name="b")
    assert (await begin(service, question)).gate.kind == "clarification"


async def certified(tmp_path, texts, *replies, **keys):
    service = accounts_service(tmp_path, *replies, rules=[], **keys)
    for text in texts:
        await service.memories.certify((await service.remember(text, ME)).memory.id, ME)
    return service


async def test_certified_memories_reach_the_model_and_those_that_bear_on_it_the_card(tmp_path):
    tests, void = "Never count test accounts", "never count void invoices in revenue"
    other, counted = "Our week starts on Sunday", "SELECT COUNT(*) AS n FROM subscriptions"
    service = await certified(tmp_path, [tests, void, other], counted, BILLED, BILLED)
    for question, listed in {
        "How many subscriptions do we have?": [tests],
        "What was our revenue?": [void],
    }.items():
        card = await begin(service, question)
        assert [one.text for one in card.assumptions if one.kind == "memory"] == listed
        assert all(text in service.services.model.prompts[-1] for text in (tests, void, other))
    await give(service, card, "memory1-off")
    assert void not in service.services.model.prompts[-1]


@pytest.mark.parametrize("preview", ["always", "after_approval"])
async def test_a_certified_definition_is_checked_by_formula_and_filter_values(tmp_path, preview):
    text = "Revenue means invoices.amount minus invoices.discount, "
    text += "where invoices.status IN ('paid', 'open')"
    service = await certified(tmp_path, [text], database={"preview": preview})
    kept, net = (
        "FROM invoices WHERE status IN ('open', 'paid')",
        "SELECT SUM(amount - discount) AS r",
    )
    right = [
        f"{net} {kept}",
        f"SELECT ROUND(SUM(amount) - SUM(COALESCE(discount, 0)), 2) AS r {kept}",
        f"WITH i AS (SELECT -discount + amount AS net {kept}) SELECT SUM(net) AS r FROM i",
        "SELECT SUM(CASE WHEN status IN ('paid', 'open') THEN amount - discount END) AS r, "
        "COUNT(*) AS n FROM invoices",
        *[f"{net} FROM invoices WHERE status <> 'void'"] * (preview == "always"),
    ]
    wrong = {
        f"SELECT SUM(amount + discount) AS r {kept}": "another formula",
        f"SELECT SUM(amount - discount) - SUM(discount) AS r {kept}": "another formula",
        f"{net} FROM invoices WHERE status = 'paid'": "same values of invoice status",
        f"{net} FROM invoices WHERE status IN ('paid', 'open') OR status = 'void'": "same values",
        f"{net}, MIN(status) AS s FROM invoices": "same values",
    }
    for sql in [*right, *wrong]:
        card = await begin(service, "What was our revenue?", sql=sql)
        found = [f.message for f in card.findings if f.kind == "departs_from_definition"]
        assert [wrong.get(sql, "") in message for message in found] == [True] * (sql in wrong), sql
