"""Decides which failures are retried, and after how long."""

import random

from bot.config.providers import ProviderProfile
from bot.model.openai.response import ConnectionFailure
from bot.model.openai.server_error import ServerError

_FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 60
_RATE_LIMIT_FACTOR = 4
"""With this, four pauses last longer than a limit that is counted by the minute."""


def pause_before_retry(
    failure: ServerError | ConnectionFailure, retried: int, profile: ProviderProfile
) -> float | None:
    """Returns the seconds to wait, or None if the same request would only fail again."""
    pause: float = _FIRST_PAUSE * 2**retried
    stated = 0.0
    if isinstance(failure, ServerError):
        kind = failure.kind(profile.quota_per_minute)
        if kind not in ("rate", "busy") or failure.is_daily_quota:
            return None
        stated = failure.wait or 0
        if kind == "rate" and not stated:
            pause *= _RATE_LIMIT_FACTOR
    elif "certificate" in str(failure).lower():
        return None
    # Calls that were refused together should not come back together.
    return max(stated, min(pause, _LONGEST_PAUSE)) + random.uniform(0, _FIRST_PAUSE / 2)
