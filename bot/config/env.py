"""Reads `.env`, and expands `${NAME}` references."""

import io
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path

from bot.errors import ConfigError, InputError
from bot.files.text import read_text

REFERENCE = re.compile(r"\$\$\{|\$\{\s*(?:([A-Za-z_]\w*)\s*(?::-([^}]*))?\})?")
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_OWN_PREFIXES = ("THT_", "SLACK_")
_SHELL_WORD = re.compile(r"^[ \t]*(?:set[ \t]+|\$env:)(?=\w+[ \t]*=)", re.I | re.M)
_CURLY = re.compile(r"^([^=\n]+=[ \t]*)[“‘]([^'\n]*)[”’][ \t]*$", re.M)


def read_env_file(path: Path) -> dict[str, str]:
    """Read a `.env` file. Values are literal: a `$` in a password is not expanded."""
    if not path.is_file():
        return {}
    from dotenv.parser import parse_stream

    try:
        text = read_text(path)
    except InputError as error:
        raise ConfigError(error.message) from None
    text = _CURLY.sub(r"\1'\2'", _SHELL_WORD.sub("", text))
    values = {}
    for name, value, original, failed in parse_stream(io.StringIO(text)):
        if name is None and not failed:
            continue
        if name is None or value is None or not _NAME.fullmatch(name):
            blank = original.string[: -len(original.string.lstrip())]
            line = original.line + blank.count("\n")
            raise ConfigError(
                f"{path}, line {line}: expected NAME=value, with any quote closed "
                "and any comment after a #."
            )
        values[name.upper() if name.upper().startswith(_OWN_PREFIXES) else name] = value
    return values


def expand(
    text: str, environ: Mapping[str, str], escape: Callable[[str, int], str] | None = None
) -> str:
    """Replace each `${NAME}` with its value, or raise `ValueError`.

    `escape` gets each value and the position of its reference.
    """

    def substitute(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        if reference[0] == "$${":
            return "${"
        if name is None:
            raise ValueError("write a variable as `${NAME}`, or `$${` for the characters `${`")
        value = environ.get(name) or default
        if value is None:
            value = environ.get(name)
        if value is None:
            raise ValueError(_unset(name, environ))
        return escape(value, reference.start()) if escape else value

    return REFERENCE.sub(substitute, text)


def _unset(name: str, environ: Mapping[str, str]) -> str:
    by_case = {known.upper(): known for known in environ}
    near = get_close_matches(name.upper(), by_case, n=1, cutoff=0.85)
    hint = f" There is one called {by_case[near[0]]}." if near else ""
    return f"the variable {name} is not set. Set it in the environment or in .env.{hint}"
