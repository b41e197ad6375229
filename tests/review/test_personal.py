"""Personal values across whole reviews. Each planted one holds `qz`, or the digits 7391."""

import json
import re
from contextlib import ExitStack

import pytest

from bot.config.settings import Settings
from bot.evaluation.control import one_shot
from bot.evaluation.questions import EvalQuestion
from bot.model.factory import open_model
from bot.review.service import ReviewService
from tests.support.model_server import ModelServer
from tests.support.models import ScriptedModel
from tests.support.reviews import accept, begin, give
from tests.support.servers import write_file
from tests.support.workspaces import make_workspace

MASK = "•••"
PLANTED = re.compile(r"\w*(?:qz|7391)\w*", re.IGNORECASE)
SURNAMES = ("Aldqzini", "Berqzoni", "O''Qzara")


def rows(table, count, row):
    return f"INSERT INTO {table} VALUES " + ", ".join(f"({n}, {row(n)})" for n in range(count))


def clinic(service):
    kind = "ENUM('Qzasthma', 'Qzgout')" if service == "duckdb" else "TEXT"
    extra = """'{{"plan": "basic", "contact": {{"email": "qz{0}@example.org"}}}}'"""
    return [
        "CREATE TABLE employees (id INTEGER PRIMARY KEY, LastName TEXT, salary INTEGER)",
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, "
        f"diagnosis {kind}, extra {'JSON' if service == 'duckdb' else 'TEXT'}, handle TEXT, "
        "employee_id INTEGER REFERENCES employees (id))",
        rows("employees", 3, lambda n: f"'{SURNAMES[n]}', {73910 + n // 2 * 3 + 1}"),
        rows(
            "customers",
            12,
            lambda n: (
                f"'{('Zorro Qzvega', 'Zorroqz', 'Ines Qzlopez')[n % 3]}', "
                f"'{('Peru', 'Chile')[n % 2]}', '{('Qzasthma', 'Qzgout')[n % 2]}', "
                f"{extra.format(n % 2)}, 'qz{n % 2}@example.org', {n % 3}"
            ),
        ),
        "CREATE VIEW labels AS SELECT id, upper(name) AS tag, country FROM customers",
    ]


def workspace_on(folder, service="sqlite", **overrides):
    path = folder / f"clinic.{service}"
    if not path.exists():
        write_file(service, path, clinic(service))
    return make_workspace(folder, f"{service}:///{path}", **overrides)


@pytest.fixture
async def served(tmp_path):
    """A service whose model is a mock endpoint. It gives queued drafts, then the last again."""
    with ExitStack() as stack:
        models = []

        def serve(*drafts, service="sqlite", small=False, **overrides):
            waiting = list(drafts)

            def reply(body):
                text = json.dumps(body["messages"])
                if "Restate all of this" in text:
                    return {"question": "How many customers?"}
                return waiting.pop(0) if len(waiting) > 1 else waiting[0]

            server = stack.enter_context(ModelServer(rule=reply))
            settings = Settings(provider="generic", providers={"generic": {"small": small}})
            models.append(open_model(settings, server.environ))
            return ReviewService(workspace_on(tmp_path, service, **overrides), models[-1]), server

        yield serve
        for model in models:
            await model.close()


def leaked(server):
    assert server.requests
    return set(PLANTED.findall(json.dumps(server.requests)))


def shown(session):
    """All that the session's documents and ledger hold."""
    files = (path for path in session.directory.rglob("*") if path.is_file())
    return "\n".join(path.read_text() for path in files).replace(session.id, "").lower()


COUNT = "SELECT COUNT(*) AS n FROM customers"


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(
    ("service", "question", "drafts"),
    [
        ("sqlite", "How many customers are named Zorro?", [f"{COUNT} WHERE name = 'Zorro'"]),
        ("sqlite", "How many customers have Xylo?", [f"{COUNT} WHERE diagnosis = 'Xylo'"]),
        (
            "sqlite",
            "How many customers does Aldini have?",
            ["SELECT COUNT(*) FROM employees WHERE LastName = 'Aldini'"],
        ),
        ("sqlite", "Which tag is Zorroz?", ["SELECT id FROM labels WHERE tag = 'ZORROZ'"]),
        ("sqlite", "Which extra has Xylo?", ["SELECT id FROM customers WHERE extra = 'Xylo'"]),
        (
            "sqlite",
            "Customers by handle",
            ["SELECT json_extract('{}', handle) FROM customers", COUNT],
        ),
        ("duckdb", "Customers by tag", ["SELECT CAST(tag AS INTEGER) FROM labels", COUNT]),
        ("duckdb", "Customers by diagnosis", ["SELECT sqrt(diagnosis) FROM customers", COUNT]),
    ],
)
async def test_no_personal_value_reaches_the_model_or_a_card(
    served, small, service, question, drafts
):
    service, server = served(*drafts, service=service, small=small)
    session = await accept(service, await begin(service, question), until="sql")
    assert "preview" in session.state.proposals
    assert not leaked(server)
    assert "qz" not in shown(session)
    assert "'Peru'" in server.prompts[0], "other values are still sent"


async def test_a_value_that_the_question_names_is_sent_as_it_is_stored(served):
    service, server = served("SELECT id FROM employees WHERE LastName = 'Aldqzini'")
    await accept(service, await begin(service, "Which employee is ALDQZINI?"), until="sql")
    assert re.search("employees.LastName.*'Aldqzini'|'Aldqzini'.*employees", server.prompts[0])
    assert leaked(server) == {"ALDQZINI", "Aldqzini"}


async def test_inherited_and_remembered_sql_keeps_its_values_without_showing_them(served):
    own = (
        "WITH e AS (SELECT id, lower(LastName) AS who, salary FROM employees) "
        "SELECT id FROM e WHERE who = 'o''qzara' AND salary = 73914"
    )
    again = (
        "SELECT id + 1 AS next FROM employees "
        "WHERE lower(LastName) = 'withheld_1' AND salary = withheld_2"
    )
    service, server = served(again)
    first = await accept(service, await begin(service, "Which employee leads the team?", sql=own))
    assert first.result.rows == ((2,),)
    later = await accept(service, await begin(service, "And the next id?", follows=first.id), "sql")
    later = await give(service, later, "approve")
    assert later.result.rows == ((3,),)
    assert any("who = 'withheld_1'" in prompt for prompt in server.prompts)
    await accept(service, await begin(service, "Which employee leads the team now?"), until="F4")
    assert any("as an example" in prompt for prompt in server.prompts)
    assert not leaked(server)


async def test_a_memory_that_quotes_personal_values_is_sent_with_stand_ins(served):
    service, server = served(f"{COUNT} WHERE diagnosis = 'withheld_1'")
    folder = service.services.memory.store.folder
    folder.mkdir(parents=True, exist_ok=True)
    text = "Priority customers are those with diagnosis = 'Qzgout', and Ines Qzlopez."
    (folder / "priority.yaml").write_text(json.dumps({"text": text}))
    session = await accept(service, await begin(service, "How many priority customers?"))
    assert "Priority customers are those with diagnosis = 'withheld_1'" in server.prompts[-1]
    assert session.result.rows == ((6,),)
    assert not leaked(server)


async def test_the_control_of_an_evaluation_gets_no_labels_of_a_personal_enum(served):
    class Judge:
        async def verdict(self, sql):
            return sql

    service, server = served(COUNT, service="duckdb")
    question = EvalQuestion(id="1", question="How many customers?", gold=(COUNT,))
    assert await one_shot(service, question, Judge(), 0) == COUNT
    assert "diagnosis ENUM" in server.prompts[0]
    assert not leaked(server)


async def test_previews_and_steps_are_masked_and_the_approved_result_is_not(tmp_path):
    service = ReviewService(workspace_on(tmp_path), ScriptedModel())
    sql = """
        WITH people AS (SELECT c.*, l.tag FROM customers c JOIN labels l USING (id) WHERE id = 1),
        named AS (SELECT substr(tag, 6) AS part, country, extra FROM people)
        SELECT part, country, extra, extra->>'plan' AS plan, extra->>'$.contact.email' AS way,
               (SELECT COUNT(DISTINCT name) FROM customers) AS names
        FROM named
    """
    session = await accept(service, await begin(service, "Who is the first?", sql=sql), until="sql")
    view = json.loads(session.files.read(session.state.proposals["preview"].document.view))
    (preview,) = (part["rows"] for part in view["parts"] if part["kind"] == "rows")
    extra = json.dumps({"plan": "basic", "contact": {"email": MASK}}, ensure_ascii=False)
    assert preview == [[MASK, "Chile", extra, "basic", MASK, 3]]
    assert "qz" not in shown(session)
    (row,) = (await give(service, session, "approve")).result.rows
    assert (row[0], row[4]) == ("QZ", "qz1@example.org")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT id FROM employees WHERE LastName = 'Aldzini'", f"Nearest in the data: {MASK}."),
        ("SELECT id FROM employees ORDER BY salary LIMIT 1", f"({MASK}) with 1 more row"),
        ("SELECT salary / 12 AS m FROM employees", f"{MASK} ÷ 12 gives {MASK} instead of {MASK}"),
        ("SELECT name FROM customers ORDER BY country LIMIT 1", "(“Chile”) with 5 more rows"),
    ],
)
async def test_findings_quote_no_personal_value(tmp_path, sql, expected):
    checks = await ReviewService(workspace_on(tmp_path), ScriptedModel()).check_sql(sql)
    assert any(expected in finding.message for finding in checks.findings), checks.findings
    assert not PLANTED.findall(checks.model_dump_json())


async def test_a_fix_of_letter_case_alone_is_still_offered(tmp_path):
    service = ReviewService(workspace_on(tmp_path), ScriptedModel())
    checks = await service.check_sql("SELECT id FROM employees WHERE LastName = 'aldqzini'")
    assert "'Aldqzini'" in checks.findings[0].fix_sql


@pytest.mark.parametrize(("send_values", "quoted"), [(True, True), (False, False)])
async def test_an_error_quotes_other_values_where_they_may_be_sent(served, send_values, quoted):
    failing = "SELECT CAST(country AS INTEGER) FROM customers"
    service, server = served(
        failing, COUNT, service="duckdb", database={"send_values": send_values}
    )
    await accept(service, await begin(service, "How many customers?"), until="F4")
    problem = server.requests[-1]["messages"][-1]["content"]
    assert "Could not convert string" in problem
    assert ("Peru" in problem) == quoted
