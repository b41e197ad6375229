"""What a workspace hides after a session ran is shown no more, and nothing on record changes."""

import json
import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from bot.reports.session_html import export
from bot.review.service import ReviewService
from tests.support.models import ScriptedModel
from tests.support.reviews import CLEAR, ME, accept, begin, give
from tests.support.terminal import tht
from tests.support.workspaces import make_workspace

HIDDEN = {"hidden_columns": ["project.codeword"]}
SECRETS = ("bluebird", "kestrel", "o'wl")
MASK = "•••"


def change(folder, script):
    with closing(sqlite3.connect(folder / "lab.sqlite")) as db:
        db.executescript(script)


@pytest.fixture
def lab(tmp_path):
    """Makes a service over the same sessions, under the policy given."""
    change(
        tmp_path,
        """
        CREATE TABLE project (
            id INTEGER PRIMARY KEY, codeword TEXT NOT NULL, title TEXT NOT NULL, budget INTEGER
        );
        INSERT INTO project VALUES
            (1, 'bluebird', 'Dam', 10), (2, 'kestrel', 'Pier', 20), (3, 'o''wl', 'Road', 30);
        CREATE VIEW board AS SELECT title, codeword AS tag FROM project;
        CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT NOT NULL, amount INTEGER NOT NULL);
        INSERT INTO orders (status, amount) VALUES ('shipped', 5), ('shipped', 6),
            ('cancelled', 70), ('shipped', 7), ('shipped', 8), ('cancelled', 90);
        """,
    )

    def make(*replies, **database):
        url = f"sqlite:///{tmp_path}/lab.sqlite"
        return ReviewService(
            make_workspace(tmp_path, url, database=database), ScriptedModel(*replies)
        )

    return make


async def everything_shown(service, id, tmp_path):
    repository, config = service.repository, ("-c", tmp_path / "workspaces" / "test.yaml")
    messages = repository.messages(repository.read(id))
    runs = [
        tht("session", *words, id, *config)
        for words in (["show"], ["show", "--json"], ["documents"])
    ]
    assert [run.code for run in runs] == [0, 0, 0]
    texts = [run.out for run in runs] + [(await export(service, id, ME)).decode()]
    texts += [json.dumps(m.model_dump(mode="json"), ensure_ascii=False) for m in messages]
    return "\n".join(texts).replace("&#x27;", "'").casefold()


def stored(session):
    files = [session.directory / "review_decisions.jsonl", *session.directory.glob("versions/*")]
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("sql", "first_row"),
    [
        ("SELECT title, codeword FROM project", ("Dam", MASK)),
        ("SELECT * FROM project", (1, MASK, "Dam", 10)),
        ("SELECT UPPER(codeword) || '!' AS title, budget FROM project", (MASK, 10)),
        ("SELECT codeword, SUM(budget) AS total FROM project GROUP BY 1 ORDER BY 2", (MASK, 10)),
        ("SELECT tag, title FROM board", (MASK, "Dam")),
        ("WITH a AS (SELECT codeword AS x, budget FROM project) SELECT x, budget FROM a", None),
        ("SELECT title FROM project UNION ALL SELECT codeword FROM project", None),
        ("SELECT title FROM project WHERE codeword IN ('kestrel', 'o''wl')", None),
        ("SELECT title, codeword AS c FROM project ORDER BY c", None),
        ("SELECT title FROM project WHERE codeword = 'kestral'", None),
    ],
)
async def test_a_column_hidden_later_is_shown_nowhere(lab, tmp_path, sql, first_row):
    service = lab()
    before = await accept(service, await begin(service, "Which projects?", sql=sql))
    shown = await everything_shown(service, before.id, tmp_path)
    assert any(secret in shown for secret in SECRETS)
    files = stored(before)
    strict = lab(**HIDDEN)
    shown = await everything_shown(strict, before.id, tmp_path)
    assert [secret for secret in SECRETS if secret in shown] == []
    assert "no longer shows" in shown
    after = await strict.read(before.id)
    assert next(iter(after.result.rows), None) == first_row
    assert after.csv is None and stored(after) == files
    assert tht("session", "verify", after.id, "-c", tmp_path / "workspaces" / "test.yaml").code == 0
    assert (await lab().read(before.id)).result == before.result


async def test_an_open_card_and_its_fix_lose_the_values(lab, tmp_path):
    service = lab()
    sql = "SELECT title FROM project WHERE codeword = 'kestral'"
    session = await accept(service, await begin(service, "Which project?", sql=sql), until="sql")
    assert "kestrel" in session.card.model_dump_json()
    card = (await lab(**HIDDEN).read(session.id)).card
    assert "kestrel" not in card.model_dump_json()
    assert "warning" in [finding.severity for finding in card.findings]


async def test_a_clarification_loses_the_values_that_it_quoted(lab, tmp_path):
    service = lab(CLEAR)
    session = await begin(service, "What is the total amount of orders?")
    assert "Cancelled orders" in session.card.model_dump_json()
    strict = lab(hidden_columns=["orders.status"])
    assert "cancelled" not in await everything_shown(strict, session.id, tmp_path)
    await give(service, session, session.gate.options[0].id)
    assert "cancelled" not in await everything_shown(strict, session.id, tmp_path)


async def test_a_table_that_is_no_longer_allowed_is_shown_nowhere(lab, tmp_path):
    service = lab()
    session = await accept(service, await begin(service, sql="SELECT title, codeword FROM project"))
    shown = await everything_shown(lab(tables=["orders"]), session.id, tmp_path)
    assert "bluebird" not in shown and "pier" not in shown


async def test_what_reads_nothing_hidden_stays_whole(lab, tmp_path):
    service = lab()
    session = await accept(service, await begin(service, sql="SELECT title, budget FROM project"))
    after = await lab(**HIDDEN).read(session.id)
    assert (after.result, after.csv) == (session.result, session.csv)
    change(tmp_path, "DROP VIEW board; ALTER TABLE project RENAME TO old_project")
    assert (await lab(schemas=["main"]).read(session.id)).result == session.result


async def test_the_dates_of_a_hidden_column_go_from_the_remark_on_a_result(lab, tmp_path):
    change(tmp_path, "ALTER TABLE orders ADD order_date DATE DEFAULT '2021-07-19'")
    service = lab()
    session = await accept(service, await begin(service, sql="SELECT SUM(amount) AS n FROM orders"))
    assert "19 July 2021" in session.result.reach
    strict = lab(hidden_columns=["orders.order_date"])
    assert "19 july 2021" not in await everything_shown(strict, session.id, tmp_path)
    assert (await strict.read(session.id)).result.rows == ((186,),)


async def test_the_meanings_of_codes_go_with_the_column_that_they_came_from(lab, tmp_path):
    change(
        tmp_path,
        """
        CREATE TABLE tier (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
        INSERT INTO tier VALUES (1, 'Bronze'), (2, 'Silver'), (3, 'Golden');
        ALTER TABLE orders ADD tier_id INTEGER REFERENCES tier (id);
        UPDATE orders SET tier_id = 1 + id % 3;
        """,
    )
    service = lab()
    sql = "SELECT tier_id, SUM(amount) AS n FROM orders WHERE tier_id <> 3 GROUP BY 1"
    session = await accept(service, await begin(service, sql=sql))
    assert session.result.sentence == "Highest N: Bronze, with 160."
    for policy in ({"hidden_columns": ["tier.name"]}, {"tables": ["orders"]}):
        shown = await everything_shown(lab(**policy), session.id, tmp_path)
        assert "160" in shown and not any(name in shown for name in ("bronze", "silver", "golden"))


async def test_without_the_warehouse_nothing_is_guessed(lab, tmp_path):
    service = lab()
    session = await accept(service, await begin(service, sql="SELECT title, tag FROM board"))
    assert (await lab(**HIDDEN).read(session.id)).result.rows[0] == ("Dam", MASK)
    (tmp_path / "lab.sqlite").unlink()
    assert (await lab(**HIDDEN).read(session.id)).result.rows[0] == ("Dam", MASK)
    shutil.rmtree(service.workspace.paths.indexes)
    result = (await lab(**HIDDEN).read(session.id)).result
    assert result.rows == () and "tht doctor" in result.sentence


async def test_files_have_the_mode_of_the_audit_log(lab, tmp_path):
    def modes():
        files = (p for p in session.directory.rglob("*") if p.is_file() and p.name != ".lock")
        return {stat.S_IMODE(path.stat().st_mode) for path in files}

    umask = os.umask(0o022)
    try:
        service = lab()
        session = await accept(service, await begin(service, sql="SELECT title FROM project"))
        page, config = tmp_path / "page.html", tmp_path / "workspaces" / "test.yaml"
        tht("session", "export", session.id, "-o", page, "-c", config)
    finally:
        os.umask(umask)
    assert modes() == {stat.S_IMODE(page.stat().st_mode)} == {0o640}
    for path in (session.directory, *session.directory.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    await lab().read(session.id)
    assert modes() == {0o640}


async def test_a_datamart_of_a_column_hidden_later_is_not_handed_over(lab, tmp_path):
    service = lab()
    sql = "SELECT status, SUM(amount) AS total FROM orders WHERE status <> 'cancelled' GROUP BY 1"
    session = await accept(service, await begin(service, "Totals?", sql=sql), until="datamart")
    session = await give(service, session, "build")
    [archive] = session.state.proposals["build"].attachments.values()
    strict = lab(hidden_columns=["orders.status"])
    shown = await everything_shown(strict, session.id, tmp_path)
    assert "shipped" not in shown and "cancelled" not in shown
    assert (await strict.read(session.id)).redaction.withholds(archive)


async def test_a_hidden_date_is_not_shown_as_a_period_either(lab, tmp_path):
    change(tmp_path, "ALTER TABLE project ADD born_on DATE DEFAULT '1987-03-04'")
    sql = """WITH early AS (SELECT budget FROM project WHERE born_on >= '1987-03-01'
        AND born_on < '1987-04-01') SELECT SUM(budget) AS budget FROM early"""
    service = lab()
    session = await accept(service, await begin(service, "What do they cost?", sql=sql))
    assert "march 1987" in await everything_shown(service, session.id, tmp_path)
    stricter = lab(hidden_columns=["project.born_on"])
    shown = await everything_shown(stricter, session.id, tmp_path)
    assert ("march 1987" in shown, "1987-03" in shown) == (False, False)
