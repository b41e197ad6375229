"""Uploads and then shares files, so that a caller can record the first step before the second."""

import asyncio
import logging
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

from bot.changes.waterfall import Waterfall
from bot.phrases import Language
from bot.results.chart_data import Chart, chart_for
from bot.slack.api import Api, Check, SlackFault
from bot.slack.render.chart_process import CHART_PROCESS
from bot.workflow.document_parts import StoredResult

log = logging.getLogger(__name__)

MOST_FAILURES = 8
_LONGEST_STEM = 60
Outgoing = tuple[str, str, bytes | Path]
"""A name, a title and the content."""


def file_stem(name: str) -> str:
    """A name's words for a file, cut between two of them if they are long."""
    words = " ".join(re.findall(r"\w+", name.casefold()))
    return next(iter(textwrap.wrap(words, _LONGEST_STEM)), "result").replace(" ", "-")


async def chart_of(result: StoredResult, language: Language) -> list[Outgoing]:
    """Draws a chart if the rows suit one, and the fonts have its letters."""
    return await drawn(await asyncio.to_thread(chart_for, result, language), language)


async def drawn(chart: Chart | Waterfall | None, language: Language) -> list[Outgoing]:
    """The chart as a file, or nothing if it cannot be drawn."""
    if chart is None:
        return []
    try:
        picture = await CHART_PROCESS.draw(chart, language)
    except Exception:
        log.exception("A chart could not be drawn, and is left out")
        return []
    if not picture:
        log.warning("A chart was left out: no installed font has the letters of its labels")
    return [(f"{file_stem(chart.title)}.png", chart.title, picture)] if picture else []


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
