"""`/healthz` and `/metrics`. No label holds a person, a question or a value."""

import asyncio
import os
from collections.abc import Callable, Sequence
from functools import partial

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    ProcessCollector,
    generate_latest,
)

from bot.review.workspaces import ServiceRegistry
from bot.workflow.records import Record

_USAGE = {
    "calls": "Model calls",
    "prompt_tokens": "Tokens sent to the model, where it reports them",
    "completion_tokens": "Tokens written by the model, where it reports them",
    "seconds": "Time spent in model calls",
}


def monitoring_routes(
    registry: ServiceRegistry, connected: Callable[[], bool]
) -> list[web.RouteDef]:
    collector = CollectorRegistry()
    ProcessCollector(registry=collector)
    records = Counter("thoth_records", "Ledger records", ["workspace", "type"], registry=collector)
    working = Gauge("thoth_working", "Sessions at work now", ["workspace"], registry=collector)
    slack = Gauge("thoth_slack_connected", "1 while Slack can reach the bot", registry=collector)
    slack.set_function(connected)
    usage = {
        key: Counter(f"thoth_model_{key}", text, ["workspace"], registry=collector)
        for key, text in _USAGE.items()
    }

    def count(workspace: str, appended: Sequence[Record]) -> None:
        for record in appended:
            records.labels(workspace, record.type).inc()
            for key, amount in record.data.get("usage", {}).items():
                usage[key].labels(workspace).inc(amount or 0)

    for name, service in registry.by_name.items():
        service.observers.append(partial(count, name))
        working.labels(name).set_function(service.at_work)

    async def metrics(_: web.Request) -> web.Response:
        body = await asyncio.to_thread(generate_latest, collector)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def health(_: web.Request) -> web.Response:
        """Report on this process only, since a restart would not fix a warehouse or a model."""
        folders = [service.workspace.paths.sessions for service in registry]
        reachable = connected()
        if not all(os.access(folder, os.W_OK) for folder in folders if folder.exists()):
            status = "the session store is not writable"
        else:
            status = "ok" if reachable else "not connected to Slack"
        body = {"status": status, "slack": "connected" if reachable else "disconnected"}
        return web.json_response(body, status=200 if status == "ok" else 503)

    return [web.get("/healthz", health), web.get("/metrics", metrics)]
