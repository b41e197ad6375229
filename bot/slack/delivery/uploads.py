"""Shares a result's chart and CSV, or other files, in the thread."""

import asyncio
import logging
import re
from contextlib import suppress
from pathlib import Path

from bot.phrases import Language, phrase
from bot.slack.api import SlackFault
from bot.slack.delivery.office import Round
from bot.slack.delivery.record import Upload
from bot.slack.drawing import charts
from bot.slack.drawing.blocks import Content
from bot.slack.drawing.results import series_of
from bot.store.disk import Damaged
from bot.store.documents import Documents
from bot.workflow.views import Result

log = logging.getLogger(__name__)

_MOST_FAILURES = 8
_Outgoing = tuple[str, str, bytes | Path, int]
"""A name, a title, the content and its size."""


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name.casefold()).strip("-")[:60] or "result"


async def share_all(round: Round) -> None:
    while round.record.uploads:
        upload = round.record.uploads[0]
        try:
            await _share(round, upload)
        except SlackFault as fault:
            upload.failures += not fault.retry_after
            if fault.passing and upload.failures < _MOST_FAILURES:
                raise
            await _apologise(round, fault.code)
        except (Damaged, FileNotFoundError):
            await _apologise(round, "file_missing")
        with suppress(ValueError):
            round.record.uploads.remove(upload)
        await round.save()


async def _share(round: Round, upload: Upload) -> None:
    api, record, repeated = round.office.api, round.record, bool(upload.sent)
    if not repeated:
        documents = Documents(round.engine.sessions.journal.folders.path(round.id))
        files = await asyncio.to_thread(_gather, upload, documents, round.engine.language)
        sent = {}
        for name, title, content, size in files:
            alt = title if isinstance(content, bytes) else None
            place = await api.once(
                "files.getUploadURLExternal", filename=name, length=size, alt_txt=alt
            )
            await api.upload(place["upload_url"], content)
            sent[place["file_id"]] = title
        upload.sent = sent
        await round.save()
    if not upload.sent:
        return
    try:
        await api.once(
            "files.completeUploadExternal",
            files=[{"id": id, "title": title} for id, title in upload.sent.items()],
            channel_id=record.channel,
            thread_ts=record.ts,
        )
    except SlackFault as fault:
        # An upload completes only once, so this refusal means that the first attempt did.
        if not (repeated and fault.code == "file_not_found"):
            raise


def _gather(upload: Upload, documents: Documents, language: Language) -> list[_Outgoing]:
    files: list[_Outgoing] = []
    if upload.chart_of:
        found = series_of(Result.model_validate_json(documents.read(upload.chart_of)), language)
        if found and charts.suits(found):
            try:
                picture = charts.chart(found, language)
                title = phrase("Chart of {title}", title=charts.title(found, language))
                files.append(("chart.png", language.say(title), picture, len(picture)))
            except Exception:
                log.exception("A chart could not be drawn; the CSV goes without it")
    for name, file in upload.files.items():
        path = documents.path(file)
        if size := path.stat().st_size:
            files.append((name.replace("/", "-"), name, path, size))
    return files


async def _apologise(round: Round, code: str) -> None:
    log.warning("The files of session %s could not be shared: %s", round.id, code)
    text = phrase(
        "The files could not be shared here ({code}). An admin finds them in session {id}.",
        code=code,
        id=round.id,
    )
    with suppress(SlackFault):
        await round.office.api.once(
            "chat.postMessage",
            channel=round.record.channel,
            thread_ts=round.record.ts,
            **Content(round.engine.language.say(text)).arguments,
        )
