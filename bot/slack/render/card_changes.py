"""What changed since the last card, with the old words on the left and the new on the right."""

from collections.abc import Sequence

from bot.phrases import Language, phrase
from bot.slack.render.blocks import Json, aside, bold, paragraph, plain
from bot.slack.render.text import clip
from bot.workflow.document_parts import ChangePart

_FIELDS = 10
"""The most that a section holds. Slack draws them in two columns."""


def side_by_side(
    changes: Sequence[ChangePart], language: Language, most: int, size: float
) -> list[Json]:
    """Each side is labelled, since a phone may put one below the other."""
    say, fields = language.say, []
    for change in changes[:most]:
        was, now = (change.was, change.text) if change.added else (change.text, "")
        fields += [
            plain(say(phrase("Was: {text}", text=clip(was, size)))),
            plain(say(phrase("Now: {text}", text=clip(now, size)))),
        ]
    drawn = [paragraph(bold(say(phrase("What changed"))))] if changes else []
    for start in range(0, len(fields), _FIELDS):
        drawn.append({"type": "section", "fields": fields[start : start + _FIELDS]})
    if (left := len(changes) - most) > 0:
        drawn.append(aside(say(phrase("… and {count} more", count=left))))
    return drawn
