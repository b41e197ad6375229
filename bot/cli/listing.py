"""Prints the list of sessions, and has a shortcut to it.

Loading typer and pydantic takes several times as long as listing. So the whole command notes where
a checked workspace keeps its sessions, and while nothing that it read has changed, a plain
`tht session list` goes straight to the index. In any doubt the whole command runs.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bot.cli.output import aligned, emit
from bot.errors import ThothError
from bot.store.folders import Folders
from bot.store.index import Filter, Index, Listed

_READ = (".env", "settings.y*ml", "workspaces/*.*")


def entry(listed: Listed) -> dict[str, object]:
    return {key: getattr(listed, key) for key in ("id", "name", "status", "group", "archived")}


def print_list(found: Sequence[Listed], as_json: bool, *, narrowed: bool = False) -> None:
    if as_json:
        emit(True, [entry(listed) for listed in found], "")
        return
    rows = [(s.id, _status(s), s.phase or "", s.group or "", s.name) for s in found]
    nothing = "No session fits." if narrowed else "No sessions. Start one with `tht ask QUESTION`."
    emit(
        False, None, aligned(("ID", "STATUS", "PHASE", "GROUP", "NAME"), rows) if found else nothing
    )


def _status(listed: Listed) -> str:
    marks = {"damaged": listed.damaged, "retracted": listed.retracted, "archived": listed.archived}
    return ", ".join(mark for mark, holds in marks.items() if holds) or listed.status


def leave_shortcut(config: Path | None, home: Path, sessions: Path, indexes: Path) -> None:
    places = {"home": str(home), "sessions": str(sessions), "indexes": str(indexes)}
    with suppress(OSError, RuntimeError):
        note = _note(config)
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        note.write_text(json.dumps({"v": 1, **places, "read": _fingerprint(config, home)}))


def by_shortcut(arguments: Sequence[str]) -> bool:
    """Whether the arguments were a plain `session list` that has now been printed."""
    rest = [word for word in arguments[2:] if word not in ("--json", "--archived")]
    named = len(rest) == 2 and rest[0] in ("-c", "--config")
    if list(arguments[:2]) != ["session", "list"] or (rest and not named):
        return False
    config = Path(arguments[arguments.index(rest[0]) + 1]) if named else None
    try:
        places = json.loads(_note(config).read_bytes())
        if (places["v"], places["read"]) != (1, _fingerprint(config, Path(places["home"]))):
            return False
        index = Index(Path(places["indexes"]))
        if index.doubted() or index.ids() != Folders(Path(places["sessions"])).ids():
            return False
        found = index.find(Filter(archived=None if "--archived" in arguments else False))
    except (OSError, RuntimeError, ValueError, KeyError, TypeError, ThothError):
        return False
    print_list(found, "--json" in arguments)
    return True


def _note(config: Path | None) -> Path:
    shared = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    cache = Path(os.environ.get("THT_CACHE") or Path(shared) / "thoth").expanduser()
    call = ascii((Path.cwd(), config and config.resolve(), os.environ.get("THT_HOME")))
    return cache / "lists" / hashlib.sha256(call.encode()).hexdigest()[:32]


def _fingerprint(config: Path | None, home: Path) -> str:
    """Of the files that choose and describe the workspace, and of the variables that they name."""
    paths = [path for pattern in _READ for path in sorted(home.glob(pattern)) if path.is_file()]
    files = [(str(path), path.read_bytes()) for path in (*paths, *filter(None, [config]))]
    text = b"".join(content for _, content in files).replace(b"\0", b"")  # UTF-16 too
    named = sorted(item for item in os.environ.items() if os.fsencode(item[0]) in text)
    # A shell sets `_` anew for every command.
    return hashlib.sha256(ascii((files, [v for v in named if v[0] != "_"])).encode()).hexdigest()
