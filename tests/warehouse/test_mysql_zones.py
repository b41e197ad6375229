"""MySQL and MariaDB without time zone tables, as the test servers are."""

from functools import cache
from zoneinfo import ZoneInfo

import pytest

from bot.review.service import ReviewService
from bot.warehouse.adapters.mysql_zones import offset_varies
from bot.warehouse.failures import TimeZoneMissing
from bot.warehouse.rows import to_json
from tests.support.models import ScriptedModel
from tests.support.reviews import CLEAR, accept, begin
from tests.support.servers import NEEDS_SERVERS, create_database, server
from tests.support.workspaces import make_workspace

on_mysql = pytest.mark.parametrize(
    "engine", [pytest.param(name, marks=NEEDS_SERVERS) for name in ("mariadb", "mysql")]
)
STATEMENTS = [
    "SET time_zone = '+00:00'",
    "CREATE TABLE sale (id INT, paid TIMESTAMP NULL, due DATETIME)",
    "INSERT INTO sale VALUES (1, '2024-01-15 22:30', '2024-01-15'), (2, '2024-07-15 22:30', NULL)",
    "CREATE VIEW shown AS SELECT id, paid AS at FROM sale",
    "CREATE VIEW daily AS SELECT DATE(at) AS day FROM shown",
    "CREATE VIEW over_daily AS SELECT day FROM daily",
    "CREATE DATABASE unseen",
    "CREATE TABLE unseen.sale (paid TIMESTAMP NULL)",
    "CREATE VIEW unseen_daily AS SELECT DATE(paid) AS day FROM unseen.sale",
]
WINTER, SUMMER = "2024-01-15T23:30:00+01:00", "2024-07-16T00:30:00+02:00"
RIGHT = {
    "SELECT paid FROM sale WHERE paid IS NOT NULL ORDER BY paid": [[WINTER], [SUMMER]],
    "SELECT paid FROM sale GROUP BY paid ORDER BY 1": [[WINTER], [SUMMER]],
    "SELECT MIN(paid), MAX(paid) AS last, COUNT(paid) FROM sale": [[WINTER, SUMMER, 2]],
    "SELECT * FROM shown ORDER BY id": [[1, WINTER], [2, SUMMER]],
    "WITH s AS (SELECT MIN(paid) AS a, MAX(paid) AS b FROM sale) SELECT s.* FROM s": [
        [WINTER, SUMMER]
    ],
    "SELECT t FROM (SELECT DISTINCT paid AS t FROM sale) s ORDER BY t": [[WINTER], [SUMMER]],
    "SELECT DATE(due) FROM sale WHERE due < NOW() AND UNIX_TIMESTAMP() > 0": [["2024-01-15"]],
    "SELECT CONVERT_TZ(due, '+00:00', '+01:00') FROM sale WHERE id = 1": [["2024-01-15T01:00:00"]],
}
REFUSED = [
    "SELECT DATE(paid) FROM sale",
    "SELECT id FROM sale WHERE PAID >= '2024-07-16'",
    "SELECT id FROM sale GROUP BY id HAVING MAX(paid) >= '2024-07-16'",
    "SELECT id FROM sale WHERE due < (SELECT MAX(paid) FROM sale)",
    "WITH a AS (SELECT paid AS t FROM sale), b AS (SELECT t AS u FROM a) SELECT HOUR(u) FROM b",
    "WITH a (i, t, d) AS (SELECT * FROM sale) SELECT HOUR(t) FROM a",
    "SELECT paid FROM sale UNION SELECT due FROM sale",
    "SELECT id FROM sale JOIN (SELECT due AS paid FROM sale) s USING (paid)",
    "SELECT DATE(at) FROM shown",
    "SELECT day FROM over_daily",
    "SELECT day FROM unseen_daily",
    "SELECT FROM_UNIXTIME(id) FROM sale",
    "SELECT UNIX_TIMESTAMP(due) FROM sale",
]


@cache
def sales(engine):
    return create_database(engine, "zones", STATEMENTS)


@pytest.mark.parametrize(
    ("zone", "varies"),
    [("Europe/Rome", True), ("Asia/Shanghai", True), ("Asia/Tokyo", False), ("UTC", False)],
)
def test_which_zones_have_several_offsets(zone, varies):
    assert offset_varies(ZoneInfo(zone)) is varies


@on_mysql
async def test_both_seasons_are_right_or_the_query_is_refused(connect, engine):
    warehouse = connect(sales(engine), "Europe/Rome")
    (fault,) = await warehouse.setup_faults()
    assert "Europe/Rome" in fault and "mysql_tzinfo_to_sql" in fault
    assert {s: to_json((await warehouse.run(s, purpose="test")).rows) for s in RIGHT} == RIGHT
    for sql in REFUSED:
        with pytest.raises(TimeZoneMissing, match=r"Europe/Rome.*mysql_tzinfo_to_sql"):
            await warehouse.run(sql, purpose="test")
    with pytest.raises(TimeZoneMissing, match="paid"):
        await warehouse.plan(REFUSED[0])


@on_mysql
async def test_the_model_is_not_asked_for_a_way_round(engine, tmp_path):
    review = {"route": "express"}
    workspace = make_workspace(tmp_path, sales(engine), timezone="Europe/Rome", review=review)
    service = ReviewService(workspace, ScriptedModel(CLEAR, REFUSED[0], "SELECT due FROM sale"))
    session = await accept(service, await begin(service, "On which days were sales paid?"), "error")
    await service.close()
    assert (session.gate.kind, session.sql) == ("error", None)
    assert "mysql_tzinfo_to_sql" in session.gate.reason


@on_mysql
async def test_a_zone_with_one_offset_needs_no_tables(connect, engine):
    warehouse = connect(sales(engine), "Asia/Tokyo")
    assert await warehouse.setup_faults() == []
    found = await warehouse.run("SELECT day FROM daily ORDER BY 1", purpose="test")
    assert to_json(found.rows) == [["2024-01-16"], ["2024-07-16"]]
    with pytest.raises(TimeZoneMissing, match="Europe/Rome"):
        await warehouse.plan("SELECT CONVERT_TZ(due, '+00:00', 'Europe/Rome') FROM sale")


@on_mysql
async def test_a_zone_that_the_server_has_loaded_is_followed(connect, engine):
    # Berlin's summer of 2024, so that the other tests still find no zone of theirs.
    server(engine).admin(
        "INSERT INTO mysql.time_zone VALUES (1, 'N')",
        "INSERT INTO mysql.time_zone_name VALUES ('Europe/Berlin', 1)",
        "INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'CET'), "
        "(1, 1, 7200, 1, 'CEST')",
        "INSERT INTO mysql.time_zone_transition VALUES (1, 1711846800, 1), (1, 1729990800, 0)",
    )
    warehouse = connect(sales(engine), "Europe/Berlin")
    assert await warehouse.setup_faults() == []
    found = await warehouse.run("SELECT day FROM daily ORDER BY 1", purpose="test")
    assert to_json(found.rows) == [["2024-01-15"], ["2024-07-16"]]
