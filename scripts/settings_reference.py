"""Rewrites the docs' tables of settings, and the sample's workspace files: `make docs`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from bot.config.providers import PROFILES, ProviderProfile
from bot.config.settings import HubModel, Settings
from bot.config.workspace import TableNotes, Workspace
from bot.sample.install import workspace_texts

ROOT = Path(__file__).resolve().parents[1]
PAGES = (ROOT / "docs" / "admins" / "settings.md", ROOT / "docs" / "admins" / "models.md")
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
_ITEMS = {
    "tables": ("tables.TABLE.", TableNotes),
    "embedded.models": ("embedded.models[].", HubModel),
}


def _rows(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        key, kind = prefix + name, field.annotation
        if isinstance(kind, type) and get_origin(kind) is None and issubclass(kind, BaseModel):
            yield from _rows(kind, f"{key}.")
            continue
        if not field.description:
            raise ValueError(f"{key} has no description")
        default = f"`{name}/NAME`" if prefix == "paths." else _default(field)
        yield f"`{key}`", default, field.description + _choices(field)
        if key in _ITEMS:
            yield from _rows(_ITEMS[key][1], _ITEMS[key][0])


def _default(field: FieldInfo) -> str:
    return "required" if field.is_required() else _shown(field.default)


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(_shown(getattr(item, "repository", item)) for item in value)
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    return f"`{value}`" if isinstance(value, str | int | float) and value != "" else ""


def _choices(field: FieldInfo) -> str:
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal and get_origin(field.annotation) not in (dict, tuple):
            return f" One of {_shown(get_args(kind))}."
    return ""


def _table(head: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ("---",) * len(head), *rows))


def _generated(name: str) -> str:
    if name == "providers":
        keys = ("output", "token_cap", "temperature", "context_tokens", "concurrency")
        rows = ((f"`{n}`", *(_shown(getattr(p, k)) for k in keys)) for n, p in PROFILES.items())
        return _table(("Provider", *(f"`{key}`" for key in keys)), rows)
    model = {"workspace": Workspace, "settings": Settings, "profile": ProviderProfile}[name]
    return _table(("Key", "Default", "Meaning"), _rows(model))


def refreshed(page: str) -> str:
    return _BLOCK.sub(lambda block: block[1] + _generated(block[2]) + block[3], page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
    for file_name, text in workspace_texts().items():
        (ROOT / "workspaces" / file_name).write_text(text, encoding="utf-8")
