import pytest

from bot.config.providers import provider_at
from bot.config.settings import Settings
from bot.model.embedded import process
from bot.model.embedded.server import usable_cores
from bot.model.factory import open_model
from bot.model.types import ModelError, ModelOff

# Opening a model connects to nothing, and these are never asked.
ONE, TWO = "http://one.invalid/v1", "http://two.invalid/v1"


@pytest.mark.parametrize(
    ("settings", "environ", "name"),
    [
        ({}, {"THT_MODEL": "", "THT_MODEL_URL": " "}, "embedded"),
        ({"model_url": ONE}, {}, "one.invalid"),
        ({"model_url": ONE, "model": "a"}, {"THT_MODEL": "b"}, "b"),
        ({"model_url": ONE}, {"THT_MODEL_URL": TWO}, "two.invalid"),
        ({"model_url": ONE, "provider": "x", "providers": {"x": {"url": TWO}}}, {}, "two.invalid"),
        ({"model_url": ONE, "provider": "embedded", "model": "a"}, {}, "embedded"),
        ({"model_url": ONE}, {"THT_MODEL": "embedded"}, "embedded"),
        ({"model_url": ONE}, {"THT_MODEL": "None"}, "none"),
    ],
)
def test_the_environment_overrides_the_settings(settings, environ, name):
    assert open_model(Settings(**settings), environ).name == name


def test_the_provider_follows_from_the_address():
    urls = ("https://api.openai.com/v1", "https://notopenai.com/v1", "http://gpu:11434/v1")
    assert [provider_at(url) for url in urls] == ["openai", "generic", "ollama"]


async def test_switched_off():
    model = open_model(Settings(), {"THT_MODEL": "none"})
    await model.warm("prefix")
    with pytest.raises(ModelOff, match="switched off"):
        await model.check()


@pytest.mark.parametrize(
    ("settings", "environ", "message"),
    [
        ({"provider": "openai"}, {}, "no address for openai"),
        ({}, {"THT_MODEL": "big"}, "no address for big"),
        ({}, {"THT_MODEL_URL": "localhost:1"}, "THT_MODEL_URL is wrong"),
        ({"model_url": ONE}, {"THT_MODEL_API_KEY": "s3cret…"}, "Paste it again"),
        ({"embedded": {"path": "/no/such.gguf"}}, {}, "such.gguf does not exist"),
    ],
)
async def test_a_faulty_choice_is_reported_by_the_first_call(settings, environ, message, tmp_path):
    model = open_model(Settings(**settings), {**environ, "THT_CACHE": str(tmp_path)})
    with pytest.raises(ModelError, match=message):
        await model.check()


async def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(process, "_EXTRA", ("not_installed",))
    with pytest.raises(ModelError, match=r"thoth-bot\[embedded\]"):
        await open_model(Settings(), {"THT_CACHE": str(tmp_path)}).check()


async def test_every_model_that_cannot_be_fetched_is_named(tmp_path):
    offline = {"THT_CACHE": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    settings = Settings(
        embedded={"models": [{"repository": f"a/{n}", "file": "m.gguf"} for n in "bc"]}
    )
    with pytest.raises(ModelError, match=r"a/b: the hub cannot be reached; a/c: .*embedded\.path"):
        await open_model(settings, offline).check()


def test_threads_follow_a_containers_quota(tmp_path):
    (tmp_path / "half").write_text("50000 100000\n")
    (tmp_path / "free").write_text("max 100000\n")
    assert usable_cores(tmp_path / "half") == 1
    assert usable_cores(tmp_path / "free") == usable_cores(tmp_path / "absent")
