"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Config = Annotated[
    Path | None,
    Option("--config", "-c", metavar="WORKSPACE.yaml", help="The workspace, if not the default."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
SessionId = Annotated[str, Argument(metavar="ID", help="As `tht session list` shows it.")]
SessionOption = Annotated[str, Option("--session", metavar="ID", help="The session.")]
File = Annotated[str, Option("--file", metavar="FILE", help="`-` is standard input.")]
OwnSql = Annotated[
    str | None,
    Option("--sql", metavar="FILE", help="Review this query instead of drafting one (`-`: stdin)."),
]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]
