"""A result as a message: a sentence, its warnings, a few rows, and where they came from."""

from collections.abc import Sequence

from bot.phrases import Language, Phrase, phrase
from bot.results.summary import Series, figures_of, series
from bot.slack.block_ids import Ref
from bot.slack.render import tables
from bot.slack.render.blocks import Content, Json, actions, aside, bold, fitted, paragraph
from bot.slack.render.text import clip, line
from bot.workflow.document_parts import StoredResult

_ROWS, _WARNINGS = 12, 5


def series_of(result: StoredResult, language: Language) -> Series | None:
    """Builds the chart's series. None for a truncated result, whose chart would mislead."""
    if result.truncated:
        return None
    return series(result.columns, result.rows, figures_of(result), language)


def rows(result: StoredResult, language: Language, scale: float) -> list[Json]:
    if not result.rows:
        return []
    most = max(int(_ROWS * scale), 1)
    return tables.table(result.table(_ROWS), language, most, figures=figures_of(result))


def warnings(texts: Sequence[str], language: Language, scale: float = 1) -> list[Json]:
    """Draws warnings: always the first, and a count of those left out."""
    most = max(int(_WARNINGS * scale), 1)
    drawn = [paragraph("⚠️ ", clip(text, max(700 * scale, 300))) for text in texts[:most]]
    if (left := len(texts) - most) > 0:
        drawn.append(aside(language.say(phrase("Further warnings: {count}.", count=left))))
    return drawn


def origin(result: StoredResult, approver: str, *, stands: bool = True) -> Phrase:
    """Says who approved the query and when it ran. `approver` is a name, as a mention notifies."""
    person, time = line(approver, 80), result.ran_at[:16].replace("T", " ")
    if not stands:
        return phrase("Ran on {time}.", time=time)
    if result.warnings:
        return phrase(
            "Approved by {person}, with a warning. Ran on {time}.", person=person, time=time
        )
    return phrase("Approved by {person}. Ran on {time}.", person=person, time=time)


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
) -> Content:
    """Draws a result's message. `cautions` say why the result no longer counts."""
    source: list[Phrase | str] = [origin(result, approver, stands=not cautions)]
    source += [clip(result.reach, 300)] if result.reach else []

    def draw(scale: float) -> list[Json]:
        blocks = [
            *warnings(cautions, language, scale),
            paragraph(bold(clip(result.sentence, max(1200 * scale, 300)))),
            *warnings(result.warnings, language, scale),
            *rows(result, language, scale),
        ]
        if result.csv_truncated:
            cut = phrase("The CSV stops after {count} rows as well.", count=result.total)
            blocks.append(paragraph("⚠️ ", language.say(cut)))
        blocks.append(aside(" ".join(map(language.say, source))))
        return blocks + ([actions(ref.block("result"), *buttons)] if buttons else [])

    return Content(notification(result, cautions), fitted(draw))
