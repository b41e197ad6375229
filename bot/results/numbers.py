"""Writes the numbers of one column alike, in the locale's form and with their unit's sign."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

from bot.phrases import Language
from bot.workflow.document_parts import ColumnDisplay

_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
_TINY, _HUGE = Decimal("1e-8"), Decimal("1e30")
"""Beyond these a number gets an exponent."""
_FLOAT_DIGITS = 13
"""A float's further digits depend on the order in which rows were added up."""
_MOST_PLACES = 40
_LARGE_AMOUNT, _SMALLEST_BESIDE_IT = 100_000, 100
"""Amounts of this size are shown without their cents."""


class NumberFormat:
    """Rounds no further than keeps the given numbers apart from each other, and from zero."""

    def __init__(
        self, display: ColumnDisplay, numbers: Iterable[Decimal], language: Language
    ) -> None:
        self._display, self._language = display, language
        self._is_money = bool(display.currency) or display.currency_at is not None
        with localcontext(_EXACT):
            shown = {self._scaled(number) for number in numbers}
            # 99.97% must not read as 100%.
            limits = {Decimal(0), *([Decimal(100)] if display.share else [])}
            apart = {_without_noise(number): number for number in (*limits, *shown)}.values()
            self._places = self._usual_places({_without_noise(number) for number in shown})
            while self._places < _MOST_PLACES and len({*map(self._rounded, apart)}) < len(apart):
                self._places += 2 if self._is_money and not self._places else 1

    def write(self, number: Decimal, currency: str = "") -> str:
        """`currency` is the row's own, in a column that has several."""
        from babel import numbers

        locale, currency = self._language.locale, currency or self._display.currency
        with localcontext(_EXACT):
            rounded = self._rounded(self._scaled(number))
            if _needs_exponent(rounded):
                text = f"{rounded.normalize():e}".replace(".", self._language.decimal_point)
                return f"{text}%" if self._display.share else f"{text} {currency}".strip()
            if self._display.share:
                pattern = self._pattern(locale.percent_formats[None].pattern)
                return numbers.format_percent(rounded / 100, pattern, locale)
            if currency:
                pattern = self._pattern(locale.currency_formats["standard"].pattern)
                text = numbers.format_currency(rounded, currency, pattern, locale, False)
                return re.sub(r"(?<=[A-Z]{3})(?=\d)", "\xa0", text)
            pattern = self._pattern(locale.decimal_formats[None].pattern)
            return numbers.format_decimal(rounded, pattern, locale)

    def _pattern(self, usual: str) -> str:
        return re.sub(r"0(\.[0#]+)?", f"{0:.{self._places}f}", usual)

    def _scaled(self, number: Decimal) -> Decimal:
        return number * 100 if self._display.share == "ratio" else number

    def _rounded(self, number: Decimal) -> Decimal:
        if _needs_exponent(number):
            return Context(prec=self._places + 4).plus(number)
        return number.quantize(Decimal(1).scaleb(-self._places)) + 0

    def _usual_places(self, numbers: set[Decimal]) -> int:
        sizes = [abs(number) for number in numbers if number and not _needs_exponent(number)]
        exact = max((-int(size.normalize().as_tuple().exponent) for size in sizes), default=0)
        if exact <= 0:
            return 0
        three_digits = min(exact, 2 - max(sizes).adjusted())
        if self._display.share:
            return exact if exact <= 2 else max(1, three_digits - 1)
        if self._is_money:
            is_large = max(sizes) >= _LARGE_AMOUNT and min(sizes) >= _SMALLEST_BESIDE_IT
            return 0 if is_large else max(2, three_digits)
        return max(min(exact, 2), three_digits)


def compact(number: Decimal, display: ColumnDisplay, language: Language) -> str:
    """A number in three digits, as in "€1.25M", for a chart's axis or a small cell."""
    from babel import numbers

    short, locale = Context(prec=3).plus(number), language.locale
    if abs(short) >= 1000:
        text = numbers.format_compact_decimal(short, locale=locale, fraction_digits=2)
        if any(map(str.isalpha, text)):  # Italian has no short form for thousands
            if not display.currency:
                return text
            return numbers.format_compact_currency(
                short, display.currency, locale=locale, fraction_digits=2
            )
        short = round(number, 0)
    return NumberFormat(display, [short], language).write(short)


def _needs_exponent(number: Decimal) -> bool:
    return bool(number) and not _TINY <= abs(number) < _HUGE


def _without_noise(number: Decimal) -> Decimal:
    """Drops the last digits of what may be a float. Whole and longer numbers are exact."""
    if number == number.to_integral_value() or len(number.as_tuple().digits) > 19:
        return number
    return Context(prec=max(_FLOAT_DIGITS, number.adjusted() + 3)).plus(number)
