"""Adds a datamart's files to a team's project: all or none, and never overwriting."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from bot.dbt.project import TeamProject
from bot.errors import InputError, OutsideError
from bot.phrases import phrase


def add_files(project: TeamProject, files: Mapping[str, bytes]) -> None:
    """Adds the missing files, so it is safe to repeat after a crash."""
    try:
        missing = {
            project.folder / name: content
            for name, content in files.items()
            if not _present(project, name, content)
        }
        with ExitStack() as undo:
            for path, content in missing.items():
                _create(path, content, undo)
            undo.pop_all()
    except OSError as error:
        raise OutsideError(
            phrase(
                "The datamart could not be added to the team's dbt project ({cause}). "
                "Ask an admin to check the folder {path}, then try again.",
                cause=error.strerror or type(error).__name__,
                path=str(project.folder),
            )
        ) from None


def _present(project: TeamProject, name: str, content: bytes) -> bool:
    path = project.folder / name
    if path.is_file() and path.read_bytes() == content:
        return True
    if os.path.lexists(path) or (path.suffix == ".sql" and path.stem in project.nodes):
        raise InputError(
            phrase(
                "The team's dbt project now has something else called {name}, so nothing was "
                "added. Go back to F8 and build the datamart again: it will get a free name.",
                name=path.name,
            )
        )
    return False


def _create(path: Path, content: bytes, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, folder)
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        path.hardlink_to(temporary)  # unlike a rename, this fails if the name is taken
        undo.callback(path.unlink)
    finally:
        temporary.unlink(missing_ok=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
