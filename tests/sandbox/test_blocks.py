"""The block validator: each limit at its edge, and second opinions from two libraries."""

import copy

import pytest
import slackblocks
from hypothesis import given
from hypothesis import strategies as st
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View
from slackblocks import _limits as limits

from bot.sandbox.blocks import check_blocks, check_view, with_ids
from bot.sandbox.controls import controls_of
from bot.sandbox.errors import ApiError
from bot.sandbox.markup import mentioned_in_blocks, nodes, readable
from tests.sandbox.app import actions, button, checkboxes, modal, option, plain, section, text_input
from tests.sandbox.gallery import (
    CONFIRM,
    CONTROLS,
    FORM,
    READING,
    context,
    picker,
    rich,
    rich_text,
    table,
    words,
)

EVERYTHING = [*READING, *CONTROLS, *FORM]


def options(count):
    return [option(f"o{index}") for index in range(count)]


def one_option(**fields):
    return [actions(picker("checkboxes", options=[option("a") | fields]))]


def confirming(**fields):
    return [actions(button("a", confirm=CONFIRM | fields))]


# Each limit, by its name in slackblocks, and blocks of a given size in that respect.
SIZED = {
    "MESSAGE_BLOCKS_MAX_ITEMS": lambda n: [{"type": "divider"}] * n,
    "SECTION_TEXT_MAX_LENGTH": lambda n: [section("x" * n)],
    "SECTION_FIELDS_MAX_ITEMS": lambda n: [section("x", fields=[plain("x")] * n)],
    "SECTION_FIELDS_ITEM_MAX_LENGTH": lambda n: [section("x", fields=[plain("x" * n)])],
    "HEADER_TEXT_MAX_LENGTH": lambda n: [{"type": "header", "text": plain("x" * n)}],
    "CONTEXT_ELEMENTS_MAX_ITEMS": lambda n: [context(*"x" * n)],
    "ACTIONS_ELEMENTS_MAX_ITEMS": lambda n: [actions(*(button(f"a{i}") for i in range(n)))],
    "BUTTON_TEXT_MAX_LENGTH": lambda n: [actions(button("a", text=plain("x" * n)))],
    "BUTTON_VALUE_MAX_LENGTH": lambda n: [actions(button("a", value="x" * n))],
    "BUTTON_URL_MAX_LENGTH": lambda n: [actions(button("a", url="https://".ljust(n, "x")))],
    "ACTION_ID_MAX_LENGTH": lambda n: [actions(button("x" * n, text=plain("x")))],
    "BLOCK_ID_MAX_LENGTH": lambda n: [section("x", block_id="x" * n)],
    "CHECKBOXES_OPTIONS_MAX_ITEMS": lambda n: [actions(picker("checkboxes", options=options(n)))],
    "RADIO_BUTTONS_OPTIONS_MAX_ITEMS": lambda n: [
        actions(picker("radio_buttons", options=options(n)))
    ],
    "OVERFLOW_OPTIONS_MAX_ITEMS": lambda n: [actions(picker("overflow", options=options(n)))],
    "SELECT_OPTIONS_MAX_ITEMS": lambda n: [actions(picker("static_select", options=options(n)))],
    "SELECT_PLACEHOLDER_MAX_LENGTH": lambda n: [
        actions(picker("users_select", placeholder=plain("x" * n)))
    ],
    "OPTION_TEXT_MAX_LENGTH": lambda n: one_option(text=plain("x" * n)),
    "OPTION_DESCRIPTION_MAX_LENGTH": lambda n: one_option(description=plain("x" * n)),
    "OPTION_VALUE_MAX_LENGTH": lambda n: one_option(value="x" * n),
    "CONFIRMATION_TITLE_MAX_LENGTH": lambda n: confirming(title=plain("x" * n)),
    "CONFIRMATION_TEXT_MAX_LENGTH": lambda n: confirming(text=plain("x" * n)),
    "CONFIRMATION_CONFIRM_MAX_LENGTH": lambda n: confirming(confirm=plain("x" * n)),
    "INPUT_LABEL_MAX_LENGTH": lambda n: [text_input() | {"label": plain("x" * n)}],
    "PLAIN_TEXT_INPUT_MAX_LENGTH_MAX": lambda n: [text_input(max_length=n)],
    "TABLE_ROWS_MAX_ITEMS": lambda n: [table(*["x"] * n)],
    "TABLE_COLUMNS_MAX_ITEMS": lambda n: [table("x" * n)],
}
SIZED_VIEWS = {
    "VIEW_BLOCKS_MAX_ITEMS": lambda n: modal(*[{"type": "divider"}] * n),
    "VIEW_TITLE_MAX_LENGTH": lambda n: modal(title="x" * n),
    "VIEW_SUBMIT_MAX_LENGTH": lambda n: modal(submit=plain("x" * n)),
    "VIEW_CLOSE_MAX_LENGTH": lambda n: modal(close=plain("x" * n)),
    "VIEW_CALLBACK_ID_MAX_LENGTH": lambda n: modal(callback_id="x" * n),
    "VIEW_PRIVATE_METADATA_MAX_LENGTH": lambda n: modal(private_metadata="x" * n),
}


@pytest.mark.parametrize("name", SIZED)
def test_a_limit_lies_where_slackblocks_puts_it(name):
    limit = getattr(limits, name)
    check_blocks(SIZED[name](limit))
    with pytest.raises(ApiError, match=r"invalid_blocks.*\[json-pointer:/blocks"):
        check_blocks(SIZED[name](limit + 1))


@pytest.mark.parametrize("name", SIZED_VIEWS)
def test_a_view_limit_lies_where_slackblocks_puts_it(name):
    limit = getattr(limits, name)
    check_view(SIZED_VIEWS[name](limit), "modal")
    with pytest.raises(ApiError, match=r"invalid_arguments.*\[json-pointer:/view/"):
        check_view(SIZED_VIEWS[name](limit + 1), "modal")


def test_the_sdk_accepts_what_the_sandbox_accepts():
    check_blocks(EVERYTHING)
    at_limits = [block for name, make in SIZED.items() for block in make(getattr(limits, name))]
    for block in copy.deepcopy([*EVERYTHING, *at_limits]):
        assert Block.parse(block).to_dict()["type"] == block["type"]
    assert len(View(**modal(*FORM)).to_dict()["blocks"]) == len(FORM)


@pytest.mark.parametrize(
    "name",
    [
        "SECTION_TEXT_MAX_LENGTH",
        "HEADER_TEXT_MAX_LENGTH",
        "ACTIONS_ELEMENTS_MAX_ITEMS",
        "BUTTON_VALUE_MAX_LENGTH",
        "TABLE_ROWS_MAX_ITEMS",
        "TABLE_COLUMNS_MAX_ITEMS",
    ],
)
def test_the_sdk_refuses_at_the_same_limit(name):
    with pytest.raises(SlackObjectFormationError):
        Block.parse(SIZED[name](getattr(limits, name) + 1)[0]).to_dict()


def test_blocks_built_by_slackblocks_are_accepted():
    choice = slackblocks.Option(
        text=slackblocks.Text("Soup", type_=slackblocks.TextType.PLAINTEXT), value="soup"
    )
    built = [
        slackblocks.HeaderBlock("Lunch"),
        slackblocks.SectionBlock("*Pick*", accessory=slackblocks.Button("Go", action_id="go")),
        slackblocks.DividerBlock(),
        slackblocks.ActionsBlock([slackblocks.CheckboxGroup("dishes", [choice])]),
        slackblocks.ContextBlock([slackblocks.Text("Until noon")]),
        slackblocks.InputBlock("Note", slackblocks.PlainTextInput("note")),
    ]
    blocks = [block._resolve() for block in built]
    check_blocks(blocks)
    assert [control.action_id for control in controls_of(with_ids(blocks))] == [
        "go",
        "dishes",
        "note",
    ]


@pytest.mark.parametrize(
    ("blocks", "complaint"),
    [
        ([{"type": "banner"}], "unsupported type: banner"),
        ([section("x", colour="red")], "invalid additional property: colour"),
        ([section("")], "more than 0 characters [json-pointer:/blocks/0/text/text]"),
        ([{"type": "section"}], "either `text` or `fields`"),
        ([section("😀" * 1501)], "less than 3001"),
        ([{"type": "header", "text": section("x")["text"]}], "unsupported type: mrkdwn"),
        ([section("x") | {"text": plain("x") | {"verbatim": True}}], "property: verbatim"),
        ([actions()], "at least 1"),
        ([actions(button("a", style="default"))], "enum"),
        ([actions(button("a", value=""))], "/blocks/0/elements/0/value"),
        ([actions(picker("multi_static_select", options=options(2)))], "unsupported type: multi"),
        ([actions(picker("plain_text_input"))], "unsupported type: plain_text_input"),
        ([actions(picker("static_select"))], "either `options` or `option_groups`"),
        ([section("a", block_id="b"), section("b", block_id="b")], "/blocks/1/block_id"),
        ([actions(button("a"), button("a"))], "/blocks/0/elements/1/action_id"),
        ([actions(checkboxes("a", "a"))], '`value` "a" already exists'),
        ([actions(checkboxes("a", ticked=["b"]))], "exactly match one of the options"),
        ([actions(checkboxes("a") | {"initial_options": []})], "initial_options"),
        ([table(("a", ""))], "/blocks/0/rows/0/1/text"),
        ([table("ab", "a")], "same number of cells"),
        ([table(*[["x" * 101]] * 100)], "10000 characters in all"),
        ([table("a"), table("b")], "only_one_table_allowed"),
        ([rich_text(rich("preformatted", words("")))], "more than 0 characters"),
        ([section("x" * 2600)] * 4, "msg_blocks_too_long; 10400 characters of text"),
        ([actions(button("a", value="x" * 2000))] * 7, "characters of JSON"),
    ],
)
def test_faulty_blocks_are_refused(blocks, complaint):
    with pytest.raises(ApiError) as refusal:
        check_blocks(blocks)
    assert complaint in str(refusal.value)


@pytest.mark.parametrize(
    ("view", "kind", "complaint"),
    [
        ({"type": "modal", "title": plain("x"), "blocks": [text_input()]}, "modal", "`submit`"),
        (modal(), "home", "unsupported type: modal"),
        (modal(table("a")), "modal", "unsupported type: table"),
        (modal(text_input(initial_value="x" * 3001)), "modal", "initial_value"),
        (modal(*[section("x" * 3000)] * 90), "modal", "view_too_large"),
    ],
)
def test_faulty_views_are_refused(view, kind, complaint):
    with pytest.raises(ApiError, match=complaint):
        check_view(view, kind)


@given(st.data())
def test_damaged_blocks_are_refused_or_still_usable(data):
    blocks = copy.deepcopy(EVERYTHING)
    node = data.draw(st.sampled_from(list(nodes(blocks))))
    key = data.draw(st.sampled_from(sorted(node)))
    node[key] = data.draw(st.sampled_from([None, "", "x", 0, True, [], {}, [None], [{}], ...]))
    if node[key] is ...:
        del node[key]
    try:
        check_blocks(blocks)
    except ApiError as refusal:
        assert "[json-pointer:/blocks/" in refusal.details[0]
    else:
        assert readable(blocks)
        assert mentioned_in_blocks(blocks) <= {"U0ADA"}
        assert all(control.action_id for control in controls_of(with_ids(blocks)))
