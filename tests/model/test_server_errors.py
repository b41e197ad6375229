"""What servers say when they refuse, and what Thoth makes of it."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from bot.model.openai.client import EndpointModel
from bot.model.types import ModelError
from tests.model.test_openai_client import ASK, GOOD, mode
from tests.support.model_server import KEY, Fail, Raw, Say

QUOTA = "You exceeded your current quota, please check your plan and billing details."
TOKEN_LIMIT = "See https://help.aliyun.com/zh/model-studio/error-code#token-limit"


def error(status, message, **fields):
    return Raw(json.dumps({"error": {"message": message, **fields}}).encode(), status=status)


def gemini(*details):
    body = [{"error": {"code": 429, "message": QUOTA, "details": details}}]
    return Raw(json.dumps(body, indent=2).encode(), status=429)


@pytest.fixture
def pauses(serve, monkeypatch):
    """The waits that were due, in place of waiting."""
    due = []

    async def pause(_, seconds):
        due.append(seconds)

    monkeypatch.setattr("bot.model.openai.retries._FIRST_PAUSE", 1)
    monkeypatch.setattr("bot.model.openai.retries.random.uniform", lambda *_: 0)
    monkeypatch.setattr(EndpointModel, "_pause", pause)
    return due


@pytest.mark.parametrize(
    ("failure", "seconds"),
    [
        (Fail(429, "Quota exceeded. Please retry in 30.6s."), 30.6),
        (Fail(429, "Please try again in 1m12.5s. Visit the docs."), 72.5),
        (Fail(429, "Please try again in 1500ms."), 1.5),
        (Fail(429, "Please try again in 20ms."), 1),
        (Fail(429, "Please retry after 26 seconds."), 26),
        (Fail(503, "Try again in 1 minute"), 60),
        (gemini({"retryDelay": "41s"}), 41),
        (error(429, "Slow down", metadata={"retry_after_seconds": 9}), 9),
        (Fail(429, headers={"Retry-After": "7"}), 7),
        (Fail(429, headers={"Retry-After": "3", "retry-after-ms": "2500"}), 2.5),
        (
            Fail(429, "", {"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6s"}),
            6,
        ),
        (Fail(503, headers={"Retry-After": "soon"}), 1),
    ],
)
async def test_a_stated_wait_is_kept(serve, pauses, failure, seconds):
    _, model = serve(failure, GOOD)
    await model.ask(ASK)
    assert pauses == [seconds]


async def test_a_wait_until_a_date_is_kept(serve, pauses):
    def refuse(_):
        until = format_datetime(datetime.now(UTC) + timedelta(seconds=90), usegmt=True)
        return Fail(503, headers={"Retry-After": until})

    _, model = serve(refuse, GOOD)
    await model.ask(ASK)
    assert 60 < pauses[0] <= 90


@pytest.mark.parametrize(
    ("failure", "provider", "waits", "message"),
    [
        (Fail(503), "generic", [1, 2, 4, 8], "failed"),
        (Fail(429), "generic", [4, 8, 16, 32], "is busy"),
        (Fail(429, "Try again in 7m12s"), "generic", [], "Try again in 432 seconds"),
        (error(429, QUOTA, code="insufficient_quota"), "openai", [], "out of credit"),
        (error(429, QUOTA, code="insufficient_quota"), "qwen", [4, 8, 16, 32], "is busy"),
        (error(429, TOKEN_LIMIT, code="insufficient_quota"), "generic", [4, 8, 16, 32], "is busy"),
        (Fail(429, "Free allocated quota exceeded."), "qwen", [], "out of credit"),
        (error(400, "Access denied", code="Arrearage"), "qwen", [], "out of credit"),
        (
            gemini({"quotaId": "GenerateRequestsPerDayPerProject"}, {"retryDelay": "9s"}),
            "gemini",
            [],
            "Today's quota",
        ),
    ],
)
async def test_only_what_may_pass_in_time_is_waited_for(
    serve, pauses, failure, provider, waits, message
):
    _, model = serve(rule=lambda _: failure, provider=provider)
    with pytest.raises(ModelError, match=message):
        await model.ask(ASK)
    assert pauses == waits


@pytest.mark.parametrize("how", ["cancel", "close"])
async def test_a_wait_can_be_stopped(serve, monkeypatch, how):
    waiting, pause = asyncio.Event(), EndpointModel._pause
    monkeypatch.setattr(EndpointModel, "_pause", lambda *a: waiting.set() or pause(*a))
    server, model = serve(Fail(429, "retry in 100s"))
    call = asyncio.create_task(model.ask(ASK))
    await waiting.wait()
    call.cancel() if how == "cancel" else await model.close()
    with pytest.raises(asyncio.CancelledError if how == "cancel" else ModelError):
        await asyncio.wait_for(call, 30)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (error(404, "model: wrong", type="not_found_error"), "model: wrong"),
        (Fail(404, "No endpoints found for wrong."), "No endpoints found for wrong"),
        (Fail(404, "'wrong' was retired"), "setting. The server said.*was retired"),
        (Fail(404, "The model `wrong` does not exist."), "`wrong` does not exist"),
        (Raw(b'{"error": "Not Found", "message": "No such model"}', status=404), "No such model"),
        (Raw(b'{"detail": "Not Found"}', status=404), "On offer: scripted.*HTTP 404: Not Found"),
    ],
)
async def test_a_wrong_model_name_is_not_blamed_on_the_address(serve, failure, words):
    _, model = serve(failure, env={"THT_MODEL": "wrong"})
    with pytest.raises(ModelError, match=f"There is no model wrong.*{words}"):
        await model.ask(ASK)


async def test_a_wrong_address_is_not_blamed_on_the_model_name(serve):
    _, model = serve(env={"THT_MODEL": "wrong", "THT_MODEL_URL": "{url}/x"})
    with pytest.raises(ModelError, match=r"ends in /v1.*404 page not found"):
        await model.ask(ASK)


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 413, 429, 500])
async def test_the_servers_words_are_kept_without_secrets(serve, status):
    secrets = [KEY, "sk-s3c***cret", "****cret", "Bearer t0ken", "?code=p4ss", "a://u:pw0@h"]
    failure = Fail(status, f"Not in your region: {', '.join(secrets)}. Ask us")
    _, model = serve(rule=lambda _: failure, env={"THT_MODEL_URL": "{url}?code=p4ss"})
    with pytest.raises(ModelError, match=f"HTTP {status}: Not in your region.*Ask us") as caught:
        await model.ask(ASK)
    assert not any(part in str(caught.value) for part in ("s3c", "cret", "t0ken", "p4ss", "pw0"))


async def test_the_words_of_the_provider_behind_openrouter_are_kept(serve):
    failure = error(502, "Provider returned error", metadata={"raw": "No GPU is free"})
    _, model = serve(rule=lambda _: failure)
    with pytest.raises(ModelError, match="No GPU is free"):
        await model.ask(ASK)


@pytest.mark.parametrize(
    "refuses", [lambda b: "temperature" in b, lambda b: "temperature" in b or mode(b) != "text"]
)
async def test_thinking_outlasts_a_fallback(serve, refuses):
    server, model = serve(
        rule=lambda body: Fail(400, "Bad request") if refuses(body) else GOOD,
        settings={"thinking": "high"},
    )
    await model.ask(ASK)
    assert {body["reasoning_effort"] for body in server.requests} == {"high"}


@pytest.mark.parametrize("message", ["this model does not support thinking", "Bad request"])
async def test_a_model_that_cannot_think_is_not_used_as_if_it_did(serve, message):
    _, model = serve(
        rule=lambda body: Fail(400, message) if "reasoning_effort" in body else GOOD,
        settings={"thinking": "high"},
    )
    with pytest.raises(ModelError, match=f"`thinking: high`.*{message}"):
        await model.ask(ASK)


async def test_a_level_that_the_profile_cannot_send_is_reported(serve):
    _, model = serve(profile={"thinking": {"off": {}}}, settings={"thinking": "high"})
    with pytest.raises(ModelError, match="`thinking: high`"):
        await model.ask(ASK)


async def test_a_model_that_cannot_stop_thinking_is_reported(serve, caplog):
    _, model = serve(Fail(400, "Reasoning is mandatory"), "OK", settings={"thinking": "off"})
    assert "refuses `thinking: off`" in str(await model.check())
    assert "refuses `thinking: off`" in caplog.text


@pytest.mark.parametrize(("provider", "thinking"), [("generic", None), ("openai", "off")])
@pytest.mark.parametrize("needed", [200, 3000])
async def test_a_reasoning_model_passes_the_check(serve, provider, thinking, needed):
    def rule(body):
        if (body.get("max_tokens") or body["max_completion_tokens"]) > needed:
            return Say("OK")
        return Fail(
            400,
            "Could not finish the message because max_tokens or model output limit was reached. "
            "Please try again with higher max_tokens.",
        )

    server, model = serve(rule=rule, provider=provider, settings={"thinking": thinking})
    assert await model.check() is None
    assert len(server.requests) == (1 if needed == 200 else 2)
