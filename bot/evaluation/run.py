"""Runs questions through models and variants. Each trial is on disk at once, for resuming."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import groupby
from pathlib import Path

from bot.config.workspace import Workspace
from bot.evaluation.databases import Databases
from bot.evaluation.metering import metered
from bot.evaluation.modes import MODES
from bot.evaluation.questions import EvalQuestion
from bot.evaluation.reply_cache import CachingModel
from bot.evaluation.trials import Judge, Trial
from bot.evaluation.variants import Variant
from bot.files import atomic
from bot.model.types import Model
from bot.review.repository import utc_now
from bot.review.service import ReviewService
from bot.workflow.records import digest


@dataclass(frozen=True)
class EvaluationRun:
    questions: Sequence[EvalQuestion]
    databases: Databases
    models: Mapping[str, Model]
    variants: Sequence[Variant]
    retries: int
    folder: Path
    cache: Path
    today: date | None = None
    jobs: int = 1
    """Trials at once."""


async def run_trials(
    run: EvaluationRun, progress: Callable[[int, int, Trial], None]
) -> list[Trial]:
    """Runs the trials that are not on disk yet. Raises `ModelError` when a model is down."""
    grouped = groupby(run.questions, run.databases.workspace_for)
    databases = [(workspace, list(questions)) for workspace, questions in grouped]
    runner = _Runner(run, progress)
    try:
        async with asyncio.TaskGroup() as group:
            # A database at a time: its prefixes are read once, and the modes are timed together.
            for name in run.models:
                for workspace, questions in databases:
                    for variant in run.variants:
                        group.create_task(runner.answer_all(name, variant, workspace, questions))
    except ExceptionGroup as failures:
        first: Exception = failures
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        raise first from None
    return [
        runner.done[runner.key(name, variant, question)]
        for name in run.models
        for variant in run.variants
        for question in run.questions
    ]


class _Runner:
    def __init__(self, run: EvaluationRun, progress: Callable[[int, int, Trial], None]) -> None:
        self._run, self._progress = run, progress
        self._path = run.folder / "trials.jsonl"
        self.done = read_trials(self._path)
        self._places = asyncio.Semaphore(run.jobs)
        self._count, self._total = 0, len(run.questions) * len(run.models) * len(run.variants)

    def key(self, name: str, variant: Variant, question: EvalQuestion) -> str:
        run = self._run
        options = [*variant.without, *([run.today.isoformat()] if run.today else [])]
        return digest(name, variant.mode, run.retries, question.model_dump(), *options)[:24]

    async def answer_all(
        self, name: str, variant: Variant, workspace: Workspace, questions: Sequence[EvalQuestion]
    ) -> None:
        run = self._run
        noon = datetime.combine(run.today, time(12), workspace.zone) if run.today else None
        service = ReviewService(
            variant.applied_to(workspace, min(run.jobs, len(questions))),
            CachingModel(run.models[name], run.cache, name),
            clock=lambda: noon or utc_now(),
        )
        service.watch_seconds = None
        try:
            async with asyncio.TaskGroup() as group:
                for question in questions:
                    group.create_task(self._answer(service, name, variant, question, noon))
        finally:
            await service.close()

    async def _answer(
        self,
        service: ReviewService,
        name: str,
        variant: Variant,
        question: EvalQuestion,
        now: datetime | None,
    ) -> None:
        if (key := self.key(name, variant, question)) not in self.done:
            async with self._places:
                judge = await Judge.of(service, question, now)
                with metered() as meter:
                    ending = await MODES[variant.mode](service, question, judge, self._run.retries)
            if meter.outage:
                raise meter.outage
            self.done[key] = Trial(
                **ending.model_dump(),
                key=key,
                model=name,
                mode=variant.mode,
                without=variant.without,
                id=question.id,
                db=question.db,
                question=question.question,
                answerable=bool(question.gold),
                calls=meter.usage.calls,
                calls_in_sequence=meter.calls_in_sequence,
                prompt_tokens=meter.usage.prompt_tokens,
                prefix_tokens=round(meter.prefix_tokens),
                completion_tokens=meter.usage.completion_tokens,
                model_seconds=round(meter.usage.seconds, 2),
            )
            _append(self._path, self.done[key])
        self._count += 1
        self._progress(self._count, self._total, self.done[key])


def read_trials(path: Path) -> dict[str, Trial]:
    """The trials that a run has finished, by their keys."""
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
