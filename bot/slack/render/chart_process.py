"""Draws charts in a process of its own.

In a thread, matplotlib would hold the interpreter's lock, and acknowledgements would wait for it.
The process starts with the first chart. It ends when its input closes, however the bot dies.
"""

import asyncio
import atexit
import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from bot.changes.waterfall import Waterfall
from bot.phrases import Language
from bot.results.chart_data import Chart
from bot.slack.render.chart_waterfall import waterfall_picture
from bot.slack.render.charts import picture

_LAUNCH = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"
_NICENESS = 10
"""Acknowledgements come before charts on a busy machine."""


class ChartProcess:
    def __init__(self) -> None:
        # Its own, so that charts in a queue take none of the threads that record answers.
        self._thread = ThreadPoolExecutor(1, "charts")
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._end)

    async def draw(self, chart: Chart | Waterfall, language: Language) -> bytes:
        """Draws a PNG. It is empty if no font has the chart's letters."""
        request = pickle.dumps((chart, language))
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._draw, request)

    def _draw(self, request: bytes) -> bytes:
        if self._process is None or self._process.poll() is not None:
            self._end()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _LAUNCH, str(Path(__file__).parents[3])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # a traceback could quote a row
                process_group=0,  # Ctrl-C is for the parent to act on
            )
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            return bytes(pickle.load(self._process.stdout))
        except Exception:
            self._end()
            raise

    def _end(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            self._process = None


def serve() -> None:
    os.nice(_NICENESS)
    requests, pictures, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError):
        while True:
            chart, language = pickle.load(requests)
            drawn = (
                picture(chart, language) if isinstance(chart, Chart) else waterfall_picture(chart)
            )
            pickle.dump(drawn, pictures)
            pictures.flush()
            gc.collect()  # A figure is full of cycles, and holds its pixels until then.


CHART_PROCESS = ChartProcess()
