"""Words a measured change: whether it rose or fell, and which segments account for that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.changes.contributions import Segment, Split
from bot.changes.measure import MeasuredChange
from bot.changes.waterfall import Bar, Waterfall
from bot.phrases import Language, Phrase, Value, phrase
from bot.results.cells import unit_is_unsaid
from bot.results.numbers import NumberFormat
from bot.sql.describe.labels import date_of_event, event_of, spoken
from bot.text.names import capitalised, lowered, without_periods
from bot.text.period_words import during, period_name
from bot.text.why import assumed_direction
from bot.workflow.document_parts import ColumnDisplay

_NAMED, _BARS, _OTHER_DIMENSIONS, _LONGEST_VALUE = 3, 5, 2, 60
_MOST = Decimal("0.7")
"""Segments are named until they account for this share of the change."""
_RIVAL = 0.6
"""Another dimension is mentioned if it scores this share of the best one."""


@dataclass(frozen=True)
class ChangeReport:
    measured: MeasuredChange
    headline: str
    findings: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    """Those that stand on the approved query."""
    waterfall: Waterfall | None

    def as_json(self) -> dict[str, object]:
        measured = self.measured
        splits = [self._drivers(split, split.segments) for split in measured.splits]
        best = measured.splits[0] if measured.splits else None
        leading = best and best.leading.stands_out and self._drivers(best, [best.leading])[0]
        spans = {"before": measured.earlier, "after": measured.later}
        return {
            "before": measured.before,
            "after": measured.after,
            "change": measured.change,
            "drivers": splits[0] if splits else [],
            "leading": leading or None,
            "other_dimensions": splits[1:],
            "periods": {
                name: {"first": span.first.isoformat(), "last": span.last.isoformat()}
                for name, span in spans.items()
            },
            "sentence": " ".join([self.headline, *self.findings]),
            "notes": self.notes,
            "warnings": self.warnings,
        }

    def _drivers(self, split: Split, segments: Sequence[Segment]) -> list[dict[str, object]]:
        is_ratio = self.measured.subject.formula.denominator
        return [
            {
                "dimension": split.dimension,
                "value": one.value,
                "change": one.change,
                "column": split.column,
                "before": one.before,
                "after": one.after,
                **({"mix": one.mix, "rate": one.change - one.mix} if is_ratio else {}),
            }
            for one in segments
        ]


def report(
    measured: MeasuredChange, question: str, scope: str, warnings: Sequence[str], language: Language
) -> ChangeReport:
    """`scope` is the approved result's, as in "(Spain) in 2025"."""
    writer, say = _Writer(measured, scope, language), language.say
    return ChangeReport(
        measured,
        " ".join(capitalised(say(one)) for one in writer.headline(assumed_direction(question))),
        tuple(say(one) for one in writer.findings()),
        tuple(map(say, writer.notes())),
        tuple(warnings),
        writer.waterfall(),
    )


class _Writer:
    def __init__(self, measured: MeasuredChange, scope: str, language: Language) -> None:
        self._measured, self._language = measured, language
        self._display = display = measured.subject.display
        heading = without_periods(display.heading, measured.later.last)
        heading = heading.removesuffix(
            language.say(period_name(measured.later.first, measured.later.last))
        )
        values = re.match(r"\([^()\d]*\)", scope)
        self._name = f"{lowered(heading.strip())} {values[0] if values else ''}".strip()
        self._best = measured.splits[0] if measured.splits else None
        shown = [measured.before, measured.after]
        shown += [one.change for one in self._shown(self._best)[:1]] if self._best else []
        self._format = NumberFormat(display, shown, language)

    def headline(self, assumed: int) -> list[Phrase]:
        measured = self._measured
        values: dict[str, Value] = {
            "measure": self._name,
            "later": during(measured.later.first, measured.later.last),
            "earlier": during(measured.earlier.first, measured.earlier.last),
            "after": self._amount(measured.after),
        }
        if not measured.change:
            return [phrase("{measure} did not change: {after} {later}, as {earlier}.", **values)]
        values["before"] = self._amount(measured.before)
        values["size"] = self._difference(abs(measured.change))
        if measured.before > 0 and measured.after >= 0 and not self._display.share:
            values["size"] = self._percent(abs(measured.change) / measured.before)
        if measured.change > 0:
            said = phrase(
                "{measure} rose {size} {later}, to {after} from {before} {earlier}.", **values
            )
            return [phrase("It did not fall."), said] if assumed < 0 else [said]
        said = phrase(
            "{measure} fell {size} {later}, to {after} from {before} {earlier}.", **values
        )
        return [phrase("It did not rise."), said] if assumed > 0 else [said]

    def findings(self) -> list[Phrase]:
        best = self._best
        if best is None:
            return [phrase("No column with a few values is within reach to split it by.")]
        if not best.leading.stands_out:
            labels = [split.dimension for split in self._measured.splits[:_BARS]]
            found = [phrase("No segment stands out: they moved alike by {labels}.", labels=labels)]
        else:
            found = self._accounts(best)
        if self._measured.subject.formula.denominator and self._measured.change:
            found.append(
                phrase(
                    "A different mix by {dimension} accounts for {mix}, and changes within each "
                    "for {rate}.",
                    dimension=best.dimension,
                    mix=self._signed(best.mix),
                    rate=self._signed(self._measured.change - best.mix),
                )
            )
        rivals = self._measured.splits[1 : 1 + _OTHER_DIMENSIONS] if best.leading.stands_out else ()
        for split in rivals:
            if split.leading.stands_out and split.leading.score >= _RIVAL * best.leading.score:
                found.append(
                    phrase(
                        "Seen by {dimension} instead, {segment} accounts for {amount}.",
                        dimension=split.dimension,
                        segment=self._segment(split.leading),
                        amount=self._signed(split.leading.change),
                    )
                )
        return found

    def _accounts(self, split: Split) -> list[Phrase]:
        total, leading = self._measured.change, split.leading
        along = [one for one in self._shown(split) if one.change * total > 0]
        against = [one for one in split.segments if one.change * total < 0]
        named: list[Segment] = []
        for one in along[:_NAMED]:
            if not named or sum(n.change for n in named) / total < _MOST:
                named.append(one)
        if not named:
            return [
                phrase(
                    "By {dimension}, movements cancel out: {segments}.",
                    dimension=split.dimension,
                    segments=[
                        self._with_amount(one) for one in split.segments[:_NAMED] if one.change
                    ],
                )
            ]
        share = sum(one.change for one in named) / total
        values: dict[str, Value] = {
            "dimension": split.dimension,
            "segments": [self._with_amount(one) for one in named],
            "share": phrase("more than all") if share > Decimal("1.005") else self._percent(share),
        }
        found = [
            phrase("By {dimension}, {segments} accounts for {share} of the change.", **values)
            if len(named) == 1
            else phrase("By {dimension}, {segments} account for {share} of the change.", **values)
        ]
        if against and (leading in against or abs(against[0].change / total) >= 1 - _MOST):
            other = self._with_amount(leading if leading in against else against[0])
            found.append(phrase("{segment} moved the other way.", segment=other))
        return found

    def notes(self) -> list[Phrase]:
        subject, found = self._measured.subject, list(self._measured.notes)
        if subject.dated_by:
            name = subject.dated_by[1].name
            words = date_of_event(verb) if (verb := event_of(name)) else spoken(name)
            found.append(phrase("Periods go by {column}.", column=words))
        if subject.keeps_other_dates:
            found.append(phrase("The query’s other dates are the same for both periods."))
        if self._best:
            found.append(phrase("This shows where the figure moved, which may not be the reason."))
        return found

    def waterfall(self) -> Waterfall | None:
        best, measured, say = self._best, self._measured, self._language.say
        shown = self._shown(best) if best else []
        if best is None or not shown:
            return None
        kept = shown if len(shown) <= _BARS + 1 else shown[:_BARS]
        steps = [(say(self._segment(one)), one.change) for one in kept]
        if len(kept) < len(shown):
            rest = measured.change - sum(one.change for one in kept)
            steps.append((say(phrase("{count} others", count=len(shown) - len(kept))), rest))
        before, after = (
            Bar(capitalised(say(period_name(s.first, s.last))), float(v), self._format.write(v))
            for s, v in ((measured.earlier, measured.before), (measured.later, measured.after))
        )
        title = phrase(
            "{measure}: change by {dimension}", measure=self._name, dimension=best.dimension
        )
        return Waterfall(
            capitalised(say(title)),
            before,
            tuple(
                Bar(label, float(change), self._signed(change, unit=False))
                for label, change in steps
            ),
            after,
            say(phrase("The axis does not start at zero.")),
        )

    def _shown(self, split: Split) -> list[Segment]:
        """The segments that moved: the one that stands out, then the largest."""
        first = [split.leading] if split.leading.stands_out else []
        return [*first, *(one for one in split.segments if one.change and one not in first)]

    def _segment(self, segment: Segment) -> Value:
        if isinstance(segment.value, bool):
            return phrase("“{text}”", text=phrase("yes") if segment.value else phrase("no"))
        if segment.value is None:
            return phrase("(none)")
        text = " ".join(str(segment.value).split())
        return (text[:_LONGEST_VALUE] + "…" * (len(text) > _LONGEST_VALUE)) or phrase("(empty)")

    def _with_amount(self, segment: Segment) -> str:
        return f"{self._language.say(self._segment(segment))} ({self._signed(segment.change)})"

    def _amount(self, value: Decimal) -> str:
        text = self._format.write(value)
        return f"{text} {self._display.unit}" if unit_is_unsaid(self._display) else text

    def _difference(self, size: Decimal, *, unit: bool = True) -> str:
        if not self._display.share:
            return self._amount(size) if unit else self._format.write(size)
        points = self._format.write(size).replace("%", "").strip()
        return self._language.say(phrase("{number} points", number=points))

    def _signed(self, change: Decimal, *, unit: bool = True) -> str:
        sign = "+" if change > 0 else "\N{MINUS SIGN}" if change else ""
        return sign + self._difference(abs(change), unit=unit)

    def _percent(self, ratio: Decimal) -> str:
        percent = ratio * 100
        shown = round(percent, 0 if percent >= 10 else max(1, -percent.adjusted()))
        display = ColumnDisplay(heading="", kind="figure", share="percent")
        return NumberFormat(display, [shown], self._language).write(shown)
