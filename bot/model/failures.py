"""Tells which of a server's failures may pass, and puts the others into words."""

import re

from bot.model.answers import Broken, NotAnEndpoint, Refusal
from bot.model.client import ContextOverflow, ModelError
from bot.phrases import phrase

Failure = Refusal | Broken | NotAnEndpoint

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|exceed_context|(prompt|input) is too long|input length"
    r"|input token count|prompt exceeds max|maximum model length"
)
_FILTERED = re.compile(r"content_filter|content management policy|data_inspection_failed")
_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credits)|credit balance")
_BAD_KEY = re.compile(r"api[ _-]key")
_NO_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|model.{0,80}(not found|not exist)|(invalid|unknown) model"
    r"|not a valid model"
)
_UNSUPPORTED = re.compile(r"not support|unsupported|--jinja|requested parameters|tool use")
_SHOWN = 200


def may_pass(failure: Failure) -> bool:
    """Whether the very same request could succeed in a moment."""
    if isinstance(failure, Refusal):
        busy = failure.status in (408, 409, 429) or failure.status >= 500
        return busy and not _is_final(failure) and not is_about_wording(failure)
    return isinstance(failure, Broken) and "certificate" not in str(failure).lower()


def is_about_wording(refusal: Refusal) -> bool:
    """Whether the request might be accepted without one of its options."""
    if _is_final(refusal):
        return False
    named = refusal.status in (404, 500, 501) and _UNSUPPORTED.search(refusal.clues)
    return refusal.status in (400, 422) or bool(named)


def _is_final(refusal: Refusal) -> bool:
    # A rate limit's text often mentions the key or the input's size.
    kinds = () if refusal.status == 429 else (_TOO_LONG, _FILTERED, _NO_MODEL, _BAD_KEY)
    return any(kind.search(refusal.clues) for kind in (_NO_CREDIT, *kinds))


def is_overflow(error: Exception) -> bool:
    if isinstance(error, Refusal) and error.status != 429:
        return error.status == 413 or bool(_TOO_LONG.search(error.clues))
    return isinstance(error, ContextOverflow)


def overflow() -> ContextOverflow:
    return ContextOverflow(
        phrase(
            "The question and its background are too long for the model. "
            "Ask a shorter question, or have an admin give the model more room."
        )
    )


def closed() -> ModelError:
    return ModelError(phrase("The model was changed or shut down in the meantime. Try again."))


def declined() -> ModelError:
    return ModelError(phrase("The model's provider declined to answer. Try other words."))


def worded(failure: Failure, host: str, model: str, key: str) -> ModelError:
    said = str(failure).replace(key, "…") if key else str(failure)
    said = " ".join(re.sub(r"<[^>]*>", " ", said).split())[:_SHOWN].rstrip(".")
    if isinstance(failure, Refusal):
        return _refused(failure, host, model, said)
    if isinstance(failure, NotAnEndpoint):
        return _wrong_address(host)
    if "certificate" in said.lower():
        return ModelError(
            phrase(
                "The certificate of the model at {host} is not trusted ({reason}). "
                "For a private authority, an admin can set `ca_file` in the settings.",
                host=host,
                reason=said,
            )
        )
    return ModelError(
        phrase(
            "The model at {host} cannot be reached ({reason}). "
            "Try again, or have an admin check that it is running.",
            host=host,
            reason=said,
        )
    )


def _refused(refusal: Refusal, host: str, model: str, said: str) -> ModelError:
    status, clues = refusal.status, refusal.clues
    reason = f"HTTP {status}: {said}" if said else f"HTTP {status}"
    if status == 402 or _NO_CREDIT.search(clues):
        message = phrase("The account at {host} is out of credit. Tell an admin.", host=host)
    elif status == 429:
        message = phrase("The model at {host} is busy. Try again in a moment.", host=host)
    elif is_overflow(refusal):
        return overflow()
    elif _FILTERED.search(clues):
        return declined()
    elif status in (401, 403) or _BAD_KEY.search(clues):
        # The server's own words are left out, because they often quote part of the key.
        message = phrase(
            "The model at {host} refused access. An admin should check THT_MODEL_API_KEY.",
            host=host,
        )
    elif _NO_MODEL.search(clues):
        message = phrase(
            "There is no model {model} at {host}. An admin should check the `model` setting.",
            model=model,
            host=host,
        )
    elif status < 400 or status in (404, 405):
        return _wrong_address(host)
    elif status >= 500:
        message = phrase(
            "The model at {host} failed ({reason}). Try again in a moment.",
            host=host,
            reason=reason,
        )
    else:
        message = phrase(
            "The model at {host} refused the request ({reason}). "
            "An admin should check the `provider` setting.",
            host=host,
            reason=reason,
        )
    return ModelError(message)


def _wrong_address(host: str) -> ModelError:
    return ModelError(
        phrase(
            "What answers at {host} is not a model. "
            "An admin should check the model's address, which usually ends in /v1.",
            host=host,
        )
    )
