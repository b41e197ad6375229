"""Whatever the words and rows, a message is within Slack's limits and notifies nobody."""

from decimal import Decimal

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from slack_sdk.models.blocks import Block
from slackblocks import _limits as theirs

from bot.config.languages import load_language
from bot.phrases import ENGLISH
from bot.results.chart_data import Chart, Panel, Plot
from bot.review.cards import Card, Choice
from bot.sandbox.blocks import check_blocks, check_view
from bot.sandbox.markup import length, mentioned, mentioned_in_blocks, nodes, readable
from bot.slack.block_ids import Ref
from bot.slack.render import blocks, cards, results
from bot.slack.render.chart_process import CHART_PROCESS
from bot.workflow.document_parts import (
    Bullets,
    ChangePart,
    Code,
    ColumnDisplay,
    StoredResult,
    TablePart,
    Text,
)
from bot.workflow.proposals import StoredFinding
from tests.support.reviews import CLEAR
from tests.support.slack import EXPRESS, with_sql

REF = Ref("w" * 64, "s0123456789", "g123-abcdef")
NASTY = [
    *("", " ", "\n\n", "\x00\x1b", "a", "<!channel>", "<@U0ADA>", "@here", "&amp;<>", "```", "*_~"),
    *("😀", "👨‍👩‍👧", "שלום \u202eمرحبا", '"\\', "$x^$", "{x}", "2024-01", "word "),
]
texts = st.builds(
    lambda bits, times: "".join(bits) * times,
    st.lists(st.sampled_from(NASTY), max_size=3),
    st.sampled_from([1, 1, 20, 2000]),
)
values = st.one_of(
    texts,
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.just({"a": [1, None]}),
)


def many(items, *sizes):
    """A few different items, repeated up to one of the sizes."""
    return st.builds(
        lambda few, size: tuple((few * size)[:size]),
        st.lists(items, min_size=1, max_size=3),
        st.sampled_from(sizes),
    )


@st.composite
def grids(draw):
    columns = draw(many(texts, 1, 2, 3, 60))
    return columns, draw(many(many(values, len(columns)), 0, 1, 2, 120))


titled = {"title": texts, "folded": st.booleans()}
parts = st.one_of(
    st.builds(Text, text=texts, quiet=st.booleans(), **titled),
    st.builds(Bullets, items=many(texts, 0, 1, 200), **titled),
    st.builds(Code, text=texts, **titled),
    grids().map(lambda grid: TablePart(columns=grid[0], rows=grid[1])),
)
changes = many(st.builds(ChangePart, added=st.booleans(), text=texts), 0, 2, 300)
options = many(st.tuples(texts, texts, st.booleans()), 1, 3, 11, 40).map(
    lambda drawn: tuple(
        Choice(id=f"option{n}", label=label, detail=detail, recommended=recommended)
        for n, (label, detail, recommended) in enumerate(drawn)
    )
)
any_card = st.builds(
    Card,
    **dict.fromkeys(("title", "lead", "phase_title", "count_label", "confirm_label"), texts),
    **dict.fromkeys(("id", "kind", "phase", "subject", "document"), st.just("x")),
    **dict.fromkeys(("allow_empty", "can_edit_sql"), st.booleans()),
    widget=st.sampled_from(["select", "multiselect", "confirm"]),
    parts=many(parts, 0, 3, 12),
    changes=changes,
    sql_changes=changes,
    findings=many(
        st.builds(
            StoredFinding, kind=texts, severity=st.sampled_from(["warning", "note"]), message=texts
        ),
        0,
        1,
        40,
    ),
    options=options,
    waits_for=st.just(()),
)


def check(content):
    """By the sandbox's rules, and again by the SDK's."""
    sent = content.arguments
    check_blocks(sent["blocks"])
    for block in sent["blocks"]:
        assert Block.parse(block).to_dict()["type"] == block["type"]
    # Phones have failed to report radio buttons, and anything in a message's input block.
    assert not {node.get("type") for node in nodes(sent["blocks"])} & {"radio_buttons", "input"}
    assert sent["text"].strip() and length(sent["text"]) <= 4000
    assert mentioned(sent["text"]) | mentioned_in_blocks(sent["blocks"]) == set()


@settings(max_examples=60, phases=[Phase.generate])
@given(any_card, many(texts, 0, 5))
def test_any_card(card, notes):
    content = cards.gate(
        card, REF, ENGLISH, cards.CardExtras(notes, shared=True, question=card.title)
    )
    check(content)
    check(content.plainer())
    check(cards.settled(card.lead, card.title))
    assert all(f"'{name}'" in str(content.blocks) for name in ("back", "exit", "freetext"))
    view = blocks.modal(card.phase_title, cards.details(card, ENGLISH), close="Close")
    check_view(view, "modal")


def result_of(columns, rows, **fields):
    usual = {"sentence": "Rows.", "reach": None, "truncated": False, "csv_truncated": False}
    times = dict.fromkeys(("ran_at", "approved_at"), "2025-03-07T16:00:00+01:00")
    given = usual | times | fields
    return StoredResult(columns=columns, rows=rows, total=len(rows), approved_by="U0BOB", **given)


@settings(max_examples=60, phases=[Phase.generate])
@given(grids(), texts, texts, st.booleans())
def test_any_result(grid, words, name, cut):
    result = result_of(*grid, sentence=words, reach=words, csv_truncated=cut)
    check(results.answer(result, name, REF, [], ENGLISH))


def shown(columns, rows):
    return readable(results.answer(result_of(columns, rows), "Bob", REF, [], ENGLISH).blocks)


def test_odd_cells_display_and_whatever_is_left_out_is_stated():
    assert "– | (empty)\n1,234.5 | 2025-03-07" in shown(
        ("a", "b"), ((None, ""), (1234.5, "2025-03-07T00:00:00"))
    )
    assert "x" * 59 + "…" in shown(("a",), (("x" * 10_000,),))
    wide = tuple(f"column_{n}" for n in range(60))
    assert "Rows shown: 12 of 50. Columns shown: 20 of 60." in shown(wide, (("v",) * 60,) * 50)
    assert "Column 19 | v\nColumns shown: 20 of 60. Not shown: Column 20, " in shown(
        wide, (("v",) * 60,)
    )


def chart_of(kind, labels):
    values = tuple(Decimal(n - 4) * 10**9 for n in range(len(labels)))
    plots = tuple(Plot(name, values, tuple(map(str, values))) for name in ("_$x^$", "b"))
    panel = Panel("", ColumnDisplay(heading="x"), plots)
    return Chart("$x^$", kind, tuple(labels), (panel,), tuple(range(len(labels))))


@pytest.mark.parametrize("kind", ["lines", "bars", "grid"])
async def test_any_labels_can_be_charted(kind):
    labels = [text[:40] for text in NASTY]
    assert (await CHART_PROCESS.draw(chart_of(kind, labels), ENGLISH)).startswith(b"\x89PNG")


async def test_a_chart_that_fails_does_not_spoil_the_next():
    with pytest.raises(EOFError):
        await CHART_PROCESS.draw(None, ENGLISH)
    drawn = await CHART_PROCESS.draw(chart_of("bars", "abc"), load_language("it"))
    assert drawn.startswith(b"\x89PNG")


def test_our_limits_agree_with_slackblocks():
    assert blocks.TEXT == theirs.SECTION_TEXT_MAX_LENGTH == theirs.PLAIN_TEXT_INPUT_MAX_LENGTH_MAX
    assert blocks.LABEL == theirs.BUTTON_TEXT_MAX_LENGTH == theirs.OPTION_TEXT_MAX_LENGTH
    assert blocks.LABEL == theirs.OPTION_DESCRIPTION_MAX_LENGTH
    assert blocks.TITLE == theirs.VIEW_TITLE_MAX_LENGTH == theirs.VIEW_SUBMIT_MAX_LENGTH
    assert blocks.VALUE == theirs.BUTTON_VALUE_MAX_LENGTH
    assert blocks.CHECKBOXES == theirs.CHECKBOXES_OPTIONS_MAX_ITEMS
    assert blocks.MESSAGE_BLOCKS == theirs.MESSAGE_BLOCKS_MAX_ITEMS
    assert blocks.VIEW_BLOCKS == theirs.VIEW_BLOCKS_MAX_ITEMS


async def test_hostile_words_stay_words_through_a_whole_session(team, slack, ada):
    words = "<!channel> @here <@U0BOB> `*x*` 😀 שלום"
    await team.start(CLEAR, review=EXPRESS)
    sql = f"SELECT '{words}' AS \"<!here>\", price FROM book"
    _, card = await team.ask(text=with_sql(sql, "Is <!channel> `this` right?"))
    await team.click(card, "choice:approve")
    await ada.sees(words, action="result_sql")
    await ada.command(team.channel, f"/thoth Books {words}?")
    await ada.sees(words, action="back")
    await ada.command(team.channel, "/thoth list")
    await ada.open_home()
    await team.idle()
    posted = [message for message in slack.messages if message.user == slack.bot_user_id]
    assert set().union(*(message.notifies for message in posted)) == {ada.id}
