"""Uploads and then shares files, so that a caller can record the first step before the second."""

import asyncio
import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from bot.phrases import Language, phrase
from bot.slack.api import Api, Check, SlackFault
from bot.slack.render import charts
from bot.slack.render.chart_process import CHART_PROCESS
from bot.slack.render.results import series_of
from bot.workflow.document_parts import StoredResult

log = logging.getLogger(__name__)

MOST_FAILURES = 8
Outgoing = tuple[str, str, bytes | Path]
"""A name, a title and the content."""


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name.casefold()).strip("-")[:60] or "result"


async def chart_of(result: StoredResult, language: Language) -> list[Outgoing]:
    """Draws a chart if the rows suit one."""
    series = await asyncio.to_thread(series_of, result, language)
    if series is None or not charts.suits(series):
        return []
    try:
        title = phrase("Chart of {title}", title=charts.title(series, language))
        return [("chart.png", language.say(title), await CHART_PROCESS.chart(series, language))]
    except Exception:
        log.exception("A chart could not be drawn; the CSV goes without it")
        return []


async def stage(api: Api, files: Iterable[Outgoing]) -> dict[str, str]:
    """Uploads files without sharing them, skipping empty ones. Returns titles by Slack's id."""
    staged = {}
    for name, title, content in files:
        if size := len(content) if isinstance(content, bytes) else content.stat().st_size:
            alt = title if name.endswith(".png") else None
            place = await api.call(
                "files.getUploadURLExternal", filename=name, length=size, alt_txt=alt
            )
            await api.upload(place["upload_url"], content)
            staged[place["file_id"]] = title
    return staged


async def share(
    api: Api,
    staged: Mapping[str, str],
    channel: str,
    thread: str = "",
    *,
    repeated: bool = False,
    check: Check | None = None,
) -> None:
    """Shares uploaded files. `repeated` says that an earlier attempt may have done so."""
    if not staged:
        return
    try:
        await api.once(
            "files.completeUploadExternal",
            check,
            files=[{"id": id, "title": title} for id, title in staged.items()],
            channel_id=channel,
            thread_ts=thread or None,
        )
    except SlackFault as fault:
        if fault.transient and not repeated:
            await share(api, staged, channel, thread, repeated=True, check=check)
        # An upload completes only once, so this refusal means that the earlier attempt did.
        elif not (repeated and fault.code == "file_not_found"):
            raise
