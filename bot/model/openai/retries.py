"""Which failures are tried again, and after how long."""

import random

from bot.config.providers import ProviderProfile
from bot.model.openai.response import Broken
from bot.model.openai.server_error import ServerError

_FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 60
_RATE_LIMIT_FACTOR = 4
"""Four pauses then outlast a limit that is counted by the minute."""


def pause_before_retry(
    failure: ServerError | Broken, retried: int, profile: ProviderProfile
) -> float | None:
    """Seconds, or None if the very same request would only fail again."""
    pause: float = _FIRST_PAUSE * 2**retried
    stated = 0.0
    if isinstance(failure, ServerError):
        kind = failure.kind(profile.quota_per_minute)
        if kind not in ("rate", "busy") or failure.lasts_the_day:
            return None
        stated = failure.wait or 0
        if kind == "rate" and not stated:
            pause *= _RATE_LIMIT_FACTOR
    elif "certificate" in str(failure).lower():
        return None
    # Calls that were refused together should not come back together.
    return max(stated, min(pause, _LONGEST_PAUSE)) + random.uniform(0, _FIRST_PAUSE / 2)
