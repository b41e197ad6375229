"""How long `tht --help` and `tht session list` take from start to exit. The target is 0.5 s.

Run: python -m benchmarks.start_up
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.reviews import ONE_STEP, QUESTION, bookshop
from tests.support.workspaces import write_workspace

ROUNDS = 11
THT = str(Path(sys.executable).with_name("tht"))


def seconds(command, environ):
    started = time.perf_counter()
    subprocess.run(command, env=environ, check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as home:
        write_workspace(home, bookshop(Path(home)))
        environ = {**os.environ, "THT_HOME": home, "THT_CACHE": home}
        environ.pop("PYTHONDONTWRITEBYTECODE", None)
        new = [THT, "session", "new", QUESTION, "--sql", "-"]
        subprocess.run(new, env=environ, input=ONE_STEP.encode(), check=True, capture_output=True)
        commands = {
            "python -c pass": [sys.executable, "-c", "pass"],
            "tht --help": [THT, "--help"],
            "tht session list": [THT, "session", "list"],
            "… with --mine": [THT, "session", "list", "--mine"],
        }
        rounds = [[seconds(c, environ) for c in commands.values()] for _ in range(ROUNDS)]
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"{name:18} median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")


if __name__ == "__main__":
    main()
