"""Times one question in a new process of the embedded model, before and after its prefix is kept.

.venv/bin/python benchmarks/embedded_model.py [q8_0|q4_0]
"""

import asyncio
import os
import secrets
import sys
import time

from pydantic import BaseModel

from bot.config.settings import Embedded, Settings
from bot.model.factory import open_model
from bot.model.types import ModelRequest, Turn
from bot.sample.shop import SCRIPT


class Text(BaseModel):
    text: str

    @classmethod
    def from_text(cls, text: str) -> "Text":
        return cls(text=text)


async def timed(label: str, settings: Settings, system: str) -> float:
    started, moments = time.perf_counter(), []
    model = open_model(settings, os.environ)
    try:
        await model.warm("")
        ready = time.perf_counter()
        question = (Turn("user", "Write SQL for the number of customers in each segment."),)
        request = ModelRequest(
            system,
            question,
            Text,
            max_tokens=200,
            plain=True,
            on_text=lambda _: moments.append(time.perf_counter()),
        )
        usage = (await model.ask(request)).usage
    finally:
        await model.close()
    writing = ((usage.completion_tokens or 1) - 1) / max(moments[-1] - moments[0], 1e-9)
    print(
        f"{label}: {model.name} ready in {ready - started:.1f} s; first word of a reply to "
        f"{usage.prompt_tokens} tokens after {moments[0] - ready:.1f} s more; "
        f"{writing:.1f} tokens a second from there"
    )
    return moments[0] - started


async def main(quantisation: str = "q8_0") -> None:
    settings = Settings(embedded=Embedded.model_validate({"quantisation": quantisation}))
    tables = SCRIPT.read_text().partition("CREATE TABLE")[2].partition("CREATE TEMP")[0]
    system = f"Run {secrets.token_hex(4)}. You write SQL for these tables.\nCREATE TABLE{tables}"
    unread = await timed("prefix unread", settings, system)
    kept = await timed("prefix kept", settings, system)
    print(f"From start to first word, a kept prefix is {unread / kept:.1f} times as fast")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
