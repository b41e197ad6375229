"""`tht sql check`: the guard and the checks, without a session."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

from bot.cli.context import read_input, with_service
from bot.cli.options import Config, File, Json
from bot.cli.output import emit, remark

Question = Annotated[
    str, Option(metavar="TEXT", help="What the query should answer, to compare it with.")
]


def check(
    file: File, question: Question = "", config: Config = None, as_json: Json = False
) -> None:
    """Look for what makes a query run and still be wrong."""
    from bot.cli.render import finding_text
    from bot.review.json_forms import findings_json

    sql = read_input(file, "SQL file")
    checks = with_service(config, lambda service: service.check_sql(sql, question))
    lines = [finding_text(finding) for finding in checks.findings] or ["Nothing found."]
    for skipped in checks.not_run:
        remark(f"Not run: {skipped}")
    emit(as_json, {"findings": findings_json(checks.findings)}, "\n".join(lines))


COMMANDS: dict[str, Callable[..., None]] = {"check": check}
