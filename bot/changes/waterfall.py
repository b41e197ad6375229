"""The bars of a waterfall chart, ready for drawing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str


@dataclass(frozen=True)
class Waterfall:
    title: str
    before: Bar
    steps: tuple[Bar, ...]
    """They lead from `before` to `after`."""
    after: Bar
    cut_note: str
    """To show if the axis does not start at zero."""
