"""Keeps the demo's channels and threads the same, whichever workspaces it is started with."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bot.config.workspace import Workspace
from bot.errors import ConfigError
from bot.files import atomic
from bot.review.session_service import SessionService
from bot.sandbox.server import Sandbox

_CHANNEL = "C0DEMO"
_MESSAGES = "messages.json"


async def demo_channels(workspaces: Sequence[Workspace]) -> dict[str, str]:
    """Picks each workspace's channel: the one it lists, the one of its threads, or a new one."""
    channels = {w.name: w.slack.channels[0] for w in workspaces if w.slack.channels}
    for workspace in workspaces:
        if workspace.name not in channels:
            used = sorted(
                set(await SessionService(workspace).listing.channels()) - {*channels.values()}
            )
            own = _CHANNEL + hashlib.sha256(workspace.name.encode()).hexdigest()[:8].upper()
            channels[workspace.name] = next((id for id in used if id.startswith(_CHANNEL)), own)
    return channels


@contextmanager
def history_folder(home: Path, workspaces: Sequence[Workspace]) -> Iterator[Path]:
    """Locks and yields the history's folder, which a second demo would overwrite."""
    folder = home / "artifacts" / ".demo"  # no workspace's name begins with a dot
    lock = FileLock(folder / ".lock", timeout=0)
    with atomic.reporting():
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise ConfigError(f"Another demo is running in {home}. Stop it first.") from None
    try:
        with atomic.reporting():
            _adopt_earlier(folder, workspaces)
        yield folder
    finally:
        lock.release()


def _adopt_earlier(folder: Path, workspaces: Sequence[Workspace]) -> None:
    """Copies a history that an earlier version kept among a workspace's artifacts."""
    owners = {*folder.parent.iterdir(), *(workspace.paths.artifacts for workspace in workspaces)}
    earlier = [path for owner in owners if (path := owner / "sandbox" / _MESSAGES).is_file()]
    if earlier and not (folder / _MESSAGES).exists():
        latest = max(earlier, key=lambda path: path.stat().st_mtime)
        if (files := latest.with_name("files")).is_dir():
            shutil.copytree(files, folder / "files", dirs_exist_ok=True)
        atomic.replace(folder / _MESSAGES, latest.read_bytes())


def restore(slack: Sandbox, folder: Path) -> None:
    """Load the history, with the people and channels that no workspace names any more."""
    # The sandbox reports a history that cannot be read, and sets it aside.
    with suppress(ValueError, KeyError, TypeError):
        messages = json.loads(atomic.read(folder / _MESSAGES) or b"[]")
        channels = sorted({str(message["channel"]) for message in messages})
        direct = {f"U{id[1:]}" for id in channels if id.startswith("D")}
        for id in sorted({message["user"] for message in messages} | direct):
            if id not in slack.team.users:
                slack.add_person(id, id=id)
        for id in channels:
            if id not in slack.team.channels:
                slack.add_channel(f"earlier-{id.lower()}", id=id, topic="From an earlier run.")
    slack.keep_history(folder)
