"""Turns a server's failures into messages for people, quoting it but never a secret."""

import math
import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from bot.model.openai.response import ConnectionFailure, NotAnEndpoint, Unfinished
from bot.model.openai.server_error import Kind, ServerError
from bot.model.types import ContextOverflow, ModelError
from bot.phrases import Phrase, phrase

_SHOWN = 300
_MODELS_SHOWN = 8
_WORD = re.compile(r"[\w*…+=-]+(?:\.+[\w*…+=-]+)*")
_LIKE_A_KEY = re.compile(r"^(?:sk-|AIza|gsk_|hf_)|\*\*\*|[A-Za-z0-9]{32}")
_AFTER_A_LABEL = re.compile(r"(?i)(bearer |(?:key|token|password)=|://(?=[^/\s]*@))[^\s&@\"']+")
_SECRET_PREFIX = 6


def secrets_of(key: str, url: str) -> list[str]:
    in_query = [value for name, value in parse_qsl(urlsplit(url).query) if "version" not in name]
    return [secret for secret in (key, *in_query) if secret]


def quoted(failure: Exception, secrets: Sequence[str]) -> str:
    """Returns the server's message without keys, which servers often repeat whole or in part."""
    said = re.sub(r"</?[A-Za-z!][^<>]*>", " ", str(failure))
    for secret in secrets:
        said = re.sub(rf"(?<![A-Za-z]){re.escape(secret)}(?![A-Za-z])", "…", said)
    starts = [secret[:_SECRET_PREFIX] for secret in secrets if len(secret) > _SECRET_PREFIX]

    def hidden(word: re.Match[str]) -> str:
        is_secret = _LIKE_A_KEY.search(word[0]) or any(start in word[0] for start in starts)
        return "…" if is_secret else word[0]

    said = _WORD.sub(hidden, _AFTER_A_LABEL.sub(r"\1…", said))
    said = " ".join(said.split())[:_SHOWN].rstrip(".")
    if isinstance(failure, ServerError):
        return f"HTTP {failure.status}: {said}" if said else f"HTTP {failure.status}"
    return said


def _with_quote(message: Phrase, said: str) -> Phrase:
    if not said:
        return message
    return phrase("{message} The server said: {said}.", message=message, said=said)


def overflow(said: str = "") -> ContextOverflow:
    message = phrase(
        "The question and its background are too long for the model. Ask a shorter question, "
        "or have an admin give the model a larger window and set `context_tokens` to it."
    )
    return ContextOverflow(_with_quote(message, said))


def cut_prompt(host: str, counted: int) -> ContextOverflow:
    return ContextOverflow(
        phrase(
            "The model at {host} read only {count} tokens of a longer prompt, so its reply was "
            "not used. An admin should raise OLLAMA_CONTEXT_LENGTH on that server, and set "
            "`context_tokens` to the same number.",
            host=host,
            count=counted,
        )
    )


def closed() -> ModelError:
    return ModelError(phrase("The model was changed or shut down in the meantime. Try again."))


def declined(said: str) -> ModelError:
    message = phrase("The model's provider declined to answer. Try other words.")
    return ModelError(_with_quote(message, said))


def thinking_refused(model: str, level: str, said: str = "") -> ModelError:
    message = phrase(
        "{model} could not be asked with `thinking: {level}`. An admin should unset `thinking`, "
        "or check the `model` and `provider` settings.",
        model=model,
        level=level,
    )
    return ModelError(_with_quote(message, said))


def no_model(host: str, model: str, said: str, offered: Sequence[str] = ()) -> ModelError:
    message = phrase(
        "There is no model {model} at {host}. An admin should check the `model` setting.",
        model=model,
        host=host,
    )
    if offered:
        models = ", ".join(offered[:_MODELS_SHOWN])
        message = phrase("{message} On offer: {models}.", message=message, models=models)
    return ModelError(_with_quote(message, said))


def unanswered(failure: ConnectionFailure | NotAnEndpoint, host: str, said: str) -> ModelError:
    if isinstance(failure, NotAnEndpoint):
        message = _wrong_address(host)
    elif isinstance(failure, Unfinished):
        message = phrase(
            "The model at {host} did not finish its reply ({reason}), so none of it was used. "
            "Try again.",
            host=host,
            reason=said,
        )
    elif "certificate" in said.lower():
        message = phrase(
            "The certificate of the model at {host} is not trusted ({reason}). "
            "For a private authority, an admin can set `ca_file` in the settings.",
            host=host,
            reason=said,
        )
    else:
        message = phrase(
            "The model at {host} cannot be reached ({reason}). "
            "Try again, or have an admin check that it is running.",
            host=host,
            reason=said,
        )
    return ModelError(message)


def refused(refusal: ServerError, kind: Kind, host: str, model: str, said: str) -> ModelError:
    match kind:
        case "overflow":
            return overflow(said)
        case "filter":
            return declined(said)
        case "model":
            return no_model(host, model, said)
        case "credit":
            message = phrase("The account at {host} is out of credit. Tell an admin.", host=host)
        case "rate":
            message = _rate_limit(refusal, host)
        case "access":
            message = phrase(
                "The model at {host} refused access. An admin should check THT_MODEL_API_KEY.",
                host=host,
            )
        case "address":
            message = _wrong_address(host)
        case "busy":
            return ModelError(
                phrase(
                    "The model at {host} failed ({reason}). Try again in a moment.",
                    host=host,
                    reason=said,
                )
            )
        case _:
            return ModelError(
                phrase(
                    "The model at {host} refused the request ({reason}). "
                    "An admin should check the `provider` setting.",
                    host=host,
                    reason=said,
                )
            )
    return ModelError(_with_quote(message, said))


def _rate_limit(refusal: ServerError, host: str) -> Phrase:
    if refusal.is_daily_quota:
        return phrase("Today's quota at {host} is used up. Tell an admin.", host=host)
    if refusal.wait and refusal.wait > 1:
        return phrase(
            "The model at {host} is busy. Try again in {seconds} seconds.",
            host=host,
            seconds=math.ceil(refusal.wait),
        )
    return phrase("The model at {host} is busy. Try again in a moment.", host=host)


def _wrong_address(host: str) -> Phrase:
    return phrase(
        "What answers at {host} is not a model. "
        "An admin should check the model's address, which usually ends in /v1.",
        host=host,
    )
