"""The sandbox's page in the system's Chromium, which is kept from contacting anything else."""

import re
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_SMOOTH_TEXT = "--font-render-hinting=none"
_SIDEWAYS = """() => [...document.querySelectorAll("*")]
    .filter((e) => e === document.documentElement || getComputedStyle(e).overflowX === "auto")
    .filter((e) => e.scrollWidth > e.clientWidth + 1)
    .map((e) => `${e.localName}.${e.className}: ${e.scrollWidth} px in ${e.clientWidth}`)"""


@asynccontextmanager
async def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Chromium is not on PATH: run `make chromium`."
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=path, args=[*_QUIET, _SMOOTH_TEXT]
        )
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def open_screen(url, size=DESKTOP, *, scale=1, timeout=15):
    """Open the page. Leaving fails on any script error and on any request to another origin."""
    origin = re.match(r"http://[^/]+", url)[0]
    async with chromium() as browser:
        phone = size["width"] <= PHONE["width"]
        page = await browser.new_page(
            viewport=size,
            device_scale_factor=scale,
            is_mobile=phone,
            has_touch=phone,
            locale="en-US",
        )
        page.set_default_timeout(timeout * 1000)
        expect.set_options(timeout=timeout * 1000)
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(url)
        await page.locator(".workspace").wait_for()
        yield Screen(page)
        assert errors == []
        assert [address for address in requests if not address.startswith(origin + "/")] == []


class Screen:
    """What a person does on the page, at either width. `page` is Playwright's, for the rest."""

    def __init__(self, page):
        self.page = page
        self.main = page.locator("main")
        self.thread = page.locator("aside.thread")
        self.dialog = page.locator("dialog").last
        self.toast = page.locator(".toast")

    async def become(self, person_id):
        await self.page.get_by_label("You are").select_option(person_id)
        await self.page.locator(f'.workspace[data-person="{person_id}"]').wait_for()

    async def open_channel(self, name):
        await self._sidebar(self.page.locator("nav").get_by_text(name, exact=True))

    async def open_app(self, tab):
        """`tab` is Home or Messages."""
        await self._sidebar(self.page.locator("nav .entry").last)
        await self.page.get_by_role("tab", name=tab).click()

    async def open_thread(self, text):
        """The page opens the thread by itself when the app answers what was just sent."""
        if await self.thread.count():
            await self.page.get_by_label("Close thread").click()
        await self.main.locator(".message", has_text=text).last.locator(".replies").click()

    async def send(self, text, *, in_thread=False):
        box = (self.thread if in_thread else self.main).locator(".composer textarea")
        await box.fill(text)
        await box.press("Enter")

    def control(self, action_id):
        """The last visible control with this action id."""
        return self.page.locator(f'[data-action="{action_id}"]:visible').last

    async def click(self, label):
        """Press the last visible button with exactly this label."""
        await self.page.get_by_role("button", name=label, exact=True).last.click()

    async def sees(self, text):
        await expect(self.page.get_by_text(text).filter(visible=True).last).to_be_visible()

    async def sideways(self):
        """Whatever scrolls sideways: the page, a pane or a table. Empty when all of it fits."""
        return await self.page.evaluate(_SIDEWAYS)

    async def screenshot(self, path):
        await self.page.mouse.move(0, 0)
        await self.page.evaluate("Promise.all([...document.images].map((i) => i.decode()))")
        await self.page.screenshot(path=path)

    async def _sidebar(self, entry):
        if not await self.page.locator("nav").is_visible():
            await self.page.get_by_label("Channels").click()
        await entry.click()
