"""`tht eval`: measures how often answers are right, and how often wrong without a warning."""

from __future__ import annotations

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bot.cli.context import light_service, open_deployment, wait, with_service
from bot.cli.options import Config, Json
from bot.cli.output import aligned, emit, remark
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.config.deployment import Deployment
    from bot.config.settings import Settings
    from bot.evaluation.trials import Trial
    from bot.model.types import Model
    from bot.review.rerun import Rerun

_USUAL_MODES = ["one-shot", "one-shot-retried", "unattended", "reviewed"]


def evaluate(
    questions: Annotated[
        Path | None, Argument(help="A questions.jsonl. Without one, the finalized sessions.")
    ] = None,
    databases: Annotated[
        Path | None, Option(help="Holds DB.sqlite, .duckdb or .yaml. Default: beside the file.")
    ] = None,
    model: Annotated[list[str] | None, Option(help="A name, or NAME@PROVIDER. Repeatable.")] = None,
    mode: Annotated[
        list[str] | None,
        Option(help=f"Repeatable. Default: {', '.join(_USUAL_MODES)}. Or clarify."),
    ] = None,
    db: Annotated[list[str] | None, Option(help="Only this database. Repeatable.")] = None,
    id: Annotated[list[str] | None, Option(help="Only this question. Repeatable.")] = None,
    unanswerable: Annotated[
        bool, Option("--unanswerable", help="Only those without gold.")
    ] = False,
    sample: Annotated[int | None, Option(min=1, help="Draw this many questions.")] = None,
    seed: Annotated[int, Option(help="For the draw.")] = 0,
    retries: Annotated[int, Option(min=0, max=10, help="Of the two modes that retry.")] = 2,
    without: Annotated[
        list[str] | None,
        Option(help="Switch off: brief, lookups, assumptions or second-draft. Repeatable."),
    ] = None,
    each_part: Annotated[
        bool, Option("--each-part", help="Also run unattended without each of those in turn.")
    ] = False,
    today: Annotated[str | None, Option(help="The date to take as today: YYYY-MM-DD.")] = None,
    jobs: Annotated[int, Option(min=1, help="Questions to answer side by side.")] = 1,
    out: Annotated[Path, Option(help="For the reports. The same again resumes.")] = Path("eval"),
    cache: Annotated[Path | None, Option(help="Model replies. Default: OUT/cache.")] = None,
    answers_only: Annotated[
        bool, Option("--answers-only", help="Only rerun the verified answers, with no model.")
    ] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy through the real review. Without a file, rerun verified answers first."""
    import asyncio

    from bot.evaluation import questions as sets
    from bot.evaluation.databases import Databases
    from bot.evaluation.run import EvaluationRun, run_trials
    from bot.evaluation.variants import variants

    ways, day = variants(mode or _USUAL_MODES, without or (), each_part=each_part), _day(today)
    if questions and answers_only:
        raise InputError("--answers-only reruns a workspace's own answers. Leave out the file.")
    deployment = open_deployment(config)
    found = (
        sets.read_questions(questions)
        if questions
        else wait(sets.from_sessions(light_service(config)))
    )
    reruns = [] if questions else with_service(config, lambda service: service.rerun_answers())
    measures = found and not answers_only and (model or not _is_off(deployment))
    if answers_only or any(one.fault for one in reruns) or (reruns and not measures):
        emit(as_json, {"answers": [*map(asdict, reruns)]}, _rerun_text(reruns))
        raise Exit(int(any(one.fault for one in reruns)))
    chosen = sets.choose(
        found, databases=db or (), ids=id or (), unanswerable=unanswerable, sample=sample, seed=seed
    )
    if questions and not config and (databases or all(question.db for question in chosen)):
        folder = databases or questions.parent / "databases"
        sources = Databases(out / "work", folder=folder, environ=deployment.environ)
    else:
        sources = Databases(out / "work", workspace=deployment.workspace(config))

    async def measure() -> list[Trial]:
        opened = [_open(deployment, name) for name in model or [""]]
        try:
            for each in opened:
                await each.check()
            models = {_label(each, deployment.settings()): each for each in opened}
            run = EvaluationRun(
                chosen, sources, models, ways, retries, out, cache or out / "cache", day, jobs
            )
            return await run_trials(run, _progress)
        finally:
            for each in opened:
                await each.close()

    _report(asyncio.run(measure()), out, retries, reruns, as_json)


def _is_off(deployment: Deployment) -> bool:
    name = deployment.environ.get("THT_MODEL", "").strip() or deployment.settings().model or ""
    return name.strip().lower() == "none"


def _rerun_text(reruns: list[Rerun]) -> str:
    broken = [f"Broken: {one.question} ({one.id})\n  {one.fault}" for one in reruns if one.fault]
    return "\n".join([*broken, f"Verified answers rerun: {len(reruns)}. Broken: {len(broken)}."])


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"--today {text} is not a date. Write it like 2026-06-30.") from None


def _report(
    trials: list[Trial], out: Path, retries: int, reruns: list[Rerun], as_json: bool
) -> None:
    from bot.evaluation.comparisons import comparison_table, comparisons
    from bot.evaluation.report import write_reports
    from bot.evaluation.scores import scores, table

    found, compared = scores(trials), comparisons(trials)
    summary = write_reports(out, found, compared, trials, retries)
    tables = [table(found), *([comparison_table(compared)] if compared else [])]
    text = "\n\n".join(aligned(*one) for one in tables)
    if reruns:
        summary, text = (
            {**summary, "answers": [*map(asdict, reruns)]},
            f"{_rerun_text(reruns)}\n\n{text}",
        )
    emit(as_json, summary, f"{text}\n\nReport: {out / 'report.html'}")


def _open(deployment: Deployment, choice: str) -> Model:
    from bot.model.factory import open_model

    settings, environ = deployment.settings(), dict(deployment.environ)
    name, _, provider = choice.rpartition("@")
    if name and provider in settings.provider_names:
        settings = settings.model_copy(update={"provider": provider})
        if settings.profile(provider).url or provider == "embedded":
            environ.pop("THT_MODEL_URL", None)
    else:
        name = choice
    return open_model(settings, {**environ, "THT_MODEL": name} if name else environ, remark)


def _label(model: Model, settings: Settings) -> str:
    """Names the model and each setting that changes its replies, which are cached by this name."""
    from bot.model.embedded.model import EmbeddedModel

    parts = [model.name, settings.thinking and f"thinking {settings.thinking}"]
    converted = any(m.repository == model.name and not m.file for m in settings.embedded.models)
    if isinstance(model, EmbeddedModel) and converted:
        parts.append(settings.embedded.quantisation)
    return ", ".join(filter(None, parts))


def _progress(done: int, total: int, trial: Trial) -> None:
    from bot.evaluation.trials import variant_name

    name = variant_name(trial.mode, trial.without)
    remark(f"{done}/{total} {name} {trial.id}: {trial.outcome} ({trial.model_seconds} s)")
