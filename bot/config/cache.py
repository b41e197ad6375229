"""Finds the cache folder, which holds the embedded model's files."""

import os
from collections.abc import Mapping
from pathlib import Path


def cache_folder(environ: Mapping[str, str] = os.environ) -> Path:
    if own := environ.get("THT_CACHE"):
        return Path(own).expanduser().absolute()
    shared = Path(environ.get("XDG_CACHE_HOME") or "~/.cache")
    return shared.expanduser().absolute() / "thoth"
