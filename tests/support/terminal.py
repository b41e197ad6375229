"""Runs `tht` in this process, as a shell would."""

import asyncio
import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from bot.cli.main import run


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def tht(*arguments, stdin=""):
    out, err = io.StringIO(), io.StringIO()
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data))),
    ):
        code = _outside_the_loop(run, [str(argument) for argument in arguments])
    return Ran(code, out.getvalue(), err.getvalue())


def _outside_the_loop(function, *arguments):
    """Commands start an event loop, which the thread of an async test already has."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *arguments).result()
    return function(*arguments)
