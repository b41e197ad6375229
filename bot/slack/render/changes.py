"""The explanation of a change as a message."""

from bot.changes.wording import ChangeReport
from bot.phrases import Language
from bot.slack.render import results
from bot.slack.render.blocks import Content, Json, aside, bold, fitted, paragraph
from bot.slack.render.text import clip


def explanation(report: ChangeReport, language: Language) -> Content:
    def draw(scale: float) -> list[Json]:
        return [
            paragraph(bold(clip(report.headline, 600))),
            paragraph(clip(" ".join(report.findings), max(1500 * scale, 400))),
            *results.warnings(report.warnings, language, scale),
            *([aside(" ".join(report.notes))] if report.notes else []),
        ]

    return Content(f"⚠️ {report.headline}" if report.warnings else report.headline, fitted(draw))
