"""Shortens a document's parts to fit a card on a phone's screen."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.phrases import Language, phrase
from bot.slack.render import tables
from bot.slack.render.blocks import TEXT, Json, Span, bold, bullets, code, paragraph, styled
from bot.slack.render.documents import text_part
from bot.slack.render.text import clip, head, length
from bot.workflow.document_parts import Bullets, Part, TablePart, Text

_LINE = 40
"""Characters, on a phone."""
_ROOMY_LINES, _MOST_LINES = 16, 21
_PARTS, _PART, _ROWS, _FEW_ROWS = 7, 320, 5, 3


@dataclass
class CardSummary:
    blocks: list[Json] = field(default_factory=list)
    cut: bool = False
    """Some of the words meant for the card did not fit."""


def summarize(
    parts: Sequence[Part], language: Language, scale: float, *, whole: bool = False
) -> CardSummary:
    """Lists that would fill the screen are run together as paragraphs.

    With `whole`, words are cut only where Slack could not take them.
    """
    shown, most = [part for part in parts if not part.folded], int(_PARTS * scale)
    lines = sum(map(_lines, shown))
    dense, room = scale < 1 or lines > _MOST_LINES, _MOST_LINES * _LINE
    size = max(room / max(len(shown), 1), _PART) * scale if dense else room
    size = TEXT * scale if whole else size
    rows = _ROWS if lines <= _ROOMY_LINES and not dense else _FEW_ROWS
    drawn = CardSummary(cut=len(shown) > most)
    for part in shown[:most]:
        if isinstance(part, TablePart):
            if not any(block["type"] == "table" for block in drawn.blocks):
                drawn.blocks += tables.table(part, language, rows)
        elif not isinstance(part, Bullets):
            drawn.cut |= length(part.text) > size
            if isinstance(part, Text):
                drawn.blocks.append(text_part(_to_whole_words(part, size), size))
            else:
                drawn.blocks += code(clip(part.text, size))
        elif part.items and dense:
            _run_together(drawn, part, language, size)
        elif part.items:
            title = part.title and clip(part.title, 100)
            drawn.blocks.append(bullets(title, [[item] for item in part.items]))
    return drawn


def _to_whole_words(part: Text, size: float) -> Text:
    start = head(part.text, max(int(size) - 2, 0)).rpartition(" ")[0]
    is_cut = length(part.text) > size and start
    return part.model_copy(update={"text": f"{start} …"}) if is_cut else part


def _lines(part: Part) -> int:
    if isinstance(part, TablePart):
        return 2 + min(len(part.rows), _ROWS)
    texts = part.items if isinstance(part, Bullets) else part.text.split("\n")
    return bool(part.title) + sum(1 + length(text) // _LINE for text in texts)


def _run_together(drawn: CardSummary, part: Bullets, language: Language, size: float) -> None:
    text, count, opening = "", 0, None
    for item in part.items:
        # Items that open alike, as in "In step “sales”: …", say so once.
        start, colon, rest = item.partition(": ")
        words = rest if colon and start == opening else item
        opening = start if colon else None
        if count and length(text + words) > size:
            break
        text += ("" if not count else " " if text.endswith(".") else "; ") + words
        count += 1
    spans: list[Span] = [bold(clip(part.title, 100) + ": ")] if part.title else []
    spans.append(clip(text, size + 2))
    if left := len(part.items) - count:
        spans += [" ", styled(language.say(phrase("… and {count} more", count=left)), "italic")]
    drawn.cut |= bool(left) or length(text) > size + 2
    drawn.blocks.append(paragraph(*spans))
