"""Runs `tht` in a process for which file permissions hold, even if the tests run as root."""

import json
import os
import subprocess
import sys

from tests.support.data import ROOT
from tests.support.terminal import Ran, tht

_NOBODY = 65534


def without_privileges(commands, *, rehearse_in, run_in):
    """A rehearsal in a writable copy loads all code first: nobody may not be able to read it."""
    plan = json.dumps([commands, str(rehearse_in), str(run_in)])
    done = subprocess.run(
        [sys.executable, "-m", __name__, plan], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return [Ran(**ran) for ran in json.loads(done.stdout)]


def _main(commands, rehearse_in, run_in):
    os.environ["THT_HOME"] = rehearse_in
    for command in commands:
        tht(*command)
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)
    os.environ["THT_HOME"] = run_in
    sys.stdout.write(json.dumps([vars(tht(*command)) for command in commands]))


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))
