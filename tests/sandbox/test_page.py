"""The web page in Chromium, against a small Bolt app."""

import pytest
from playwright.async_api import expect

from tests.sandbox.app import actions, button, by_socket, modal, plain, section
from tests.sandbox.gallery import CONTROLS, FORM, READING, chart, rich, rich_text, table, words
from tests.sandbox.waiter import MENU, waiter
from tests.support.browser import DESKTOP, PHONE, open_screen

pytestmark = pytest.mark.browser
either_width = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture
def size():
    return DESKTOP


@pytest.fixture
async def screen(slack, channel, size):
    channel.suggestions = ("What is there today?", "/lunch soup")
    async with by_socket(slack, waiter(slack)), open_screen(slack.url, size) as screen:
        yield screen
    assert slack.violations == []


@pytest.fixture
def post(client, channel):
    def post(*blocks, text="x", **more):
        return client.chat_postMessage(channel=channel.id, text=text, blocks=list(blocks), **more)

    return post


@either_width
async def test_from_a_suggestion_to_an_order(screen, bob):
    await screen.click("What is there today?")
    await screen.thread.get_by_label("Cake").check()
    await screen.become(bob.id)
    await expect(screen.thread.get_by_label("Cake")).not_to_be_checked()
    await screen.thread.get_by_label("Soup").uncheck()
    await screen.thread.get_by_label("Salad").check()

    await screen.click("Note")
    await screen.dialog.get_by_role("button", name="Send").click()
    await screen.sees("Please complete this required field.")
    await screen.dialog.get_by_label("Note").fill("pineapple")
    await screen.click("More")
    await screen.sees("Allergens")
    await screen.click("Previous")
    await expect(screen.dialog.get_by_label("Note")).to_have_value("pineapple")
    await screen.dialog.get_by_role("button", name="Send").click()
    await screen.sees("Not on a pizza.")
    assert await screen.sideways() == []
    await screen.dialog.get_by_label("Note").fill("olives")
    await screen.dialog.get_by_role("button", name="Send").click()
    await expect(screen.dialog).to_have_count(0)

    await screen.click("Order")
    await screen.sees("@Bob Noyce ordered salad")
    await screen.open_app("Messages")
    await screen.sees("Kitchen told: olives")
    await screen.send("thanks")
    await screen.sees("You said: thanks")
    await screen.open_app("Home")
    await screen.sees("Your orders")


@either_width
async def test_every_block_is_drawn_and_works(slack, screen, client, ada, bob, channel, post):
    await post(*READING, *CONTROLS)
    await screen.page.get_by_label("More options").click()
    await screen.page.get_by_role("menuitem", name="Print").click()
    await screen.page.get_by_label("Away").check()
    await screen.control("static_select").select_option("two")
    await screen.control("users_select").select_option(bob.id)
    await screen.click("Cancel")
    await screen.click("Keep it")
    await screen.click("Cancel")
    await screen.click("Yes, cancel")

    def used():
        return [action for d in slack.deliveries for action in d.payload.get("actions", ())]

    await slack.until(lambda: len(used()) == 5)
    kinds = ["overflow", "radio_buttons", "static_select", "users_select", "button"]
    assert [action["type"] for action in used()] == kinds
    for tag, text in {
        "b": "Bold",
        "i": "italic",
        "s": "struck",
        "blockquote": "Fish & chips",
    }.items():
        await expect(screen.main.locator(f".block {tag}").first).to_have_text(text)
    await screen.sees("snake_case_name for @Ada Lovelace in #lunch")
    await expect(screen.page.get_by_role("cell", name="36.50")).to_be_visible()

    files = [{"filename": "chart.png", "content": chart()}, {"filename": "a.csv", "content": "a,b"}]
    upload = await client.files_upload_v2(channel=channel.id, file_uploads=files)
    await post(
        {"type": "image", "alt_text": "Again", "slack_file": {"id": upload["files"][0]["id"]}}
    )
    await post({"type": "image", "alt_text": "Far away", "image_url": "https://example.com/a.png"})
    await screen.sees("Far away")
    for name in ("chart.png", "Again"):
        await expect(screen.page.get_by_alt_text(name)).to_have_js_property("naturalWidth", 600)
    async with screen.page.expect_download() as download:
        await screen.page.get_by_text("a.csv").click()
    assert (await (await download.value).path()).read_text() == "a,b"
    assert await screen.sideways() == []

    trigger = (await ada.command(channel, "/lunch")).payload["trigger_id"]
    await client.views_open(trigger_id=trigger, view=modal(*FORM))
    await screen.dialog.get_by_label("Note").fill("olives")
    await screen.dialog.get_by_label("Times").select_option("one")
    await screen.dialog.get_by_label("Times").select_option("two")
    await screen.click("Remove Bob Noyce")
    await screen.dialog.get_by_role("button", name="Send").click()
    await ada.sees("Kitchen told: olives")
    sent = next(d for d in slack.deliveries if d.name == "view_submission").payload["view"]
    state = {k: v for block in sent["state"]["values"].values() for k, v in block.items()}
    assert [o["value"] for o in state["multi_static_select"]["selected_options"]] == ["one", "two"]
    assert state["multi_users_select"]["selected_users"] == []


async def test_updates_keep_ticks_typed_text_and_scroll_position(screen, client, channel, post):
    card = await post(*MENU)
    await screen.page.get_by_label("Cake").check()
    for number in range(12):
        await post(section(f"Filler {number}\n\n\n."))
    await expect(screen.page.get_by_text("Filler 11")).to_be_in_viewport()
    box, pane = screen.main.locator("textarea"), screen.main.locator(".scroller")
    await box.press_sequentially("half a thou")
    await pane.hover()
    await screen.page.mouse.wheel(0, -10_000)
    await expect(pane).to_have_js_property("scrollTop", 0)

    changed = [section("Anything else?"), *MENU[1:]]
    await client.chat_update(channel=channel.id, ts=card["ts"], text="x", blocks=changed)
    await post(section("The newest"))
    await screen.sees("The newest")
    await screen.page.keyboard.type("ght")
    await expect(box).to_have_value("half a thought")
    await expect(screen.page.get_by_label("Cake")).to_be_checked()
    await expect(pane).to_have_js_property("scrollTop", 0)
    await box.press("Enter")
    await expect(screen.main.locator(".message").last).to_contain_text("half a thought")
    await expect(screen.main.locator(".message").last).to_be_in_viewport()


@pytest.mark.parametrize("size", [PHONE], ids=["phone"])
async def test_hostile_and_long_text_stays_text_and_fits(screen, post):
    markup = "<img src=x onerror=alert(1)>"
    await screen.send(markup)
    await post(
        {"type": "header", "text": plain(markup)},
        section(f"{markup} <javascript:alert(1)|click> " + "w" * 500),
        rich_text(rich("preformatted", words(markup + "x" * 500))),
        table([markup]),
        actions(button("long", text=plain("W" * 75))),
    )
    await screen.sees("javascript:alert(1)")
    await expect(screen.main.get_by_text(markup)).to_have_count(5)
    await expect(screen.main.locator("img, a")).to_have_count(0)
    assert await screen.sideways() == []


async def test_commands_completions_and_ephemerals(screen, ada, bob):
    box = screen.main.locator("textarea")
    await box.press_sequentially("/lu")
    await box.press("Tab")
    await box.press_sequentially("cake for @b\n\n")
    await screen.sees("Noted: cake for @Bob Noyce")
    await screen.sees("Only visible to you")
    await screen.become(bob.id)
    await expect(screen.main.locator(".message")).to_have_count(0)
    await screen.send("@waiter hello")
    await screen.send("/lunch soup", in_thread=True)
    await expect(screen.toast).to_contain_text("do not work in threads")
    await expect(screen.thread.locator("textarea")).to_have_value("/lunch soup")


async def test_permalinks_open_the_thread(slack, screen, ada, post):
    root = await ada.say(slack.add_channel("dinner"), "Tonight?")
    reply = await ada.reply(root, "Risotto")
    link = slack.permalink(reply)
    await post(section(f"<{link.replace('&', '&amp;')}|See there>"))
    await screen.page.get_by_role("link", name="See there").click()
    await expect(screen.thread.locator(".focused")).to_contain_text("Risotto")
    await screen.page.go_back()
    await expect(screen.thread).to_have_count(0)
    await screen.page.goto(slack.permalink(root))
    await expect(screen.thread).to_contain_text("Risotto")
    await screen.open_thread("Tonight?")
    await screen.open_channel("lunch")
    await screen.sees("See there")
