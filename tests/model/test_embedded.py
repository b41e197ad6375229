"""A real download, conversion and llama.cpp, with a model too small to write SQL."""

import asyncio
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel

from bot.config.settings import Settings
from bot.model.factory import open_model
from bot.model.openai.client import EndpointModel
from bot.model.types import ContextOverflow, ModelError, ModelRequest, Turn
from tests.support.data import ROOT

pytestmark = [pytest.mark.embedded, pytest.mark.timeout(600)]

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETTINGS = Settings(
    embedded={"models": [{"repository": SMALL}], "context_tokens": 1024, "threads": 1}
)


class Text(BaseModel):
    text: str

    @classmethod
    def from_text(cls, text):
        return cls(text=text)


class Verdict(BaseModel):
    answer: Literal["yes", "no"]


CAPITAL = ModelRequest(
    "", (Turn("user", "What is the capital of France? One word."),), Text, 40, plain=True
)


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    """Downloads and converts into empty caches. Gives their variables and the progress told."""
    folder, told = tmp_path_factory.mktemp("caches"), []
    environ = {"THT_CACHE": str(folder / "thoth"), "HF_HUB_CACHE": str(folder / "hub")}
    missing = {"repository": SMALL, "file": "absent.gguf"}
    settings = Settings(embedded={"models": [missing, {"repository": SMALL}], "threads": 1})

    async def start():
        model = open_model(settings, environ, told.append)
        await model.check()
        await model.close()

    asyncio.run(start())
    return environ, told


@pytest.fixture
def environ(first_start):
    return {**first_start[0], "HF_HUB_OFFLINE": "1"}


@pytest.fixture
async def model(environ):
    model = open_model(SETTINGS, environ)
    yield model
    await model.close()


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def test_the_first_start_falls_down_the_list_and_tells_its_progress(first_start):
    told = first_start[1]
    assert told[0].startswith(f"Could not get {SMALL}")
    assert f"Downloading {SMALL}: 100% of 0.3 GB" in told
    assert told[-2:] == [f"Converting {SMALL}: 100%", f"Loading {SMALL}"]


async def test_the_converted_model_makes_sense_keeps_a_schema_and_ends_when_closed(model):
    assert "Paris" in (await model.ask(CAPITAL)).value.text
    reply = await model.ask(ModelRequest("", (Turn("user", "Is snow white?"),), Verdict, 60))
    assert (reply.usage.calls, model.name) == (1, SMALL)
    with pytest.raises(ContextOverflow):
        await model.ask(replace(CAPITAL, system="1 " * 900))
    pid = model.pid
    await model.close()
    assert not running(pid)
    with pytest.raises(ModelError, match="shut down"):
        await model.ask(CAPITAL)


async def test_it_restarts_after_a_crash_between_calls_or_during_one(model):
    await model.check()
    os.kill(crashed := model.pid, signal.SIGKILL)
    # Until its last thread is gone, so that the first call does not count as meeting the crash.
    os.waitid(os.P_PID, crashed, os.WEXITED | os.WNOWAIT)
    killed = []

    def crash_once(_):
        if not killed:
            killed.append(model.pid)
            os.kill(model.pid, signal.SIGKILL)

    assert "Paris" in (await model.ask(replace(CAPITAL, on_text=crash_once))).value.text
    assert len({crashed, *killed, model.pid}) == 3


async def test_a_cancelled_call_frees_the_model(model):
    writing = asyncio.Event()
    story = (Turn("user", "Write a very long story."),)
    long = ModelRequest("", story, Text, 900, plain=True, on_text=lambda _: writing.set())
    task = asyncio.create_task(model.ask(long))
    await writing.wait()
    task.cancel()
    pid = model.pid
    assert "Paris" in (await model.ask(CAPITAL)).value.text
    assert (task.cancelled(), model.pid) == (True, pid)


async def test_a_prefix_is_read_once_for_all_processes_and_again_if_damaged(
    model, environ, monkeypatch
):
    request = replace(CAPITAL, system="Answer briefly. " + "Be exact and helpful. " * 20)
    reads, read = [], EndpointModel.read
    monkeypatch.setattr(EndpointModel, "read", lambda *given: reads.append(1) or read(*given))
    await model.warm(request.system)
    first = await model.ask(request)

    async def afresh():
        other = open_model(SETTINGS, environ)
        try:
            return (await other.ask(request)).value
        finally:
            await other.close()

    assert (await afresh(), len(reads)) == (first.value, 1)
    [kept] = Path(environ["THT_CACHE"], "prefixes").iterdir()
    os.truncate(kept, 100)
    assert (await afresh(), len(reads)) == (first.value, 2)


PARENT = """
import asyncio, os, sys
from bot.config.settings import Settings
from bot.model.factory import open_model

async def main():
    model = open_model(Settings.model_validate_json(sys.argv[1]), os.environ, print)
    await model.check()
    print("Serving", model.pid)
    await asyncio.sleep(600)

asyncio.run(main())
"""


def kill_parent_at(word, environ):
    command = [sys.executable, "-uc", PARENT, SETTINGS.model_dump_json()]
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | environ, stdout=subprocess.PIPE, text=True
    ) as parent:
        try:
            return next(line for line in parent.stdout if line.startswith(word))
        finally:
            parent.kill()


async def test_the_child_ends_when_its_parent_is_killed(environ):
    pid = int(kill_parent_at("Serving", environ).split()[1])
    await until(lambda: not running(pid))


async def test_an_interrupted_conversion_leaves_no_file(environ, tmp_path):
    kill_parent_at("Converting", {**environ, "THT_CACHE": str(tmp_path)})
    await until(lambda: not list(tmp_path.rglob("*.tmp")))
    assert not list(tmp_path.rglob("*.gguf"))


async def test_a_file_that_is_no_model_is_named(environ, tmp_path):
    (tmp_path / "bad.gguf").write_text("<html>Not found</html>")
    model = open_model(Settings(embedded={"path": tmp_path / "bad.gguf"}), environ)
    with pytest.raises(ModelError, match=r"could not start.*bad\.gguf"):
        await model.check()
