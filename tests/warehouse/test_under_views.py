"""What a view rests on is followed, also where no query may read it."""

import pytest

from bot.catalogue.privacy.personal_columns import PersonalColumns
from bot.config.workspace import Database
from bot.drafting.view_fingerprints import view_fingerprints
from bot.sql.catalogue import Catalogue, Column, Table
from bot.sql.query import load
from bot.warehouse.hidden_lineage import revealing_columns
from bot.workflow.records import digest
from tests.support.server_processes import PASSWORD
from tests.support.servers import server, write_file

PATIENT = "CREATE TABLE patient (id int, diagnosis text, ward text)"
ROWS = "SELECT id, diagnosis AS x, ward FROM patient"
FUNCTION = "CREATE OR REPLACE FUNCTION g(i int) RETURNS text STABLE LANGUAGE "
CALLING = "CREATE VIEW v AS SELECT id, g(id) AS x, ward FROM patient"
CASES = {
    "table macro": (
        "duckdb",
        f"CREATE OR REPLACE MACRO t() AS TABLE {ROWS} WHERE id > {{}}",
        "CREATE VIEW v AS SELECT id, x, ward FROM t()",
    ),
    "macro in a macro": (
        "duckdb",
        "CREATE OR REPLACE MACRO f(i) AS (SELECT max(diagnosis) FROM patient WHERE id = i + {})",
        f"CREATE MACRO g(i) AS f(i); {CALLING}",
    ),
    "schema without usage": (
        "postgres",
        f"CREATE OR REPLACE VIEW raw.u AS {ROWS} WHERE id > {{}}",
        "CREATE VIEW v AS SELECT id, x, ward FROM raw.u",
    ),
    "sql function": (
        "postgres",
        FUNCTION + "sql AS 'SELECT diagnosis FROM patient WHERE id = i + {}'",
        CALLING,
    ),
    "plpgsql function": (
        "postgres",
        FUNCTION + "plpgsql AS 'BEGIN RETURN (SELECT diagnosis FROM patient OFFSET {}); END'",
        CALLING,
    ),
}


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(name, marks=[pytest.mark.servers] if engine == "postgres" else [])
        for name, (engine, *_) in CASES.items()
    ],
)
async def test_it_is_hidden_personal_and_fingerprinted(connect, tmp_path, case):
    engine, inner, view = CASES[case]
    name, setup = case.replace(" ", "_"), [PATIENT, "CREATE SCHEMA raw", inner.format(0), view]
    if engine == "duckdb":
        url = f"duckdb:///{tmp_path}/w.duckdb"
        write_file(engine, tmp_path / "w.duckdb", setup)
    else:
        url, role = server(engine).url(name, name), f"CREATE ROLE {name} LOGIN PASSWORD"
        grants = f"{role} '{PASSWORD}'", f"GRANT SELECT ON v, patient TO {name}"
        server(engine).create(name, *setup, *grants)

    async def look(**database):
        warehouse = connect(url, **database)
        catalogue = await warehouse.reflect()
        query = load(f"SELECT id FROM {'patient' if database else 'v'}", catalogue)
        found = await view_fingerprints(warehouse, query)
        await warehouse.close()
        return catalogue, found

    catalogue, _ = await look(hidden_columns=["patient.diagnosis"])
    assert not (catalogue.find("v") and catalogue.find("v").column("x"))

    catalogue, before = await look()
    assert {table.name for table in catalogue.tables} == {"patient", "v"}
    personal = PersonalColumns(catalogue, {}, Database(url=url), []).listing()
    assert [found.name for found in personal] == ["patient.diagnosis", "v.x"]

    # An approval that recorded only the view's own fingerprint still finds it.
    own = catalogue.find("v")
    assert before["v"] == digest([(own.schema, "v", own.view_sql)])[:16]
    assert (await look())[1] == before
    if engine == "duckdb":
        write_file(engine, tmp_path / "w.duckdb", [inner.format(1)])
    else:
        server(engine).admin(inner.format(1), database=name)
    _, after = await look()
    assert after.keys() == before.keys() and after != before


def test_a_view_of_something_unknown_may_show_a_hidden_column():
    def table(name, sql=None):
        columns = (Column("id", ""), Column("x", ""))
        return Table("db", name, columns, is_view=bool(sql), view_sql=sql)

    views = [table(name, "SELECT 1 AS id, x FROM raw.u") for name in ("v", "other")]
    catalogue = Catalogue("mysql", "db", (table("patient"), *views))
    assert revealing_columns(catalogue, {("db", "patient"): {"x"}})["db", "v"] == {"x"}
    assert revealing_columns(catalogue, {("db", "other"): {"x"}}) == {("db", "other"): {"x"}}
