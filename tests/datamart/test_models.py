"""What a datamart holds. Jinja and DuckDB stand where dbt does in `test_real_dbt.py`."""

import shutil
from contextlib import closing

import duckdb
import jinja2
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.datamart.jinja_escape import escape_jinja, relation
from bot.datamart.names import LONGEST_MODEL
from bot.datamart.render import to_yaml
from bot.datamart.standalone import standalone_files
from bot.datamart.targets import scratch_target
from bot.errors import ConfigError
from bot.phrases import ENGLISH
from bot.results.compare import same_rows
from tests.datamart.shop import JINJA, STATEMENTS, queries
from tests.support.datamarts import workshop
from tests.support.servers import write_file
from tests.support.workspaces import make_workspace

SHAPES = queries("main")


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.duckdb"
    comments = (
        "COMMENT ON TABLE customer IS 'Buyers, with their TAX_CODE'",
        "COMMENT ON COLUMN customer.name IS 'As on {{ the }} invoice'",
    )
    write_file("duckdb", path, (*STATEMENTS, *comments))
    return path


@pytest.fixture
async def at(database, tmp_path):
    policy = {"hidden_columns": ["customer.tax_code"], "functions": ["generate_series"]}
    async with workshop(make_workspace(tmp_path, f"duckdb:///{database}", database=policy)) as at:
        yield at


def rendered(template, **context):
    return jinja2.Environment(keep_trailing_newline=True).from_string(template).render(context)


def claims(tests):
    return {(t.kind, *t.columns, *([t.target.name] if t.target else [])) for t in tests}


async def test_the_models_of_every_shape_give_the_querys_rows(at, database, tmp_path):
    with closing(duckdb.connect(shutil.copy(database, tmp_path / "copy.duckdb"))) as db:
        for title, sql in SHAPES.items():
            datamart = await at.design(sql, title)
            places = {
                (o.source, o.name): relation(o.table.schema, o.table.name, "duckdb")
                for o in datamart.origins
            }
            for model in datamart.models:
                text = rendered(model.sql, ref=str, source=lambda *key, places=places: places[key])
                db.execute(f"CREATE TABLE {model.name} AS ({text})")
                names = [column[0] for column in db.execute(f"FROM {model.name}").description]
                assert [field.name for field in model.fields] in (names, []), title
            built = db.execute(f"FROM {datamart.mart.name}").fetchall()
            expected = db.execute(datamart.query.text).fetchall()
            assert same_rows(expected, built, any_column_order=False), title


async def test_each_step_that_is_read_is_a_model(at):
    datamart = await at.design(SHAPES["steps"], "Spesa più alta: 2024!")
    paid, totals, mart = datamart.models
    assert [paid.name, totals.name, mart.name] == [
        "int_spesa_piu_alta_2024__paid",
        "int_spesa_piu_alta_2024__totals",
        "mart_spesa_piu_alta_2024",
    ]
    assert datamart.unused_steps == ("unread",)
    assert "FROM {{ source('spesa_piu_alta_2024_main', 'sale') }} AS sale" in paid.sql
    assert "FROM {{ ref('int_spesa_piu_alta_2024__paid') }} AS paid" in totals.sql
    assert "amount" in paid.description and "amount" in mart.fields[2].description


async def test_nameless_and_repeated_columns_get_names(at):
    nameless, repeated = [(await at.design(SHAPES[n])).mart for n in ("nameless", "repeated")]
    assert [field.name for field in nameless.fields] == [
        *("row_count", "sum_amount", "sum_amount_2", "value", "value_2")
    ]
    assert [field.name for field in repeated.fields] == ["name", "name_2"]


@pytest.mark.parametrize("title", ["../../etc", "数据", "", "x" * 300, "{{ a }} " * 40])
async def test_any_title_gives_short_distinct_names(at, title):
    long = "a_very_long_name_of_a_step_" * 2
    sql = f"WITH {long}1 AS (SELECT 1 AS a), {long}2 AS (FROM {long}1) SELECT a FROM {long}2"
    names = [model.name for model in (await at.design(sql, title)).models]
    assert len(set(names)) == 3
    assert all(n.isidentifier() and n.isascii() and len(n) <= LONGEST_MODEL for n in names)


async def test_tests_follow_from_the_query_and_hold_on_the_data(at):
    paid, totals, mart = (await at.design(SHAPES["steps"])).models
    assert claims(totals.tests) == {
        ("unique", "customer_id"),
        ("relationships", "customer_id", "customer"),
    }
    assert claims(totals.refuted) == {("not_null", "customer_id")}
    assert ("unique", "id") in claims(paid.tests)
    assert {("not_null", "id"), ("not_null", "name")} <= claims(mart.tests)


@pytest.mark.parametrize(
    ("sql", "grain"),
    [
        (SHAPES["steps"], ("id",)),
        (SHAPES["pairs"], ("name", "city")),
        (SHAPES["union"], ("name", "city")),
        ("SELECT DISTINCT name FROM customer", ("name",)),
        ("SELECT id, name, COUNT(*) AS n FROM customer GROUP BY id, name", ("id",)),
        ("SELECT s.id, c.name FROM sale s JOIN customer c ON c.id = s.customer_id", ("id",)),
        ("SELECT city, COUNT(*) AS n FROM customer GROUP BY id, city", None),
        ("SELECT amount FROM sale", None),
        ("SELECT name, COUNT(*) AS n FROM customer GROUP BY ROLLUP (name)", None),
        ("SELECT COUNT(*) AS n FROM sale", None),
    ],
)
async def test_only_the_grain_is_tested_for_uniqueness(at, sql, grain):
    tests = (await at.design(sql)).mart.tests
    assert [test.columns for test in tests if test.kind == "unique"] == ([grain] if grain else [])


async def test_an_empty_result_confirms_no_test(at):
    mart = (await at.design(SHAPES["empty"])).mart
    assert not mart.tests and ("unique", "id") in claims(mart.untried)


async def test_files_hold_no_hidden_column_no_address_and_no_live_jinja(at, database):
    datamart = await at.design(SHAPES["hidden star"], "all", JINJA)
    files = standalone_files(datamart, "UTC", ENGLISH)
    everything = "".join(files.values()).lower()
    assert "tax_code" not in everything and str(database.parent).lower() not in everything
    [mart] = yaml.safe_load(files["models/mart_all/_models.yml"])["models"]
    assert rendered(mart["description"]) == JINJA
    name = mart["columns"][1]
    assert rendered(name["description"]) == "As on {{ the }} invoice From name of customer."


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"{}%#-'\"\\\r\n a\x85\u2028", "raw", "endraw"])).map("".join))
def test_any_text_survives_yaml_and_jinja(text):
    assert rendered(yaml.safe_load(to_yaml({"text": escape_jinja(text)}))["text"]) == text


async def test_without_dbt_nothing_is_claimed(at, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.datamart.verify.installed", lambda package: None)
    [done] = await at.verify([await at.design("SELECT id FROM sale")], tmp_path / "dbt")
    assert done.level == "none" and "dbt-core is not installed" in str(done.reason)


async def test_dbt_is_stopped_at_its_time_limit(database, tmp_path):
    workspace = make_workspace(tmp_path, f"duckdb:///{database}", datamart={"timeout_seconds": 0.1})
    async with workshop(workspace) as at:
        [done] = await at.verify([await at.design("SELECT id FROM sale")], tmp_path / "dbt")
    assert done.level == "failed" and "time limit" in str(done.reason)


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("postgresql://reader:pw-1@127.0.0.1/shop", "account of its own"),
        ("mysql://builder:pw-1@127.0.0.1/shop", "cannot be read"),
        ("postgresql://builder:pw-1@127.0.0.1:port/shop", "cannot be read"),
    ],
)
async def test_a_scratch_url_is_checked_before_anything_connects(tmp_path, url, said):
    own = "postgresql://reader:pw-1@127.0.0.1/shop"
    workspace = make_workspace(tmp_path, own, datamart={"scratch_url": url})
    with pytest.raises(ConfigError, match=said) as refusal:
        async with scratch_target(workspace, "postgres", tmp_path):
            pass
    assert "pw-1" not in str(refusal.value)
