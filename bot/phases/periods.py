from bot.text.periods import relative_periods as periods

__all__ = ["periods"]
