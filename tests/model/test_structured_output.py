import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from bot.model.openai.response import Completion
from bot.model.openai.server_error import ServerError
from bot.model.structured_output import InvalidReply, read_reply, schema_of, unfenced


class Part(BaseModel):
    title: str = ""


class Note(BaseModel):
    text: str = ""
    parts: tuple[Part, ...] = ()


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ('maybe {"text": "no"}\n</think>\n{"text": "a"}', "a"),
        ('{"text": "a </think> b"}', "a </think> b"),
        ('{"text": "no"} or rather {"text": "a"}', "a"),
        ('Use {braces}: {"text": "a\nb"}', "a\nb"),
        ("{}", ""),
    ],
)
def test_the_answer_is_found(said, text):
    assert read_reply(said, Note).text == text


@pytest.mark.parametrize(
    "said", ["", '<think>{"text": "a"}', '{"other": 1}', '{"a": {"text": "a"}, oops', "{" * 5000]
)
def test_what_is_no_answer_is_not_read_as_an_empty_one(said):
    with pytest.raises(InvalidReply):
        read_reply(said, Note)


@pytest.mark.parametrize("said", ["```sql\nSELECT 1\n```\nDone", "```\nSELECT 1", "SELECT 1\n```"])
def test_fences(said):
    assert unfenced(said) == "SELECT 1"


def test_a_strict_schema_requires_every_field_at_every_depth():
    schema = schema_of(Note, strict=True)
    part = schema["$defs"]["Part"]
    assert (schema["required"], part["required"]) == (["text", "parts"], ["title"])
    assert schema["additionalProperties"] is part["additionalProperties"] is False


KEYS = st.sampled_from(
    ["choices", "delta", "content", "tool_calls", "function", "arguments", "usage", "error", "code"]
)
SHAPES = st.recursive(
    st.none() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(SHAPES)
def test_a_completion_of_any_shape_is_text_or_a_refusal(part):
    answer = Completion()
    try:
        answer.add(part)
    except ServerError as refusal:
        assert 400 <= refusal.status < 600
    assert isinstance(answer.text, str)


BITS = [
    "{",
    "}",
    "[",
    '"text"',
    '"parts"',
    ":",
    ",",
    '"a"',
    "1",
    "\\",
    "```",
    "<think>",
    "</think>",
]


@given(st.lists(st.sampled_from(BITS) | st.text(max_size=3)).map("".join))
def test_junk_is_a_valid_answer_or_is_called_invalid(said):
    try:
        note = read_reply(said, Note)
    except InvalidReply as fault:
        assert str(fault)
    else:
        assert "{" in said and isinstance(note, Note)
