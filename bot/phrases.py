"""Text for people, kept as an English template and its values until the language is known.

The template is also the key into the other languages' catalogues, so it must be a literal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import LiteralString, TypeAlias

Value: TypeAlias = "str | int | float | Decimal | Phrase | Sequence[Value]"


@dataclass(frozen=True)
class Phrase:
    template: str
    values: Mapping[str, Value] = field(default_factory=dict)

    def __str__(self) -> str:
        return ENGLISH.say(self)


def phrase(template: LiteralString, /, **values: Value) -> Phrase:
    """Numbers get the language's separators (pass a year as text); sequences become lists."""
    return Phrase(template, values)


@dataclass(frozen=True)
class Language:
    code: str
    translations: Mapping[str, str] = field(default_factory=dict)
    thousands: str = ","
    decimal_point: str = "."

    def say(self, value: Value) -> str:
        """Put a phrase, or any value that one may hold, into words."""
        if isinstance(value, str):
            return value
        if isinstance(value, Phrase):
            template = self.translations.get(value.template, value.template)
            return template.format_map({k: self.say(v) for k, v in value.values.items()})
        if isinstance(value, int | float | Decimal):
            return self._number(value)
        words = [self.say(item) for item in value]
        if len(words) < 2:
            return "".join(words)
        return self.say(phrase("{most} and {last}", most=", ".join(words[:-1]), last=words[-1]))

    def _number(self, number: int | float | Decimal) -> str:
        text = f"{number:,.15g}" if isinstance(number, float) else f"{number:,}"
        return text.translate({ord(","): self.thousands, ord("."): self.decimal_point})


ENGLISH = Language("en")
