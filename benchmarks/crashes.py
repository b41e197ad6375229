"""SIGKILL the bot in mid-review, again and again, and see whether anything is lost or doubled.

Run: python -m benchmarks.crashes [RANDOM_KILLS] [WRITES]
"""

import asyncio
import random
import sys
import tempfile
from pathlib import Path

from bot.sandbox.server import Sandbox
from tests.support.bot_process import scripted, survive
from tests.support.model_server import ModelServer
from tests.support.slack import manifest

ROUND = 25


async def main(kills=200, writes=100):
    chance = random.Random(0)
    lives = [chance.uniform(0, 1.5) for _ in range(kills)] + list(range(1, writes + 1))
    questions, answers, faults = 0, 0, []
    for start in range(0, len(lives), ROUND):
        with tempfile.TemporaryDirectory() as home, ModelServer(rule=scripted) as model:
            async with Sandbox(manifest()) as slack:
                environ = slack.environ | model.environ
                crowd, found = await survive(
                    slack, Path(home), environ, lives[start : start + ROUND]
                )
        questions, answers = questions + len(crowd.questions), answers + len(crowd.answered)
        faults += found
        print(f"{min(start + ROUND, len(lives))} kills: {found or 'no fault'}", flush=True)
    print(
        f"{kills} kills at random moments, and one at each of the first {writes} writes of a life"
    )
    print(f"{questions} questions, {answers} acknowledged answers, {len(faults)} faults")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
