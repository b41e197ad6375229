"""Works out what each segment contributes to a change, and how far it stands out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction

Parts = tuple[Fraction, Fraction]
"""A numerator, and a denominator that is 0 unless the figure is a ratio."""
SegmentValue = str | bool | int | None

EXACT = Context(prec=120)
_NOTHING: Parts = (Fraction(), Fraction())
_DIGITS = 13
"""A float's further digits depend on the order in which rows were added up."""
_AGAINST = 0.8
"""The weight of a segment that moved against the total."""
_STANDS_OUT = 0.2
"""The least share of the change that a segment's own movement must make up."""


@dataclass(frozen=True)
class Segment:
    value: SegmentValue
    before: Decimal | None
    """Its own figure. None for a ratio without rows."""
    after: Decimal | None
    change: Decimal
    """Its contribution to the change of the whole."""
    mix: Decimal
    """For a ratio, the part of `change` that its share of the rows accounts for."""
    score: float
    stands_out: bool


@dataclass(frozen=True)
class Split:
    """A change by one dimension. The segments are the largest first, and add up to the change."""

    dimension: str
    column: str
    segments: tuple[Segment, ...]

    @property
    def leading(self) -> Segment:
        """The segment that moved most on its own, which need not be the largest."""
        return max(self.segments, key=lambda segment: segment.score)

    @property
    def mix(self) -> Decimal:
        return _sum([segment.mix for segment in self.segments])


class Change:
    """A figure in two periods. A ratio must have a denominator in both."""

    def __init__(self, before: Parts, after: Parts, *, is_ratio: bool) -> None:
        self._wholes, self._is_ratio = (before, after), is_ratio
        self._figures = [n / d if is_ratio else n for n, d in self._wholes]
        size = max(map(abs, self._figures)) or Fraction(1)
        self._places = max(_DIGITS - 1 - math.floor(math.log10(size)), 2)
        self.before, self.after = map(self._decimal, self._figures)
        self.change = EXACT.subtract(self.after, self.before)

    def segments(
        self, before: Mapping[SegmentValue, Parts], after: Mapping[SegmentValue, Parts]
    ) -> tuple[Segment, ...]:
        values = sorted({*before, *after}, key=repr)
        pairs = [(before.get(value, _NOTHING), after.get(value, _NOTHING)) for value in values]
        effects = [self._effects(*pair) for pair in pairs]
        sizes = [self._size(*pair) for pair in pairs]
        whole = sum(sizes) or 1
        shared = sum(change - mix for change, mix in effects)
        found = []
        for value, pair, (change, mix), size in zip(values, pairs, effects, sizes, strict=True):
            share = size / whole
            # What is left after the movement that all segments have in common.
            own = float(change - share * shared)
            old, new = (self._figure(parts) for parts in pair)
            score, stands_out = self._score(float(change), own, float(share))
            contribution = self._decimal(change)
            found.append(
                Segment(value, old, new, contribution, self._decimal(mix), score, stands_out)
            )
        found.sort(key=lambda segment: -abs(segment.change))
        # The largest takes what rounding to `_DIGITS` has left over.
        rest = EXACT.subtract(self.change, _sum([segment.change for segment in found[1:]]))
        return replace(found[0], change=rest), *found[1:]

    def _effects(self, before: Parts, after: Parts) -> tuple[Fraction, Fraction]:
        """A segment's contribution, and the part of it that is mix.

        Mix is measured against the average of the whole, so that a segment which grows adds to
        a ratio only if it is above that. Each effect is taken midway between the two periods.
        """
        if not self._is_ratio:
            return after[0] - before[0], Fraction()
        (_, old), (_, new) = self._wholes
        grown, usual = after[1] / new - before[1] / old, sum(self._figures, Fraction()) / 2
        rates = [n / d for n, d in (before, after) if d]
        mix = grown * (sum(rates) / len(rates) - usual) if rates else Fraction()
        return after[0] / new - before[0] / old - grown * usual, Fraction(mix)

    def _size(self, before: Parts, after: Parts) -> Fraction:
        if self._is_ratio:
            return abs(before[1] / self._wholes[0][1]) + abs(after[1] / self._wholes[1][1])
        return abs(before[0]) + abs(after[0])

    def _score(self, change: float, own: float, share: float) -> tuple[float, bool]:
        """Weighs a segment's own movement against what chance gives one of its size.

        That is the chi statistic of the segment against the rest. It is scaled down for a segment
        that accounts for little of the change.
        """
        if not (change and 0 < share < 1):
            return 0, False
        total = float(self.change)
        weight = math.sqrt(min(abs(change / total), 1)) if total else 1
        if change * own < 0:
            weight = 0
        elif change * total < 0:
            weight *= _AGAINST
        stands_out = bool(weight) and abs(own) / (1 - share) >= _STANDS_OUT * abs(total)
        return weight * abs(own) / math.sqrt(share * (1 - share)), stands_out

    def _figure(self, parts: Parts) -> Decimal | None:
        if not self._is_ratio:
            return self._decimal(parts[0])
        return self._decimal(parts[0] / parts[1]) if parts[1] else None

    def _decimal(self, value: Fraction) -> Decimal:
        digits, places = round(value * 10**self._places), self._places
        while places and digits % 10 == 0:
            digits, places = digits // 10, places - 1
        return Decimal(digits).scaleb(-places, EXACT)


def ranked(splits: Sequence[Split]) -> tuple[Split, ...]:
    """The most telling first, without those of one segment and those that repeat another."""
    distinct: dict[object, Split] = {}
    for split in splits:
        if len(split.segments) > 1:
            numbers = sorted(repr((s.before, s.after)) for s in split.segments)
            distinct.setdefault(tuple(numbers), split)
    return tuple(sorted(distinct.values(), key=lambda split: -split.leading.score))


def _sum(numbers: Sequence[Decimal]) -> Decimal:
    total = Decimal(0)
    for number in numbers:
        total = EXACT.add(total, number)
    return total
