"""Finds out whether Ollama read a whole prompt.

From a prompt that exceeds its window it drops the oldest turns, then keeps half a window of tokens
(a whole one in earlier versions), and says nothing. Its count of tokens is only a hint, since
tokenizers differ and some versions leave out what was cached. So a suspect prompt is sent again
with its oldest turn made longer: only a cut one is counted the same.
"""

from typing import Any

_PADDING = "\n" + " ".join(map(str, range(10, 30)))
_SAME_WITHIN = 5
_FEWEST_LEFT = 256
_MOST_KEPT = 32
"""Tokens from the prompt's start that are kept on top of half a window."""
_WINDOWS = tuple(2**power for power in range(11, 21))
_MOST_CHARACTERS_A_TOKEN = 6
_FEWEST_BYTES_A_TOKEN = 2


def may_be_cut(body: dict[str, Any], counted: int, context_tokens: int) -> bool:
    """Whether the token count suggests a cut, for `context_tokens` or any usual window size."""
    if counted < _FEWEST_LEFT:
        return False
    messages = body["messages"]
    if sum(len(m["content"]) for m in messages) > counted * _MOST_CHARACTERS_A_TOKEN:
        return True
    earlier = [len(m["content"].encode()) for m in messages[:-1] if m["role"] != "system"]
    droppable = max(earlier) // _FEWEST_BYTES_A_TOKEN + _MOST_KEPT if earlier else 0
    return any(
        window - 1 - droppable <= counted <= window or 0 <= counted - window // 2 <= _MOST_KEPT
        for window in (context_tokens, *_WINDOWS)
    )


def lengthened(body: dict[str, Any], token_cap: str) -> dict[str, Any]:
    """The same request with a longer first turn, asking for one token."""
    messages = [dict(message) for message in body["messages"]]
    next(m for m in messages if m["role"] != "system")["content"] += _PADDING
    return {**body, "messages": messages, token_cap: 1}


def was_cut(counted: int, counted_when_longer: int | None) -> bool:
    return counted_when_longer is None or abs(counted_when_longer - counted) <= _SAME_WITHIN
