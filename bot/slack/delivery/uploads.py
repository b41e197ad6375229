"""Shares a result's chart and CSV, or other files, in the thread."""

import asyncio
import logging
from contextlib import suppress

from bot.files.atomic import Damaged
from bot.phrases import Language, phrase
from bot.review.session import Session
from bot.slack.api import SlackFault
from bot.slack.audience import LOOK_UPS
from bot.slack.delivery import files
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.thread_state import Upload
from bot.slack.render.blocks import Content

log = logging.getLogger(__name__)


async def share_all(round: SessionDelivery) -> None:
    while round.record.uploads:
        upload = round.record.uploads[0]
        try:
            await _share(round, upload)
        except SlackFault as fault:
            upload.failures += not (fault.retry_after or fault.method in LOOK_UPS)
            if fault.passing and upload.failures < files.MOST_FAILURES:
                raise
            await _apologise(round, fault.code)
        except (Damaged, FileNotFoundError):
            await _apologise(round, "file_missing")
        with suppress(ValueError):
            round.record.uploads.remove(upload)
        await round.save()


async def _share(round: SessionDelivery, upload: Upload) -> None:
    api, record, repeated = round.context.api, round.record, bool(upload.sent)
    if not repeated:
        outgoing = await _gather(upload, await round.engine.read(round.id), round.engine.language)
        upload.sent = await files.stage(api, outgoing)
        await round.save()
    check = round.check(record.channel)
    await files.share(api, upload.sent, record.channel, record.ts, repeated=repeated, check=check)


async def _gather(upload: Upload, session: Session, language: Language) -> list[files.Outgoing]:
    """Without the files that hold something which the workspace has hidden since."""
    redaction, chart = await asyncio.to_thread(lambda: session.redaction), []
    if upload.chart_of and not redaction.withholds(upload.chart_of):
        result = await asyncio.to_thread(session.read_result, upload.chart_of)
        chart = await files.chart_of(result, language)
    named = [(name, file) for name, file in upload.files.items() if not redaction.withholds(file)]
    return [*chart, *((name.replace("/", "-"), name, session.files.path(f)) for name, f in named)]


async def _apologise(round: SessionDelivery, code: str) -> None:
    log.warning("The files of session %s could not be shared: %s", round.id, code)
    text = phrase(
        "The files could not be shared here ({code}). An admin finds them in session {id}.",
        code=code,
        id=round.id,
    )
    content = Content(round.engine.language.say(text))
    with suppress(SlackFault):
        await round.context.api.post(round.record.channel, content, round.record.ts)
