"""Waits for a condition, and describes the workspace if the wait times out."""

import time
from collections.abc import Callable
from typing import TypeVar

from bot.sandbox.errors import NeverHappened
from bot.sandbox.records import Message, SlackView
from bot.sandbox.workspace import SlackWorkspace

T = TypeVar("T")
# A condition may look at things outside the sandbox, which announce no change.
POLL_SECONDS = 0.05


async def until(
    team: SlackWorkspace, condition: Callable[[], T | None], what: str, timeout: float
) -> T:
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        if time.monotonic() >= deadline:
            raise NeverHappened(f"Waited {timeout:g} s for {what}.\n{transcript(team)}")
        await team.call_log.change(POLL_SECONDS)
    return found


def transcript(team: SlackWorkspace) -> str:
    call_log = team.call_log
    views = [*team.homes.values(), *(view for stack in team.modals.values() for view in stack)]
    sections = {
        "Messages": [_message(team, message) for message in team.messages.values()][-25:],
        "Views": [f"{v.fields['type']} of {v.user} {v.errors or ''}: {_shown(v)}" for v in views],
        "Failed calls": [f"{c.method}: {c.error}" for c in call_log.calls if c.error][-10:],
        "Not acked": [f"{d.name}: {d.failure}" for d in call_log.deliveries if d.failure][-10:],
        "Violations": call_log.violations[-10:],
    }
    shown = ["\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
    return "\n".join(shown) or "Nothing has happened."


def _message(team: SlackWorkspace, message: Message) -> str:
    place = message.key + (f" in thread {message.thread_ts}" if message.thread_ts else "")
    private = f" (only for {message.only_for})" if message.only_for else ""
    files = "".join(f" [file {file.name}]" for file in message.files)
    return f"{place} {team.users[message.user].handle}{private}: {_shown(message)}{files}"


def _shown(surface: Message | SlackView) -> str:
    words = surface.content.replace("\n", " / ")
    return words[:400] + ("…" * (len(words) > 400)) + f" {surface.actions or ''}".rstrip()
