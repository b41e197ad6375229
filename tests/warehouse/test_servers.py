"""Accounts, TLS and lost connections."""

import asyncio
import socket

import pytest
import trustme

from bot.errors import OutsideError, SqlError
from tests.support.server_processes import PASSWORD, free_port, wait_until
from tests.support.servers import NEEDS_SERVERS, SERVERS, server

pytestmark = NEEDS_SERVERS
every_server = pytest.mark.parametrize("engine", SERVERS)
pooled = pytest.mark.parametrize("engine", ["postgres", "mariadb", "mysql"])


def with_port(url, engine, port):
    return url.replace(f":{server(engine).port}/", f":{port}/")


@every_server
async def test_an_account_that_can_write_is_reported(connect, url, engine):
    assert "The account" in await connect(server(engine).url("sandpit", "admin")).write_access()


@pooled
async def test_one_grant_is_enough_to_be_reported(connect, url, engine):
    secret = "PASSWORD" if engine == "postgres" else "IDENTIFIED BY"
    server(engine).admin(
        f"CREATE USER clerk {secret} '{PASSWORD}'",
        "GRANT SELECT (id), UPDATE (name) ON customer TO clerk",
        database="sandpit",
    )
    warehouse = connect(server(engine).url("sandpit", "clerk"))
    assert "customer" in await warehouse.write_access()
    (table,) = (await warehouse.reflect()).tables
    assert [column.name for column in table.columns] == ["id"]


@every_server
async def test_tls_trusts_the_private_ca_and_no_other(connect, url, engine, tmp_path):
    url = with_port(url, engine, server(engine).tls_port)
    await connect(url, ca_file=server(engine).ca_file).ping()
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    with pytest.raises(OutsideError, match="certificate"):
        await connect(url, ca_file=tmp_path / "other.pem").ping()


@every_server
async def test_tls_checks_the_name_of_the_host(connect, url, engine):
    url = with_port(url, engine, server(engine).tls_port).replace("127.0.0.1", "localhost")
    with pytest.raises(OutsideError):
        await connect(url, ca_file=server(engine).ca_file).ping()


@every_server
async def test_a_server_that_is_down_is_named_as_the_cause(connect, url, engine):
    with pytest.raises(OutsideError, match=r"not available.*refused") as raised:
        await connect(with_port(url, engine, free_port())).run("SELECT 1", purpose="test")
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize("kind", ["postgresql", "mysql", "trino"])
async def test_a_frozen_server_is_given_up_on(connect, kind):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{kind}://reader@127.0.0.1:{silent.getsockname()[1]}/shop"
        with pytest.raises(OutsideError, match="did not answer"):
            await connect(url, timeout_seconds=0.5).ping()


@pooled
async def test_a_wrong_password_is_not_repeated(connect, url):
    with pytest.raises(OutsideError, match=r"authentication failed|Access denied") as raised:
        await connect(url.replace(PASSWORD, "wr0ng-pw")).ping()
    assert "wr0ng-pw" not in str(raised.value)


@every_server
async def test_an_unknown_database_is_named(connect, url):
    with pytest.raises(OutsideError, match="nowhere"):
        await connect(url.replace("/sandpit", "/nowhere")).reflect()


@pooled
async def test_a_dropped_idle_connection_heals(sandpit, engine):
    warehouse = sandpit()
    await warehouse.ping()
    assert server(engine).drop_connections()
    assert (await warehouse.run("SELECT COUNT(*) FROM n", purpose="test")).rows == ((1000,),)


@pooled
async def test_a_connection_lost_in_mid_query_is_not_blamed_on_the_query(sandpit, engine):
    warehouse = sandpit()
    sql = "SELECT SUM(a.i + b.i + c.i + d.i) FROM n a, n b, n c, n d"
    task = asyncio.create_task(warehouse.run(sql, purpose="test"))
    await asyncio.to_thread(wait_until, lambda: sql in server(engine).running(), 30, "the query")
    server(engine).drop_connections()
    with pytest.raises(OutsideError, match="not available"):
        await task
    await warehouse.ping()


@pytest.mark.parametrize("engine", ["mariadb", "mysql"])
async def test_an_interrupted_sleep_is_no_result(sandpit):
    with pytest.raises(OutsideError, match="time limit"):
        await sandpit().run("SELECT SLEEP(30)", purpose="test", timeout=1)


@pytest.mark.parametrize("engine", ["mariadb", "mysql"])
async def test_select_alone_suffices_to_plan_on_a_view(connect, url, engine):
    server(engine).admin(
        f"CREATE USER viewer IDENTIFIED BY '{PASSWORD}'", "GRANT SELECT ON sandpit.* TO viewer"
    )
    warehouse = connect(server(engine).url("sandpit", "viewer"), hidden_columns=["customer.email"])
    assert not (await warehouse.plan("SELECT name FROM contacts")).heavy
    with pytest.raises(SqlError, match="nmae"):
        await warehouse.plan("SELECT nmae FROM contacts")
    # Its text cannot be read, so it might show the hidden column.
    assert (await warehouse.reflect()).find("contacts") is None
    (fault,) = await warehouse.setup_faults()
    assert "contacts" in fault and "SHOW VIEW" in fault
    assert await connect(url).setup_faults() == []


@pytest.mark.parametrize("engine", ["postgres"])
async def test_a_limit_makes_a_plan_light_unless_all_rows_must_be_sorted(sandpit):
    sql = "SELECT a.i + b.i + c.i FROM n a, n b, n c {} LIMIT 5"
    assert not (await sandpit().plan(sql.format(""))).heavy
    assert (await sandpit().plan(sql.format("ORDER BY 1"))).heavy


async def test_trino_computes_on_its_worker(connect):
    warehouse = connect(server("trino").url("tpch", schema="tiny"), schemas=["tiny"])
    found = await warehouse.run("SELECT COUNT(*) FROM lineitem WHERE tax >= 0", purpose="test")
    assert found.rows == ((60175,),)
    assert len((await warehouse.reflect()).tables) == 8
    nodes = server("trino").admin("SELECT DISTINCT node_id FROM system.runtime.tasks")
    assert ("worker",) in nodes
