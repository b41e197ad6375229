"""Finds the files that sit at the top of a checkout, and inside the package in a wheel."""

from pathlib import Path

from bot.errors import ConfigError

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped_file(name: str) -> Path:
    for folder in (_PACKAGE / "shipped", _PACKAGE.parent):
        if (folder / name).is_file():
            return folder / name
    raise ConfigError(f"{name} is missing from this installation. Install Thoth again.")
