"""The figure asked for, what tells rows apart and any warning are in what people are shown."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from bot.phrases import ENGLISH
from bot.reports.session_html import export
from bot.results.chart_data import chart_for
from bot.review.service import ReviewService
from bot.sandbox.markup import readable
from bot.slack.block_ids import Ref
from bot.slack.render import cards, results
from bot.workflow.document_parts import StoredResult
from tests.support.models import ScriptedModel
from tests.support.reviews import ME, accept, begin, give, make_service
from tests.support.slack import EXPRESS, with_sql
from tests.support.terminal import tht
from tests.support.workspaces import make_workspace

REF = Ref("test", "s0123456789", "1")
MULTIPLIED = "SELECT SUM(b.price) AS total FROM book b JOIN review r ON r.book_id = b.id"
BY_QUARTER = """
SELECT quarter, SUM(amount) AS net_revenue, COUNT(*) AS order_count
FROM sale GROUP BY quarter ORDER BY quarter
"""
BY_CATEGORY_AND_COUNTRY = """
SELECT s.category AS product_category, c.country AS shipping_country, SUM(s.amount) AS net_revenue
FROM sale s JOIN customer c ON c.id = s.customer_id GROUP BY 1, 2 ORDER BY 3 DESC
"""
TOP_CUSTOMERS = """
SELECT c.id AS customer_id, c.name AS customer_name, c.country, SUM(s.amount) AS net_revenue
FROM sale s JOIN customer c ON c.id = s.customer_id GROUP BY 1, 2, 3 ORDER BY net_revenue DESC
"""
GROWTH = """
WITH q AS (SELECT quarter, SUM(amount) AS revenue FROM sale GROUP BY quarter)
SELECT quarter, revenue, 100.0 * revenue / LAG(revenue) OVER (ORDER BY quarter) - 100 AS growth_pct
FROM q ORDER BY quarter
"""


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as db:
        db.executescript(
            """
            CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
            CREATE TABLE sale (
                id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customer (id),
                quarter TEXT NOT NULL, category TEXT NOT NULL, stars INTEGER NOT NULL,
                amount INTEGER NOT NULL
            );
            INSERT INTO customer VALUES (1, 'Northwestern Trading', 'Italy'),
                (2, 'Mediterranean Imports', 'Netherlands'), (3, 'Acme', 'Switzerland');
            INSERT INTO sale VALUES
                (1, 1, '2025-Q1', 'Outdoor furniture and accessories', 5, 1000),
                (2, 2, '2025-Q1', 'Outdoor furniture and accessories', 4, 2000),
                (3, 3, '2025-Q1', 'Kitchenware', 4, 1000), (4, 1, '2025-Q2', 'Kitchenware', 3, 500),
                (5, 2, '2025-Q2', 'Kitchenware', 4, 1500),
                (6, 2, '2025-Q3', 'Outdoor furniture and accessories', 5, 6000);
            """
        )
    url = f"sqlite:///{tmp_path}/shop.sqlite"
    return ReviewService(make_workspace(tmp_path, url), ScriptedModel())


def table_of(blocks):
    [table] = [block for block in blocks if block["type"] == "table"]
    return [[cell["text"] for cell in row] for row in table["rows"]]


@pytest.mark.parametrize(
    ("question", "sql", "opening", "charted"),
    [
        (
            "Net revenue per quarter",
            BY_QUARTER,
            "Net revenue went from 4,000 in Q1 2025 to 6,000 in Q3 2025.",
            "Net revenue and order count by quarter",
        ),
        ("Order count per quarter", BY_QUARTER, "Order count went from 3", "Order count and"),
        ("How did we do?", BY_QUARTER, "Net revenue went from 4,000", "Net revenue and"),
        (
            "Net revenue by category and country",
            BY_CATEGORY_AND_COUNTRY,
            "Highest net revenue: Outdoor furniture and accessories / Netherlands, with 8,000.",
            "Net revenue by product category and shipping country",
        ),
        (
            "Top customers by net revenue",
            TOP_CUSTOMERS,
            "Highest net revenue: Mediterranean Imports / Netherlands, with 9,500.",
            "Net revenue by customer name",
        ),
        (
            "Growth pct per quarter",
            GROWTH,
            "Growth went from -50% in Q2 2025 to 200% in Q3 2025.",
            "Growth and revenue by quarter",
        ),
        (
            "Net revenue last year, by stars",
            "SELECT stars, SUM(amount) AS net_revenue_last_year FROM sale"
            " GROUP BY 1 ORDER BY 2 DESC",
            "Highest net revenue last year: stars 5, with 7,000.",
            "Net revenue last year by stars",
        ),
    ],
)
async def test_the_answer_is_in_the_preview_the_sentence_the_table_and_the_chart(
    shop, question, sql, opening, charted
):
    session = await accept(shop, await begin(shop, question, sql=sql), until="sql")
    preview = table_of(cards.gate(session.card, REF, ENGLISH, cards.CardExtras()).blocks)
    result = (await give(shop, session, "approve")).result
    assert result.sentence.startswith(opening)
    table = table_of(results.answer(result, "Bob", REF, [], ENGLISH).blocks)
    assert table[0] == preview[0] and len(table[0]) == len(result.columns)
    assert chart_for(result, ENGLISH).title.startswith(charted)


async def test_a_step_card_shows_every_column(shop):
    sql = f"WITH best AS ({TOP_CUSTOMERS}) SELECT * FROM best"
    session = await accept(shop, await begin(shop, sql=sql), until="cte_result")
    drawn = table_of(cards.gate(session.card, REF, ENGLISH, cards.CardExtras()).blocks)
    assert drawn[0] == ["Customer ID", "Customer name", "Country", "Net revenue"]


def result_of(columns, *rows, **more):
    times = dict.fromkeys(("ran_at", "approved_at"), "2025-03-07T16:00:00+01:00")
    usual = {"truncated": False, "csv_truncated": False, "sentence": "Rows.", "reach": None}
    return StoredResult(
        columns=columns, rows=rows, total=len(rows), approved_by="U0BOB", **usual, **times, **more
    )


def test_of_more_columns_than_slack_takes_the_figure_and_the_label_stay():
    columns = (*(f"note_{n}" for n in range(30)), "country", "revenue")
    result = result_of(columns, (*"x" * 30, "IT", 5), (*"x" * 30, "US", 7))
    blocks = results.answer(result, "Bob", REF, [], ENGLISH).blocks
    assert [row[-2:] for row in table_of(blocks)] == [
        ["Country", "Revenue"],
        ["IT", "5"],
        ["US", "7"],
    ]
    assert "Not shown: Note 18, " in readable(blocks)


def test_a_decimal_that_arrives_as_text_is_a_figure():
    rows = [("a", "0.33333333333333333333"), ("b", "12345678901234567890.123"), ("c", 2.5)]
    result = result_of(("team", "mean"), *rows)
    assert chart_for(result, ENGLISH).kind == "bars"
    drawn = table_of(results.answer(result, "Bob", REF, [], ENGLISH).blocks)
    assert [row[1] for row in drawn[1:]] == ["0.33", "12,345,678,901,234,567,890.12", "2.50"]


def test_no_chart_is_drawn_that_cannot_show_the_answer():
    alike = [(f"{'The very same long beginning ' * 2}{n}", n) for n in range(3)]
    assert chart_for(result_of(("title", "n"), *alike), ENGLISH) is None
    spans = [(name, "3 days", n) for n, name in enumerate("abc")]
    assert chart_for(result_of(("c", "delay", "n"), *spans, figures=(1, 2)), ENGLISH) is None


async def test_a_warning_stays_with_the_result_and_the_finished_thread(team, ada):
    await team.start(review=EXPRESS)
    question, card = await team.ask(text=with_sql(MULTIPLIED))
    card = await team.click(card, "choice:approve")
    await ada.click(card, "choice:skip")
    await team.idle()
    [warning] = [finding.message for finding in team.session.findings]
    [result] = team.said("Ran on")
    assert warning in result.content and "Approved by Ada Byron, with a warning" in result.content
    assert result.text.startswith("⚠️")
    status = await ada.sees("Finished, with a warning.", thread=question)
    assert warning not in status.content


async def test_a_warning_stays_with_the_result_in_the_terminal_and_the_export(tmp_path):
    service = make_service(tmp_path)
    session = await accept(service, await begin(service, sql=MULTIPLIED))
    [warning] = [finding.message for finding in session.findings]
    show = ("session", "show", session.id, "-c", tmp_path / "workspaces" / "test.yaml")
    text = tht(*show).out
    assert warning in text and "Approved by cli:me, with a warning." in text
    assert tht(*show, "--json").json["result"]["warnings"] == [warning]
    page = (await export(service, session.id, ME)).decode()
    assert "Finished, with a warning" in page
    assert 'class="alarm"' in page[page.index("<h2>Result") : page.index("<h2>SQL")]


async def test_a_replaced_result_does_not_read_as_approved(tmp_path):
    service = make_service(tmp_path)
    session = await accept(service, await begin(service, sql=MULTIPLIED), until="datamart")
    result = session.result
    session = await give(service, await give(service, session, control="back"), "F7")
    drawn = readable(results.answer(result, "Bob", REF, [], ENGLISH, session.cautions()).blocks)
    assert drawn.startswith("⚠️ This result was replaced") and "Approved" not in drawn


async def test_a_thread_that_is_resumed_gets_no_column_that_was_hidden_since(team, ada, slack):
    terminal = make_service(team.home)
    session = await begin(terminal, sql="SELECT title, price FROM book")
    session = await accept(terminal, session, until="datamart")
    await team.start(database={"hidden_columns": ["book.title"]}, slack={"admins": [ada.id]})
    await ada.command(team.channel, f"/thoth resume {session.id}")
    await ada.sees("••• | 18")
    await team.idle()
    assert team.said("Alibi") == []
    assert [file for message in slack.messages for file in message.files] == []


async def test_a_scheduled_post_has_every_column_and_the_warning(team, ada):
    sql = """SELECT g.name AS literary_genre, MIN(b.title) AS title_of_the_first_book,
        SUM(b.price) AS total_list_price, COUNT(*) AS review_count
        FROM book b JOIN genre g ON b.genre_id = g.id JOIN review r ON r.book_id = b.id
        GROUP BY 1 ORDER BY 3 DESC"""
    await team.start(review=EXPRESS)
    question, card = await team.ask(text=with_sql(sql))
    await team.click(card, "choice:approve")
    await ada.click(await ada.sees(thread=question, action="schedule"), "schedule")
    await ada.modal("runs this approved query")
    await ada.submit({})
    await ada.sees("Scheduled.", ephemeral=True)
    team.later = timedelta(days=8)
    post = await ada.sees("Scheduled by", where=lambda message: not message.only_for)
    assert "Crime | Alibi | 42 | 3" in post.content
    assert "Highest total list price: Crime / Alibi, with 42" in post.content
    assert team.session.warnings[0] in post.content and "with a warning" in post.content
