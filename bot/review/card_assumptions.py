"""What a session assumes, in the workspace's language, for cards and for its JSON."""

from collections.abc import Iterator, Sequence
from typing import Literal

from bot.phrases import Language
from bot.workflow.drafts import ReadingFigure
from bot.workflow.gates import Gate, Switchable
from bot.workflow.records import Frozen

ASSUMED = "assumed"
"""The kind of finding for what a redraft assumed after the meanings were approved."""


class ShownReading(Frozen):
    option: str | None
    """Answering the gate with it switches to this reading."""
    label: str
    figure: ReadingFigure | None = None
    chosen: bool = False


class ShownAssumption(Frozen):
    kind: Literal["reading", "memory", "unused_memory", "finding"]
    text: str
    source: str = ""
    readings: tuple[ShownReading, ...]

    @property
    def others(self) -> tuple[ShownReading, ...]:
        return tuple(reading for reading in self.readings if not reading.chosen)

    @property
    def switches(self) -> tuple[ShownReading, ...]:
        """The readings that change something: where several hold, each can be taken away."""
        several = len(self.readings) - len(self.others) > 1
        return self.readings if several else self.others

    def label_of(self, reading: ShownReading) -> str:
        """The switch to a reading in words that stand alone."""
        if self.kind in ("memory", "unused_memory"):
            return f"{reading.label}: {self.text}"
        return f"{reading.label} ({reading.figure.text})" if reading.figure else reading.label


def shown_assumptions(
    switchable: Sequence[Switchable], gate: Gate | None, language: Language
) -> tuple[ShownAssumption, ...]:
    found = (_shown(one, language) for one in switchable)
    return (*found, *(_from_findings(gate, language) if gate else ()))


def _shown(one: Switchable, language: Language) -> ShownAssumption:
    readings = tuple(
        ShownReading(
            option=option.id,
            label=language.say(option.label),
            figure=option.figure,
            chosen=option.id in one.chosen,
        )
        for option in one.options
    )
    text = language.say(one.text)
    return ShownAssumption(kind=one.kind, text=text, source=one.source, readings=readings)


def _from_findings(gate: Gate, language: Language) -> Iterator[ShownAssumption]:
    """An `assumed` finding's other reading is its fix."""
    for finding in gate.findings:
        if finding.kind == ASSUMED:
            others = [
                ShownReading(option=option.id, label=language.say(option.label))
                for option in gate.fixes_of(finding)
            ]
            held = ShownReading(option=None, label=finding.message, chosen=True)
            yield ShownAssumption(kind="finding", text=finding.message, readings=(held, *others))
