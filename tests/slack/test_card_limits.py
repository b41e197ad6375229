"""Whatever is assumed, a card is within Slack's limits and keeps to six buttons."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot.phrases import ENGLISH
from bot.review.card_assumptions import ShownAssumption, ShownReading
from bot.review.cards import Choice
from bot.sandbox.blocks import check_view
from bot.sandbox.markup import nodes
from bot.slack.render import blocks, cards
from bot.workflow.document_parts import ChangePart
from bot.workflow.drafts import ReadingFigure
from tests.slack.test_limits import REF, any_card, check, many, texts

KINDS = st.sampled_from(["reading", "memory", "unused_memory", "finding"])
READINGS = many(st.tuples(texts, st.none() | st.builds(ReadingFigure, text=texts)), 1, 2, 9)
IDS = ("approve", "reject", "expand", *(f"fix{n}" for n in range(1, 7)))


@settings(max_examples=30, phases=[Phase.generate])
@given(any_card, many(st.tuples(KINDS, texts, READINGS), 1, 2, 11), texts)
def test_any_quick_card(card, drawn, words):
    assumptions = tuple(
        ShownAssumption(
            kind=kind,
            text=text,
            source=words,
            readings=tuple(
                ShownReading(option=f"switch{a}-r{r}", label=label, figure=figure, chosen=not r)
                for r, (label, figure) in enumerate(readings)
            ),
        )
        for a, (kind, text, readings) in enumerate(drawn)
    )
    fields = {"kind": "quick", "widget": "confirm", "checked": words, "assumptions": assumptions}
    fields["options"] = tuple(Choice(id=id, label=words) for id in IDS)
    fields["changes"] = (ChangePart(added=True, text=words, was=words),) * 7
    card = card.model_copy(update=fields)
    content = cards.gate(card, REF, ENGLISH, cards.CardExtras([words], shared=True, question=words))
    check(content)
    assert sum(node.get("type") == "button" for node in nodes(content.blocks)) == 6
    check_view(blocks.modal("Details", cards.details(card, ENGLISH), close="Close"), "modal")
