import os

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.agency"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """No test cuts the power, so `fsync` only checks its descriptor."""
    monkeypatch.setattr(os, "fsync", os.fstat)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """A developer's tokens and model endpoint must never reach a test."""
    for name in list(os.environ):
        if name.startswith(("SLACK_", "THT_MODEL", "THT_HOME", "OPENAI_")):
            monkeypatch.delenv(name)
