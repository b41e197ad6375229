import asyncio

from hypothesis import given
from hypothesis import strategies as st

from bot.model.queue import FairQueue


async def test_owners_take_turns_and_hear_their_place():
    queue, served, places = FairQueue(1), [], []

    async def call(name):
        async with queue.turn(name[0], places.append if name == "c1" else None):
            served.append(name)
            for _ in range(3):
                await asyncio.sleep(0)

    await asyncio.gather(*map(call, ["a1", "a2", "a3", "b1", "b2", "c1"]))
    assert served == ["a1", "b1", "c1", "a2", "b2", "a3"]
    assert places[-2:] == [1, 0]


@given(
    st.integers(1, 3), st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 9)))
)
def test_whenever_calls_are_cancelled_the_rest_are_served_within_the_limit(limit, calls):
    async def scenario():
        queue, inside = FairQueue(limit), set()

        async def call(owner):
            async with queue.turn(owner):
                inside.add(me := asyncio.current_task())
                try:
                    assert len(inside) <= limit
                    await asyncio.sleep(0)
                finally:
                    inside.remove(me)

        tasks = [asyncio.create_task(call(owner)) for owner, _ in calls]
        for tick in range(10):
            for task, (_, cancel_at) in zip(tasks, calls, strict=True):
                if cancel_at == tick:
                    task.cancel()
            await asyncio.sleep(0)
        outcomes = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 10)
        assert not [outcome for outcome in outcomes if isinstance(outcome, Exception)]
        await asyncio.wait_for(call("z"), 10)

    asyncio.run(scenario())
