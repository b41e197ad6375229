"""The values that a look-up may compare a personal column with: those that people wrote."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from functools import cached_property

from bot.text.tokens import plain

_SHORTEST_TEXT = 3
_SHORTEST_STEM = 4
_LEAST_NOTED_NUMBER = 100
"""Notes are full of small numbers, with which every value of a scale could be tried."""
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)(k\b)?", re.IGNORECASE)
_DAY = re.compile(r"(\d{4})-(\d\d-\d\d)(?: 00:00:00)?")


class KnownValues:
    """`asked` is what people typed in the session, and `notes` what the team has written down."""

    def __init__(self, asked: str, notes: Iterable[str]) -> None:
        self._asked, self._notes = asked, tuple(notes)
        self._asked_words = f" {plain(asked)} "

    def is_asked(self, text: str) -> bool:
        """Whether the question holds all of a value's words, and they are not too short to tell."""
        return len(words := plain(text)) >= _SHORTEST_TEXT and f" {words} " in self._asked_words

    def has_text(self, text: str) -> bool:
        """Whether a column may be tested for equality with it. A blank or a dash is no value."""
        words = plain(text)
        return not words or f" {words} " in self._asked_words or self._is_noted(words)

    def has_pattern(self, pattern: str) -> bool:
        """Whether a LIKE pattern is made of a known value, or of the start of an asked word."""
        if not (words := plain(pattern)):
            return "_" not in pattern
        is_stem = len(words) >= _SHORTEST_STEM and f" {words}" in self._asked_words
        return is_stem or self.is_asked(pattern) or self._is_noted(words)

    def has_number(self, text: str) -> bool:
        try:
            return Decimal(text) in self._numbers
        except InvalidOperation:
            return False

    def has_bound(self, text: str) -> bool:
        """Whether a text is a known number or day, or the edge of a known year."""
        if not (day := _DAY.fullmatch(text)):
            return self.has_number(text)
        year = int(day[1])
        years = {"01-01": (year, year - 1), "12-31": (year, year + 1)}.get(day[2], ())
        return self.has_text(text[:10]) or any(self.has_number(str(year)) for year in years)

    def _is_noted(self, words: str) -> bool:
        return len(words) >= _SHORTEST_TEXT and f" {words} " in self._noted_words

    @cached_property
    def _noted_words(self) -> str:
        return f" {' | '.join(map(plain, self._notes))} "

    @cached_property
    def _numbers(self) -> set[Decimal]:
        noted = (number for note in self._notes for number in _numbers_in(note))
        return {*_numbers_in(self._asked), *(n for n in noted if n >= _LEAST_NOTED_NUMBER)}


def _numbers_in(text: str) -> Iterable[Decimal]:
    """Each number, read with either decimal separator."""
    for digits, thousand in _NUMBER.findall(text):
        for group, point in (",.", ".,"):
            if (number := digits.replace(group, "").replace(point, ".")).count(".") <= 1:
                yield Decimal(number) * (1000 if thousand else 1)
