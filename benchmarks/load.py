"""The bot's own process under load, through the sandbox, with a scripted model.

Run: python -m benchmarks.load {click,acks,limits,memory} [--threads N] [--seconds N]

`limits` takes about 24 minutes with 200 threads, because Slack allows 50 edits a minute.
"""

import argparse
import asyncio
import gc
import itertools
import json
import multiprocessing
import os
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, closing, suppress
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox.server import Sandbox
from tests.support.bot_process import CHARTED, UNCHARTED, deploy, scripted, serving
from tests.support.crowd import Crowd, eventually, is_result, new_question
from tests.support.model_server import ModelServer
from tests.support.reviews import THREE_STEPS
from tests.support.slack import manifest, with_sql

THINK_SECONDS, FEWEST_ACKS, STALL_SECONDS = 45, 100, 120
SESSIONS, SAMPLES, NEW_EVERY = 2000, 10, 5
SLOW = "SELECT COUNT(*) AS pairs FROM tick a JOIN tick b ON a.n + b.n = 7"


@asynccontextmanager
async def running(rule, route="express"):
    with tempfile.TemporaryDirectory() as folder, ModelServer(rule=rule) as model:
        home = Path(folder)
        sessions = deploy(home, route)
        with closing(sqlite3.connect(home / "books.sqlite")) as db, db:
            db.execute("CREATE TABLE tick (n INTEGER NOT NULL)")
            db.executemany("INSERT INTO tick VALUES (?)", [(n,) for n in range(4500)])
        async with (
            Sandbox(manifest(), timeout=60) as slack,
            serving(slack, home, model.environ) as bot,
        ):
            yield SimpleNamespace(slack=slack, sessions=sessions, model=model, pid=bot.pid)


def questions(count=sys.maxsize, sql=None):
    return (with_sql(sql, new_question()) if sql else new_question() for _ in range(count))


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


async def click(_):
    """From a step's approval to the next step's gate, which needs no model and no query."""
    async with running(scripted(), "full") as run, Sandbox(manifest()) as plain:
        slack = run.slack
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
    """When each payload was sent and acknowledged, and whether a person caused it."""
    sockets, taken = slack.team.deliveries.sockets, []
    send = sockets.send

    async def timed(delivery):
        event, sent = delivery.payload.get("event", {}), time.time()
        try:
            return await send(delivery)
        finally:
            taken.append((sent, time.time(), not {"bot_id", "subtype"} & event.keys()))

    sockets.send = timed
    return taken


def slow_queries(sessions):
    """By the bot's audit log."""
    for line in (sessions.workspace.paths.artifacts / "audit.jsonl").read_text().splitlines():
        if "tick" in (entry := json.loads(line)).get("sql", "") and entry["seconds"] >= 0.5:
            ended = datetime.fromisoformat(entry["time"]).timestamp()
            yield ended - entry["seconds"], ended


def charts(crowd):
    """From the posting of a result to the upload of its picture."""
    uploaded = {call.arguments["file"]: call.at for call in crowd.slack.calls("upload")}
    for review in crowd.reviews:
        thread = crowd.slack.team.replies(review.question)
        for file in (file for message in thread for file in message.files if file.image_type):
            yield float(next(filter(is_result, thread)).ts), uploaded[file.id]


def summary(taken):
    times = sorted(1000 * (acked - sent) for sent, acked, _ in taken)
    if not times:
        return "no acks"
    return (
        f"{len(times)} acks, median {statistics.median(times):.0f} ms, "
        f"p99 {times[int(0.99 * len(times))]:.0f} ms, worst {times[-1]:.0f} ms, "
        f"late {sum(took >= 3000 for took in times)}"
    )


async def acks(options):
    """200 threads, whose people answer in 45 s on average and ask anew when they have finished.

    The model streams slowly. One more person runs slow queries, and another asks for charts.
    Those are brief, so half of the clicks are held back until a result has just been posted.
    """

    measuring, reading = asyncio.Event(), []

    async def think():
        reading.append(None)
        await measuring.wait()
        await asyncio.sleep(random.expovariate(1 / THINK_SECONDS))
        if random.random() < 0.5:
            await run.slack.until(lambda: is_result(run.slack.messages[-1]))

    async with running(scripted(CHARTED, pause=0.3)) as run:
        crowd, seats, open_threads = Crowd(run.slack, run.sessions, people=50, channels=10), [], []
        await crowd.review(charted := new_question())
        for _ in range(options.threads + 5):  # so that 200 are open while some are being replaced
            seats.append(asyncio.create_task(crowd.keep(1, questions(), think)))
            # No faster than first gates come, or the backlog of the opening would be measured.
            await eventually(lambda: len(seats) - len(reading) < 8)
        await eventually(lambda: len(reading) == len(seats))
        seats.append(asyncio.create_task(crowd.keep(1, questions(sql=SLOW))))
        seats.append(asyncio.create_task(crowd.keep(1, itertools.repeat(charted))))
        measuring.set()
        gc.disable()  # The sandbox's own pauses would count as the bot's.
        taken, began = time_acks(run.slack), time.time()
        while time.time() < began + options.seconds:
            await asyncio.sleep(0.5)
            open_threads.append(crowd.open)
        gc.enable()
        for seat in seats:
            assert seat.cancel(), seat.exception()
        _, peak = resident(run.pid)
        work = {
            "a model call": run.model.streamed,
            "a slow query": list(slow_queries(run.sessions)),
            "a chart": list(charts(crowd)),
        }

    def during(*kinds):
        return [
            ack
            for ack in by_people
            if all(any(start <= ack[0] <= end for start, end in work[kind]) for kind in kinds)
        ]

    by_people = [ack for ack in taken if ack[2]]
    print(f"{min(open_threads)} to {max(open_threads)} threads open for {options.seconds} s")
    print(f"The bot's peak memory: {peak:.0f} MB")
    print(f"Everything, with the echoes of the bot's own posts: {summary(taken)}")
    print(f"Questions and clicks: {summary(by_people)}")
    for kind, spans in work.items():
        count = sum(end > began for _, end in spans)
        print(f"  sent during {kind} (there were {count}): {summary(during(kind))}")
    print(f"  sent during all three at once: {summary(during(*work))}")
    assert min(open_threads) >= options.threads
    if few := [kind for kind in work if len(during(kind)) < FEWEST_ACKS]:
        print(f"Too few acks for a p99 during {', '.join(few)}. Raise --seconds.")


async def report_progress(crowd):
    """Print progress twice a minute, and fail once the bot has stopped calling Slack."""
    began = time.time()
    while True:
        await asyncio.sleep(30)
        print(
            f"{time.time() - began:.0f} s: {crowd.finished} reviews finished, "
            f"{len(crowd.unsettled())} threads not up to date"
        )
        last = max((call.at for call in crowd.slack.calls()), default=began)
        assert time.time() - last < STALL_SECONDS, "the bot has stopped calling Slack"


async def limits(options):
    """Under Slack's rate limits, 200 reviews at once in two channels, answered without delay."""
    async with running(scripted()) as run, asyncio.TaskGroup() as tasks:
        run.slack.limit_rates()
        crowd, began = Crowd(run.slack, run.sessions, people=50, channels=2), time.time()
        progress, work = tasks.create_task(report_progress(crowd)), []
        for text in questions(options.threads):
            work.append(tasks.create_task(crowd.review(text)))
            await asyncio.sleep(0.5)
        await asyncio.gather(*work)
        gates = sum(len(review.answered) for review in crowd.reviews)
        took = time.time() - began
        print(f"{crowd.finished} reviews finished, {gates} answers acknowledged: {took:.0f} s")
        while crowd.unsettled():
            await asyncio.sleep(5)
        progress.cancel()
        print(f"Every answered card had lost its buttons after {time.time() - began:.0f} s")
        refused = Counter(call.method for call in run.slack.calls() if call.error == "ratelimited")
        print(f"{len(run.slack.calls())} calls; refused with 429: {dict(refused)}")
        faults, violations = crowd.faults(), dict(Counter(run.slack.violations))
        print(f"Lost, doubled or out of order: {faults}; late or forbidden: {violations}")
        assert refused and not (faults or violations)


def resident(pid):
    """In MB: now, and at most so far."""
    status = Path(f"/proc/{pid}/status").read_text()
    return [int(status.partition(key)[2].split()[0]) * 1024 / 1e6 for key in ("VmRSS:", "VmHWM:")]


def children(pid):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                yield stat.parent.name


def partly_repeated():
    asked, chance = [], random.Random(0)
    for number in itertools.count():
        if number % NEW_EVERY and len(asked) > 10:
            yield chance.choice(asked[:-5])
        else:
            asked.append(new_question())
            yield asked[-1]


async def memory(_):
    """Four sessions at a time. One result in ten has a chart.

    One question in five is new, and its review leaves a memory. The rest run an approved query.
    """
    async with running(scripted(CHARTED, *[UNCHARTED] * 9)) as run:
        crowd, began = Crowd(run.slack, run.sessions, people=50, channels=10), time.time()
        asked = partly_repeated()
        for _ in range(SAMPLES):
            await crowd.keep(4, itertools.islice(asked, SESSIONS // SAMPLES))
            now, most = resident(run.pid)
            others = [round(resident(child)[0]) for child in children(run.pid)]
            print(
                f"{crowd.finished} sessions, {len(list(charts(crowd)))} charts, "
                f"{time.time() - began:.0f} s: {now:.0f} MB (peak {most:.0f}), children {others}, "
                f"together {now + sum(others):.0f} MB",
            )
            gc.freeze()  # The sandbox keeps everything, and would search it all again and again.


if __name__ == "__main__":
    parts = {part.__name__: part for part in (click, acks, limits, memory)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--threads", type=int, default=200, help="for acks and limits")
    parser.add_argument("--seconds", type=int, default=90, help="how long acks measures")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.parts:
        asyncio.run(parts[name](options))
