"""Times the demo from a clean clone, with empty caches, to its first right answer.

    python -m benchmarks.demo_start

It uses this environment's packages, so it starts where `make demo`'s install ends. The model's
download begins, and is stopped.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiohttp
import duckdb

from tests.support.data import ROOT

QUESTION = "What was our revenue in France in March?"
TRUTH = """
SELECT sum(net_revenue) FROM orders NATURAL JOIN order_lines
WHERE status <> 'cancelled' AND billing_country = 'France' AND strftime(order_date, '%Y-%m') = ?
"""
PERSON = "U0ASKER"


class Page:
    """The demo's page, used through the requests that a browser makes."""

    def __init__(self, http: aiohttp.ClientSession) -> None:
        self.http, self.screen = http, dict[str, Any]()

    async def act(self, **fields: object) -> None:
        (await self.http.post("/page/act", json={"person": PERSON, **fields})).raise_for_status()

    async def ask(self, question: str) -> None:
        await self.act(do="send", channel="C0QUICK", text=f"@thoth {question}")

    async def message(self, wanted: Callable[[str], bool]) -> dict[str, Any]:
        while True:
            for message in self.screen.get("messages", ()):
                if wanted(json.dumps(message, ensure_ascii=False)):
                    return message
            query = {"as": PERSON, "since": str(self.screen.get("version", -1))}
            self.screen = await (await self.http.get("/page/state", params=query)).json()


async def visit(url: str, home: Path, started: float) -> None:
    async with aiohttp.ClientSession(url) as http, asyncio.timeout(120):
        page = Page(http)
        await page.ask(QUESTION)
        card = await page.message(lambda text: "choice:approve" in text)
        print(f"Card: {time.perf_counter() - started:.1f} s")
        block = next(b["block_id"] for b in card["blocks"] if "choice:approve" in json.dumps(b))
        await page.act(
            do="click", surface=card["key"], control={"block": block, "action": "choice:approve"}
        )
        result = await page.message(lambda text: "Ran on" in text)
        print(f"Answer: {time.perf_counter() - started:.1f} s. {result['text']}")
        print("The page says:", page.screen["banner"])
        await page.ask("Which carrier is the fastest?")
        waiting = await page.message(lambda text: "Waiting for the built-in model" in text)
        print("A free question:", waiting["text"])
    today = datetime.now(UTC).date()
    with duckdb.connect(home / "sample" / "shop.duckdb", read_only=True) as db:
        print(
            "Independent SQL:",
            db.execute(TRUTH, [f"{today.year - (today.month < 3)}-03"]).fetchall(),
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        home, cache = Path(temporary) / "clone", f"{temporary}/cache"
        subprocess.run(
            ["git", "-c", "advice.detachedHead=false", "clone", "--quiet", ROOT, home], check=True
        )
        environ = {k: v for k, v in os.environ.items() if not k.startswith("THT_")}
        environ |= {"THT_CACHE": cache, "HF_HOME": cache, "HF_HUB_CACHE": f"{cache}/hub"}
        command = [
            sys.executable,
            "-m",
            "bot",
            "demo",
            "--home",
            ".",
            "--port",
            "0",
            "--no-browser",
        ]
        started = time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=home,
            env=environ | {"PYTHONPATH": str(home)},
            stdout=subprocess.PIPE,
            text=True,
        ) as demo:
            try:
                url = next(
                    word for word in demo.stdout.readline().split() if word.startswith("http")
                )
                print(f"Page: {time.perf_counter() - started:.1f} s")
                asyncio.run(visit(url, home, started))
            finally:
                demo.terminate()


if __name__ == "__main__":
    main()
