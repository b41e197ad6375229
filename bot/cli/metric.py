"""`tht metric`: the metrics of the workspace's dbt project."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

from bot.cli.context import with_service
from bot.cli.options import Config, Json
from bot.cli.output import emit, remark


def list_(config: Config = None, as_json: Json = False) -> None:
    """List the metrics, with their dimensions."""
    from bot.review.team_metrics import list_metrics

    found = with_service(config, list_metrics)
    if found.notice:
        remark(found.notice)
    listed, texts = [], []
    for metric in found.metrics:
        names = [dimension.name for dimension in metric.dimensions]
        listed.append({"name": metric.name, "description": metric.description, "dimensions": names})
        details = [metric.description, f"By: {', '.join(names)}" if names else ""]
        texts.append("\n  ".join([f"{metric.name} ({metric.label})", *filter(None, details)]))
    emit(as_json, listed, "\n".join(texts))


def sql(
    name: str,
    by: Annotated[
        list[str] | None,
        Option(metavar="DIMENSION", help="Group by it, such as metric_time__month. Repeatable."),
    ] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Print a metric's SQL, under the team's rules. Nothing runs."""
    from bot.review.team_metrics import metric_sql

    text = with_service(config, lambda service: metric_sql(service, name, by or ()))
    emit(as_json, {"sql": text}, text)


COMMANDS: dict[str, Callable[..., None]] = {"list": list_, "sql": sql}
