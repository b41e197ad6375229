"""Datamarts under real dbt. A run takes seconds, so each test puts many datamarts into one."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb
import psycopg
import pytest
import sqlglot
from pydantic import SecretStr

from bot.datamart.render import model_files
from bot.datamart.standalone import project_files, standalone_files
from bot.datamart.targets import scratch_target, try_scratch_account
from bot.dbt.runner import run_dbt
from bot.errors import SqlError, ThothError
from bot.phrases import ENGLISH
from bot.review.service import ReviewService
from tests.datamart.shop import JINJA, STATEMENTS, queries
from tests.support.data import ROOT, public
from tests.support.datamarts import contents, workshop, write_files
from tests.support.models import ScriptedModel
from tests.support.reviews import accept, begin, give
from tests.support.server_processes import PASSWORD
from tests.support.servers import create_database, server
from tests.support.workspaces import make_workspace
from tests.warehouse.unguarded import unguarded

pytestmark = pytest.mark.dbt

DEFOG = ("academic", "car_dealership", "derm_treatment", "ewallet", "geography", "restaurants")
GOLD_QUERIES = 24
POLICY = {"hidden_columns": ["customer.tax_code"], "functions": ["generate_series"]}


@cache
def shop(engine):
    return create_database(engine, "mart_shop", STATEMENTS)


def scratch(engine, database):
    """The settings of an account that can read, and create schemas, but change nothing."""
    if engine == "duckdb":
        return {}
    postgres = server("postgres")
    if not postgres.admin("SELECT 1 FROM pg_roles WHERE rolname = 'builder'"):
        postgres.admin(f"CREATE ROLE builder LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    postgres.admin(f"GRANT CREATE ON DATABASE {database} TO builder")
    return {"scratch_url": postgres.url(database, "builder")}


def scratch_schemas(database):
    found = "SELECT nspname FROM pg_namespace WHERE nspname LIKE 'thoth%'"
    return server("postgres").admin(found, database=database)


@cache
def defog(engine):
    """Six of Defog's databases in one, whose table names do not clash."""
    if engine == "postgres":
        scripts = [public(f"defog/databases/{name}.sql").read_text() for name in DEFOG]
        return create_database(engine, "mart_defog", scripts)
    defog("postgres")
    tables = server("postgres").admin(
        """SELECT table_schema, table_name, string_agg(format('%I %s', column_name,
            CASE data_type WHEN 'numeric' THEN 'decimal(18, 4)' ELSE data_type END), ', '
            ORDER BY ordinal_position)
        FROM information_schema.columns WHERE table_schema IN ('public', 'consumer_div')
        GROUP BY 1, 2""",
        database="mart_defog",
    )
    url = create_database(engine, "mart_defog", ["CREATE SCHEMA consumer_div"])
    with closing(duckdb.connect(url.removeprefix("duckdb:///"))) as db:
        for schema, table, columns in tables:
            name = f"{schema}.{table}".removeprefix("public.")
            rows = server("postgres").admin(f"SELECT * FROM {name}", database="mart_defog")
            db.execute(f"CREATE TABLE {name} ({columns})")
            row = f"({', '.join('?' * len(rows[0]))})"
            values = [value for found in rows for value in found]
            db.execute(f"INSERT INTO {name} VALUES {', '.join([row] * len(rows))}", values)
    return url


async def gold(warehouse):
    """Of those that the engine accepts, evenly spaced: half with steps and half without."""
    found = []
    for line in public("defog/questions.jsonl").read_text().splitlines():
        question = json.loads(line)
        if question["db"] in DEFOG and question["gold"]:
            sql = question["gold"][0]
            if warehouse.dialect != "postgres":
                [sql] = sqlglot.transpile(sql, "postgres", warehouse.dialect)
            with suppress(SqlError):
                await warehouse.plan(unguarded(sql))
                found.append((question["id"], sql))
    chosen, half = {}, GOLD_QUERIES // 2
    for has_steps in (True, False):
        group = [pair for pair in found if pair[1].upper().startswith("WITH") == has_steps]
        chosen |= dict(group[:: len(group) // half][:half])
    return chosen


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
async def test_gold_queries_build_with_equal_rows(engine, tmp_path):
    workspace = make_workspace(tmp_path, defog(engine), datamart=scratch(engine, "mart_defog"))
    async with workshop(workspace) as at:
        datamarts = [await at.design(sql, id) for id, sql in (await gold(at.warehouse)).items()]
        done = await at.verify(datamarts, tmp_path / "dbt")
    assert len(datamarts) == GOLD_QUERIES
    assert {d.name: v for d, v in zip(datamarts, done, strict=True) if v.level != "equal"} == {}
    models = [model for datamart in datamarts for model in datamart.models]
    assert len(models) >= 36 and sum(len(model.tests) for model in models) >= 40


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
async def test_awkward_queries_build_and_wrong_datamarts_are_caught(engine, tmp_path):
    workspace = make_workspace(
        tmp_path / "a b#{{ c }}%41",
        shop(engine),
        timezone="Europe/Rome",
        database={**POLICY, "max_bytes": 10_000},
        datamart=scratch(engine, "mart_shop"),
    )
    async with workshop(workspace) as at:
        shapes = queries(at.catalogue.default_schema)
        datamarts = [await at.design(sql, name, JINJA) for name, sql in shapes.items()]
        many = "SELECT n FROM generate_series(1, 5000) AS series(n)"
        datamarts.append(await at.design(many, "large"))
        for name, sql in (
            ("other rows", "SELECT id + 1 AS id FROM {{ source('other_rows_S', 'sale') }}"),
            ("failing test", "SELECT 1 AS id UNION ALL SELECT 1"),
            ("broken", "SELECT tax_cod AS id FROM {{ source('broken_S', 'customer') }}"),
        ):
            table = "customer" if name == "broken" else "sale"
            sound = await at.design(f"SELECT id + 0 AS id FROM {table} GROUP BY 1", name)
            sql = sql.replace("_S'", f"_{at.catalogue.default_schema}'")
            datamarts.append(replace(sound, models=(replace(sound.mart, sql=sql),)))
        folder = workspace.paths.sessions / "scratch"
        *good, large, other, failing, broken = await at.verify(datamarts, folder)
    assert {name: v for name, v in zip(shapes, good, strict=True) if v.level != "equal"} == {}
    assert (large.level, large.rows) == ("counted", 5000)
    assert (other.level, failing.level, broken.level) == ("different", "failed", "failed")
    assert "mart_failing_test_unique_1" in str(failing.reason)
    assert "tax_cod" in str(broken.reason) and "tax_code" not in str(broken.reason)
    nodes = json.loads((folder / "target" / "manifest.json").read_text())["nodes"]
    assert nodes["model.verification.mart_jinja"]["description"] == JINJA
    assert "{{ 6*7 }}" in nodes["model.verification.mart_jinja"]["columns"]
    assert not any(PASSWORD.encode() in content for content in contents(folder).values())
    assert engine == "duckdb" or scratch_schemas("mart_shop") == []


async def test_without_a_scratch_account_dbt_only_compiles(tmp_path):
    async with workshop(make_workspace(tmp_path, shop("postgres"), database=POLICY)) as at:
        datamarts = [await at.design(sql, name) for name, sql in queries("public").items()]
        done = await at.verify(datamarts, tmp_path / "dbt")
    assert {(v.level, v.reason) for v in done} == {("compiled", None)}


async def test_a_scratch_account_that_is_refused_is_reported_without_its_password(tmp_path):
    url = scratch("postgres", shop("postgres").rpartition("/")[2])["scratch_url"]
    settings = {"scratch_url": url.replace(PASSWORD, "wrong-pw")}
    async with workshop(make_workspace(tmp_path, shop("postgres"), datamart=settings)) as at:
        [done] = await at.verify([await at.design("SELECT id FROM sale")], tmp_path / "dbt")
    assert done.level == "failed"
    assert "password authentication failed" in str(done.reason)
    assert "wrong-pw" not in str(done.reason)


async def test_the_scratch_account_can_be_tried_without_building(tmp_path):
    url = scratch("postgres", shop("postgres").rpartition("/")[2])["scratch_url"]
    workspace = make_workspace(tmp_path, shop("postgres"))
    await try_scratch_account(workspace, SecretStr(url))
    with pytest.raises(ThothError) as refused:
        await try_scratch_account(workspace, SecretStr(url.replace(PASSWORD, "wrong-pw")))
    assert "wrong-pw" not in str(refused.value)


async def test_the_scratch_schema_goes_even_if_dbt_left_a_lock_on_it(tmp_path):
    workspace = make_workspace(
        tmp_path, shop("postgres"), datamart=scratch("postgres", "mart_shop")
    )
    async with scratch_target(workspace, "postgres", tmp_path) as target:
        left = psycopg.connect(target.url)
        left.execute(f"CREATE SCHEMA {target.schema} CREATE TABLE mart (id INTEGER)")
        left.commit()
        left.execute(f"LOCK TABLE {target.schema}.mart")
        assert scratch_schemas("mart_shop") == [(target.schema,)]
    left.close()
    assert scratch_schemas("mart_shop") == []


async def test_a_standalone_project_builds_as_its_readme_says(tmp_path):
    warehouse = tmp_path / "shop.duckdb"
    shutil.copy(shop("duckdb").removeprefix("duckdb:///"), warehouse)
    with closing(duckdb.connect(warehouse)) as db:
        db.execute("CREATE MACRO gross(net) AS net * 2")
    before = warehouse.read_bytes()
    workspace = make_workspace(
        tmp_path, f"duckdb:///{warehouse}", database={"functions": ["gross"]}
    )
    async with workshop(workspace) as at:
        datamart = await at.design("SELECT id, gross(amount) AS gross FROM sale WHERE id > 2")
    project = write_files(tmp_path / "own", standalone_files(datamart, "UTC", ENGLISH))
    (project / ".dbtignore").write_text("*.bak\n")
    run = await run_dbt(project, ["build"], {"DBT_WAREHOUSE": str(warehouse)}, 120)
    assert "mart_answer" in run.succeeded and not run.failed, run.output
    with closing(duckdb.connect(project / "datamart.duckdb")) as db:
        assert db.execute("FROM mart_answer ORDER BY id").fetchall() == [(3, 10), (4, 14)]
    assert warehouse.read_bytes() == before


async def test_an_approved_datamart_joins_jaffle_shop_which_still_builds(tmp_path):
    project = tmp_path / "jaffle_shop"
    shutil.copytree(public("jaffle_shop/project"), project, copy_function=shutil.copyfile)
    for folder in (project, *(path for path in project.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    first = await run_dbt(project, ["build", "--threads", "1"], {}, 120)
    assert first.succeeded and not first.failed, first.output
    before, url = contents(project), f"duckdb:///{project / 'jaffle_shop.duckdb'}"
    engine = ReviewService(
        make_workspace(tmp_path, url, datamart={"project": project}), ScriptedModel()
    )
    sql = """
        WITH paid AS (SELECT order_id, SUM(amount) AS paid FROM stg_payments GROUP BY order_id)
        SELECT o.status, c.last_name, SUM(paid.paid) AS paid
        FROM orders o JOIN paid USING (order_id) JOIN raw_customers c ON c.id = o.customer_id
        GROUP BY o.status, c.last_name
    """
    session = await accept(engine, await begin(engine, "Paid by status", sql=sql), "datamart")
    session = await give(engine, session, "build")
    assert session.card.lead.startswith("Verified:"), session.card.lead
    assert contents(project) == before
    session = await give(engine, session, "approve")
    await engine.close()
    after = contents(project)
    assert session.status == "finalized" and before.items() < after.items()
    mart = after["models/mart_paid_by_status/mart_paid_by_status.sql"].decode()
    assert "{{ ref('orders') }}" in mart and "{{ ref('raw_customers') }}" in mart
    second = await run_dbt(project, ["build", "--threads", "1"], {}, 120)
    assert not second.failed and second.succeeded > first.succeeded, second.output
    assert "mart_paid_by_status_unique_1" in second.succeeded
    with closing(duckdb.connect(project / "jaffle_shop.duckdb")) as db:
        built = db.execute("FROM mart_paid_by_status").fetchall()
    assert sorted(built) == sorted(session.result.rows)


@pytest.mark.parametrize(
    "dbt",
    [ROOT / ".tools/dbt-1.9/bin/dbt", Path(sys.executable).with_name("dbt")],
    ids=["1.9", "1.11"],
)
async def test_old_and_new_dbt_build_the_same_files_without_a_warning(tmp_path, dbt):
    url = shop("duckdb")
    async with workshop(make_workspace(tmp_path, url)) as at:
        datamart = await at.design("SELECT id FROM sale")
    files = project_files("team", "duckdb", "UTC") | model_files(datamart, "warehouse")
    project = write_files(tmp_path / "team", files)
    variables = {"DBT_WAREHOUSE": url.removeprefix("duckdb:///"), "DO_NOT_TRACK": "1"}
    run = subprocess.run(
        [dbt, "build", "--warn-error"],
        cwd=project,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    tests = {r["unique_id"].split(".")[2] for r in results if r["status"] == "pass"}
    assert tests == {
        "mart_answer_unique_1",
        "mart_answer_not_null_2",
        "mart_answer_relationships_3",
    }
