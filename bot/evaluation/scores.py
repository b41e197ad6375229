"""Sums up trials as figures, each share with its 95% Wilson interval."""

import math
import statistics
from collections.abc import Sequence
from itertools import groupby

from pydantic import BaseModel

from bot.evaluation.trials import Trial

_Z = 1.96


class Share(BaseModel):
    count: int
    of: int
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.count / self.of:.0%} ({self.low:.0%}–{self.high:.0%})" if self.of else "–"


def share(count: int, of: int) -> Share:
    if not of:
        return Share(count=0, of=0, low=0, high=1)
    centre = (count + _Z**2 / 2) / (of + _Z**2)
    margin = _Z * math.sqrt(count * (of - count) / of + _Z**2 / 4) / (of + _Z**2)
    low, high = max(centre - margin, 0), min(centre + margin, 1)
    return Share(count=count, of=of, low=round(low, 4), high=round(high, 4))


class Score(BaseModel):
    """The figures of one model in one mode. The first four are shares of answerable questions."""

    model: str
    mode: str
    questions: int
    right: Share
    wrong_with_warning: Share
    silently_wrong: Share
    failed: Share
    """Includes those that were declined although they had an answer."""
    right_with_warning: Share
    """The share of right answers that had a warning."""
    needlessly_declined: Share
    unanswerable_declined: Share
    asked_to_clarify: Share
    calls: int
    prompt_tokens: int | None
    completion_tokens: int | None
    model_seconds: float
    median_model_seconds: float


def scores(trials: Sequence[Trial]) -> list[Score]:
    return [_score(list(group)) for _, group in groupby(trials, lambda t: (t.model, t.mode))]


def _score(trials: list[Trial]) -> Score:
    answerable = [trial for trial in trials if trial.answerable]
    drafted = answerable if trials[0].mode != "clarify" else []
    right = [trial for trial in drafted if trial.verdict == "right"]

    def ended(among: list[Trial], *verdicts: str) -> Share:
        return share(sum(trial.verdict in verdicts for trial in among), len(among))

    return Score(
        model=trials[0].model,
        mode=trials[0].mode,
        questions=len(trials),
        right=ended(drafted, "right"),
        wrong_with_warning=ended(drafted, "warned"),
        silently_wrong=ended(drafted, "silent"),
        failed=ended(drafted, "failed", "declined"),
        right_with_warning=share(sum(bool(trial.warnings) for trial in right), len(right)),
        needlessly_declined=ended(answerable, "declined"),
        unanswerable_declined=ended([t for t in trials if not t.answerable], "declined"),
        asked_to_clarify=share(sum(bool(t.clarifications) for t in answerable), len(answerable)),
        calls=sum(trial.calls for trial in trials),
        prompt_tokens=_total([trial.prompt_tokens for trial in trials]),
        completion_tokens=_total([trial.completion_tokens for trial in trials]),
        model_seconds=round(sum(trial.model_seconds for trial in trials), 1),
        median_model_seconds=round(statistics.median(t.model_seconds for t in trials), 1),
    )


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)


def table(found: Sequence[Score]) -> tuple[list[str], list[list[str]]]:
    """A row for each figure that any of the scores has, and a column for each score."""
    header = [
        "",
        *(f"{s.mode} ({s.model})" if len({s.model for s in found}) > 1 else s.mode for s in found),
    ]
    rows = []
    for name in list(Score.model_fields)[2:]:
        values = [getattr(score, name) for score in found]
        cells = ["unknown" if value is None else str(value) for value in values]
        if set(cells) != {"–"}:
            rows.append([name.replace("_", " "), *cells])
    return header, rows
