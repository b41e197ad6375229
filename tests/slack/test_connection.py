"""Socket Mode after a failed handshake, and what the health check says meanwhile."""

import asyncio

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bot.server.health import monitoring_routes


async def test_a_failed_first_handshake_is_followed_by_a_new_address(team, slack, caplog):
    slack.fail_handshakes(2)
    await team.start(timeouts={"ping": 0.2})
    assert len(slack.calls("apps.connections.open")) == 3
    caplog.clear()  # The SDK logs each refusal with its traceback.
    await team.review()


async def test_health_and_metrics_follow_the_connection(team, slack, caplog):
    await team.start(timeouts={"ping": 0.4})
    application = web.Application()
    application.add_routes(monitoring_routes(team.registry, lambda: team.bot.connected))
    async with TestClient(TestServer(application)) as http:

        async def report():
            health, metrics = await http.get("/healthz"), await http.get("/metrics")
            up = "thoth_slack_connected 1.0" in await metrics.text()
            return health.status, (await health.json())["slack"], up

        slack.fail_handshakes(9999)
        await slack.disconnect("refresh_requested")
        await slack.until(lambda: len(slack.calls("apps.connections.open")) > 2)
        assert await report() == (503, "disconnected", False)
        slack.fail_handshakes(0)
        await slack.connected()
        async with asyncio.timeout(slack.timeout):
            while await report() != (200, "connected", True):
                await asyncio.sleep(0.02)
    caplog.clear()  # The SDK logs each refusal with its traceback.
    await team.review()
