"""The index, inferred keys and descriptions."""

import asyncio
import json
import shutil

import pytest

from bot.catalogue import sampler
from bot.clarify.detect import find_ambiguities
from bot.errors import ConfigError
from tests.support.data import public
from tests.support.servers import write_file

JAFFLE = (
    "CREATE TABLE customers (customer_id INTEGER, first_name TEXT)",
    "CREATE TABLE orders (order_id INTEGER, status TEXT)",
)


def links(catalogue):
    keys = ((table, key) for table in catalogue.tables for key in table.foreign_keys)
    return {f"{table.name}.{key.columns[0]}>{key.target_table}".lower() for table, key in keys}


async def test_undeclared_keys_are_inferred_and_marked(agency):
    catalogue = await agency().catalogue()
    assert links(catalogue) == {
        "bookings.client_id>clients",
        "bookings.origin_airport_id>airports",
        "bookings.destination_airport_id>airports",
    }
    bookings = catalogue.find("bookings")
    assert (bookings.primary_key, bookings.primary_key_inferred) == (("booking_id",), True)
    assert all(key.inferred for key in bookings.foreign_keys)


async def test_a_name_is_no_key_against_the_data(made):
    catalogue = await made(
        "CREATE TABLE shop (id INTEGER)",
        "CREATE TABLE item (item_id INTEGER)",
        "CREATE TABLE sale (shop_id INTEGER, item_id INTEGER, amount REAL, note TEXT)",
        "INSERT INTO shop VALUES (1), (2)",
        "INSERT INTO item VALUES (1), (1)",
        "INSERT INTO sale VALUES (7, 1, 0, ''), (8, 1, 0, '')",
    ).catalogue()
    assert not links(catalogue)
    assert [table.name for table in catalogue.tables if table.primary_key] == ["shop"]


async def test_what_lies_beyond_the_sample_is_seen_where_it_matters(made, monkeypatch):
    monkeypatch.setattr(sampler, "SAMPLE_ROWS", 20)
    rows = ", ".join(f"({n}, 'open')" for n in range(50))
    catalogues = made(
        "CREATE TABLE ticket (id INTEGER, status TEXT)",
        f"INSERT INTO ticket VALUES {rows}, (0, 'escalated')",
    )
    assert (await catalogues.catalogue()).find("ticket").primary_key == ()
    assert "'escalated'" in (await catalogues.context("tickets", tokens=500)).stable


async def test_chinook_is_known_on_every_engine(chinook, open_library):
    catalogues = open_library(chinook())
    catalogue = await catalogues.catalogue()
    assert {"invoiceline.trackid>track", "invoice.customerid>customer"} <= links(catalogue)
    context = await catalogues.context("Sales by genre in brasil", tokens=2000)
    assert "'Brazil' is a value of" in context.specific
    assert "invoiceline.trackid" in context.specific.lower()
    reach, hired = await catalogues.coverage()
    assert await catalogues.coverage([hired.table]) == (hired,)
    assert (reach.table.lower(), str(reach.first), str(reach.last)) == (
        "invoice",
        "2021-01-01",
        "2025-12-22",
    )
    (price,) = await find_ambiguities(catalogues, "Average unit price", reach.last)
    assert {r.detail.partition(" · ")[0][-4:] for r in price.readings} == {"1.04", "1.05"}


async def test_the_index_is_built_once_with_progress_and_then_reused(agency):
    lines, catalogues = [], agency()
    first, second = await asyncio.gather(*(catalogues.catalogue(lines.append) for _ in range(2)))
    assert first is second
    assert lines.count("Looking at table 3 of 3") == 1
    lines.clear()
    assert await agency().catalogue(lines.append) == first
    assert not lines


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:5000], lambda _: b"x" * 9000]
)
async def test_a_damaged_index_is_built_again(agency, tmp_path, damage):
    catalogue = await agency().catalogue()
    (path,) = (tmp_path / "indexes").rglob("*.sqlite")
    path.write_bytes(damage(path.read_bytes()))
    assert await agency().catalogue() == catalogue


async def test_a_change_of_schema_is_noticed_and_new_values_after_a_reindex(made, tmp_path):
    catalogues = made(*JAFFLE)
    await catalogues.catalogue()
    write_file("sqlite", tmp_path / "made.db", ["ALTER TABLE orders ADD COLUMN city TEXT"])
    assert (await catalogues.catalogue()).find("orders").column("city")
    write_file("sqlite", tmp_path / "made.db", ["INSERT INTO orders VALUES (1, 'ok', 'Oslo')"])
    await catalogues.reindex()
    assert (await catalogues.read("Oslo?"))[1].matches


async def test_hidden_columns_and_secrets_reach_no_file_and_no_prompt(agency, tmp_path):
    assert (await agency().read("Zebra3"))[1].matches
    catalogues = agency(
        database={"hidden_columns": ["clients.passport"]},
        tables={"clients": {"columns": {"passport": "The document's serial"}}},
    )
    context = await catalogues.context("Zebra3 opensesame serial of clients", tokens=2000)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "indexes").rglob("*.*")).lower()
    for word in ("zebra", "opensesame", "serial"):
        assert word not in repr(context).lower()
        assert word.encode() not in stored


async def test_a_view_that_fails_does_not_stop_the_index(made):
    catalogues = made(
        *JAFFLE,
        "CREATE VIEW dangling AS SELECT * FROM dropped",
        "CREATE VIEW failing AS SELECT json('{') AS j",
    )
    assert [t.name for t in (await catalogues.catalogue()).tables] == [
        "customers",
        "failing",
        "orders",
    ]


async def test_descriptions_come_from_a_dbt_project_and_the_workspace_wins(made):
    catalogues = made(
        *JAFFLE,
        dbt_project=public("jaffle_shop/project"),
        tables={"CUSTOMERS": {"description": "Ours", "columns": {"Customer_ID": "Our id"}}},
    )
    catalogue = await catalogues.catalogue()
    customers = catalogue.find("customers")
    assert (customers.description, customers.columns[0].description) == ("Ours", "Our id")
    assert customers.column("first_name").description == "Customer's first name. PII."
    assert "left the warehouse" in catalogue.find("orders").column("status").description


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_dbt_files_are_read_as_people_save_them(made, tmp_path, encoding):
    project = shutil.copytree(public("jaffle_shop/project"), tmp_path / "dbt")
    text = "models:\n- name: Orders\n  description: \"Qualità {{ env_var('X') }}\"\n"
    (project / "models" / "z.YML").write_text(text, encoding, newline="\r\n")
    catalogue = await made(*JAFFLE, dbt_project=project).catalogue()
    assert catalogue.find("orders").description == "Qualità"


async def test_dbt_folders_may_be_written_as_on_windows_and_a_faulty_line_is_named(made, tmp_path):
    (folder := tmp_path / "dbt" / "src" / "models").mkdir(parents=True)
    (tmp_path / "dbt" / "dbt_project.yml").write_text(r"model-paths: ['src\models']")
    (folder / "shop.yml").write_text("models:\n- name: a: b\n")
    with pytest.raises(ConfigError, match=r"not valid YAML: .*shop\.yml:2\."):
        await made(*JAFFLE, dbt_project=tmp_path / "dbt").catalogue()


async def test_a_manifest_gives_descriptions_and_terms(made, tmp_path):
    node = {
        "resource_type": "model",
        "name": "fct",
        "alias": "orders",
        "schema": "dev",
        "description": "Placed",
    }
    node["columns"] = {"status": {"name": "status", "description": "Delivery stage"}}
    metric = {"name": "aov", "label": "Basket size", "description": "Total per order"}
    manifest = {"nodes": {"model.x.fct": node}, "metrics": {"metric.x.aov": metric}}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    catalogues = made(*JAFFLE, dbt_project=tmp_path / "manifest.json")
    context = await catalogues.context("What is the basket size?", tokens=500)
    assert "status TEXT /* Delivery stage */); -- Placed" in context.stable
    assert '"Basket size" means: Total per order' in context.specific


@pytest.mark.parametrize(
    ("content", "cause"), [("{", "not valid JSON"), ("[]", "not a dbt manifest")]
)
async def test_a_faulty_manifest_is_named(made, tmp_path, content, cause):
    (tmp_path / "manifest.json").write_text(content)
    with pytest.raises(ConfigError, match=cause):
        await made(*JAFFLE, dbt_project=tmp_path / "manifest.json").catalogue()


@pytest.mark.parametrize(
    ("tables", "nearest"),
    [
        ({"ordres": {"description": "x"}}, "orders"),
        ({"orders": {"columns": {"staus": "x"}}}, "orders.status"),
    ],
)
async def test_a_misspelt_description_is_an_error(made, tables, nearest):
    with pytest.raises(ConfigError, match=f"Did you mean “{nearest}”"):
        await made(*JAFFLE, tables=tables).catalogue()


async def test_the_description_of_a_dropped_table_stops_nobody(made, caplog):
    assert await made(*JAFFLE, tables={"warehouses": {"description": "x"}}).catalogue()
    assert "warehouses" in caplog.text
