"""Loads the catalogue that turns English templates into another language's."""

from functools import cache
from pathlib import Path

import yaml

from bot.errors import ConfigError
from bot.phrases import ENGLISH, Language

CATALOGUES = Path(__file__).parent / "catalogues"
_TRANSLATED = ("it",)


@cache
def load_language(code: str) -> Language:
    """Load a language by its code. A template that the catalogue lacks stays in English."""
    if code == ENGLISH.code:
        return ENGLISH
    if code not in _TRANSLATED:
        known = ", ".join((ENGLISH.code, *_TRANSLATED))
        raise ConfigError(f"There is no language `{code}`. Choose from: {known}.")
    # The base loader keeps `No` as text; its C version reads a catalogue ten times as fast.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    translations: dict[str, str] = {}
    for path in sorted((CATALOGUES / code).glob("*.yaml")):
        translations |= yaml.load(path.read_bytes(), loader)
    return Language(code, translations)
