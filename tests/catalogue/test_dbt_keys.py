"""Keys from dbt's tests."""

import json

from bot.sql.catalogue import ForeignKey

TABLES = (
    "CREATE TABLE people (pid INTEGER, team TEXT)",
    "CREATE TABLE deals (seller INTEGER, buyer INTEGER, team TEXT, stage TEXT)",
    "INSERT INTO people VALUES (1, 'a'), (2, 'a')",
)
SCHEMA = """
sources:
- name: crm
  tables:
  - {name: staff, identifier: people, columns: [{name: pid, tests: [unique]}]}
models:
- name: fct_deals
  config: {alias: deals}
  tests:
  - dbt_utils.unique_combination_of_columns: {combination_of_columns: [seller, buyer]}
  columns:
  - name: SELLER
    tests:
    - relationships: {to: "source('crm', 'staff')", field: pid}
  - name: buyer
    data_tests:
    - relationships: {arguments: {to: "ref('people', v='1')", field: pid}}
  - name: team
    tests:
    - relationships: {to: ref('people'), field: team}
  - name: stage
    tests:
    - unique: {config: {where: seller = 1}}
"""


def to_people(column):
    return ForeignKey((column,), "main", "people", ("pid",), noted=True)


async def test_a_projects_tests_are_keys_unless_the_target_repeats(made, tmp_path):
    (tmp_path / "dbt" / "models").mkdir(parents=True)
    (tmp_path / "dbt" / "dbt_project.yml").write_text("name: crm")
    (tmp_path / "dbt" / "models" / "schema.yml").write_text(SCHEMA)
    catalogues = made(*TABLES, dbt_project=tmp_path / "dbt")
    deals = (await catalogues.catalogue()).find("deals")
    assert deals.foreign_keys == (to_people("seller"), to_people("buyer"))
    assert deals.unique_keys == (("seller", "buyer"),)
    assert "seller INTEGER REFERENCES people(pid)" in await catalogues.full_prefix(tokens=2000)


async def test_a_manifests_tests_are_keys(made, tmp_path):
    given = {
        "to": "ref('staff')",
        "field": "pid",
        "column_name": "seller",
        "model": "{{ get_where_subquery(ref('deals')) }}",
    }
    nodes = {
        "a": {"resource_type": "model", "name": "staff", "alias": "people", "schema": "dev"},
        "b": {"resource_type": "test", "test_metadata": {"name": "relationships", "kwargs": given}},
    }
    (tmp_path / "manifest.json").write_text(json.dumps({"nodes": nodes}))
    catalogue = await made(*TABLES, dbt_project=tmp_path / "manifest.json").catalogue()
    assert catalogue.find("deals").foreign_keys == (to_people("seller"),)
