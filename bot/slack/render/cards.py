"""A gate as a message. Only its widget and its parts decide the layout, never its kind."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.phrases import Language, phrase
from bot.review.cards import Card, Choice
from bot.slack.block_ids import Ref
from bot.slack.render import documents
from bot.slack.render.blocks import (
    CHECKBOXES,
    LABEL,
    Content,
    Json,
    Span,
    actions,
    aside,
    beside,
    bold,
    button,
    fitted,
    mention,
    menu,
    option,
    paragraph,
)
from bot.slack.render.card_summary import summarize
from bot.slack.render.text import clip, length, line
from bot.workflow.document_parts import Bullets, Code, Part, TablePart, Text

MOST_TICKS = 20
"""Options beyond these are not drawn, and stay as recommended."""
_MOST_PICKS = 12
_SHORT_LABEL = 30
_LEAD, _FINDINGS, _FINDING, _CHANGES = 700, 3, 400, 6


@dataclass(frozen=True)
class CardExtras:
    """What a thread adds to a card."""

    notes: Sequence[str] = ()
    turn: Sequence[Span] = ()
    """Whose turn it is, if not the asker's."""
    shared: bool = False
    """Whether the gate is for someone besides the asker."""
    question: str = ""
    """As agreed. A reviewer needs it, and so does a notification."""


def gate(card: Card, ref: Ref, language: Language, extras: CardExtras) -> Content:
    question = "" if extras.question in ("", card.lead) else line(extras.question, 200)
    asked = phrase("Question: {question}", question=question)

    def draw(scale: float) -> list[Json]:
        lead = ["\n", clip(card.lead, max(_LEAD * scale, 100))] if card.lead else []
        size = max(_FINDING * scale, 60)
        notes = [aside(clip(" ".join(extras.notes), 2 * size))] if extras.notes else []
        body = summarize(card.parts, language, scale)
        return [
            paragraph(bold(clip(card.title, max(300 * scale, 100))), *lead),
            *([aside(language.say(asked))] if extras.shared and question else []),
            *documents.findings(card.findings, language, max(int(_FINDINGS * scale), 1), size),
            *_changes(card, language, scale),
            *body.blocks,
            *notes,
            *([paragraph(*extras.turn)] if extras.turn else []),
            *(_checklist if card.widget == "multiselect" else _picks)(card, ref, language, scale),
            _controls(card, ref, language, extras, cut=body.cut or scale < 1),
        ]

    warned = any(finding.severity == "warning" for finding in card.findings)
    summary = ["⚠️" * warned, line(card.title, 150), card.lead and line(card.lead, 200)]
    summary.append(question and language.say(asked))
    return Content(" ".join(filter(None, summary)), fitted(draw))


def _changes(card: Card, language: Language, scale: float) -> list[Json]:
    # The new lead is right above.
    if changes := [c for c in card.changes if not (c.added and c.text == card.lead)]:
        most = max(int(_CHANGES * scale), 1)
        return documents.changed(changes, language, most, max(200 * scale, 40))
    return [aside(language.say(phrase("The SQL changed.")))] if card.sql_changes else []


def _pick(choice: Choice, label: str) -> Json:
    return button(label, f"choice:{choice.id}", style="primary" if choice.recommended else "")


def _picks(card: Card, ref: Ref, language: Language, scale: float) -> list[Json]:
    """Draws the options as buttons: short ones in one row, a long one beside its text."""
    drawn: list[Json] = []
    for number, choice in enumerate(card.options[:_MOST_PICKS]):
        block = ref.block(f"pick{number}")
        if length(choice.label) > _SHORT_LABEL:
            control = _pick(choice, language.say(phrase("Choose")))
            drawn.append(beside(clip(choice.label, max(400 * scale, LABEL)), control, block))
        elif drawn and drawn[-1]["type"] == "actions" and not choice.detail:
            drawn[-1]["elements"].append(_pick(choice, choice.label))
        else:
            drawn.append(actions(block, _pick(choice, choice.label)))
        if choice.detail.strip() and scale:
            drawn.append(aside(clip(choice.detail, 300 * scale)))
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
        boxes = [option(line(t, size), c.id, c.detail if scale > 0.2 else "") for c, t in pairs]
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


def _controls(card: Card, ref: Ref, language: Language, extras: CardExtras, *, cut: bool) -> Json:
    say, controls = language.say, []
    cut = cut or _is_cut(card)
    if any(isinstance(part, Code) for part in card.parts) or card.sql_changes:
        label = phrase("SQL and details") if cut else phrase("Show SQL")
        controls.append(button(say(label), "details"))
    elif cut or any(part.folded or isinstance(part, TablePart) for part in card.parts):
        controls.append(button(say(phrase("Details")), "details"))
    if card.can_edit_sql:
        controls.append(button("Edit SQL", "edit_sql"))
    controls += [
        button("Other — specify", "freetext"),
        button("Go back", "back"),
        button("Exit", "exit"),
    ]
    more = [(say(phrase("Hand to someone else")), "hand_over")]
    if extras.shared:
        more.append((say(phrase("Ask the asker")), "ask_asker"))
    more.append((say(phrase("Documents so far")), "documents"))
    return actions(ref.block("controls"), *controls, menu("menu", more))


def _is_cut(card: Card) -> bool:
    detail = LABEL if card.widget == "multiselect" else 300
    return (
        length(card.lead) > _LEAD
        or len(card.changes) > _CHANGES
        or len(card.findings) > _FINDINGS
        or any(length(finding.message) > _FINDING for finding in card.findings)
        or any(length(c.label) > 400 or length(c.detail) > detail for c in card.options)
    )


def details(card: Card, language: Language) -> list[Json]:
    """Draws all that the card holds, with the SQL first."""
    say = language.say
    listed: list[Part] = [part for part in card.parts if isinstance(part, Code)]
    if card.sql_changes:
        title = say(phrase("What changed in the SQL"))
        listed.append(Code(title=title, text=documents.difference(card.sql_changes)))
    listed += [Text(text=card.lead)] if card.lead else []
    listed += [part for part in card.parts if not isinstance(part, Code)]
    if any(choice.detail or length(choice.label) > LABEL for choice in card.options):
        options = tuple(f"{c.label}\n{c.detail}".strip() for c in card.options)
        listed.append(Bullets(title=say(phrase("Options")), items=options))

    def draw(scale: float) -> list[Json]:
        size = max(3000 * scale, 100)
        return [
            *documents.full(listed, language, scale),
            *documents.findings(card.findings, language, max(int(30 * scale), 1), size),
            *documents.changed(card.changes, language, max(int(60 * scale), 2), size),
        ] or [paragraph(card.title)]

    return fitted(draw, view=True)


def settled(text: str, who: Span | None, *, agreed: bool = False) -> Content:
    """Draws an answered gate as one line. It must be rich text, or Slack refuses the edit."""
    text = line(text, 300)
    by = [" · ", who] if who else []
    return Content(text, [paragraph("✅ " if agreed else "↪️ ", text, *by)])


def settled_by(text: str, actor: str | None, *, agreed: bool) -> Content:
    return settled(text, mention(actor) if actor else None, agreed=agreed)


def paused(ref: Ref, language: Language) -> Content:
    text = language.say(phrase("Paused. Nothing is lost: resume whenever you like."))
    resume = button(language.say(phrase("Resume")), "resume", style="primary")
    return Content(text, [paragraph("⏸️ ", text), actions(ref.block("paused"), resume)])
