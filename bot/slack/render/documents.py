"""A document's parts in full, and the findings and changes that go with them."""

from collections.abc import Sequence

from bot.phrases import Language, phrase
from bot.slack.render import tables
from bot.slack.render.blocks import Json, Span, aside, bold, bullets, code, paragraph, styled
from bot.slack.render.text import clip, head
from bot.workflow.document_parts import Bullets, ChangePart, Code, Part, TablePart, Text
from bot.workflow.proposals import StoredFinding

_FULL_CODE, _FULL_ITEMS, _FULL_ITEM, _FULL_PARTS, _FULL_ROWS = 100_000, 100, 3000, 40, 10


def full(parts: Sequence[Part], language: Language, scale: float) -> list[Json]:
    drawn: list[Json] = []
    most = max(int(_FULL_PARTS * scale), 1)
    for part in parts[:most]:
        if part.title and isinstance(part, TablePart | Code):
            drawn.append(paragraph(bold(part.title)))
        if isinstance(part, TablePart):
            drawn += tables.listing(part, language, max(int(_FULL_ROWS * scale), 1))
        elif isinstance(part, Code):
            drawn += long_code(part.text, language, scale)
        elif isinstance(part, Bullets):
            items = [[clip(item, max(_FULL_ITEM * scale, 100))] for item in part.items]
            drawn += listed(part.title, items, max(int(_FULL_ITEMS * scale), 3), language)
        else:
            drawn.append(text_part(part, _FULL_ITEM))
    return drawn + ([_cut(language)] if len(parts) > most else [])


def long_code(text: str, language: Language, scale: float) -> list[Json]:
    shown = head(text, max(int(_FULL_CODE * scale), 1000))
    return code(shown) + ([_cut(language)] if len(shown) < len(text) else [])


def difference(changes: Sequence[ChangePart]) -> str:
    return "\n".join(f"{'+' if change.added else '-'} {change.text}" for change in changes)


def findings(
    found: Sequence[StoredFinding], language: Language, most: int, size: float
) -> list[Json]:
    """Warnings come first, and the count of what is left out is always given."""
    ordered = sorted(found, key=lambda finding: finding.severity != "warning")
    drawn = [
        paragraph("⚠️ ", clip(finding.message, size))
        if finding.severity == "warning"
        else aside("💡 " + clip(finding.message, size))
        for finding in ordered[:most]
    ]
    if (left := len(ordered) - most) > 0:
        drawn.append(aside(language.say(phrase("Further findings: {count}.", count=left))))
    return drawn


def listed(
    title: str, items: Sequence[Sequence[Span]], most: int, language: Language
) -> list[Json]:
    if len(items) > most:
        rest = language.say(phrase("… and {count} more", count=len(items) - most + 1))
        items = [*items[: most - 1], [styled(rest, "italic")]]
    return [bullets(clip(title, 100) if title else "", items)] if items else []


def text_part(part: Text, most: float) -> Json:
    if part.quiet:
        return aside(clip(part.text, most))
    title: list[Span] = [bold(clip(part.title, 100)), "\n"] if part.title else []
    return paragraph(*title, clip(part.text, most))


def _cut(language: Language) -> Json:
    return aside(language.say(phrase("Too long for Slack. The session's files hold all of it.")))
