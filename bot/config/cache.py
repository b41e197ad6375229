"""Where Thoth keeps what it can make again. The shortcut to the session list needs no more."""

import os
from collections.abc import Mapping
from pathlib import Path


def cache_folder(environ: Mapping[str, str] = os.environ) -> Path:
    if own := environ.get("THT_CACHE"):
        return Path(own).expanduser().absolute()
    shared = Path(environ.get("XDG_CACHE_HOME") or "~/.cache")
    return shared.expanduser().absolute() / "thoth"
