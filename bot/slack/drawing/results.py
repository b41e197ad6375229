"""A result as a message: a sentence, a few rows, and where they came from."""

from collections.abc import Sequence

from bot.phases.results import Series, series
from bot.phrases import Language, Phrase, phrase
from bot.slack.drawing import tables
from bot.slack.drawing.blocks import Content, Json, actions, aside, bold, fitted, paragraph
from bot.slack.drawing.text import clip, line
from bot.slack.refs import Ref
from bot.workflow.views import Result, Rows

_ROWS = 12


def series_of(result: Result, language: Language) -> Series | None:
    """None for a result that is not whole: a chart of a part would pass for all of it."""
    return None if result.truncated else series(result.columns, result.rows, language)


def answer(
    result: Result, approver: str, ref: Ref, buttons: Sequence[Json], language: Language
) -> Content:
    """`approver` is a name rather than a mention, which would notify them of their own click."""
    rows = Rows(
        columns=result.columns,
        rows=result.rows[:_ROWS],
        total=None if result.csv_truncated else result.total,
    )
    found = series_of(result, language)
    origin: list[Phrase | str] = [
        phrase(
            "Approved by {person}. Ran on {time}.",
            person=line(approver, 80),
            time=result.ran_at[:16].replace("T", " "),
        ),
        *([clip(result.reach, 300)] if result.reach else []),
    ]

    def draw(scale: float) -> list[Json]:
        blocks = [paragraph(bold(clip(result.sentence, 600)))]
        if result.rows:
            most = max(int(_ROWS * scale), 1)
            blocks += tables.table(rows, language, most, keep=found.measure if found else "")
        if result.csv_truncated:
            cut = phrase("The CSV stops after {count} rows as well.", count=result.total)
            blocks.append(paragraph("⚠️ ", language.say(cut)))
        blocks.append(aside(" ".join(map(language.say, origin))))
        return blocks + ([actions(ref.block("result"), *buttons)] if buttons else [])

    return Content(result.sentence, fitted(draw))
