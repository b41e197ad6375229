"""Ten shapes of result, and a query of three steps on each route, on a phone in both languages.

With THT_THREADS set to a folder, the pictures of whole threads are kept there.
"""

import os
import re
from datetime import date
from pathlib import Path

import pytest

from bot.sample.install import install_sample
from tests.support.browser import PHONE, open_screen
from tests.support.shop_drafts import SHAPES, growth, said

pytestmark = [pytest.mark.browser, pytest.mark.timeout(600)]

CHANNELS = {"shop": "C0QUICK", "shop-express": "C0EXPRESS", "shop-full": "C0FULL"}
JARGON = re.compile(r"\bF[1-8]\b|\b[a-z]+_[a-z_]+\b|\bSELECT\b")
HIDDEN_HEIGHT = """(pane) => Math.max(
    ...[pane, ...pane.querySelectorAll("*")].map((e) => e.scrollHeight - e.clientHeight))"""


async def whole_thread(screen, question, path):
    """Checks a thread at a phone's width, and takes a picture of all of it."""
    await screen.open_thread(question)
    await screen.thread.locator(".message").nth(2).wait_for()
    await screen.page.evaluate("Promise.all([...document.images].map((i) => i.decode()))")
    assert await screen.sideways() == []
    hidden = await screen.thread.evaluate(HIDDEN_HEIGHT)
    await screen.page.set_viewport_size({**PHONE, "height": PHONE["height"] + hidden})
    await screen.screenshot(path)
    await screen.page.set_viewport_size(PHONE)


@pytest.mark.parametrize("language", ["en", "it"])
async def test_threads_fit_a_phone_and_hold_no_jargon(team, slack, ada, tmp_path, language):
    pictures = Path(os.environ.get("THT_THREADS") or tmp_path)
    today = date.today()  # noqa: DTZ011 (the sample's own clock)
    install_sample(team.home, today)
    for name, id in CHANNELS.items():
        slack.add_channel(name, id=id)
        path = team.home / "workspaces" / f"{name}.yaml"
        text = re.sub(r"(?m)^language:.*\n", "", path.read_text())
        path.write_text(f"{text}\nlanguage: {language}\n")
    await team.start(timeouts={"files": 60})
    steps = growth(today.year - 1)
    asked = [("shop", name, shape(today.year - 1)) for name, shape in SHAPES.items()]
    asked += [(channel, f"steps-{channel}", steps) for channel in CHANNELS]
    async with open_screen(slack.url, PHONE, timeout=60) as screen:
        for channel, name, draft in asked:
            question, answer = said(draft, language)
            team.model.queue(answer)
            root, card = await team.ask(text=question, channel=CHANNELS[channel])
            if await screen.thread.count():
                await screen.page.get_by_label("Close thread").click()
            await screen.open_channel(channel)
            for number in range(1, 20):
                await team.idle()
                assert JARGON.findall(card.content) == [], card.content
                await whole_thread(screen, question, pictures / f"{language}-{name}-{number}.png")
                ways = [c.action_id for c in card.controls if c.element.get("style") == "primary"]
                await ada.click(
                    card, "choice:approve" if "choice:approve" in card.actions else ways[0]
                )
                await team.idle()
                if not (cards := team.live_gates(root)):
                    break
                [card] = cards
            await whole_thread(screen, question, pictures / f"{language}-{name}-done.png")
    assert {session.status for session in team.sessions()} == {"finalized"}
