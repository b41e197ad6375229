"""Text for people, kept as an English template and its values until the language is known.

The template is also the key into the other languages' catalogues, so it must be a literal.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, LiteralString, TypeAlias

if TYPE_CHECKING:
    from babel import Locale

Value: TypeAlias = "str | int | float | Decimal | date | WrittenDate | Phrase | Sequence[Value]"


@dataclass(frozen=True)
class WrittenDate:
    """A date, or the parts of it that a CLDR pattern names, in the language's words."""

    day: date
    pattern: str = "d MMMM y"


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

    @cached_property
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
            said = {name: self.say(part) for name, part in value.values.items()}
            for name, part in value.values.items():
                if self.code == "it" and isinstance(part, date | WrittenDate):
                    template = _elided(template, name, said[name])
            return template.format_map(said)
        if isinstance(value, date | WrittenDate):
            return self._date(WrittenDate(value) if isinstance(value, date) else value)
        if isinstance(value, int | float | Decimal):
            return self._number(value)
        words = [self.say(item) for item in value]
        if len(words) < 2:
            return "".join(words)
        return self.say(phrase("{most} and {last}", most=", ".join(words[:-1]), last=words[-1]))

    def _date(self, written: WrittenDate) -> str:
        from babel.dates import format_date

        return format_date(written.day, written.pattern, self.locale)

    def _number(self, number: int | float | Decimal) -> str:
        # Babel's `format_decimal` drops trailing zeros, and raises on more than 28 digits.
        text = f"{number:,.15g}" if isinstance(number, float) else f"{number:,}"
        return text.translate({ord(","): self.thousands, ord("."): self.decimal_point})


def _elided(template: str, name: str, day: str) -> str:
    """Fits the Italian word before a date to its first sound, as in "ad aprile"."""
    if day.startswith(("8 ", "11 ")):
        template = re.sub(rf"\b(da|de|a|ne)l (?={{{name}}})", r"\1ll’", template)
        return re.sub(rf"\bil (?={{{name}}})", "l’", template)
    return re.sub(rf"\ba (?={{{name}}})", "ad ", template) if day.startswith("a") else template


ENGLISH = Language("en")
