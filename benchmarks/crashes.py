"""SIGKILL the bot in mid-review, again and again. The first fault ends the run.

Run: python -m benchmarks.crashes [moments] [writes]
"""

import asyncio
import random
import sys
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

from tests.support.kills import busy, rigged

_ROUNDS, _KILLS_A_ROUND, _TWICE_EVERY = 10, 20, 4
_RIGS, _TRIES = 3, 3
_WRITES_A_RIG = 8
"""After about 30 like questions, F2 offers none as an example, and a session has fewer writes."""


@asynccontextmanager
async def counted(tally, route):
    with tempfile.TemporaryDirectory() as home:
        async with rigged(Path(home), route) as rig:
            yield rig
    tally["sessions"] += rig.crowd.finished
    tally["acknowledged answers"] += sum(len(review.answered) for review in rig.crowd.reviews)


async def moments():
    """Three reviews run at a time, on both routes. Some kills strike a bot that is recovering."""
    chance, tally = random.Random(0), Counter()
    for round in range(1, _ROUNDS + 1):
        async with counted(tally, ("full", "express")[round % 2]) as rig, busy(rig.crowd):
            while tally["kills"] < round * _KILLS_A_ROUND:
                twice = tally["kills"] % _TWICE_EVERY == 0
                recovering = chance.uniform(0, 0.3) if twice else None
                await rig.kill_after(chance.uniform(0, 1), recovering=recovering)
                tally.update({"kills": 1 + twice, "of them in recovery": int(twice)})
        print(f"Random moments, no fault: {dict(tally)}", flush=True)


async def writes():
    """Lists the writes of one express session, then kills a new session just before each."""
    tally, missed = Counter(), []
    async with counted(tally, "express") as rig:
        listed = await rig.writes_of_a_session()
    print(f"{len(listed)} writes: {dict(Counter(name for name, _ in listed))}", flush=True)
    left = iter(listed)

    async def strike(rig, write):
        # How often the status and the index are written depends on timing.
        for _ in range(_TRIES):
            if await rig.kill_at(write):
                tally["kills"] += 1
                return
        missed.append(write)

    async def work():
        while batch := list(islice(left, _WRITES_A_RIG)):
            async with counted(tally, "express") as rig:
                for write in batch:
                    await strike(rig, write)

    await asyncio.gather(*(work() for _ in range(_RIGS)))
    print(f"Write boundaries, no fault: {dict(tally)}; never reached again: {missed}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (moments, writes)}
    for name in sys.argv[1:] or parts:
        asyncio.run(parts[name]())
