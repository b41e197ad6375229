from contextlib import ExitStack

import pytest

from bot.config.settings import Settings
from bot.model.factory import open_model
from tests.support.model_server import KEY, ModelServer


@pytest.fixture
async def serve(monkeypatch):
    """Gives a scripted server, and a model that is pointed at it."""
    monkeypatch.setattr("bot.model.openai.retries._FIRST_PAUSE", 0)
    models = []
    with ExitStack() as servers:

        def serve(*replies, provider="generic", profile=None, settings=None, env=None, **options):
            server = servers.enter_context(ModelServer(*replies, **options))
            chosen = Settings(
                provider=provider, providers={provider: profile or {}}, **settings or {}
            )
            environ = {**server.environ, "THT_MODEL_API_KEY": KEY}
            environ |= {name: value.format(url=server.url) for name, value in (env or {}).items()}
            models.append(open_model(chosen, environ))
            return server, models[-1]

        yield serve
        for model in models:
            await model.close()
