"""`tht session explain`, and the explanation that follows a question which asks why."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from bot.cli.context import me, with_service
from bot.cli.options import Config, Json, SessionId
from bot.cli.output import emit
from bot.errors import ThothError

if TYPE_CHECKING:
    from bot.changes.wording import ChangeReport
    from bot.review.service import ReviewService
    from bot.review.session import Session


class Why(NamedTuple):
    """An explanation, or the reason why there is none."""

    as_json: dict[str, object]
    text: str


def explain(id: SessionId, config: Config = None, as_json: Json = False) -> None:
    """Say which segments account for the change of an approved figure since the period before."""
    report = with_service(config, lambda service: service.changes.explain(id, me()))
    emit(as_json, report.as_json(), _text(report))


async def advance_and_explain(service: ReviewService, id: str) -> tuple[Session, Why | None]:
    """Works up to the next gate. If that answers a why, it also explains."""
    from bot.review.changes import wants_explanation

    ran = (await service.read(id)).state.proposed_at.get("run")
    session = await service.advance(id)
    if ran == session.state.proposed_at.get("run") or not wants_explanation(session):
        return session, None
    try:
        report = await service.changes.explain(id)
    except ThothError as error:
        reason = service.language.say(error.message)
        return session, Why({"error": reason}, reason)
    return session, Why(report.as_json(), _text(report))


def _text(report: ChangeReport) -> str:
    texts = [" ".join([report.headline, *report.findings])]
    texts += [f"warning: {warning}" for warning in report.warnings]
    if chart := report.waterfall:
        bars = (chart.before, *chart.steps, chart.after)
        width = max(len(bar.text) for bar in bars)
        texts.append("\n".join(f"{bar.text:>{width}}  {bar.label}" for bar in bars))
    return "\n\n".join(filter(None, [*texts, " ".join(report.notes)]))
