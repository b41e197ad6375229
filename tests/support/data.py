"""The public data sets, which live outside the project."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("THT_TEST_DATA", ROOT.parent / "shared" / "data"))


def public(relative: str) -> Path:
    """A path in the public data; without it a test is skipped, or fails in CI."""
    path = DATA / relative
    if not path.exists():
        import pytest

        reason = f"{path} is absent: set THT_TEST_DATA to the folder of public data sets"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path
