"""A reply counts only if the model read the whole prompt and is known to have finished."""

import json
from dataclasses import replace

import pytest

from bot.model.types import ContextOverflow, ModelError, Turn
from tests.model.test_openai_client import ASK, GOOD, PLAIN
from tests.support.model_server import Raw, Say

HALF = "SELECT SUM(total) FROM orders"
WHOLE = f"{HALF} WHERE paid"


def stream(*chunks):
    lines = [c if isinstance(c, str) else json.dumps(c) for c in chunks]
    return Raw("".join(f"data: {line}\n\n" for line in lines).encode(), "text/event-stream")


def chunk(finish=None, native=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish, "native_finish_reason": native}]}


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize(
    "reason", ["aborted", "abort", "insufficient_system_resource", "network_error", "new", None]
)
async def test_half_a_query_is_never_an_answer(serve, reason, streamed):
    half = Say(HALF, finish=reason)
    _, model = serve(half, WHOLE, half, half, profile={"stream": streamed, "retries": 1})
    reply = await model.ask(PLAIN)
    assert (reply.value.sql, reply.usage.calls) == (WHOLE, 2)
    with pytest.raises(ModelError, match=f"did not finish its reply.*{reason or 'none'}"):
        await model.ask(PLAIN)


@pytest.mark.parametrize("reason", ["sensitive", "refusal", "SAFETY", "content_filter: RECITATION"])
async def test_a_filtered_reply_is_declined(serve, reason):
    _, model = serve(Say(HALF, finish=reason))
    with pytest.raises(ModelError, match=f"declined.*{reason}"):
        await model.ask(PLAIN)


@pytest.mark.parametrize(
    "rest",
    [
        [],
        ["[DONE]"],
        [chunk("null"), "[DONE]"],
        [chunk("MAX_TOKENS")],
        [chunk("model_context_window_exceeded")],
        [chunk("stop", native="max_output_tokens")],
        [chunk("stop", native="network_error")],
        [chunk("abort"), chunk("stop"), "[DONE]"],
        [{"object": "error", "message": "engine died", "code": 500}, chunk("stop")],
        [{"error": {"code": "server_error", "message": "gone"}, **chunk("error")}],
        ['{"choices": [{"del', chunk("stop")],
    ],
)
async def test_a_stream_that_ends_badly_is_asked_for_again(serve, rest):
    _, model = serve(stream(chunk(content=HALF), *rest), WHOLE)
    assert (await model.ask(PLAIN)).value.sql == WHOLE


@pytest.mark.parametrize(
    "last", [chunk("STOP"), chunk("end_turn"), chunk("eos"), chunk("stop", native="completed")]
)
async def test_other_words_for_the_end_count(serve, last):
    _, model = serve(stream(chunk("null", content=WHOLE), last))
    assert (await model.ask(PLAIN)).value.sql == WHOLE


@pytest.mark.parametrize(
    "marks",
    [
        ({"index": 1}, {"index": 1}, {"index": 2}),
        ({"id": "a"}, {}, {"id": "b"}),
        ({"index": None, "id": "a"}, {"id": "a"}, {"id": "b"}),
    ],
)
async def test_the_first_tool_call_is_the_reply_whatever_its_index(serve, marks):
    pieces = ('{"sql": "SEL', 'ECT 1"}', '{"sql": "SELECT 2"}')
    calls = [
        chunk(tool_calls=[{**mark, "function": {"arguments": piece}}])
        for mark, piece in zip(marks, pieces, strict=True)
    ]
    _, model = serve(stream(chunk(content="Here."), *calls, chunk("tool_calls")))
    assert (await model.ask(ASK)).value.sql == "SELECT 1"


def ollama(window, characters_a_token, *, halves=True, cached=0):
    """Drops the oldest turns of a prompt that does not fit, then cuts what is left."""

    def rule(body):
        system, *turns = (len(m["content"]) // characters_a_token for m in body["messages"])
        while system + sum(turns) > window and len(turns) > 1:
            turns.pop(0)
        count = system + sum(turns)
        count = count - cached if count <= window else window // 2 + 2 if halves else window
        last = {**chunk("stop"), "usage": {"prompt_tokens": count}}
        return stream(chunk(content=WHOLE), last | {"system_fingerprint": "fp_ollama"})

    return rule


def sized(system, *turns):
    roles = ("user", "assistant", "user")
    said = tuple(Turn(role, "q" * size) for role, size in zip(roles, turns, strict=False))
    return replace(PLAIN, system="s" * system, turns=said)


@pytest.mark.parametrize(
    ("rule", "asked", "options", "count"),
    [
        (ollama(4096, 3), sized(12_000, 900), {}, "2,050"),
        (ollama(4096, 1), sized(4000, 200), {}, "2,050"),
        (ollama(4096, 3, halves=False), sized(12_000, 900), {}, "4,096"),
        (ollama(4096, 3), sized(10_500, 1500, 300, 150), {}, "3,650"),
        (ollama(4096, 4), sized(20_000, 900), {"profile": {"context_tokens": 16_384}}, "2,050"),
        (ollama(10_000, 4), sized(50_000, 900), {"provider": "generic"}, "5,002"),
    ],
)
async def test_a_prompt_that_ollama_cut_is_noticed(serve, rule, asked, options, count):
    _, model = serve(rule=rule, **{"provider": "ollama", **options})
    with pytest.raises(ContextOverflow, match=f"only {count} tokens.*OLLAMA_CONTEXT_LENGTH"):
        await model.ask(asked)


@pytest.mark.parametrize(
    ("rule", "asked", "calls"),
    [
        (ollama(4096, 4), sized(10_000, 400), 1),
        (ollama(4096, 4, cached=2500), sized(10_000, 400), 1),
        (ollama(4096, 4), sized(8000, 200), 2),
        (ollama(4096, 7), sized(14_000, 350), 2),
        (ollama(4096, 4, cached=1000), sized(12_000, 200), 2),
        (ollama(4096, 4), sized(16_000, 380), 2),
        (ollama(4096, 4), sized(13_000, 1600, 300, 150), 2),
    ],
)
async def test_a_whole_prompt_raises_no_alarm_whatever_its_count(serve, rule, asked, calls):
    server, model = serve(rule=rule, provider="ollama")
    assert (await model.ask(asked)).value.sql == WHOLE
    assert [body["max_tokens"] for body in server.requests] == [50, 1][:calls]


async def test_a_prompt_far_beyond_the_window_is_not_sent(serve):
    server, model = serve(GOOD, provider="ollama")
    with pytest.raises(ContextOverflow, match="context_tokens"):
        await model.ask(sized(20_000, 10))
    assert server.requests == []
