"""F8 in whole reviews. They run on SQLite, for which dbt is not started."""

import zipfile

import pytest

from bot.datamart.verify import Verification
from bot.dbt.descriptions import read_dbt
from tests.support.datamarts import contents, write_files
from tests.support.orders import Shop
from tests.support.reviews import ME, ONE_STEP, THREE_STEPS, accept, begin, give, make_service

TEAM = {"dbt_project.yml": "name: team\n", "models/genre.sql": "select 1"}
MART = "models/mart_cost_by_genre/mart_cost_by_genre.sql"


async def built(engine):
    session = await begin(engine, "Cost by genre", sql=THREE_STEPS)
    return await give(engine, await accept(engine, session, until="datamart"), "build")


@pytest.fixture
def team(tmp_path):
    return write_files(tmp_path / "team", TEAM)


@pytest.mark.parametrize("route", ["full", "express"])
async def test_the_gate_shows_the_files_and_the_thread_gets_a_zip(tmp_path, route):
    engine = make_service(tmp_path, review={"route": route})
    session = await built(engine)
    card, files = session.card, contents(session.directory / "datamart")
    assert (card.kind, card.phase, card.document) == ("phase", "F8", "datamart_report.md")
    assert "nothing was verified" in card.lead
    assert set(next(part.items for part in card.parts if part.title == "Files")) == set(files)
    assert {MART, "dbt_project.yml"} < set(files)
    assert b"Cost by genre" in files["models/mart_cost_by_genre/_models.yml"]
    [message] = [m for m in engine.repository.messages(session) if m.kind == "files"]
    with zipfile.ZipFile(session.files.path(message.files["mart_cost_by_genre.zip"])) as archive:
        zipped = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    report = (session.directory / "datamart_report.md").read_bytes()
    assert zipped == {**files, "datamart_report.md": report}
    session = await give(engine, session, "approve")
    assert session.status == "finalized" and await engine.verify(session.id) == []
    (session.directory / "datamart" / MART).write_text("select 'changed'")
    [fault] = await engine.verify(session.id)
    assert fault.startswith(f"datamart/{MART} is not the version")


async def test_a_rejected_datamart_is_withdrawn(tmp_path, team):
    engine = make_service(tmp_path, datamart={"project": team})
    before = contents(team)
    session = await give(engine, await built(engine), "reject")
    assert session.gate.kind == "datamart" and not (session.directory / "datamart").exists()
    session = await give(engine, session, "skip")
    assert session.status == "finalized" and contents(team) == before
    assert await engine.verify(session.id) == []


async def test_a_changed_query_leaves_no_file_of_the_old_datamart(tmp_path):
    engine = make_service(tmp_path)
    session = await engine.edit_sql((await built(engine)).id, ONE_STEP, ME)
    assert not (session.directory / "datamart").exists()
    session = await accept(engine, await engine.advance(session.id), until="datamart")
    session = await give(engine, session, "build")
    assert [name for name in contents(session.directory / "datamart") if ".sql" in name] == [MART]


async def test_the_teams_project_gets_the_files_only_on_approval(tmp_path, team):
    engine = make_service(tmp_path, datamart={"project": team})
    before = contents(team)
    session = await built(engine)
    assert contents(team) == before
    session = await give(engine, session, "approve")
    assert session.status == "finalized"
    assert session.notices == ["The datamart was added to the dbt project “team”."]
    assert contents(team) == before | contents(session.directory / "datamart")
    assert b"{{ ref('genre') }}" in b"".join(contents(team).values())


async def test_a_name_taken_during_the_review_is_not_overwritten(tmp_path, team):
    engine = make_service(tmp_path, datamart={"project": team})
    session = await built(engine)
    before = contents(write_files(team, {MART: "select 'theirs'"}))
    session = await give(engine, session, "approve")
    assert session.gate.kind == "error" and "Go back to F8" in session.gate.reason
    assert contents(team) == before
    session = await give(engine, await give(engine, session, control="back"), "F8")
    session = await give(engine, await give(engine, session, "build"), "approve")
    assert session.status == "finalized" and before.items() < contents(team).items()
    assert "models/mart_cost_by_genre_2/mart_cost_by_genre_2.sql" in contents(team)


async def test_approving_a_failed_verification_records_the_warning(tmp_path, monkeypatch):
    async def different(*_):
        return [Verification("different")]

    monkeypatch.setattr("bot.phases.f8_datamart.verify", different)
    engine = make_service(tmp_path)
    session = await built(engine)
    assert session.card.lead.startswith("Verification failed")
    session = await give(engine, session, "approve")
    approval = [record for record in session.records if record.type == "phase_approved"][-1]
    assert [warning["kind"] for warning in approval.data["warnings"]] == ["datamart"]


async def test_personal_columns_are_tagged_and_stay_personal_in_the_built_table(tmp_path):
    shop = Shop(tmp_path)
    shop.alter("CREATE TABLE visit (diagnosis TEXT, ward TEXT, cost INT)")
    sql = (
        "WITH s AS (SELECT diagnosis AS grp, ward, cost FROM visit) "
        "SELECT grp, ward, SUM(cost) AS total FROM s GROUP BY 1, 2"
    )
    shop.alter("INSERT INTO visit VALUES ('Gout', 'A', 1)")
    session = await accept(shop.service, await shop.ask("Cost", sql=sql), until="datamart")
    session = await give(shop.service, session, "build")
    [step, mart] = read_dbt(session.directory / "datamart").tables[:2]
    assert step.personal == mart.personal == {"grp"}
    shop.alter(f"CREATE TABLE {mart.table} AS {sql}")
    await shop.service.catalogues.catalogue()
    listed = (await shop.service.catalogues.gateway()).personal.listing()
    assert {found.name for found in listed} == {"visit.diagnosis", "mart_cost.grp"}
