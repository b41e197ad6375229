"""A deployment: the folder that holds `settings.yaml`, `.env` and `workspaces/`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from typing import Self

from bot.config.database_url import absolute
from bot.config.env import read_env_file
from bot.config.settings import Settings
from bot.config.settings_file import change_settings, read_settings
from bot.config.workspace import Workspace
from bot.config.workspace_file import WORKSPACES, deployment_of, load_workspace
from bot.config.yaml_file import error_at
from bot.config.yaml_values import suggestion
from bot.errors import ConfigError


@dataclass(frozen=True)
class Deployment:
    """Gives the settings and workspaces. Each call reads the files again, to see changes."""

    home: Path
    environ: Mapping[str, str] = field(repr=False)

    @classmethod
    def open(cls, home: Path | None = None, *, near: Path | None = None) -> Self:
        chosen = home or os.environ.get("THT_HOME") or (near and deployment_of(near)) or "."
        try:
            folder = absolute(chosen, Path.cwd())
        except ValueError as error:
            raise ConfigError(f"Cannot use the deployment folder {chosen}: {error}.") from None
        saved = read_env_file(folder / ".env")
        # Containers pass unset variables on as empty ones, which must not hide those of .env.
        return cls(folder, saved | {k: v for k, v in os.environ.items() if v or k not in saved})

    @property
    def settings_file(self) -> Path:
        usual, other = self.home / "settings.yaml", self.home / "settings.yml"
        return other if other.exists() and not usual.exists() else usual

    def settings(self) -> Settings:
        return read_settings(self.settings_file)

    def change_settings(self, **fields: object) -> Settings:
        """Write these fields to the settings file. None resets a field to its default."""
        if (name := fields.get("workspace")) is not None:
            fields["workspace"] = self._named(str(name)).name
        return change_settings(self.settings_file, fields)

    def workspace_files(self) -> tuple[Path, ...]:
        """The YAML files directly in `workspaces/`, except hidden ones."""
        return tuple(
            path
            for path in sorted((self.home / WORKSPACES).glob("*"))
            if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith((".", "~"))
        )

    def workspace(self, path: Path | None = None) -> Workspace:
        if path is not None:
            return load_workspace(path, self.environ)
        if name := self.settings().workspace:
            return self._named(name)
        found = self.workspaces()
        if len(found) > 1:
            raise ConfigError(
                f"There are several workspaces ({', '.join(w.name for w in found)}). "
                f"Pass one's file with -c, or set `workspace` in {self.settings_file}."
            )
        return found[0]

    def workspaces(self) -> tuple[Workspace, ...]:
        """Load every workspace. Raises `ConfigError` if there is none."""
        loaded = {path: load_workspace(path, self.environ) for path in self._required_files()}
        _refuse_overlaps(loaded)
        return tuple(loaded.values())

    def _required_files(self) -> tuple[Path, ...]:
        if files := self.workspace_files():
            return files
        raise ConfigError(
            f"There is no workspace in {self.home / WORKSPACES}. "
            "Run `tht init`, set THT_HOME, or pass a workspace file with -c."
        )

    def _named(self, name: str) -> Workspace:
        """Load a workspace by name, ignoring errors in other workspaces' files."""
        loaded, faults = {}, {}
        for path in self._required_files():
            try:
                loaded[path] = load_workspace(path, self.environ)
            except ConfigError as error:
                faults[path.stem] = error
        _refuse_overlaps(loaded)
        for workspace in loaded.values():
            if workspace.name.casefold() == name.strip().casefold():
                return workspace
        if faults:
            raise faults.get(name) or next(iter(faults.values()))
        hint = suggestion(name, (workspace.name for workspace in loaded.values()))
        raise ConfigError(f"There is no workspace `{name}` in {self.home / WORKSPACES}. {hint}")


def _refuse_overlaps(loaded: dict[Path, Workspace]) -> None:
    for (earlier, first), (path, second) in combinations(loaded.items(), 2):
        if first.name.casefold() == second.name.casefold():
            raise error_at(path, ("name",), f"{earlier.name} has this name too. Rename one.")
        if shared := sorted(set(first.slack.channels) & set(second.slack.channels)):
            message = f"{earlier.name} serves {shared[0]} too. A channel has one workspace."
            raise error_at(path, ("slack", "channels"), message)
        for (_, taken), (kind, folder) in product(first.paths, second.paths):
            one, other = taken.resolve(), folder.resolve()
            if one.is_relative_to(other) or other.is_relative_to(one):
                message = f"this overlaps {taken} of {earlier.name}. Give each its own folders."
                raise error_at(path, ("paths", kind), message)
