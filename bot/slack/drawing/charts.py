"""A series as a picture that can be read on a phone. The bot has its `painter` draw them."""

import io
import math
import warnings
from typing import TYPE_CHECKING

from bot.phases.results import Series, cell
from bot.phrases import Language, phrase
from bot.slack.drawing.text import line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS, _TICKS, _FEWEST = 12, 4, 3
_INK, _COLOUR, _GRID = "#1d1c1d", "#2f6fb0", "#e3e3e3"


def suits(series: Series) -> bool:
    return len(series.values) >= _FEWEST and all(
        math.isfinite(value) and abs(value) < 1e21 for value in series.values
    )


def title(series: Series, language: Language) -> str:
    measure = line(series.measure.replace("_", " "), 28)
    if series.kind == "time" or len(series.values) <= _BARS:
        return measure
    count = len(series.values)
    return language.say(
        phrase("{measure}: first {shown} of {count}", measure=measure, shown=_BARS, count=count)
    )


def chart(series: Series, language: Language) -> bytes:
    """A PNG."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style = {"text.parse_math": False, "font.size": 10, "text.color": _INK}
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        # A letter that the font lacks is drawn as a box; the table has the real one.
        warnings.filterwarnings("ignore", "Glyph")
        bars = min(len(series.values), _BARS)
        height = 2.8 if series.kind == "time" else 0.6 + 0.25 * bars
        figure = Figure(figsize=(4.4, height), dpi=200)
        figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.08)
        axes = figure.subplots()
        (_line if series.kind == "time" else _bars)(axes, series, language)
        figure.suptitle(title(series, language), x=0.03, ha="left", fontweight="bold")
        axes.tick_params(length=0, colors=_INK)
        for spine in axes.spines.values():
            spine.set_visible(False)
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
    return picture.getvalue()


def _line(axes: "Axes", series: Series, language: Language) -> None:
    count = len(series.values)
    axes.plot(series.values, color=_COLOUR, marker="o" if count <= 24 else "", markersize=4)
    places = range(0, count, math.ceil(count / _TICKS))
    axes.set_xticks(places, [series.labels[place][:10] for place in places])
    axes.yaxis.set_major_formatter(lambda value, _: cell(float(value), "", language))
    axes.grid(axis="y", color=_GRID)
    if min(series.values) >= 0:
        axes.set_ylim(0, max(series.values) * 1.1 or 1)


def _bars(axes: "Axes", series: Series, language: Language) -> None:
    values = series.values[:_BARS]
    drawn = axes.barh(range(len(values)), values, color=_COLOUR, height=0.7)
    axes.set_yticks(range(len(values)), [line(label, 20) for label in series.labels[:_BARS]])
    axes.bar_label(drawn, [cell(value, "", language) for value in values], padding=3, fontsize=9)
    axes.invert_yaxis()
    axes.set_xticks([])
    axes.margins(x=0.4, y=0.01)
