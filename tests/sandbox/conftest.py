import pytest

from bot.sandbox.server import Sandbox
from tests.sandbox.app import manifest, web_client


@pytest.fixture
async def slack():
    async with Sandbox(manifest(), timeout=5) as sandbox:
        yield sandbox


@pytest.fixture
def ada(slack):
    return slack.add_person("Ada Lovelace", title="Analyst")


@pytest.fixture
def bob(slack):
    return slack.add_person("Bob Noyce", title="Engineer")


@pytest.fixture
def channel(slack, ada, bob):
    return slack.add_channel("lunch", topic="What are we eating?")


@pytest.fixture
def client(slack):
    return web_client(slack)
