"""What people are told of an unexpected exception."""

from bot.phrases import Phrase, phrase


def internal_fault(error: Exception) -> Phrase:
    """Names only the exception's type, since its text may quote stored values."""
    return phrase(
        "Thoth ran into a fault of its own ({kind}). Please tell its admin.",
        kind=type(error).__name__,
    )
