"""The request options for each kind of OpenAI-compatible server.

A profile is only the first guess: the client drops whatever a server refuses. No built-in
profile has an address, so that nothing is ever sent to a host that the admin did not name.
"""

from typing import Literal, get_args
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator

from bot.config.workspace import Section

Thinking = Literal["off", "low", "medium", "high"]
Output = Literal["json_schema", "json_object", "tool", "text"]
Fields = dict[str, JsonValue]


def endpoint_url(text: str) -> str:
    """Normalise an endpoint's base URL. Errors do not quote it, since it may hold a key."""
    try:
        parts = urlsplit(text.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not text.strip().isprintable() or " " in parts.netloc:
        raise ValueError("expected an address like http://localhost:11434/v1")
    if "@" in parts.netloc:
        raise ValueError("an address must not hold a password; put the key in THT_MODEL_API_KEY")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path, fragment="").geturl()


class ProviderProfile(Section):
    url: str | None = Field(None, description="This provider's endpoint, if not `model_url`.")
    output: Output = Field("json_schema", description="The first way of asking for JSON to try.")
    token_cap: Literal["max_tokens", "max_completion_tokens"] = Field(
        "max_tokens", description="The name of the limit on a reply's length."
    )
    temperature: bool = Field(True, description="Whether to send a temperature.")
    force_tool: bool = Field(True, description="Whether `tool_choice` may name the tool.")
    stream: bool = Field(True, description="Whether to ask for the reply as it is written.")
    thinking: dict[Thinking, Fields] = Field(
        default_factory=lambda: _efforts("none"),
        description="Body fields to send for each level of `thinking`.",
    )
    reasoning_tokens: int = Field(
        0, ge=0, description="Added to the limit on a reply unless `thinking` is off."
    )
    extra_body: Fields = Field(default_factory=dict, description="Body fields for every call.")
    cache_key: bool = Field(False, description="Whether to send `prompt_cache_key`.")
    warm: bool = Field(False, description="Whether to have the prompt's prefix read at start-up.")
    key_header: str | None = Field(
        None, pattern=r"^[\w-]+$", description="A header for the key, besides `Authorization`."
    )
    small: bool = Field(False, description="Treat it as the embedded model, which code helps more.")
    context_tokens: int = Field(32_768, ge=512, description="Room for a prompt and its reply.")
    cuts_prompts: bool = Field(
        False, description="Whether the server shortens a prompt in silence. That is then an error."
    )
    timeout_seconds: float = Field(
        120, gt=0, description="A call, with its retries, is given up after this."
    )
    quota_per_minute: bool = Field(
        False, description="Whether `insufficient_quota` is a rate limit, not an empty account."
    )
    retries: int = Field(4, ge=0, le=10, description="Tries after a busy or broken connection.")
    concurrency: int = Field(8, gt=0, description="Calls at once; further ones wait their turn.")

    @field_validator("url")
    @classmethod
    def _is_endpoint(cls, url: str | None) -> str | None:
        return url and endpoint_url(url)


def _efforts(off: str) -> dict[Thinking, Fields]:
    return {
        level: {"reasoning_effort": off if level == "off" else level}
        for level in get_args(Thinking)
    }


def _switch(on: Fields, off: Fields) -> dict[Thinking, Fields]:
    return {level: off if level == "off" else on for level in get_args(Thinking)}


_REASONING_TOKENS = 8192
_HOSTED_CONTEXT = 128_000
"""The window that the current chat models of the large providers have at least."""
_BY_TYPE = _switch({"thinking": {"type": "enabled"}}, {"thinking": {"type": "disabled"}})
_BY_TEMPLATE = _switch(
    {"chat_template_kwargs": {"enable_thinking": True}},
    {"chat_template_kwargs": {"enable_thinking": False}},
)

PROFILES = {
    "generic": ProviderProfile(),
    "openai": ProviderProfile(
        context_tokens=_HOSTED_CONTEXT,
        token_cap="max_completion_tokens",
        reasoning_tokens=_REASONING_TOKENS,
        cache_key=True,
    ),
    "azure": ProviderProfile(
        context_tokens=_HOSTED_CONTEXT,
        token_cap="max_completion_tokens",
        reasoning_tokens=_REASONING_TOKENS,
        key_header="api-key",
    ),
    "anthropic": ProviderProfile(
        context_tokens=_HOSTED_CONTEXT,
        output="tool",
        reasoning_tokens=_REASONING_TOKENS,
        thinking={
            "low": {"thinking": {"type": "enabled", "budget_tokens": 1024}},
            "medium": {"thinking": {"type": "enabled", "budget_tokens": 4096}},
            "high": {"thinking": {"type": "enabled", "budget_tokens": _REASONING_TOKENS}},
        },
    ),
    "gemini": ProviderProfile(
        context_tokens=_HOSTED_CONTEXT, temperature=False, reasoning_tokens=_REASONING_TOKENS
    ),
    "deepseek": ProviderProfile(
        context_tokens=_HOSTED_CONTEXT,
        output="json_object",
        thinking=_BY_TYPE,
        reasoning_tokens=_REASONING_TOKENS,
    ),
    "zai": ProviderProfile(
        context_tokens=_HOSTED_CONTEXT,
        output="json_object",
        thinking=_BY_TYPE,
        reasoning_tokens=_REASONING_TOKENS,
        force_tool=False,
    ),
    "qwen": ProviderProfile(
        output="json_object",
        thinking=_switch({"enable_thinking": True}, {"enable_thinking": False}),
        quota_per_minute=True,
    ),
    "openrouter": ProviderProfile(
        thinking={
            level: {"reasoning": {"effort": fields["reasoning_effort"]}}
            for level, fields in _efforts("none").items()
        },
        extra_body={"provider": {"require_parameters": True}},
    ),
    "vllm": ProviderProfile(thinking=_BY_TEMPLATE, warm=True),
    # Ollama cuts a longer prompt without saying so, hence its smallest default context.
    "ollama": ProviderProfile(
        force_tool=False,
        warm=True,
        cuts_prompts=True,
        context_tokens=4096,
        concurrency=1,
        timeout_seconds=600,
    ),
    "llamacpp": ProviderProfile(
        thinking=_BY_TEMPLATE, warm=True, context_tokens=4096, concurrency=1, timeout_seconds=600
    ),
}

_DOMAINS = {
    "openai.com": "openai",
    "azure.com": "azure",
    "anthropic.com": "anthropic",
    "generativelanguage.googleapis.com": "gemini",
    "deepseek.com": "deepseek",
    "z.ai": "zai",
    "bigmodel.cn": "zai",
    "aliyuncs.com": "qwen",
    "openrouter.ai": "openrouter",
}
_OLLAMA_PORT = 11434


def provider_at(url: str) -> str:
    """The built-in profile that an address suggests."""
    parts = urlsplit(url)
    for domain, name in _DOMAINS.items():
        if f".{parts.hostname}".endswith(f".{domain}"):
            return name
    return "ollama" if parts.port == _OLLAMA_PORT else "generic"
