"""Whole sessions on the sample shop, in Chromium. `make screenshots` keeps the pictures."""

import os
import re
from datetime import date
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from playwright.async_api import expect

from bot.model.types import ModelError
from bot.sample.install import install_sample
from tests.support.browser import DESKTOP, PHONE, open_screen
from tests.support.reviews import CLEAR
from tests.support.shop_drafts import CANCELLED, NET_OR_GROSS, SHAPES, growth, said
from tests.support.slack import Thinking

pytestmark = [pytest.mark.browser, pytest.mark.timeout(600)]

QUESTION = "What was our revenue per country last year?"
RESTATED = "What was our net revenue in each billing country last year, without cancelled orders?"
NARROWED = "Which 5 billing countries had the most net revenue last year, without cancelled orders?"
SQL = """
WITH sales AS (
  SELECT o.billing_country AS country, l.net_revenue
  FROM orders o JOIN order_lines l ON l.order_id = o.order_id
  WHERE o.status <> 'cancelled' AND o.order_date >= '{0}-01-01' AND o.order_date < '{1}-01-01'
)
SELECT country, SUM(net_revenue) AS revenue FROM sales
GROUP BY country ORDER BY revenue DESC LIMIT 5
"""
FANNED_OUT = """
SELECT SUM(o.shipping_fee) AS fees FROM orders o JOIN order_lines l ON l.order_id = o.order_id
"""
ASSUMED = [said(NET_OR_GROSS), said({**CANCELLED, "term": "revenue"})]
VISIBLE_TEXT = """(card) => {
  const closed = [...card.querySelectorAll("option:not(:checked)")];
  return closed.reduce((text, option) => text.replace(option.text, ""), card.innerText);
}"""
"""A card's words without the entries of its closed menus."""


@pytest.fixture
async def shop(team, slack):
    install_sample(team.home, date.today())  # noqa: DTZ011 (the sample's own clock)
    slack.add_channel("shop", id="C0QUICK", topic="Ask about the shop")
    slack.add_channel("shop-express", id="C0EXPRESS", topic="Three cards")
    slack.add_channel("shop-full", id="C0FULL", topic="Every phase, one by one")
    await team.start(timeouts={"files": 60})
    year = team.service.workspace.today().year
    return SQL.format(year - 1, year)


@pytest.fixture
def pictures(tmp_path):
    return Path(os.environ.get("THT_SCREENSHOTS") or tmp_path)


class Visit:
    """Someone at the page, who checks each screen before going on."""

    def __init__(self, screen, team, pictures, keep=True):
        self.screen, self.team, self.pictures, self.keep = screen, team, pictures, keep

    async def card(self, words, picture=None):
        """Wait for the open card. Its question and all its controls must fit the screen."""
        card = self.screen.thread.locator(".message", has_text=words).filter(
            has=self.screen.page.locator('[data-action="back"]')
        )
        await expect(card).to_have_count(1)
        await self.team.idle()
        await card.evaluate("element => element.scrollIntoView({block: 'end'})")
        await expect(card).to_be_in_viewport(ratio=0.99, timeout=5000)
        await self.look(picture, card)
        return card

    async def look(self, picture, part=None):
        assert await self.screen.sideways() == []
        if picture and self.keep:
            path = self.pictures / f"{picture}.png"
            await self.screen.page.mouse.move(0, 0)
            await (part.screenshot(path=path) if part else self.screen.screenshot(path))
            with Image.open(path) as taken:
                framed = ImageOps.expand(taken.convert("RGB"), (0, 20 if part else 0), "white")
            framed.quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)

    async def press(self, action):
        await self.screen.control(action).click()

    async def pick(self, label):
        """Picks an entry of the open card's menu."""
        await self.screen.thread.get_by_label("More options").last.click()
        await self.screen.page.get_by_role("menuitem", name=label).click()

    async def take_recommendation(self):
        await self.screen.thread.locator("button.primary:visible").last.click()

    async def write(self, text):
        await self.screen.dialog.locator("textarea").first.fill(text)

    async def send(self):
        await self.screen.dialog.get_by_role("button", name="Send").click()


async def test_the_quick_card_fits_a_phone_and_takes_one_tap(team, slack, shop, pictures):
    year = team.service.workspace.today().year

    def script(shape):
        question, reply = said(shape(year - 1))
        team.model.queue(reply)
        return question

    async with open_screen(slack.url, PHONE, scale=2, timeout=60) as screen:
        visit = Visit(screen, team, pictures)
        await screen.open_channel("shop")
        await screen.send(f"@thoth {script(SHAPES['figure'])}")
        card = await visit.card("Not yet approved")
        await visit.look("quick")
        assert len(re.findall(r"\S*\w\S*", await card.evaluate(VISIBLE_TEXT))) <= 90
        await card.locator("select").first.select_option(label="Revenue is gross")
        card = await visit.card("What changed", "switched")
        await expect(card).to_contain_text(f"Revenue in {year - 1} was")
        await visit.press("choice:approve")
        await screen.sees("Approved by Ada Byron")
        await team.idle()
        assert team.session.status == "finalized" and "gross_revenue" in team.session.sql

        question = script(growth)
        await team.ask(text=question, channel="C0QUICK")
        await screen.open_thread(question)
        await visit.card("Not yet approved", "quick-steps")
        await visit.press("choice:approve")
        await expect(screen.thread.locator("img[src^='/files/']")).to_be_visible()
        await team.idle()
        result = screen.thread.locator(".message", has_text="Approved by Ada Byron")
        await result.evaluate("element => element.scrollIntoView({block: 'start'})")
        await visit.look("result")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_from_a_mention_to_a_result(team, slack, shop, pictures, size):
    phone = size is PHONE
    first = {"sql": shop, "assumptions": ASSUMED, "restated": RESTATED}
    team.model.queue(first, {"question": NARROWED}, shop)
    async with open_screen(slack.url, size, scale=2 if phone else 1.5, timeout=60) as screen:
        visit = Visit(screen, team, pictures, keep=phone)
        await screen.open_channel("shop-express")
        await screen.send(f"@thoth {QUESTION}")
        await visit.card("Net or gross revenue?", "clarification")
        await visit.take_recommendation()
        await visit.card("Should cancelled orders count?")
        await visit.take_recommendation()
        await visit.card(RESTATED, "meaning")

        await visit.press("freetext")
        await visit.write("Only the top 5")
        await visit.look("other")
        await visit.send()
        await visit.card("What changed", "correction")
        await visit.press("choice:approve")
        await visit.card("Is this the right way to answer it?", "query")
        await visit.pick("Details and SQL")
        await screen.sees("GROUP BY")
        await visit.look("sql")
        await screen.click("Close")

        await visit.press("back")
        await visit.card("Go back to where?", "back")
        await visit.press("choice:F4")
        await visit.card("Is this the right way to answer it?")
        await visit.pick("Review step by step")
        await visit.card("Is this the right data to use?", "linking")
        await visit.pick("Change tables")
        await visit.card("Which tables should the query use?", "checklist")
        box = screen.thread.get_by_role("checkbox").first
        await box.uncheck()
        await box.check()
        await visit.press("submit")

        for words, picture in (
            ("Is this the right data to use?", None),
            ("Is this the right calculation?", "synthesis"),
            ("Are these the right steps?", "plan"),
            ("Is step 1 of 1", "step"),
            ("Do the steps add up?", None),
            ("May this query run in full?", "final"),
            ("Does the result answer the question?", None),
        ):
            await visit.card(words, picture)
            await visit.press("choice:approve")
        await visit.card("Is the result correct?", "finish")
        await expect(screen.thread.locator("img[src^='/files/']")).to_be_visible()
        await visit.press("choice:skip")
        await screen.sees("Finished. The answer")
    assert (team.session.status, len(team.session.result.rows)) == ("finalized", 5)


async def test_status_failure_warning_and_home_on_a_phone(team, slack, ada, shop, pictures):
    thinking = Thinking()
    down = ModelError("The model did not answer in time. Try again.")
    team.model.queue(down, CLEAR, thinking)
    async with open_screen(slack.url, PHONE, scale=2, timeout=60) as screen:
        visit = Visit(screen, team, pictures)
        await screen.open_channel("shop-express")
        await screen.send("@thoth How many customers are in each segment?")
        await visit.card("This did not work", "error")
        await visit.press("choice:retry")
        await visit.card("Is this exactly what you want to know?")
        await visit.press("choice:approve")
        await thinking.begun.wait()
        team.model.requests[-1].on_text("SELECT\n  segment,\n  COUNT(*) AS customers\nFROM custo")
        await screen.sees("FROM custo")
        await visit.look("status", screen.thread.locator(".message", has_text="FROM custo"))
        await visit.press("stop")
        await screen.sees("Paused. Nothing is lost")
        await ada.command("C0EXPRESS", f"/thoth group {team.session.id} Marketing")

        await team.ask(
            text=f"How much did shipping fees bring in?```{FANNED_OUT}```", channel="C0EXPRESS"
        )
        await screen.open_thread("shipping fees")
        await visit.card("⚠️", "warning")
        await screen.page.get_by_label("Close thread").click()
        await screen.open_app("Home")
        await screen.sees("Marketing")
        await visit.look("home")
