"""Block Kit, built so that it cannot exceed Slack's limits.

Nothing here is mrkdwn. Rich and plain text have no markup, so a person's or a warehouse's words
can neither format a message nor notify anyone: only `mention` does that.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from bot.phrases import Language, Phrase, phrase
from bot.slack.render.text import clip, escape, head, is_group, is_person, length, line

Json: TypeAlias = dict[str, Any]
Span: TypeAlias = str | Json

MESSAGE_SIZE = 10_000
MESSAGE_BLOCKS = 50
VIEW_BYTES = 200_000
VIEW_BLOCKS = 100
TEXT = 3000
LABEL = 75
TITLE = 24
VALUE = 2000
CHECKBOXES = 10
_NOTIFICATION = 500
_SCALES = (1, 0.6, 0.3, 0.15, 0.05, 0)

PEOPLE = "\x00"
"""A placeholder in a phrase, which `with_mentions` replaces with people."""


@dataclass(frozen=True)
class Content:
    summary: str
    """Plain words that stand alone in a notification."""
    blocks: list[Json] = field(default_factory=list)

    @property
    def arguments(self) -> Json:
        blocks = self.blocks or [paragraph(self.summary)]
        return {"text": escape(line(self.summary, _NOTIFICATION)), "blocks": blocks}

    def plainer(self) -> "Content":
        """Keeps only the summary and the controls, for when Slack refuses the rest."""
        controls = [b for b in self.blocks if b["type"] == "actions" or "accessory" in b]
        return Content(self.summary, [paragraph(clip(self.summary, 1000)), *controls])


def fitted(draw: Callable[[float], list[Json]], *, view: bool = False) -> list[Json]:
    """Draw at ever smaller scales, from 1 down to 0, until the blocks fit a message or a view."""
    for scale in _SCALES:
        blocks = draw(scale)
        if _fits_view(blocks) if view else _fits_message(blocks):
            break
    return blocks


def _fits_message(blocks: list[Json]) -> bool:
    size = length(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
    return len(blocks) <= MESSAGE_BLOCKS and size <= MESSAGE_SIZE


def _fits_view(blocks: list[Json]) -> bool:
    return len(blocks) <= VIEW_BLOCKS and len(json.dumps(blocks)) <= VIEW_BYTES


def plain(text: str, most: float = TEXT) -> Json:
    return {"type": "plain_text", "text": clip(text, most), "emoji": False}


def styled(text: str, style: str) -> Json:
    return {"type": "text", "text": clip(text, TEXT), "style": {style: True}}


def bold(text: str) -> Json:
    return styled(text, "bold")


def link(url: str, text: str) -> Json:
    return {"type": "link", "url": url, "text": line(text, 150)}


def mention(id: str) -> Span:
    """Notifies in a new post, but not in an edit, a view or an ephemeral message."""
    if is_person(id):
        return {"type": "user", "user_id": id}
    return {"type": "usergroup", "usergroup_id": id} if is_group(id) else line(id, 80)


def with_mentions(text: str, people: Sequence[str]) -> list[Span]:
    before, _, after = text.partition(PEOPLE)
    listed = [span for id in people[:20] for span in (", ", mention(id))]
    return [before, *listed[1:], after]


def any_of(words: Phrase, people: Sequence[str], language: Language) -> list[Span]:
    """Like `with_mentions`, for people of whom one is enough: “Ada, Bea or Cy”."""
    spans = with_mentions(language.say(words), people)
    if len(people) > 1:
        spans[-3] = language.say(phrase("{most} or {last}", most="", last=""))
    return spans


def _section(spans: Iterable[Span]) -> Json:
    elements = [
        {"type": "text", "text": clip(span, TEXT) if span.strip() else span[:TEXT]}
        if isinstance(span, str)
        else span
        for span in spans
        if span
    ]
    return {"type": "rich_text_section", "elements": elements or [{"type": "text", "text": "–"}]}


def _rich(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def paragraph(*spans: Span) -> Json:
    return _rich(_section(spans))


def quote(intro: Sequence[Span], text: str) -> Json:
    return _rich(_section(intro), {**_section([text]), "type": "rich_text_quote"})


def bullets(title: str, items: Sequence[Sequence[Span]]) -> Json:
    listed = {"type": "rich_text_list", "style": "bullet", "elements": list(map(_section, items))}
    return _rich(*([_section([bold(title)])] if title else []), listed)


def code(text: str) -> list[Json]:
    """Draws code in as many blocks as it takes, cut between lines where possible."""
    found = []
    while text:
        piece = head(text, TEXT)
        if len(piece) < len(text) and "\n" in piece[1:]:
            piece = piece[: piece.rindex("\n") + 1]
        text = text[len(piece) :]
        section = _section([clip(piece.removesuffix("\n"), TEXT)])
        found.append(_rich({**section, "type": "rich_text_preformatted"}))
    return found


def aside(text: str) -> Json:
    return {"type": "context", "elements": [plain(text)]}


def header(text: str) -> Json:
    return {"type": "header", "text": plain(line(text, 150))}


def divider() -> Json:
    return {"type": "divider"}


def beside(text: str, control: Json, block_id: str) -> Json:
    return {"type": "section", "block_id": block_id, "text": plain(text), "accessory": control}


def actions(block_id: str, *elements: Json) -> Json:
    return {"type": "actions", "block_id": block_id, "elements": list(elements)}


def button(label: str, action: str, *, value: str = "", style: str = "", url: str = "") -> Json:
    optional = {"value": value, "style": style, "url": url}
    drawn = {"type": "button", "action_id": action, "text": plain(line(label, LABEL))}
    return drawn | {key: given for key, given in optional.items() if given}


def asking_first(control: Json, question: Phrase, effect: Phrase, language: Language) -> Json:
    """Makes a button ask before it acts, for what cannot be undone."""
    dialog = {
        "title": plain(language.say(question), 100),
        "text": plain(language.say(effect), 300),
        "confirm": plain(control["text"]["text"], 30),
        "deny": plain(language.say(phrase("Cancel")), 30),
        "style": "danger",
    }
    return control | {"confirm": dialog}


def option(label: str, value: str, detail: str = "") -> Json:
    drawn = {"text": plain(line(label, LABEL)), "value": value}
    return drawn | ({"description": plain(line(detail, LABEL))} if detail.strip() else {})


def menu(action: str, entries: Sequence[tuple[str, str]]) -> Json:
    """Draws an overflow menu from pairs of a label and an action."""
    options = [option(label, value) for label, value in entries]
    return {"type": "overflow", "action_id": action, "options": options}


def input_block(
    name: str, label: str, element: Json, *, optional: bool = False, hint: str = ""
) -> Json:
    """An input of a modal. `name` is both its block id and its action id."""
    return {
        "type": "input",
        "block_id": name,
        "label": plain(line(label, 2000)),
        "element": {**element, "action_id": name},
        "optional": optional,
    } | ({"hint": plain(hint, 2000)} if hint else {})


def text_box(initial: str = "", *, multiline: bool = True, most: int = TEXT) -> Json:
    box = {"type": "plain_text_input", "multiline": multiline, "max_length": most}
    return box | ({"initial_value": head(initial, most)} if initial else {})


def modal(title: str, blocks: list[Json], *, close: str, submit: str = "") -> Json:
    view = {
        "type": "modal",
        "title": plain(line(title, TITLE)),
        "close": plain(close, TITLE),
        "blocks": blocks,
    }
    return view | ({"submit": plain(submit, TITLE)} if submit else {})
