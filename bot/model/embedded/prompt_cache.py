"""Saves the embedded model's state after it has read a prompt's prefix.

Reading a prefix takes most of a small model's time, and each `tht` command is a new process. Only
the schema and its worked examples are kept, never anybody's question.
"""

import asyncio
import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path

from bot.model.openai.client import EndpointModel
from bot.model.openai.response import ConnectionFailure
from bot.model.openai.server_error import ServerError
from bot.model.types import Turn, prefix_text

log = logging.getLogger(__name__)

_KEPT = 4
_DISK_SECONDS = 120
_SHORTEST_PREFIX = 400  # characters


def private_folder(cache: Path) -> Path | None:
    """Creates the cache's folder, or returns None: the model then works without it, more slowly."""
    try:
        (cache / "prefixes").mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        log.warning("Prompt prefixes are not kept in %s: %s", cache, error.strerror)
        return None
    return cache / "prefixes"


class PromptCache:
    """Saves and restores prefixes for one run of the server."""

    def __init__(self, folder: Path | None, model: EndpointModel, address: str, file: Path) -> None:
        self._folder, self._model, self._address = folder, model, address
        self._weights = f"{file}:{file.stat().st_mtime_ns}:{model.context_tokens}"
        self._held = ""

    async def load(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        """Makes the server hold this prefix: restored from disk, or read and then saved."""
        text = prefix_text(system, examples)
        name = hashlib.sha256(f"{self._weights}:{text!a}".encode()).hexdigest()[:32]
        held, self._held = self._held, ""
        if self._folder is None or name == held or len(text) < _SHORTEST_PREFIX:
            self._held = name
            return
        kept = self._folder / f"{name}.state"
        if kept.exists() and await self._slot("restore", kept):
            with suppress(OSError):
                os.utime(kept)
        else:
            await self._model.read(system, examples)
            await self._save(kept)
        self._held = name

    async def _save(self, kept: Path) -> None:
        temporary = kept.with_suffix(f".{os.getpid()}")
        try:
            if await self._slot("save", temporary):
                temporary.replace(kept)
            by_age = sorted(kept.parent.iterdir(), key=lambda path: path.stat().st_mtime)
            for old in by_age[:-_KEPT]:
                old.unlink()
        except OSError as error:
            log.warning("A prompt prefix was not kept: %s", error)
        finally:
            temporary.unlink(missing_ok=True)

    async def _slot(self, action: str, file: Path) -> bool:
        http = await self._model.http()
        try:
            async with asyncio.timeout(_DISK_SECONDS):
                await http.post(f"{self._address}/slots/0?action={action}", {"filename": file.name})
        except (ServerError, ConnectionFailure, TimeoutError) as failure:
            log.info("Could not %s a prompt prefix: %s", action, failure)
            return False
        return True
