"""A card's buttons, checkboxes and menu."""

from collections.abc import Sequence

from bot.phrases import Language, phrase
from bot.review.cards import Card, Choice
from bot.slack.block_ids import Ref
from bot.slack.render.blocks import (
    CHECKBOXES,
    LABEL,
    Json,
    actions,
    aside,
    beside,
    button,
    menu,
    option,
    paragraph,
)
from bot.slack.render.text import clip, length, line
from bot.workflow.document_parts import Code, TablePart

MOST_TICKS = 20
"""Options beyond these are not drawn, and stay as recommended."""
_MOST_PICKS, _MENU_ENTRIES = 12, 5
_SHORT_LABEL = 30
_MAIN = ("approve", "reject", "skip", "build")
_IN_THE_MENU = ("expand", "tables")


def controls(
    card: Card, ref: Ref, language: Language, scale: float, *, cut: bool, shared: bool
) -> list[Json]:
    """`cut` says that the card leaves something out; `shared`, that it is not only the asker's."""
    say = language.say
    tools = [(label, "details")] if (label := _details_label(card, language, cut)) else []
    tools += [("Edit SQL", "edit_sql")] if card.can_edit_sql else []
    more = [(say(phrase("Hand to someone else")), "hand_over")]
    more += [(say(phrase("Ask the asker")), "ask_asker")] if shared else []
    more.append((say(phrase("Documents so far")), "documents"))
    if card.widget == "multiselect":
        answers = _checklist(card, ref, language, scale)
    elif card.asks_approval:
        answers = _approval(card, ref, language, scale)
        ways = [(c.label, f"choice:{c.id}") for c in card.options if c.id in _IN_THE_MENU]
        tools, more = [], [*tools, *ways, *more]
    else:
        answers = _picks(card, card.options, ref, language, scale)
    always = (("Other — specify", "freetext"), ("Go back", "back"), ("Exit", "exit"))
    buttons = [button(label, action) for label, action in (*tools, *always)]
    # The documents come last, since the details lead to them too.
    return [*answers, actions(ref.block("controls"), *buttons, menu("menu", more[:_MENU_ENTRIES]))]


def _details_label(card: Card, language: Language, cut: bool) -> str:
    if any(isinstance(part, Code) for part in card.parts) or card.sql_changes:
        more = cut or any(part.folded and not isinstance(part, Code) for part in card.parts)
        return language.say(phrase("Details and SQL" if more else "Show SQL"))
    if cut or any(part.folded or isinstance(part, TablePart) for part in card.parts):
        return language.say(phrase("Details"))
    return ""


def _approval(card: Card, ref: Ref, language: Language, scale: float) -> list[Json]:
    """Draws the main options and one fix as buttons, and any other fixes as a menu."""
    assumed = {reading.option for one in card.assumptions for reading in one.readings}
    fixes = [c for c in card.options if c.id not in (*_MAIN, *_IN_THE_MENU, *assumed)]
    fixes.sort(key=lambda choice: choice.id not in card.primary)
    main = [choice for choice in card.options if choice.id in _MAIN]
    urgent = bool(fixes) and fixes[0].id in card.primary
    drawn = _picks(
        card, [*fixes[:1], *main] if urgent else [*main, *fixes[:1]], ref, language, scale
    )
    if entries := [(c.label, f"choice:{c.id}") for c in fixes[1 : _MENU_ENTRIES + 1]]:
        words = language.say(phrase("Other fixes: {count}", count=len(entries)))
        drawn.insert(0, beside(words, menu("fixes", entries), ref.block("fixes")))
    return drawn


def _picks(
    card: Card, choices: Sequence[Choice], ref: Ref, language: Language, scale: float
) -> list[Json]:
    """Draws the options as buttons: short ones in one row, a long one beside its text."""

    def pick(choice: Choice, label: str) -> Json:
        style = "primary" if choice.id in card.primary else ""
        return button(label, f"choice:{choice.id}", style=style)

    drawn: list[Json] = []
    for number, choice in enumerate(choices[:_MOST_PICKS]):
        block = ref.block(f"pick{number}")
        if length(choice.label) > _SHORT_LABEL:
            words = phrase("Apply" if card.asks_approval else "Choose")
            text = clip(choice.label, max(400 * scale, LABEL))
            drawn.append(beside(text, pick(choice, language.say(words)), block))
        elif drawn and drawn[-1]["type"] == "actions" and not choice.remark:
            drawn[-1]["elements"].append(pick(choice, choice.label))
        else:
            drawn.append(actions(block, pick(choice, choice.label)))
        if choice.remark.strip() and scale:
            drawn.append(aside(clip(choice.remark, 300 * scale)))
    return drawn


def ticks_block(ref: Ref, number: int) -> str:
    """The block that holds the checkbox of the card's option `number`."""
    return ref.block(f"ticks{number // CHECKBOXES}")


def _checklist(card: Card, ref: Ref, language: Language, scale: float) -> list[Json]:
    shown, drawn = card.options[:MOST_TICKS], []
    size = max(int(LABEL * min(scale * 3, 1)), 30)
    # Nobody should tick what they cannot read, so long labels are spelled out above the boxes.
    numbered = any(length(choice.label) > LABEL for choice in shown)
    labels = [f"{n}. {c.label}" if numbered else c.label for n, c in enumerate(shown, 1)]
    if numbered and scale:
        drawn.append(paragraph("\n".join(line(label, 400 * scale) for label in labels)))
    for start in range(0, len(shown), CHECKBOXES):
        pairs = list(zip(shown, labels, strict=True))[start : start + CHECKBOXES]
        boxes = [option(line(t, size), c.id, c.remark if scale > 0.2 else "") for c, t in pairs]
        ticked = [box for box, (choice, _) in zip(boxes, pairs, strict=True) if choice.recommended]
        element = {"type": "checkboxes", "action_id": "ticks", "options": boxes}
        initial = {"initial_options": ticked} if ticked else {}
        drawn.append(actions(ticks_block(ref, start), element | initial))
    # Ticks belong to each viewer and a redraw reaches all, so the count cannot follow them.
    count = phrase(
        "Suggested: {ticked} / {count} {label}",
        ticked=sum(choice.recommended for choice in card.options),
        count=len(card.options),
        label=line(card.count_label, LABEL),
    )
    drawn.append(aside(language.say(count)))
    if hidden := len(card.options) - len(shown):
        rest = phrase("Not shown, and left as suggested: {count}.", count=hidden)
        drawn.append(aside(language.say(rest)))
    confirm = button(card.confirm_label, "submit", style="primary")
    return [*drawn, actions(ref.block("submit"), confirm)]
