"""Questions about the data: answered at once, with no model, and never in place of a review."""

import json
from datetime import date

import pytest

from bot.review.about_data import answer_about
from bot.review.service import ReviewService
from bot.text.about_questions import about_question
from tests.support.data import public
from tests.support.metrics import outfitter, project
from tests.support.models import ScriptedModel
from tests.support.reviews import ME
from tests.support.servers import create_database
from tests.support.slack import running_team
from tests.support.terminal import tht
from tests.support.workspaces import make_workspace, write_workspace

KNOWLEDGE = {
    "rules": [{"table": "customers", "where": "NOT is_test", "why": "Test accounts never count."}],
    "glossary": {
        "Lapsed customer": "No order for 90 days.",
        "DAU": "People who sign in on a day.",
        "On-time delivery": "It arrives as promised.",
    },
    "questions": ["What are the commonest reasons for refunds?"],
    "database": {"hidden_columns": ["customers.email"]},
}


@pytest.fixture
async def service(tmp_path):
    workspace = make_workspace(tmp_path, outfitter(), dbt_project=project(tmp_path), **KNOWLEDGE)
    made = ReviewService(workspace, ScriptedModel())
    yield made
    await made.close()


async def told(service, question):
    answer = await answer_about(service, question, ME)
    return "\n".join([*answer.view.statements(), *answer.questions])


async def test_a_subject_has_its_tables_metrics_rules_and_questions_but_no_value(service):
    text = await told(service, "What do we have on refunds?")
    for words in ("Money paid back", "Why the customer was refunded", "Refund rate"):
        assert words in text
    assert "Test accounts never count." in text
    assert "What are the commonest reasons for refunds?" in text
    assert "damaged" not in text
    text = await told(service, "what data do we have about customers")
    assert "Lapsed customer: No order for 90 days." in text
    assert not any(word in text for word in ("email", "Germany", "example.com"))


async def test_a_definition_comes_from_a_metric_the_glossary_or_a_certified_memory(service):
    text = await told(service, "How is revenue defined?")
    assert "What customers paid for completed orders." in text
    assert "status is completed" in text
    assert "Revenue growth" not in text
    assert "No order for 90 days." in await told(service, "What does “lapsed customer” mean?")
    assert "completed orders" in await told(service, "Com'è definito il fatturato?")
    assert "People who sign in" in await told(service, "What does DAU mean?")
    assert "as promised" in await told(service, "How is on-time delivery defined?")
    for name in ("Sales to date", "Sales of the last seven days"):
        assert name in await told(service, f"What is the definition of {name.lower()}?")
    assert "has not defined “whale”" in await told(service, "Define whale")
    added = await service.remember("A whale is a customer who spends over 900.", ME)
    await service.memories.certify(added.memory.id, ME)
    assert "spends over 900" in await told(service, "Define whale")


async def test_a_data_question_is_never_taken_for_one(service):
    for question in (
        "What is revenue?",
        "What do we have in stock?",
        "What do we have on order?",
        "What do we have on Germany?",
        "What do we have on Acme?",
        "What do we have on refunds last month?",
        "What do we have on refunds by reason?",
        "What do we have on damaged refunds?",
        "What do we know about customer 12?",
        "What do we know about our best customers?",
        "Do we have refunds?",
        "How is revenue defined? And what was it in March?",
        "How is revenue distributed?",
        "How many refunds are calculated?",
        "Define revenue as net and show it by month",
        "Cosa abbiamo sui rimborsi di marzo 2025?",
    ):
        assert await answer_about(service, question, ME) is None, question


async def test_where_tables_are_rows_asking_for_them_is_a_data_question(tmp_path):
    url = create_database("sqlite", "diner", ["CREATE TABLE dining_tables (id INT, seats INT)"])
    service = ReviewService(make_workspace(tmp_path, url), ScriptedModel())
    assert await answer_about(service, "Which tables are available?", ME) is None
    assert "None of the team's rules" in await told(service, "Which rules apply to seats?")
    assert "Dining tables" in await told(service, "What can I ask?")
    await service.close()


def test_no_question_of_the_public_sets_has_such_a_form():
    files = (
        public(f"{name}/questions.jsonl")
        for name in ("spider_dev", "defog", "ambiqt", "marketplace")
    )
    asked = [json.loads(line)["question"] for f in files for line in f.read_text().splitlines()]
    assert len(asked) == 1313
    assert [text for text in asked if about_question(text, date(2025, 4, 10))] == []


def test_the_terminal_answers_without_a_model_and_can_ask_after_all(tmp_path, monkeypatch):
    monkeypatch.setenv("THT_MODEL", "none")
    config = write_workspace(tmp_path, outfitter(), **KNOWLEDGE)
    ask = ("ask", "What do we have on refunds?", "-c", config)
    assert "How many refunds are there?" in tht(*ask, "--json").json["about"]["questions"]
    assert "Test accounts never count." in tht(*ask).out
    assert tht("session", "list", "-c", config, "--json").json == []
    tht(*ask, stdin="a\n")
    tht(*ask, "--as-data")
    assert len(tht("session", "list", "-c", config, "--json").json) == 2


@pytest.mark.slack_conversation
async def test_slack_answers_in_private_and_one_tap_asks_it_after_all(tmp_path):
    async with running_team(tmp_path) as team:
        await team.start(url=outfitter(), dbt_project=project(tmp_path), **KNOWLEDGE)
        await team.ada.command(team.channel, "/thoth metrics")
        await team.ada.sees(text="Revenue: What customers paid for completed orders.")
        await team.ada.command(team.channel, "/thoth How is profit defined?")
        await team.ada.sees(text="This is how the team defines “profit”.")
        await team.ada.mention(team.channel, "What do we have on refunds?")
        answer = await team.ada.sees(text="Money paid back on an order.")
        assert team.sessions() == []
        team.model.queue({"cannot_answer": "Too vague."})
        await team.ada.click(answer, "Ask it as a data question")
        await team.ada.sees(action="back")
        assert team.session.state.opening.question == "What do we have on refunds?"
