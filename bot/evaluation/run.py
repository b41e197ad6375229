"""Runs questions through models and modes. Each trial is on disk at once, so a run can resume."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path

from bot.evaluation.databases import Databases
from bot.evaluation.modes import MODES
from bot.evaluation.questions import EvalQuestion
from bot.evaluation.reply_cache import CachingModel
from bot.evaluation.trials import Judge, Trial
from bot.files import atomic
from bot.model.types import Model
from bot.review.service import ReviewService
from bot.workflow.records import digest


@dataclass(frozen=True)
class EvaluationRun:
    questions: Sequence[EvalQuestion]
    databases: Databases
    models: Mapping[str, Model]
    modes: Sequence[str]
    retries: int
    folder: Path
    cache: Path


async def run_trials(
    run: EvaluationRun, progress: Callable[[int, int, Trial], None]
) -> list[Trial]:
    """Runs the trials that are not on disk yet. Raises `ModelError` when a model is down."""
    for question in run.questions:
        run.databases.workspace_for(question)
    done, trials = _read(run.folder / "trials.jsonl"), list[Trial]()
    total = len(run.questions) * len(run.models) * len(run.modes)
    for name, model in run.models.items():
        caching = CachingModel(model, run.cache, name)
        # A database at a time: its prefixes are read once, and the modes are timed side by side.
        for workspace, questions in groupby(run.questions, run.databases.workspace_for):
            service = ReviewService(workspace, caching)
            try:
                for mode, question in product(run.modes, questions):
                    key = digest(name, mode, run.retries, question.model_dump())[:24]
                    if key not in done:
                        done[key] = await _trial(service, caching, question, run, key, name, mode)
                        _append(run.folder / "trials.jsonl", done[key])
                    trials.append(done[key])
                    progress(len(trials), total, done[key])
            finally:
                await service.close()
    return sorted(trials, key=lambda t: ([*run.models].index(t.model), run.modes.index(t.mode)))


async def _trial(
    service: ReviewService,
    model: CachingModel,
    question: EvalQuestion,
    run: EvaluationRun,
    key: str,
    name: str,
    mode: str,
) -> Trial:
    model.begin()
    ending = await MODES[mode](service, question, await Judge.of(service, question), run.retries)
    if model.outage:
        raise model.outage
    return Trial(
        **ending.model_dump(),
        key=key,
        model=name,
        mode=mode,
        id=question.id,
        db=question.db,
        question=question.question,
        answerable=bool(question.gold),
        calls=model.usage.calls,
        prompt_tokens=model.usage.prompt_tokens,
        completion_tokens=model.usage.completion_tokens,
        model_seconds=round(model.usage.seconds, 2),
    )


def _read(path: Path) -> dict[str, Trial]:
    found = {}
    for line in (atomic.read(path) or b"").split(b"\n"):
        # An interrupted run may leave half a line, whose trial is simply done again.
        with suppress(ValueError):
            trial = Trial.model_validate_json(line)
            found[trial.key] = trial
    return found


def _append(path: Path, trial: Trial) -> None:
    with atomic.reporting():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + trial.model_dump_json().encode())
