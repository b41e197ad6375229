"""Hands files to Slack in two steps, so that a caller can note the first before the second."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from bot.slack.api import Api, SlackFault


async def stage(api: Api, files: Iterable[tuple[str, str, bytes | Path]]) -> dict[str, str]:
    """Takes names, titles and contents, and gives titles by Slack's id. Nobody sees them yet."""
    staged = {}
    for name, title, content in files:
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        alt = title if name.endswith(".png") else None
        place = await api.call(
            "files.getUploadURLExternal", filename=name, length=size, alt_txt=alt
        )
        await api.upload(place["upload_url"], content)
        staged[place["file_id"]] = title
    return staged


async def share(api: Api, staged: Mapping[str, str], channel: str, thread: str = "") -> None:
    """Doing it twice shares them once."""
    try:
        await api.call(
            "files.completeUploadExternal",
            files=[{"id": id, "title": title} for id, title in staged.items()],
            channel_id=channel,
            thread_ts=thread or None,
        )
    except SlackFault as fault:
        # An upload completes only once, so this refusal means that an earlier attempt did.
        if fault.code != "file_not_found":
            raise
