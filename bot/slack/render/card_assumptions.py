"""A card's assumptions and memories, each beside the menu that switches it."""

from collections.abc import Sequence

from bot.phrases import Language, Phrase, phrase
from bot.review.card_assumptions import ShownAssumption, ShownReading
from bot.review.cards import Card
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import Json, beside, bold, option, paragraph, plain
from bot.slack.render.text import line

SWITCH = "switch"
"""The action id of these menus. The value of an entry is the action that it stands for."""
_MOST_ROWS, _MOST_ENTRIES, _OTHERS_SHOWN = 12, 40, 2
_TEXT, _FIGURE = 300, 60


def assumptions(card: Card, ref: Ref, language: Language, scale: float) -> list[Json]:
    """A row for each that nobody was asked about. All others share one menu."""
    if card.follows_result:
        return []
    say, quick = language.say, card.kind == "quick"
    listed = [
        a for a in card.assumptions if a.kind == "finding" or (quick and a.kind != "unused_memory")
    ]
    listed = listed[: int(_MOST_ROWS * scale)]
    # A finding says by itself that it is assumed.
    needs_title = quick and any(one.kind != "finding" for one in listed)
    drawn = [paragraph(bold(say(phrase("Assumed"))))] if needs_title else []
    for number, one in enumerate(listed):
        entries = [(_entry(one, reading, language), reading) for reading in one.switches]
        drawn.append(
            _row(
                _words(one, language, scale),
                entries,
                ref.block(f"assumed{number}"),
                language,
                scale,
            )
        )
    rest = [one for one in card.assumptions if one not in listed and one.switches]
    if rest and card.kind in ("quick", "express", "sql"):
        entries = [(one.label_of(reading), reading) for one in rest for reading in one.switches]
        drawn.append(
            _row(say(_about_the_rest(rest, quick)), entries, ref.block("others"), language, scale)
        )
    return drawn


def in_full(one: ShownAssumption) -> str:
    """The assumption with its source and all its other readings, for the details."""
    others = () if one.kind.endswith("memory") else map(one.label_of, one.others)
    return "\n".join([one.text, *filter(None, [one.source]), *(f"– {text}" for text in others)])


def _about_the_rest(rest: Sequence[ShownAssumption], quick: bool) -> Phrase:
    if all(one.kind == "unused_memory" for one in rest):
        return phrase("Earlier decisions not applied: {count}", count=len(rest))
    return phrase("Further assumptions" if quick else "Agreed meanings: {count}", count=len(rest))


def _words(one: ShownAssumption, language: Language, scale: float) -> str:
    size = max(_TEXT * scale, 60)
    text: Phrase | str = line(one.text, size)
    if one.source:
        text = phrase("{text} (team memory)", text=text)
    lines = [f"• {language.say(text)}"]
    for reading in () if one.kind == "memory" else one.others[:_OTHERS_SHOWN]:
        label = line(reading.label, size / 2)
        other = (
            phrase("Or: {label} → {figure}", label=label, figure=line(reading.figure.text, _FIGURE))
            if reading.figure
            else phrase("Or: {label}", label=label)
        )
        lines.append(language.say(other))
    return "\n".join(lines)


def _entry(one: ShownAssumption, reading: ShownReading, language: Language) -> str:
    if reading.chosen:
        return language.say(phrase("Leave out: {label}", label=reading.label))
    unlisted = one.kind != "memory" and reading not in one.others[:_OTHERS_SHOWN]
    return one.label_of(reading) if unlisted else reading.label


def _row(
    text: str,
    entries: Sequence[tuple[str, ShownReading]],
    block: str,
    language: Language,
    scale: float,
) -> Json:
    most = max(int(_MOST_ENTRIES * scale), 4)
    options = [option(label, f"choice:{r.option}") for label, r in entries[:most]]
    if not options:
        return paragraph(text)
    select = {
        "type": "static_select",
        "action_id": SWITCH,
        "placeholder": plain(language.say(phrase("Change"))),
        "options": options,
    }
    return beside(text, select, block)
