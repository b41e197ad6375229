import asyncio
import json
import socket
import ssl
from dataclasses import replace

import pytest
import trustme
from pydantic import BaseModel

from bot.model.types import ModelError, ModelRequest, Turn, UnusableReply
from tests.support.model_server import HANG, KEY, Fail, Raw, Say

GOOD = {"sql": "SELECT 1"}


class Draft(BaseModel):
    sql: str


class Text(Draft):
    @classmethod
    def from_text(cls, text):
        return cls(sql=text)


ASK = ModelRequest("You write SQL.", (Turn("user", "How many?"),), Draft, max_tokens=50)
PLAIN = replace(ASK, reply=Text, plain=True)


def mode(body):
    return body.get("response_format", {}).get("type") or ("tool" if "tools" in body else "text")


@pytest.mark.parametrize("stream", [True, False])
async def test_a_reply_is_shown_as_it_comes_and_counted(serve, stream):
    server, model = serve({"sql": "SELECT 'a\u2028é'"}, profile={"stream": stream})
    shown = []
    reply = await model.ask(replace(ASK, on_text=shown.append))
    assert reply.value.sql == "SELECT 'a\u2028é'"
    assert (reply.usage.calls, reply.usage.prompt_tokens, reply.usage.completion_tokens) == (
        1,
        100,
        10,
    )
    assert (len(shown) > 1, json.loads(shown[-1])) == (stream, reply.value.model_dump())
    assert server.requests[0]["messages"][0] == {"role": "system", "content": ASK.system}
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"


async def test_missing_usage_is_unknown(serve):
    _, model = serve(Say(GOOD, usage=None))
    assert (await model.ask(ASK)).usage.prompt_tokens is None


@pytest.mark.parametrize(
    ("provider", "output", "sent", "unsent"),
    [
        ("openai", "json_schema", {"max_completion_tokens": 8242}, "max_tokens"),
        ("azure", "json_schema", {"max_completion_tokens": 8242}, "prompt_cache_key"),
        (
            "anthropic",
            "tool",
            {"thinking": {"type": "enabled", "budget_tokens": 1024}},
            "reasoning_effort",
        ),
        ("gemini", "json_schema", {"reasoning_effort": "low"}, "temperature"),
        ("deepseek", "json_object", {"thinking": {"type": "enabled"}}, "tools"),
        ("zai", "json_object", {"thinking": {"type": "enabled"}}, "tool_choice"),
        ("qwen", "json_object", {"enable_thinking": True, "stream": True}, "thinking"),
        (
            "openrouter",
            "json_schema",
            {"provider": {"require_parameters": True}},
            "reasoning_effort",
        ),
        ("vllm", "json_schema", {"chat_template_kwargs": {"enable_thinking": True}}, "thinking"),
        ("ollama", "json_schema", {"reasoning_effort": "low", "temperature": 0}, "tool_choice"),
        ("llamacpp", "json_schema", {"chat_template_kwargs": {"enable_thinking": True}}, "tools"),
    ],
)
async def test_each_provider_is_asked_its_own_way(serve, provider, output, sent, unsent):
    server, model = serve(GOOD, provider=provider, settings={"thinking": "low"})
    assert (await model.ask(ASK)).value.sql == "SELECT 1"
    [body] = server.requests
    assert (mode(body), {key: body[key] for key in sent}) == (output, sent)
    assert unsent not in body
    assert "JSON" in server.prompts[0]


async def test_azure_gets_its_header_and_query_and_nobody_gets_openai_ids(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    server, model = serve(GOOD, provider="azure", env={"THT_MODEL_URL": "{url}/?api-version=1"})
    await model.ask(ASK)
    assert server.paths == ["/v1/chat/completions?api-version=1"]
    assert (server.headers[0]["api-key"], server.headers[0]["OpenAI-Organization"]) == (KEY, None)


@pytest.mark.parametrize("accepted", ["json_object", "tool", "text"])
async def test_output_modes_are_tried_in_order_and_the_one_that_works_is_kept(serve, accepted):
    server, model = serve(rule=lambda body: GOOD if mode(body) == accepted else Fail(400, "no"))
    assert [(await model.ask(ASK)).usage.calls for _ in range(2)] == [1, 1]
    order = ["json_schema", "json_object", "tool", "text"]
    assert list(map(mode, server.requests)) == [*order[: order.index(accepted) + 1], accepted]


@pytest.mark.parametrize(
    ("refuses", "message"),
    [
        (lambda b: "max_tokens" in b, "'max_tokens' is not supported. Use 'max_completion_tokens'"),
        (lambda b: "temperature" in b, "Unsupported value: 'temperature' does not support 0"),
        (lambda b: "stream_options" in b, "Unknown parameter: 'stream_options'"),
        (lambda b: b["stream"], "Your organization must be verified to stream this model"),
        (lambda b: b.get("reasoning_effort") == "none", "'reasoning_effort' does not take 'none'"),
        (lambda b: "reasoning_effort" in b, "this model does not support thinking"),
        (lambda b: b["messages"][0]["role"] == "system", "System role not supported"),
        (lambda b: "temperature" in b, "Bad request"),
    ],
)
async def test_a_refused_option_is_dropped_without_giving_up_the_schema(serve, refuses, message):
    server, model = serve(
        rule=lambda body: Fail(400, message) if refuses(body) else GOOD,
        settings={"thinking": "off"},
    )
    await model.ask(ASK)
    calls = len(server.requests)
    await model.ask(ASK)
    assert (len(server.requests), mode(server.requests[-1])) == (calls + 1, "json_schema")
    assert ASK.system in server.prompts[-1]


async def test_a_limit_above_the_models_own_is_lowered(serve):
    too_large = Fail(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]")
    server, model = serve(too_large, GOOD, provider="deepseek")
    await model.ask(ASK)
    assert [body["max_tokens"] for body in server.requests] == [8242, 4146]


async def test_a_request_refused_in_every_form_teaches_nothing(serve):
    server, model = serve(rule=lambda body: Fail(400, f"bad {KEY}"))
    with pytest.raises(ModelError, match=r"refused the request \(HTTP 400: bad …\)"):
        await model.ask(ASK)
    server.rule = lambda body: GOOD
    await model.ask(ASK)
    assert server.requests[-1] == server.requests[0]
    assert len(server.requests) <= 9


@pytest.mark.parametrize(
    "said",
    [
        Say(GOOD, extra={"reasoning_content": '{"sql": "wrong"}'}),
        Say(GOOD, extra={"reasoning": '{"sql": "wrong"}'}),
        '<think>{"sql": "wrong"}</think>{"sql": "SELECT 1"}',
        'Here:\n```json\n{"sql": "SELECT 1"}\n```',
        Raw(json.dumps({"choices": [{"message": {"content": json.dumps(GOOD)}}]}).encode()),
    ],
)
async def test_reasoning_and_wrapping_are_not_the_answer(serve, said):
    _, model = serve(said)
    shown = []
    assert (await model.ask(replace(ASK, on_text=shown.append))).value.sql == "SELECT 1"
    assert not any("wrong" in text or "<" in text for text in shown)


async def test_a_plain_request_asks_for_bare_text(serve):
    server, model = serve("SELECT 1")
    assert (await model.ask(PLAIN)).value.sql == "SELECT 1"
    assert mode(server.requests[0]) == "text"


async def test_an_invalid_reply_goes_back_with_its_fault(serve):
    server, model = serve({"sql": 5}, "", GOOD)
    assert (await model.ask(ASK)).usage.calls == 3
    assert "sql: Input should be a valid string" in server.prompts[1]


async def test_repairs_are_bounded(serve):
    _, model = serve("no", "no", "no")
    with pytest.raises(UnusableReply, match="could not be understood") as caught:
        await model.ask(ASK)
    assert (caught.value.usage.calls, caught.value.usage.prompt_tokens) == (3, 300)


async def test_a_repair_that_does_not_fit_is_not_blamed_on_the_question(serve):
    _, model = serve("no", Fail(400, "maximum context length is 100"))
    with pytest.raises(UnusableReply):
        await model.ask(ASK)


async def test_a_cut_off_reply_fails_even_if_it_parses(serve):
    _, model = serve(*[Say(GOOD, finish="length")] * 2)
    with pytest.raises(UnusableReply, match="cut off"):
        await model.ask(ASK)


async def test_a_request_can_forgo_the_retry_after_a_cut_off_reply(serve):
    _, model = serve(Say(GOOD, finish="length"), GOOD)
    with pytest.raises(UnusableReply, match="cut off"):
        await model.ask(replace(ASK, retry_if_cut_off=False))


async def test_a_model_that_reasons_its_limit_away_gets_room(serve):
    server, model = serve(Say("", finish="length", extra={"reasoning": "hm"}), GOOD, GOOD)
    await model.ask(ASK)
    await model.ask(ASK)
    assert [body["max_tokens"] for body in server.requests] == [50, 8242, 8242]


@pytest.mark.parametrize(
    "passing",
    [
        Fail(429, "input length limit for this API key", {"Retry-After": "0.01"}),
        Fail(503),
        Say('{"sql": "SELECT 2"}', then="drop"),
        Raw(b'data: {"error": {"message": "overloaded"}}\n\n', "text/event-stream"),
        Raw(b'{"error": {"code": 502, "message": "upstream"}}'),
    ],
)
async def test_a_passing_failure_is_tried_again(serve, passing):
    _, model = serve(passing, GOOD)
    assert (await model.ask(ASK)).value.sql == "SELECT 1"


@pytest.mark.parametrize(
    ("failure", "calls", "message"),
    [
        (Fail(401, f"Incorrect key {KEY[:7]}***"), 1, "check THT_MODEL_API_KEY"),
        (Fail(400, "API key not valid"), 1, "check THT_MODEL_API_KEY"),
        (Fail(404, "model 'scripted' not found"), 1, "There is no model scripted"),
        (Fail(404, "Not Found"), 1, "ends in /v1"),
        (Fail(307, "", {"Location": "/v1/chat/completions"}), 1, "ends in /v1"),
        (Raw(b"<html>Sign in</html>", "text/html"), 1, "is not a model"),
        (Raw(b"[1]"), 1, "is not a model"),
        (Fail(429, "insufficient_quota"), 1, "out of credit"),
        (Fail(429, "slow down", {"Retry-After": "3600"}), 1, "is busy"),
        (Raw(b"<h1>Bad Gateway</h1>", "text/html", 502), 5, r"\(HTTP 502: Bad Gateway\)"),
        (Fail(400, "exceeds the available context size"), 1, "too long for the model"),
        (Say(GOOD, finish="content_filter"), 1, "declined"),
        (Say("", extra={"refusal": "I cannot"}), 1, "declined"),
    ],
)
async def test_a_lasting_failure_is_named_by_its_cause(serve, failure, calls, message):
    server, model = serve(rule=lambda body: failure)
    with pytest.raises(ModelError, match=message) as caught:
        await model.ask(ASK)
    assert len(server.requests) == calls
    assert KEY[:7] not in str(caught.value)


async def test_a_server_that_is_down(serve):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1"
        _, model = serve(provider="vllm", env={"THT_MODEL_URL": url})
        await model.warm("prefix")
        with pytest.raises(ModelError, match=r"cannot be reached \(connection refused\)"):
            await model.check()


async def test_the_deadline_ends_the_call(serve):
    server, model = serve(Say('{"sql"', then="hang"), profile={"timeout_seconds": 0.5})
    await model.http()
    with pytest.raises(ModelError, match=r"within 0\.5 seconds"):
        await model.ask(ASK)
    assert await asyncio.to_thread(server.hung_up.wait, 10)


@pytest.mark.parametrize("stream", [True, False])
async def test_cancelling_hangs_up_and_lets_the_next_call_in(serve, stream):
    server, model = serve(HANG, GOOD, profile={"concurrency": 1, "stream": stream})
    places = []
    first = asyncio.create_task(model.ask(ASK))
    second = asyncio.create_task(model.ask(replace(ASK, on_queue=places.append)))
    assert await asyncio.to_thread(server.hanging.wait, 30)
    first.cancel()
    assert (await second).value.sql == "SELECT 1"
    assert await asyncio.to_thread(server.hung_up.wait, 10)
    assert (first.cancelled(), places) == (True, [1, 0])


async def test_closing_during_a_call_is_a_failure_of_that_call(serve):
    server, model = serve(HANG)
    call = asyncio.create_task(model.ask(ASK))
    assert await asyncio.to_thread(server.hanging.wait, 30)
    await model.close()
    with pytest.raises(ModelError, match="shut down"):
        await call


async def test_a_private_authority_is_trusted_only_when_named(serve, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    _, trusting = serve(GOOD, tls=tls, settings={"ca_file": tmp_path / "ca.pem"})
    assert (await trusting.ask(ASK)).value.sql == "SELECT 1"
    for ca_file, message in ((None, "is not trusted"), (tmp_path / "gone.pem", "is missing")):
        _, model = serve(tls=tls, settings={"ca_file": ca_file})
        with pytest.raises(ModelError, match=message):
            await model.ask(ASK)


async def test_an_unnamed_model_is_the_only_one_served(serve):
    _, model = serve(GOOD, models=["only"], env={"THT_MODEL": ""})
    await model.check()
    assert model.name == "only"
    _, model = serve(models=["a", "b"], env={"THT_MODEL": ""})
    with pytest.raises(ModelError, match=r"No model is chosen.*\(a, b\)"):
        await model.ask(ASK)


@pytest.mark.parametrize(("provider", "calls"), [("vllm", 1), ("openai", 0)])
async def test_only_servers_of_ones_own_are_warmed(serve, provider, calls):
    server, model = serve("O", provider=provider)
    await model.warm(ASK.system)
    assert [prompt.startswith(ASK.system) for prompt in server.prompts] == [True] * calls


async def test_half_an_emoji_is_sent_all_the_same(serve):
    server, model = serve(GOOD)
    await model.ask(replace(ASK, system="a\ud83d"))
    assert server.prompts[0].startswith("a?")
