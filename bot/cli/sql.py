"""`tht sql check`: the guard and the checks, without a session."""

from collections.abc import Callable

from bot.cli.context import read_input, with_service
from bot.cli.options import Config, File, Json
from bot.cli.output import emit, remark


def check(file: File, config: Config = None, as_json: Json = False) -> None:
    """Look for what makes a query run and still be wrong."""
    from bot.cli.render import finding_text
    from bot.review.json_forms import findings_json

    sql = read_input(file, "SQL file")
    checks = with_service(config, lambda service: service.check_sql(sql))
    lines = [finding_text(finding) for finding in checks.findings] or ["Nothing found."]
    for skipped in checks.not_run:
        remark(f"Not run: {skipped}")
    emit(as_json, {"findings": findings_json(checks.findings)}, "\n".join(lines))


COMMANDS: dict[str, Callable[..., None]] = {"check": check}
