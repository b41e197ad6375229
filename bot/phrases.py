"""Text for people, kept as an English template and its values until the language is known.

The template is also the key into the other languages' catalogues, so it must be a literal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, LiteralString, TypeAlias

if TYPE_CHECKING:
    from babel import Locale

Value: TypeAlias = "str | int | float | Decimal | Phrase | Sequence[Value]"


@dataclass(frozen=True)
class Phrase:
    template: str
    values: Mapping[str, Value] = field(default_factory=dict)

    def __str__(self) -> str:
        return ENGLISH.say(self)


def phrase(template: LiteralString, /, **values: Value) -> Phrase:
    """Make a translatable text.

    Numbers get the language's separators, so pass a year as text. Sequences become lists.
    """
    return Phrase(template, values)


@dataclass(frozen=True)
class Language:
    code: str
    translations: Mapping[str, str] = field(default_factory=dict)

    @property
    def locale(self) -> "Locale":
        """Babel's data for this language: separators, currencies, month names and so on."""
        from babel import Locale

        return Locale.parse(self.code)

    @cached_property
    def decimal_point(self) -> str:
        return str(self.locale.number_symbols["latn"]["decimal"])

    @cached_property
    def thousands(self) -> str:
        return str(self.locale.number_symbols["latn"]["group"])

    def say(self, value: Value) -> str:
        """Render a phrase, or one of its values, as text in this language."""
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
        # Babel's `format_decimal` drops trailing zeros, and raises on more than 28 digits.
        text = f"{number:,.15g}" if isinstance(number, float) else f"{number:,}"
        return text.translate({ord(","): self.thousands, ord("."): self.decimal_point})


ENGLISH = Language("en")
