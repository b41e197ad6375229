"""Reads `settings.yaml`, and changes it without losing the comments that an admin wrote."""

from itertools import zip_longest
from pathlib import Path

import yaml
from pydantic import ValidationError

from bot.config.database_url import absolute
from bot.config.settings import FORMAT_VERSION, Settings
from bot.config.yaml_file import (
    compose,
    end_of_last_token,
    error_at,
    explain,
    parse_model,
    read_yaml_text,
    refuse_newer,
)
from bot.config.yaml_values import key_form, suggestion
from bot.errors import ConfigError, OutsideError
from bot.files.lock import file_lock
from bot.files.text import write_text


def read_settings(path: Path) -> Settings:
    return _parsed(_text(path), path)


def change_settings(path: Path, fields: dict[str, object]) -> Settings:
    """Write these fields, or change nothing if one is invalid. None resets a field."""
    values, busy = _validated(fields), f"Another process is changing {path}. Try again."
    try:
        with file_lock(path.with_name(f".{path.name}.lock"), busy):
            text = _text(path)
            refuse_newer(compose(text, path), path, FORMAT_VERSION)
            for key, value in {"format_version": FORMAT_VERSION, **values}.items():
                text = _with_entry(text, path, key, value)
            settings = _parsed(text, path)
            write_text(path, text)
    except OSError as error:
        raise OutsideError(f"Cannot write {path}: {error.strerror}.") from error
    return settings


def _text(path: Path) -> str:
    return read_yaml_text(path) if path.exists() else ""


def _parsed(text: str, path: Path) -> Settings:
    settings = parse_model(text, path, Settings, newest=FORMAT_VERSION)

    def resolved(value: Path | None, *loc: str) -> Path | None:
        try:
            return value and absolute(value, path.parent)
        except ValueError as error:
            raise error_at(path, loc, str(error)) from None

    model_file = resolved(settings.embedded.path, "embedded", "path")
    return settings.model_copy(
        update={
            "ca_file": resolved(settings.ca_file, "ca_file"),
            "embedded": settings.embedded.model_copy(update={"path": model_file}),
        }
    )


def _validated(fields: dict[str, object]) -> dict[str, object]:
    for name in fields.keys() - Settings.model_fields.keys():
        raise ConfigError(
            f"There is no setting `{name}`. {suggestion(name, Settings.model_fields)}"
        )
    # Whether a provider exists depends on the rest of the file, which is checked afterwards.
    given = {k: v for k, v in fields.items() if v is not None and k != "provider"}
    try:
        checked = Settings.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ConfigError(f"Cannot set `{fault['loc'][0]}`: {explain(fault)}") from None
    return fields | checked.model_dump(mode="json", exclude_unset=True)


def _with_entry(text: str, path: Path, key: str, value: object) -> str:
    """Set or remove a top-level key by editing the text.

    ruamel.yaml's round trip would drop the comments that follow a removed key.
    """
    root = compose(text, path)
    if root and (root.flow_style or root.start_mark.column):
        block = yaml.MappingNode(root.tag, root.value, flow_style=False)
        text = yaml.serialize(block) if root.value else ""
        root = compose(text, path)
    entry = "" if value is None else yaml.safe_dump({key: value}, allow_unicode=True).rstrip("\n")
    keys, end = ([name for name, _ in root.value], root.end_mark.index) if root else ([], 0)
    for name, following in zip_longest(keys, keys[1:]):
        if key_form(name.value) == key_form(key):
            rest = text[end_of_last_token(text, following.start_mark.index if following else end) :]
            return text[: name.start_mark.index] + entry + rest.removeprefix("" if entry else "\n")
    before = text[:end].removesuffix("\n") + "\n" if end else ""
    return f"{before}{entry}\n{text[end:]}" if entry else text
