"""Reading a team's dbt project, and adding to it."""

import json

import pytest

from bot.datamart.install import add_files
from bot.dbt.project import read_project
from bot.errors import ConfigError, InputError, OutsideError
from bot.sql.catalogue import Catalogue, Table
from tests.support.datamarts import contents, write_files

PROJECT = {
    "dbt_project.yml": "name: team\nmodel-paths: [transform]\ntest-paths: [checks]\n",
    "transform/customers.sql": "{{ config(tags='a') }} select 1 where enabled = false",
    "transform/twice.sql": "select 1",
    "transform/renamed.sql": "{{ config(\n  tags=['a'], alias='Clients') }} select 1",
    "transform/by_yaml.sql": "select 1",
    "transform/off.sql": "{{ config(enabled=false) }} select 1",
    "transform/dim_v2.sql": "select 1",
    "transform/all.yml": """
sources:
  - name: shop
    schema: raw
    tables: [{name: people, identifier: customers}, {name: no}]
models:
  - {name: by_yaml, config: {alias: aliased}}
  - {name: dim, versions: [{v: 2}]}
""",
    "seeds/countries.csv": "code\nIT\n",
    "snapshots/all.sql": "{% snapshot history %} select 1 {% endsnapshot %}",
}
CALLS = {
    "raw.customers": "source('shop', 'people')",
    "raw.no": "source('shop', 'no')",
    "core.customers": "ref('customers')",
    "core.clients": "ref('renamed')",
    "core.aliased": "ref('by_yaml')",
    "core.countries": "ref('countries')",
    "core.history": "ref('history')",
    "core.off": None,
    "core.dim_v2": None,
    "core.twice": None,
    "old.twice": None,
}
NEW = {
    "transform/mart_a/int_a__b.sql": b"select 1",
    "transform/mart_a/_models.yml": b"models: [{name: mart_a}]",
    "transform/mart_a/mart_a.sql": b"select 2",
    "checks/mart_a/mart_a_unique_1.sql": b"select 3",
}


def calls(folder):
    tables = tuple(Table(*label.split("."), ()) for label in CALLS)
    project, catalogue = read_project(folder), Catalogue("postgres", "public", tables)
    origins = (project.origin(table, catalogue) for table in tables)
    return {label: origin and origin.call for label, origin in zip(CALLS, origins, strict=True)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_are_reached_as_the_project_reaches_them(tmp_path, encoding):
    for name in contents(write_files(tmp_path, PROJECT)):
        (tmp_path / name).write_text(PROJECT[name], encoding=encoding, newline="\r\n")
    assert calls(tmp_path) == CALLS


def test_a_manifest_tells_two_tables_of_one_name_apart(tmp_path):
    manifest = json.dumps({"nodes": {"model.team.twice": {"name": "twice", "schema": "core"}}})
    write_files(tmp_path, {**PROJECT, "target/manifest.json": manifest})
    assert calls(tmp_path) == {**CALLS, "core.twice": "ref('twice')"}
    write_files(tmp_path, {"target/manifest.json": manifest[:20]})
    assert calls(tmp_path) == CALLS


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "has no dbt_project.yml"),
        ({"dbt_project.yml": "a: ["}, "not valid YAML"),
        ({"dbt_project.yml": "model-paths: ['../outside']"}, "under model-paths"),
    ],
)
def test_a_faulty_project_is_named(tmp_path, files, said):
    with pytest.raises(ConfigError, match=said):
        read_project(write_files(tmp_path, files))


@pytest.mark.parametrize("done", range(len(NEW) + 1))
def test_adding_goes_on_from_wherever_it_stopped(tmp_path, done):
    before = contents(write_files(tmp_path, PROJECT))
    add_files(read_project(tmp_path), dict(list(NEW.items())[:done]))
    add_files(read_project(tmp_path), NEW)
    assert contents(tmp_path) == before | NEW


@pytest.mark.parametrize("theirs", ["transform/mart_a/mart_a.sql", "transform/other/mart_a.sql"])
def test_nothing_is_added_if_a_name_is_taken(tmp_path, theirs):
    before = contents(write_files(tmp_path, {**PROJECT, theirs: "select 'theirs'"}))
    with pytest.raises(InputError, match=r"something else called mart_a\.sql"):
        add_files(read_project(tmp_path), NEW)
    assert contents(tmp_path) == before


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    before = contents(write_files(tmp_path, {**PROJECT, "checks": "a file, not a folder"}))
    with pytest.raises(OutsideError, match="could not be added"):
        add_files(read_project(tmp_path), NEW)
    assert contents(tmp_path) == before and not (tmp_path / "transform" / "mart_a").exists()
