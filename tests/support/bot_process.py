"""`tht serve` in a process of its own, and people who keep it busy."""

import asyncio
import itertools
import json
import multiprocessing
import os
import random
import signal
import sys
from collections import Counter

from bot.config.deployment import Deployment
from bot.review.sessions import Sessions
from tests.support.reviews import CLEAR, THREE_STEPS, bookshop
from tests.support.workspaces import write_workspace

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["bot.cli.main", "bot.cli.hosting", "openai", "yake"])


def scripted(body):
    """A `ModelServer` rule with a fitting reply to every request."""
    return CLEAR if "answerable" in json.dumps(body["messages"]) else THREE_STEPS


def deploy(home, route="express"):
    review = {"route": route, "questions_per_hour": 1_000_000}
    write_workspace(home, bookshop(home), review=review)
    return Sessions(Deployment(home, {}).workspace())


def _serve(home, environ, fatal_write):
    from bot.cli.main import run

    os.environ.update(environ, THT_HOME=str(home))
    sys.stdout = sys.stderr = (home / "bot.log").open("a", buffering=1)
    writes = itertools.count(1)

    def counted(function):
        def write(*arguments, **named):
            if next(writes) == fatal_write:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **named)

        return write

    if fatal_write:
        os.fsync, os.replace, os.rename = map(counted, (os.fsync, os.replace, os.rename))
    sys.exit(run(["serve"]))


def start_bot(home, environ, fatal_write=None):
    """With `fatal_write`, the bot is killed just before that fsync or rename of its life."""
    process = _FORKS.Process(target=_serve, args=(home, environ, fatal_write), daemon=True)
    process.start()
    return process


def recommended(card):
    return next(a for a in card.actions if a in ("choice:approve", "choice:skip", "choice:retry"))


class Crowd:
    """Keeps `width` questions under review, and remembers what the bot acknowledged."""

    def __init__(self, slack, width):
        self.slack, self.width = slack, width
        self.person, self.channel = slack.add_person("Ada"), slack.add_channel("data")
        self.questions, self.answered, self.ended = [], [], set()
        self._cards, self._read, self._tasks = {}, 0, set()
        self._asking = 0

    async def work(self, until, *, most=None, pause=0.01):
        while not until():
            self._look()
            wanted = self.width + len(self.ended) - len(self.questions) - self._asking
            if wanted > 0 and (most is None or len(self.questions) + self._asking < most):
                self._asking += 1
                self._spawn(self._ask())
            if self._cards:
                self._spawn(self._answer(self._cards.pop(next(iter(self._cards)))))
            await asyncio.sleep(pause)
        await asyncio.gather(*self._tasks)

    def _look(self):
        messages = self.slack.messages
        new, self._read = messages[self._read :], len(messages)
        self._cards |= {message.ts: message for message in new if "back" in message.actions}

    def _spawn(self, work):
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(lambda done: done.exception() or self._tasks.discard(done))

    async def _ask(self):
        text = f"What do the books of each genre cost, take {random.getrandbits(40)}?"
        self.questions.append(await self.person.mention(self.channel, text))
        self._asking -= 1

    async def _answer(self, card):
        action = recommended(card)
        if not (await self.person.click(card, action)).acked:
            # Slack never sends a click again, but a person who sees no effect does.
            await asyncio.sleep(0.05)
            self._cards[card.ts] = card
            return
        block = next(b for b in card.blocks if action in json.dumps(b))
        self.answered.append(tuple(block["block_id"].split("/")[2:4]))
        if action == "choice:skip":
            self.ended.add(card.root_ts)

    def unacknowledged(self):
        events = [d.payload.get("event", {}) for d in self.slack.deliveries if d.acked]
        heard = {event["ts"] for event in events if event.get("type") == "app_mention"}
        return {question.ts for question in self.questions} - heard

    def faults(self, sessions):
        """Whatever is lost, doubled or damaged. Ask once the bot is at rest."""
        found = [sessions.read(id) for id in sessions.journal.folders.ids()]
        threads = Counter(session.manifest.thread.ts for session in found)
        optional = self.unacknowledged()
        faults = [
            f"question {question.ts}: {count} sessions"
            for question in self.questions
            if (count := threads[question.ts]) > 1 or not (count or question.ts in optional)
        ]
        decided = Counter(
            (session.id, record.gate_id)
            for session in found
            for record in {(r.gate_id, r.seq + r.more): r for r in session.records}.values()
            if record.actor == self.person.id and record.gate_id
        )
        faults += [
            f"{gate}: {decided[gate]} answers" for gate in self.answered if decided[gate] != 1
        ]
        messages = self.slack.messages
        live = Counter(message.root_ts for message in messages if "back" in message.actions)
        results = Counter(
            m.root_ts
            for m in messages
            if any(b["type"] == "table" for b in m.blocks) and "back" not in m.actions
        )
        for session in found:
            ts = session.manifest.thread.ts
            faults += [f"{session.id}: {fault}" for fault in sessions.verify(session.id)]
            if session.task or live[ts] != bool(session.gate):
                faults.append(f"{session.id}: {live[ts]} live gates")
            if results[ts] != bool(session.result):
                faults.append(f"{session.id}: {results[ts]} results")
        return faults


async def survive(slack, home, environ, lives):
    """Kill the bot once for each of `lives`: after so many seconds, or at the write of that number.

    Returns the crowd, and the faults that remain after a last, undisturbed start.
    """
    sessions, crowd = deploy(home), Crowd(slack, width=3)
    loop = asyncio.get_running_loop()
    for life in lives:
        bot = start_bot(home, environ, life if isinstance(life, int) else None)
        while bot.is_alive() and not slack.team.courier.sockets.live:
            await asyncio.sleep(0.01)
        slack.clock.advance(300)  # Slack sends the events that were not acknowledged again
        if isinstance(life, float):
            loop.call_later(life, bot.kill)
        crowd.width = 3 + len(crowd.unacknowledged())
        await crowd.work(lambda bot=bot: not bot.is_alive())
        assert bot.exitcode == -signal.SIGKILL, (home / "bot.log").read_text()[-2000:]
        while slack.team.courier.sockets.live:
            await asyncio.sleep(0.01)
    bot = start_bot(home, environ)
    try:
        await slack.connected(timeout=60)
        slack.clock.advance(300)
        deadline = loop.time() + 60
        while (
            faults := await asyncio.to_thread(crowd.faults, sessions)
        ) and loop.time() < deadline:
            await asyncio.sleep(0.5)
    finally:
        bot.terminate()
        await asyncio.to_thread(bot.join)
    return crowd, faults + [f"exit code {bot.exitcode} after SIGTERM"] * bool(bot.exitcode)
