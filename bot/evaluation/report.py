"""Writes a run's figures as JSON, and as one self-contained HTML page with a plot."""

import base64
import io
import json
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from bot.evaluation.comparisons import PairedComparison, comparison_table
from bot.evaluation.scores import Score, table
from bot.evaluation.trials import Trial, variant_name
from bot.files.text import write_text

_BARS = (
    ("right", "#2e8b57"),
    ("wrong_with_warning", "#e6a817"),
    ("silently_wrong", "#c0392b"),
    ("failed", "#9aa0a6"),
)
_TRIAL_HEADER = ("Mode", "Id", "Question", "Verdict", "Warnings", "Assumptions", "SQL or reason")
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Thoth evaluation</title>
<style>
body {{ font: 15px/1.4 system-ui, sans-serif; margin: 2em auto; max-width: 72em; padding: 0 1em }}
table {{ border-collapse: collapse }} img {{ max-width: 100% }}
td, th {{ border-bottom: 1px solid #ddd; padding: .3em .7em; text-align: left;
  vertical-align: top; white-space: pre-wrap }}
</style>
<h1>Thoth evaluation</h1>
<p>Model: {models}. Brackets hold 95% Wilson intervals. In <em>reviewed</em> and
<em>one-shot-retried</em> a judge who knows the right rows asks for up to {retries} more tries, so
both are <strong>upper bounds</strong>, and what that judge never accepts counts as failed.</p>
{plot}{scores}
{comparisons}
<h2>Every trial</h2>
{trials}
</html>
"""


def write_reports(
    folder: Path,
    found: Sequence[Score],
    compared: Sequence[PairedComparison],
    trials: Sequence[Trial],
    retries: int,
) -> dict[str, object]:
    summary: dict[str, object] = {
        "version": 1,
        "retries": retries,
        "scores": [score.model_dump() for score in found],
        "comparisons": [comparison.model_dump() for comparison in compared],
    }
    whole = {**summary, "trials": [trial.model_dump(exclude={"v", "key"}) for trial in trials]}
    write_text(folder / "report.json", json.dumps(whole, indent=2) + "\n")
    rows = (
        (
            variant_name(t.mode, t.without),
            t.id,
            t.question,
            t.outcome,
            ", ".join(t.warnings),
            "\n".join(t.assumptions),
            t.reason or t.sql or "",
        )
        for t in trials
    )
    page = _PAGE.format(
        models=escape(", ".join(dict.fromkeys(score.model for score in found))),
        retries=retries,
        plot=_plot([score for score in found if score.right.of]),
        scores=_table(*table(found)),
        comparisons=f"<h2>Pair by pair</h2>\n{_table(*comparison_table(compared))}"
        * bool(compared),
        trials=_table(_TRIAL_HEADER, rows),
    )
    write_text(folder / "report.html", page)
    return summary


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join(["<table>", line("th", header), *(line("td", r) for r in rows), "</table>"])


def _plot(found: Sequence[Score]) -> str:
    if not found:
        return ""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 1.3 + 0.5 * len(found)), layout="constrained")
    axes, places, left = figure.subplots(), range(len(found)), [0.0] * len(found)
    for name, colour in _BARS:
        widths = [100 * getattr(s, name).count / s.right.of for s in found]
        axes.barh(places, widths, left=left, color=colour, label=name.replace("_", " "))
        left = [start + width for start, width in zip(left, widths, strict=True)]
    for place, score in enumerate(found):
        axes.plot([100 * score.right.low, 100 * score.right.high], [place, place], "k|-")
    axes.set_yticks(places, table(found)[0][1:], parse_math=False)
    axes.set(xlim=(0, 100), xlabel="% of questions (the line is the interval of “right”)")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(_BARS), frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img alt="The shares of the table below" src="data:image/png;base64,{data}">'
