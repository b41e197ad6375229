"""The bot's own process under load, through the sandbox, with a scripted model.

Run: python -m benchmarks.load [click] [acks] [limits] [memory]
"""

import asyncio
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox.server import Sandbox
from tests.support.bot_process import Crowd, deploy, scripted, start_bot
from tests.support.model_server import ModelServer
from tests.support.reviews import THREE_STEPS
from tests.support.slack import manifest, with_sql


@asynccontextmanager
async def running(route="express"):
    with tempfile.TemporaryDirectory() as home, ModelServer(rule=scripted) as model:
        async with Sandbox(manifest(), timeout=60) as slack:
            sessions = deploy(Path(home), route)
            bot = start_bot(Path(home), slack.environ | model.environ)
            try:
                await slack.connected()
                yield slack, sessions, bot
            finally:
                bot.terminate()
                await asyncio.to_thread(bot.join)


def bare_bot(environ):
    """Answers a click with one fsync and Thoth's two Slack calls: an update and a post."""

    async def serve():
        client = AsyncWebClient(environ["SLACK_BOT_TOKEN"], base_url=environ["SLACK_API_URL"])
        app = AsyncApp(client=client, signing_secret=environ["SLACK_SIGNING_SECRET"])

        @app.action("choice:approve")
        async def approve(ack, body):
            os.write(ledger.fileno(), b"approved\n")
            os.fsync(ledger.fileno())
            await ack()
            card, channel = body["message"], body["channel"]["id"]
            await client.chat_update(channel=channel, ts=card["ts"], text="Approved", blocks=[])
            await client.chat_postMessage(
                channel=channel, thread_ts=card["thread_ts"], text="Next", blocks=card["blocks"]
            )

        await AsyncSocketModeHandler(app, environ["SLACK_APP_TOKEN"]).start_async()

    with tempfile.TemporaryFile() as ledger:
        asyncio.run(serve())


async def timed_click(slack, person, card):
    await slack.settled()
    started = time.perf_counter()
    await person.click(card, "choice:approve")
    card = await person.sees(thread=card, action="back", where=lambda m: m.ts > card.ts)
    return card, 1000 * (time.perf_counter() - started)


async def click():
    """From a step's approval to the next step's gate, which needs no model and no query."""
    async with running("full") as (slack, _, _), Sandbox(manifest()) as plain:
        person, channel = slack.add_person("Ada"), slack.add_channel("data")
        other, room = plain.add_person("Ada"), plain.add_channel("data")
        bare = multiprocessing.get_context("spawn").Process(
            target=bare_bot, args=(plain.environ,), daemon=True
        )
        bare.start()
        await plain.connected(timeout=60)
        client, ours, theirs = AsyncWebClient(plain.bot_token, base_url=plain.api_url), [], []
        for _ in range(15):
            question = await person.mention(channel, with_sql(THREE_STEPS))
            card = await person.sees(thread=question, action="back")
            for _ in range(3):
                card, _ = await timed_click(slack, person, card)
            root = (await client.chat_postMessage(channel=room.id, text="Question"))["ts"]
            await client.chat_postMessage(
                channel=room.id, thread_ts=root, text="Gate", blocks=card.blocks
            )
            twin = plain.messages[-1]
            for _ in range(3):
                card, took = await timed_click(slack, person, card)
                ours.append(took)
                twin, took = await timed_click(plain, other, twin)
                theirs.append(took)
        bare.kill()
    thoth, floor = statistics.median(ours), statistics.median(theirs)
    print(
        f"Click to next gate: {thoth:.1f} ms; bare Bolt {floor:.1f} ms; ratio {thoth / floor:.1f}"
    )


def time_acks(slack):
    courier, taken = slack.team.courier, []
    send = courier.sockets.send

    async def timed(delivery):
        started = time.perf_counter()
        try:
            return await send(delivery)
        finally:
            if "bot_id" not in delivery.payload.get("event", {}):
                taken.append(1000 * (time.perf_counter() - started))

    courier.sockets.send = timed
    return taken


async def acks():
    """200 threads, whose people together act about ten times a second."""
    async with running() as (slack, _, _):
        crowd = Crowd(slack, width=200)
        await crowd.work(lambda: crowd.ended, most=1)
        taken = time_acks(slack)
        await crowd.work(lambda: len(crowd.ended) > 200, most=201, pause=0.15)
        cuts = statistics.quantiles(taken, n=100)
        late = sum(took >= 3000 for took in taken)
        print(f"{len(taken)} acks: median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms, late {late}")


async def limits():
    """With Slack's rate limits, every gate must still arrive."""
    async with running() as (slack, sessions, _):
        slack.limit_rates()
        crowd, started = Crowd(slack, width=10), time.perf_counter()
        await crowd.work(lambda: len(crowd.ended) == 10, most=10)
        while faults := await asyncio.to_thread(crowd.faults, sessions):
            if time.perf_counter() - started > 600:
                break
            await asyncio.sleep(1)
        print(f"10 reviews in one channel: {time.perf_counter() - started:.0f} s, faults {faults}")


async def memory():
    async with running() as (slack, _, bot):
        crowd = Crowd(slack, width=4)
        for count in (100, 500, 1000, 2000):
            await crowd.work(lambda count=count: len(crowd.ended) >= count, most=count)
            status = Path(f"/proc/{bot.pid}/status").read_text()
            resident = int(status.partition("VmRSS:")[2].split()[0]) / 1024
            print(f"After {count} sessions: {resident:.0f} MB", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (click, acks, limits, memory)}
    for name in sys.argv[1:] or parts:
        asyncio.run(parts[name]())
