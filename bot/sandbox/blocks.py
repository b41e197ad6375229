"""Block Kit: what Slack accepts in a message or a view, and what it refuses."""

import copy
import json
import secrets
from collections.abc import Iterator
from typing import Any

from bot.sandbox.controls import elements_of
from bot.sandbox.errors import violation
from bot.sandbox.json_shapes import (
    Shape,
    among,
    array,
    boolean,
    fault,
    integer,
    nullable,
    record,
    string,
    typed,
)
from bot.sandbox.markup import length, text_length
from bot.sandbox.records import Json

MESSAGE_TEXT = 4_000
# Slack documents no cap on a whole message: these are at or below the sizes seen refused.
MESSAGE_BLOCK_TEXT = 10_000
MESSAGE_BLOCK_JSON = 13_200
TABLE_TEXT = 10_000
VIEW_BYTES = 250_000


def _plain(most: int) -> Shape:
    return typed(plain_text=record({"text": string(most)}, emoji=boolean))


def _texts(most: int) -> dict[str, Shape]:
    return {
        "plain_text": record({"text": string(most)}, emoji=boolean),
        "mrkdwn": record({"text": string(most)}, verbatim=boolean),
    }


def _either(first: str, second: str, *, both: bool = False) -> Shape:
    def check(value: Json, at: str) -> Iterator[str]:
        if first not in value and second not in value:
            yield fault(f"must define either `{first}` or `{second}`", at)
        elif first in value and second in value and not both:
            yield fault(f"cannot define both `{first}` and `{second}`", at)

    return check


def _repeats(values: list[Any], what: str, at: str) -> Iterator[str]:
    for index, value in enumerate(values):
        if value is not None and value in values[:index]:
            yield fault(f'`{what}` "{value}" already exists', f"{at}/{index}/{what}")


def _check_options(element: Json, at: str) -> Iterator[str]:
    groups = element.get("option_groups", [element])
    options = [option for group in groups for option in group.get("options", ())]
    yield from _repeats([option["value"] for option in options], "value", f"{at}/options")
    for key in ("initial_option", "initial_options"):
        initial = element.get(key, [])
        if any(o not in options for o in (initial if isinstance(initial, list) else [initial])):
            yield fault("must exactly match one of the options", f"{at}/{key}")


def _distinct_actions(block: Json, at: str) -> Iterator[str]:
    ids = [element.get("action_id") for element in block["elements"]]
    yield from _repeats(ids, "action_id", f"{at}/elements")


def _check_table(block: Json, at: str) -> Iterator[str]:
    if text_length([block]) > TABLE_TEXT:
        yield fault(f"cells must hold no more than {TABLE_TEXT} characters in all", f"{at}/rows")
    if len({len(row) for row in block["rows"]}) > 1:
        yield fault("rows must have the same number of cells", f"{at}/rows")


def _web_address(value: Any, at: str) -> Iterator[str]:
    yield from string(3000)(value, at)
    if isinstance(value, str) and "://" not in value and not value.startswith("mailto:"):
        yield fault("invalid url", at)


_ID = string(255)
_CONFIRM = record(
    {"title": _plain(100), "text": typed(**_texts(300)), "confirm": _plain(30), "deny": _plain(30)},
    style=among("primary", "danger"),
)
_OPTION = record({"text": _plain(75), "value": string(150)}, description=_plain(75))
_MENU_OPTION = record(
    {"text": _plain(75), "value": string(150)}, description=_plain(75), url=_web_address
)
_RICH_OPTION = record(
    {"text": typed(**_texts(75)), "value": string(150)}, description=typed(**_texts(75))
)
_CONTROL = {"action_id": _ID, "confirm": _CONFIRM, "focus_on_load": boolean}
_SELECT = {**_CONTROL, "placeholder": _plain(150)}
_STATIC_RULES = (_either("options", "option_groups"), _check_options)
_STATIC = {
    **_SELECT,
    "options": array(_OPTION, 100),
    "option_groups": array(record({"label": _plain(75), "options": array(_OPTION, 100)}), 100),
}
_PICTURE = {
    "image_url": _web_address,
    "slack_file": record({}, _either("id", "url"), id=_ID, url=_web_address),
}
_IMAGE = record({"alt_text": string(2000)}, _either("image_url", "slack_file"), **_PICTURE)

_BUTTONS = {
    "button": record(
        {"text": _plain(75)},
        action_id=_ID,
        value=string(2000),
        url=_web_address,
        style=among("primary", "danger"),
        confirm=_CONFIRM,
        accessibility_label=string(75),
    ),
    "overflow": record(
        {"options": array(_MENU_OPTION, 5)}, _check_options, action_id=_ID, confirm=_CONFIRM
    ),
}
_PICKERS = {
    "checkboxes": record(
        {"options": array(_RICH_OPTION, 10)},
        _check_options,
        initial_options=array(_RICH_OPTION, 10),
        **_CONTROL,
    ),
    "radio_buttons": record(
        {"options": array(_RICH_OPTION, 10)},
        _check_options,
        initial_option=_RICH_OPTION,
        **_CONTROL,
    ),
    "static_select": record({}, *_STATIC_RULES, initial_option=_OPTION, **_STATIC),
    "users_select": record({}, initial_user=_ID, **_SELECT),
}
_MULTI_SELECTS = {
    "multi_static_select": record(
        {}, *_STATIC_RULES, initial_options=array(_OPTION), max_selected_items=integer(1), **_STATIC
    ),
    "multi_users_select": record(
        {}, initial_users=array(_ID), max_selected_items=integer(1), **_SELECT
    ),
}
_TEXT_INPUT = record(
    {},
    action_id=_ID,
    initial_value=string(3000, 0),
    multiline=boolean,
    min_length=integer(0, 3000),
    max_length=integer(1, 3000),
    placeholder=_plain(150),
    focus_on_load=boolean,
    dispatch_action_config=record(
        {"trigger_actions_on": array(among("on_enter_pressed", "on_character_entered"), 2)}
    ),
)

_STYLE = record({}, bold=boolean, italic=boolean, strike=boolean, code=boolean)
_WORDS = {
    "text": record({"text": string()}, style=_STYLE),
    "link": record({"url": _web_address}, text=string(), unsafe=boolean, style=_STYLE),
}
_INLINE = array(
    typed(
        **_WORDS,
        emoji=record({"name": _ID}, unicode=_ID),
        user=record({"user_id": _ID}, style=_STYLE),
        usergroup=record({"usergroup_id": _ID}, style=_STYLE),
        channel=record({"channel_id": _ID}, style=_STYLE),
        broadcast=record({"range": among("here", "channel", "everyone")}),
        date=record({"timestamp": integer(), "format": _ID}, url=_web_address, fallback=_ID),
    )
)
_PARAGRAPH = record({"elements": _INLINE})
_RICH_PARTS = typed(
    rich_text_section=_PARAGRAPH,
    rich_text_quote=record({"elements": _INLINE}, border=integer(0, 1)),
    rich_text_preformatted=record(
        {"elements": array(typed(**_WORDS))}, border=integer(0, 1), language=_ID
    ),
    rich_text_list=record(
        {
            "style": among("bullet", "ordered"),
            "elements": array(typed(rich_text_section=_PARAGRAPH)),
        },
        indent=integer(0, 8),
        offset=integer(),
        border=integer(0, 1),
    ),
)
_RICH_TEXT = record({"elements": array(_RICH_PARTS)}, block_id=_ID)
_CELL = typed(raw_text=record({"text": string()}), rich_text=_RICH_TEXT)
_COLUMN = record({}, align=among("left", "center", "right"), is_wrapped=boolean)
_TABLE = record(
    {"rows": array(array(_CELL, 20), 100)},
    _check_table,
    column_settings=array(nullable(_COLUMN), 20, 0),
    block_id=_ID,
)

_BLOCKS = {
    "section": record(
        {},
        _either("text", "fields", both=True),
        text=typed(**_texts(3000)),
        fields=array(typed(**_texts(2000)), 10),
        accessory=typed(**_BUTTONS, **_PICKERS, **_MULTI_SELECTS, image=_IMAGE),
        expand=boolean,
        block_id=_ID,
    ),
    "context": record({"elements": array(typed(**_texts(3000), image=_IMAGE), 10)}, block_id=_ID),
    "header": record({"text": _plain(150)}, block_id=_ID),
    "divider": record({}, block_id=_ID),
    "actions": record(
        {"elements": array(typed(**_BUTTONS, **_PICKERS), 25)}, _distinct_actions, block_id=_ID
    ),
    "input": record(
        {
            "label": _plain(2000),
            "element": typed(**_PICKERS, **_MULTI_SELECTS, plain_text_input=_TEXT_INPUT),
        },
        hint=_plain(2000),
        optional=boolean,
        dispatch_action=boolean,
        block_id=_ID,
    ),
    "image": record(
        {"alt_text": string(2000)},
        _either("image_url", "slack_file"),
        title=_plain(2000),
        block_id=_ID,
        **_PICTURE,
    ),
    "rich_text": _RICH_TEXT,
}
_MESSAGE_BLOCKS = array(typed(**_BLOCKS, table=_TABLE), 50, 0)


def _distinct_blocks(holder: Json, at: str) -> Iterator[str]:
    yield from _repeats([b.get("block_id") for b in holder["blocks"]], "block_id", f"{at}/blocks")


def _can_be_submitted(view: Json, at: str) -> Iterator[str]:
    if "submit" not in view and any(block["type"] == "input" for block in view["blocks"]):
        yield fault("must define `submit` to use input blocks", at)


_VIEW_BLOCKS = {"blocks": array(typed(**_BLOCKS), 100, 0)}
_VIEW = {"private_metadata": string(3000, 0), "callback_id": string(255, 0), "external_id": _ID}
_VIEWS = {
    "home": record(_VIEW_BLOCKS, _distinct_blocks, **_VIEW),
    "modal": record(
        {"title": _plain(24), **_VIEW_BLOCKS},
        _distinct_blocks,
        _can_be_submitted,
        submit=_plain(24),
        close=_plain(24),
        clear_on_close=boolean,
        notify_on_close=boolean,
        **_VIEW,
    ),
}


def check_blocks(blocks: Any) -> None:
    """Raise the `ApiError` that Slack would give a message with these blocks."""
    if faults := list(
        record({"blocks": _MESSAGE_BLOCKS}, _distinct_blocks)({"blocks": blocks}, "")
    ):
        raise violation("invalid_blocks", *faults)
    others = [block for block in blocks if block["type"] != "table"]
    if len(blocks) - len(others) > 1:
        raise violation("invalid_blocks", fault("only_one_table_allowed", "/blocks"))
    sizes = (
        (text_length(blocks), MESSAGE_BLOCK_TEXT, "text"),
        (length(_compact(others)), MESSAGE_BLOCK_JSON, "JSON"),
    )
    for size, most, what in sizes:
        if size > most:
            message = f"{size} characters of {what}, of {most} allowed"
            raise violation("msg_blocks_too_long", fault(message, "/blocks"))


def check_view(view: Any, kind: str) -> None:
    """Raise the `ApiError` that Slack would give this `modal` or `home` view."""
    if faults := list(typed(**{kind: _VIEWS[kind]})(view, "/view")):
        raise violation("invalid_arguments", *faults)
    if len(_compact(view).encode("utf-8", "surrogatepass")) > VIEW_BYTES:
        raise violation("view_too_large", fault(f"more than {VIEW_BYTES} bytes", "/view"))


def with_ids(blocks: list[Json]) -> list[Json]:
    """A copy in which every block and control has an id, as Slack makes up the missing ones."""
    blocks = copy.deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", secrets.token_urlsafe(4))
        for element in elements_of(block):
            element.setdefault("action_id", secrets.token_urlsafe(4))
    return blocks


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
