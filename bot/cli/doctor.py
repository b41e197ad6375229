"""`tht doctor`: is everything that Thoth depends on in order?"""

from dataclasses import asdict

import typer

from bot.cli.context import all_workspaces, open_deployment
from bot.cli.options import Config, Json
from bot.cli.output import aligned, emit


def doctor(config: Config = None, as_json: Json = False) -> None:
    """Check the warehouse, dbt, each session, the model, charts and Slack. Exits 1 on a failure."""
    import asyncio

    from bot.cli.doctor_checks import diagnose

    deployment = open_deployment(config)
    checks = asyncio.run(diagnose(deployment, all_workspaces(deployment, config)))
    ok = all(check.status != "failed" for check in checks)
    rows = []
    for check in checks:
        first, *further = check.message.split("\n")
        rows += [(check.status, check.name, first), *(("", "", line) for line in further)]
    text = aligned(("STATUS", "CHECK", "DETAIL"), rows)
    emit(as_json, {"ok": ok, "checks": [asdict(check) for check in checks]}, text)
    raise typer.Exit(0 if ok else 1)
