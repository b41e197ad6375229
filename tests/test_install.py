"""Thoth works when it is installed somewhere else, without its checkout."""

import json
import os
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.data import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]
UV = ROOT / ".tools" / "uv" / "bin" / "uv"


def run(*command, **how):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_and_demo_work_outside_the_checkout(tmp_path, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--out-dir", tmp_path, ROOT)  # by way of the source distribution
        (package,) = tmp_path.glob("*.whl")
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    run(UV, "pip", "install", "--python", tmp_path / "venv", package)
    tht, environ = tmp_path / "venv" / "bin" / "tht", {**os.environ, "THT_MODEL": "none"}

    run(tht, "init", tmp_path / "new", env=environ)
    query = ["session", "new", "How many orders?", "--sql", "-", "--json"]
    printed = run(
        tht, *query, input="SELECT COUNT(*) FROM orders", cwd=tmp_path / "new", env=environ
    )
    assert json.loads(printed)["gate"]["kind"] == "quick"

    command = [tht, "demo", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, env=environ, stdout=subprocess.PIPE) as demo:
        try:
            (url,) = (word for word in demo.stdout.readline().split() if word.startswith(b"http"))
            with build_opener(ProxyHandler({})).open(url.decode()) as page:
                assert b"<script" in page.read()
        finally:
            demo.send_signal(signal.SIGTERM)
        assert demo.wait(30) == 0
