"""Compares Thoth with its control, and with itself less a part, question by question."""

import math
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from bot.evaluation.modes import CONTROLS
from bot.evaluation.trials import Trial, by_variant, variant_name


class PairedComparison(BaseModel):
    """Two ways of answering, on the questions that both were asked.

    Declining is right for a question that has no answer.
    """

    model: str
    name: str
    against: str
    questions: int
    wrong: int
    wrong_against: int
    gained: list[str]
    """The questions that only the first gets right."""
    lost: list[str]
    p_value: float
    """Of McNemar's exact test, two-sided."""


def comparisons(trials: Sequence[Trial]) -> list[PairedComparison]:
    """Each of Thoth's variants against its control, and against each that lacks one more part."""
    groups, found = by_variant(trials), []
    for (model, mode, without), ours in groups.items():
        name, control = variant_name(mode, without), groups.get((model, CONTROLS.get(mode, ""), ()))
        if control:
            found.append(_compared(ours, control, name))
        hard = {_question(trial) for trial in control or () if not trial.is_correct}
        for (other_model, other_mode, more), theirs in groups.items():
            lacks_one = set(without) < set(more) and len(more) == len(without) + 1
            if (other_model, other_mode) == (model, mode) and lacks_one:
                found.append(_compared(ours, theirs, name))
                if among := [trial for trial in ours if _question(trial) in hard]:
                    found.append(_compared(among, theirs, f"{name}, where the control is wrong"))
    return found


def _question(trial: Trial) -> tuple[str, str]:
    return trial.db, trial.id


def _compared(ours: Sequence[Trial], theirs: Sequence[Trial], name: str) -> PairedComparison:
    others = {_question(trial): trial for trial in theirs}
    pairs = [(trial, others[_question(trial)]) for trial in ours if _question(trial) in others]
    gained = [a.id for a, b in pairs if a.is_correct and not b.is_correct]
    lost = [a.id for a, b in pairs if b.is_correct and not a.is_correct]
    return PairedComparison(
        model=ours[0].model,
        name=name,
        against=variant_name(theirs[0].mode, theirs[0].without),
        questions=len(pairs),
        wrong=sum(not trial.is_correct for trial, _ in pairs),
        wrong_against=sum(not trial.is_correct for _, trial in pairs),
        gained=gained,
        lost=lost,
        p_value=round(mcnemar(len(gained), len(lost)), 4),
    )


def mcnemar(gained: int, lost: int) -> float:
    """The chance of a split at least as uneven, if each differing pair went by a coin."""
    differing = gained + lost
    tail = sum(math.comb(differing, count) for count in range(min(gained, lost) + 1))
    return min(2 * tail / (1 << differing), 1)


def comparison_table(found: Iterable[PairedComparison]) -> tuple[list[str], list[list[str]]]:
    listed = list(found)
    several = len({one.model for one in listed}) > 1
    rows = [
        [
            f"{one.name} ({one.model})" if several else one.name,
            one.against,
            str(one.questions),
            f"{one.wrong} against {one.wrong_against}",
            str(len(one.gained)),
            str(len(one.lost)),
            f"{one.p_value:.3f}",
        ]
        for one in listed
    ]
    return ["", "against", "questions", "not right", "gained", "lost", "p"], rows
