"""Sums up trials as figures, each share with its 95% Wilson interval."""

import math
import statistics
from collections.abc import Sequence

from pydantic import BaseModel

from bot.evaluation.trials import Trial, by_variant, variant_name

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
    without: tuple[str, ...]
    questions: int
    right: Share
    wrong_with_warning: Share
    silently_wrong: Share
    failed: Share
    """Includes those that were declined although they had an answer."""
    wrong_with_right_reading: Share
    """Of answerable questions: wrong, but a shown assumption offers the right reading."""
    wrong_and_unflagged: Share
    """Of all questions: wrong, with neither a warning nor the right reading."""
    right_with_warning: Share
    """The share of right answers that had a warning."""
    needlessly_declined: Share
    unanswerable_declined: Share
    asked_to_clarify: Share
    median_assumptions: float
    median_taps: float | None
    at_most_two_taps: Share
    lookups: int
    unanswered_lookups: int
    calls: int
    median_calls_in_sequence: float
    prompt_tokens: int | None
    completion_tokens: int | None
    tokens_per_question: int | None
    cacheable_share: float | None
    """Of the prompts' tokens."""
    model_seconds: float
    median_model_seconds: float


def scores(trials: Sequence[Trial]) -> list[Score]:
    return [_score(group) for group in by_variant(trials).values()]


def _score(trials: list[Trial]) -> Score:
    answerable = [trial for trial in trials if trial.answerable]
    judged = trials if trials[0].mode != "clarify" else []
    drafted = [trial for trial in judged if trial.answerable]
    right = [trial for trial in drafted if trial.verdict == "right"]
    taps = [t.taps for t in trials if t.taps is not None and t.verdict != "declined"]
    read = _total([trial.prompt_tokens for trial in trials])
    written = _total([trial.completion_tokens for trial in trials])
    tokens = _total([read, written])

    def ended(among: list[Trial], *verdicts: str) -> Share:
        return share(sum(trial.verdict in verdicts for trial in among), len(among))

    return Score(
        model=trials[0].model,
        mode=trials[0].mode,
        without=trials[0].without,
        questions=len(trials),
        right=ended(drafted, "right"),
        wrong_with_warning=ended(drafted, "warned"),
        silently_wrong=ended(drafted, "silent"),
        failed=ended(drafted, "failed", "declined"),
        wrong_with_right_reading=share(sum(bool(t.right_reading) for t in drafted), len(drafted)),
        wrong_and_unflagged=share(sum(t.is_unflagged for t in judged), len(judged)),
        right_with_warning=share(sum(bool(trial.warnings) for trial in right), len(right)),
        needlessly_declined=ended(answerable, "declined"),
        unanswerable_declined=ended([t for t in trials if not t.answerable], "declined"),
        asked_to_clarify=share(sum(bool(t.clarifications) for t in answerable), len(answerable)),
        median_assumptions=statistics.median([len(t.assumptions) for t in drafted] or [0]),
        median_taps=statistics.median(taps) if taps else None,
        at_most_two_taps=share(sum(count <= 2 for count in taps), len(taps)),
        lookups=sum(trial.lookups for trial in trials),
        unanswered_lookups=sum(trial.unanswered_lookups for trial in trials),
        calls=sum(trial.calls for trial in trials),
        median_calls_in_sequence=statistics.median(t.calls_in_sequence for t in trials),
        prompt_tokens=read,
        completion_tokens=written,
        tokens_per_question=None if tokens is None else round(tokens / len(trials)),
        cacheable_share=round(sum(t.prefix_tokens for t in trials) / read, 2) if read else None,
        model_seconds=round(sum(trial.model_seconds for trial in trials), 1),
        median_model_seconds=round(statistics.median(t.model_seconds for t in trials), 1),
    )


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)


def table(found: Sequence[Score]) -> tuple[list[str], list[list[str]]]:
    """A row for each figure that any of the scores has, and a column for each score."""
    several = len({score.model for score in found}) > 1
    header = ["", *(variant_name(s.mode, s.without) + f" ({s.model})" * several for s in found)]
    rows = []
    for name in list(Score.model_fields)[3:]:
        values = [getattr(score, name) for score in found]
        missing = "–" if name == "median_taps" else "unknown"
        cells = [missing if value is None else str(value) for value in values]
        if set(cells) != {"–"}:
            rows.append([name.replace("_", " "), *cells])
    return header, rows
