"""A quick way to `tht session list`.

Loading typer and pydantic takes several times as long as listing. So the whole command notes where
a checked workspace keeps its sessions, and while nothing that it read has changed, the next one
goes straight to the index. In any doubt the whole command runs, and only it reports a mistake.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.cli.session_list import ListOptions
from bot.config.cache import cache_folder
from bot.errors import ThothError
from bot.store.folders import Folders
from bot.store.index import SessionIndex

_READ = (".env", "settings.y*ml", "workspaces/*.*")
_SWITCHES = ("--json", "--archived", "--mine")
_TEXT, _COUNT = r"[^-\s](.{0,1000}\S)?", r"[1-9][0-9]{0,8}"
_VALUES = {
    **dict.fromkeys(("--config", "--group", "--text", "--waiting-for"), _TEXT),
    **dict.fromkeys(("--limit", "--page"), _COUNT),
}
"""Only what the whole command would take just as it is written."""


def leave_shortcut(
    config: Path | None, home: Path, sessions: Path, indexes: Path, policy: str
) -> None:
    places = {"home": str(home), "sessions": str(sessions), "indexes": str(indexes)}
    with suppress(OSError, RuntimeError):
        note, read = _note(config), _fingerprint(config, home)
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        note.write_text(json.dumps({"v": 1, **places, "read": read, "policy": policy}))


def by_shortcut(arguments: Sequence[str]) -> bool:
    """Whether the arguments were a `session list` that has now been printed."""
    if list(arguments[:2]) != ["session", "list"] or (options := _options(arguments[2:])) is None:
        return False
    config = Path(options.pop("config")) if "config" in options else None
    as_json = options.pop("json", False)
    request = ListOptions(**options)
    try:
        if (index := _current_index(config)) is None:
            return False
        found = index.find(request.filter)
    except (OSError, RuntimeError, ValueError, KeyError, TypeError, ThothError):
        return False
    try:
        request.show(found, as_json)
    except BrokenPipeError:
        # As after `| head`. Python would complain again when it flushes at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return True


def _options(arguments: Sequence[str]) -> dict[str, Any] | None:
    options: dict[str, Any] = {}
    words = iter(arguments)
    for word in words:
        flag, joined, value = ("--config" if word == "-c" else word).partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        if word in _SWITCHES:
            options[name] = True
            continue
        value = value if joined else next(words, "")
        if not (flag in _VALUES and value.isprintable() and re.fullmatch(_VALUES[flag], value)):
            return None
        options[name] = int(value) if _VALUES[flag] == _COUNT else value
    return None if "page" in options and "limit" not in options else options


def _current_index(config: Path | None) -> SessionIndex | None:
    noted = json.loads(_note(config).read_bytes())
    if (noted["v"], noted["read"]) != (1, _fingerprint(config, Path(noted["home"]))):
        return None
    index = SessionIndex(Path(noted["indexes"]), Path(noted["sessions"]))
    # A bot that still runs on earlier rules fills the index by those.
    if index.stamps().get("policy") != noted["policy"] or index.doubted():
        return None
    return index if index.ids() == Folders(Path(noted["sessions"])).ids() else None


def _note(config: Path | None) -> Path:
    call = ascii((Path.cwd(), config and config.resolve(), os.environ.get("THT_HOME")))
    return cache_folder() / "lists" / hashlib.sha256(call.encode()).hexdigest()[:32]


def _fingerprint(config: Path | None, home: Path) -> str:
    """Of the files that choose and describe the workspace, and of the variables that they name."""
    paths = [path for pattern in _READ for path in sorted(home.glob(pattern)) if path.is_file()]
    files = [(str(path), path.read_bytes()) for path in (*paths, *filter(None, [config]))]
    text = b"".join(content for _, content in files).replace(b"\0", b"")  # UTF-16 too
    named = sorted(item for item in os.environ.items() if os.fsencode(item[0]) in text)
    # A shell sets `_` anew for every command.
    return hashlib.sha256(ascii((files, [v for v in named if v[0] != "_"])).encode()).hexdigest()
