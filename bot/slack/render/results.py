"""A result as a message: a sentence, its warnings, a few rows, and where they came from."""

from collections.abc import Sequence

from bot.phrases import Language, Phrase, phrase
from bot.results.origin import origin
from bot.results.sentence import TABLE_ROWS
from bot.slack.block_ids import Ref
from bot.slack.render import tables
from bot.slack.render.blocks import Content, Json, actions, aside, bold, fitted, mention, paragraph
from bot.slack.render.text import clip, is_person, line
from bot.workflow.document_parts import StoredResult

_WARNINGS = 5


def rows(result: StoredResult, language: Language, scale: float) -> list[Json]:
    """Draws the table, unless the sentence has said all that is in it."""
    if not result.needs_table:
        return []
    most = max(int(TABLE_ROWS * scale), 1)
    return tables.table(result.table(TABLE_ROWS), language, most, figures=result.figures or ())


def warnings(texts: Sequence[str], language: Language, scale: float = 1) -> list[Json]:
    """Draws warnings: always the first, and a count of those left out."""
    most = max(int(_WARNINGS * scale), 1)
    drawn = [paragraph("⚠️ ", clip(text, max(700 * scale, 300))) for text in texts[:most]]
    if (left := len(texts) - most) > 0:
        drawn.append(aside(language.say(phrase("Further warnings: {count}.", count=left))))
    return drawn


def notification(result: StoredResult, cautions: Sequence[str] = ()) -> str:
    """Words the notification, which is also the fallback if Slack refuses the blocks."""
    first = next(iter([*cautions, *result.warnings]), None)
    return f"⚠️ {line(result.sentence, 250)} {first}" if first else result.sentence


def answer(
    result: StoredResult,
    approver: str,
    ref: Ref,
    buttons: Sequence[Json],
    language: Language,
    cautions: Sequence[str] = (),
    asker: str = "",
) -> Content:
    """Draws a result's message, which mentions `asker`. `cautions` say why it no longer counts."""
    to = [mention(asker), " "] if is_person(asker) else []
    source: list[Phrase | str] = [origin(result, line(approver, 80), stands=not cautions)]
    source += [clip(result.reach, 300)] if result.reach else []

    def draw(scale: float) -> list[Json]:
        blocks = [
            *warnings(cautions, language, scale),
            paragraph(*to, bold(clip(result.sentence, max(1200 * scale, 300)))),
            *warnings(result.warnings, language, scale),
            *rows(result, language, scale),
        ]
        if result.csv_truncated:
            cut = phrase("The CSV stops after {count} rows as well.", count=result.total)
            blocks.append(paragraph("⚠️ ", language.say(cut)))
        blocks.append(aside(" ".join(map(language.say, source))))
        return blocks + ([actions(ref.block("result"), *buttons)] if buttons else [])

    return Content(notification(result, cautions), fitted(draw))
