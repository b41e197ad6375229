"""`tht serve`: the bot."""

from typing import Annotated

from typer import Option

from bot.cli.context import all_workspaces, open_deployment
from bot.cli.options import Config, Json
from bot.cli.output import emit


def serve(
    http: Annotated[
        int | None,
        Option(metavar="PORT", min=1, max=65535, help="Signed HTTP instead of Socket Mode."),
    ] = None,
    status_port: Annotated[
        int | None,
        Option(metavar="PORT", min=1, max=65535, help="A port for /healthz and /metrics alone."),
    ] = None,
    host: Annotated[str, Option(help="The address that those ports listen on.")] = "127.0.0.1",
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run the Slack bot for every workspace of the deployment, until SIGTERM or Ctrl-C."""
    import asyncio

    from bot.review.workspaces import ServiceRegistry
    from bot.server.lifecycle import hosting, until_signal
    from bot.server.logging import start_logging

    deployment = open_deployment(config)
    workspaces = all_workspaces(deployment, config)
    log = start_logging(deployment.environ)

    async def host_bot() -> None:
        registry = ServiceRegistry(deployment, workspaces, progress=log.info)
        async with hosting(registry, http_port=http, status_port=status_port, host=host):
            transport = f"http://{host}:{http}/slack/events" if http else "Socket Mode"
            ready = {"workspaces": list(registry.by_name), "transport": transport}
            emit(as_json, ready, f"Serving {', '.join(registry.by_name)} by {transport}.")
            await asyncio.Event().wait()

    asyncio.run(until_signal(host_bot()))
