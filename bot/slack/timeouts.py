"""How long the bot waits for things, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timeouts:
    ack: float = 1.5
    """A request still under way by then is saved and acknowledged. Slack allows 3."""
    bare_ack: float = 0.02
    """The same for an event or a click, whose ack has no answer to wait for."""
    call: float = 15
    ping: float = 10
    """A socket that misses its pongs is replaced."""
    poll: float = 1
    """Between looks for what a terminal command caused."""
    retry: float = 0.5
    """After a failed delivery. It doubles, up to `longest_retry`."""
    longest_retry: float = 60
    status_delay: float = 0.7
    """Work that ends sooner is never shown as running."""
    status_gap: float = 2
    """Between edits of one status message."""
    status_spacing: float = 3
    """Between edits of any, after a burst. That leaves most of `chat.update`'s rate to gates."""
    longest_status_wait: float = 30
    """Unless Slack is refusing edits. Each waiting one keeps its session's worker in memory."""
    files: float = 1.5
    """A gate waits this long for a result's files, so as to be the last thing in the thread."""
    directory: float = 60
    """How long it is remembered who someone is, and who is in a group or a private channel."""
    audience: float = 60
    """A review leaves a channel when Slack has failed for this long to say who can read it."""
    reminders: float = 60
