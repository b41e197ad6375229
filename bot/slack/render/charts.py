"""Draws a series as a chart that can be read on a phone. The bot calls it in `chart_process`."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from bot.phrases import Language, phrase
from bot.results.summary import Series, cell, figure_text
from bot.slack.render.text import line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS, _TICKS, _FEWEST, _PANELS = 12, 4, 3, 4
_LABEL, _LABEL_LINES = 22, 4
_INK, _COLOUR, _GRID = "#1d1c1d", "#2f6fb0", "#e3e3e3"


def suits(series: Series) -> bool:
    """Whether a chart can show the first figure, with labels that still tell the rows apart."""
    if series.kind == "ranking":
        labels = _bar_labels(series)
        if len(set(labels)) < len(labels) or any(t.count("\n") >= _LABEL_LINES for t in labels):
            return False
    return len(series.values) >= _FEWEST and _can_be_drawn(series)


def _can_be_drawn(series: Series) -> bool:
    shown = series.values if series.kind == "time" else series.values[:_BARS]
    present = [value for value in shown if value is not None]
    return len(present) > 1 and all(-1e21 < value < 1e21 for value in present)


def title(series: Series, language: Language) -> str:
    measure = line(series.measure.replace("_", " "), 28)
    if series.kind == "time" or len(series.values) <= _BARS:
        return measure
    count = len(series.values)
    return language.say(
        phrase("{measure}: first {shown} of {count}", measure=measure, shown=_BARS, count=count)
    )


def chart(series: Series, language: Language) -> bytes:
    """Draws a PNG with a panel for each figure."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    panels = [series, *filter(_can_be_drawn, series.others)][:_PANELS]
    style = {"text.parse_math": False, "font.size": 10, "text.color": _INK}
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        # A letter that the font lacks is drawn as a box; the table has the real one.
        warnings.filterwarnings("ignore", "Glyph")
        labels = _bar_labels(series)
        lines = max(label.count("\n") for label in labels) + 1
        height = 2.8 if series.kind == "time" else 0.6 + (0.08 + 0.17 * lines) * len(labels)
        figure = Figure(figsize=(4.4, height * len(panels)), dpi=200)
        figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.08)
        frames = figure.subfigures(len(panels), squeeze=False)[:, 0]
        for frame, panel in zip(frames, panels, strict=True):
            axes = frame.subplots()
            (_line if series.kind == "time" else _bars)(axes, panel, language)
            frame.suptitle(title(panel, language), x=0.03, ha="left", fontweight="bold")
            axes.tick_params(length=0, colors=_INK)
            for spine in axes.spines.values():
                spine.set_visible(False)
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
    return picture.getvalue()


def _line(axes: "Axes", series: Series, language: Language) -> None:
    count = len(series.values)
    points = [math.nan if value is None else float(value) for value in series.values]
    # A point between two gaps has no line, and needs its marker to be seen.
    marker = "o" if count <= 24 or None in series.values else ""
    days = _days(series.labels)
    axes.plot(days, points, color=_COLOUR, marker=marker, markersize=4)
    ticks = [(days[0], series.labels[0])]
    for day, label in zip(days, series.labels, strict=True):
        if day - ticks[-1][0] > (days[-1] - days[0]) / _TICKS:
            ticks.append((day, label))
    axes.set_xticks([day for day, _ in ticks], [f"{t[:10]}\n{t[11:16]}".strip() for _, t in ticks])
    axes.yaxis.set_major_formatter(lambda value, _: cell(float(value), "", language))
    axes.grid(axis="y", color=_GRID)
    present = [point for point in points if not math.isnan(point)]
    if min(present) >= 0:
        axes.set_ylim(0, max(present) * 1.1 or 1)


def _days(labels: Sequence[str]) -> list[float]:
    """Where each period starts, so that periods without a row keep their room."""

    def start(label: str) -> datetime:
        year, _, rest = label.partition("-")
        if len(rest) > 2:
            return datetime.fromisoformat(label).replace(tzinfo=UTC)
        month = 3 * int(rest[1]) - 2 if rest.startswith("Q") else int(rest or 1)
        return datetime(int(year), month, 1, tzinfo=UTC)

    try:
        return [start(label).timestamp() / 86_400 for label in labels]
    except ValueError:  # such as 2025-37, a week
        return [float(place) for place in range(len(labels))]


def _bar_labels(series: Series) -> list[str]:
    """Wraps the bars' labels, cutting each column's part so that all parts stay visible."""
    parts = ([line(part, _LABEL) for part in label.split("\n")] for label in series.labels[:_BARS])
    return [textwrap.fill(" ".join(label), _LABEL) for label in parts]


def _bars(axes: "Axes", series: Series, language: Language) -> None:
    values = series.values[:_BARS]
    widths = [float(value or 0) for value in values]
    drawn = axes.barh(range(len(values)), widths, color=_COLOUR, height=0.7)
    axes.set_yticks(range(len(values)), _bar_labels(series))
    axes.bar_label(drawn, [figure_text(value, language) for value in values], padding=3, fontsize=9)
    axes.invert_yaxis()
    axes.set_xticks([])
    axes.margins(x=0.4, y=0.01)
