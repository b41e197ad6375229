"""People who keep a bot busy, remember what it acknowledged, and hold it to that."""

import asyncio
import itertools
from collections import Counter
from dataclasses import dataclass, field

from bot.sandbox.records import Message
from bot.slack.block_ids import Ref

_RECOMMENDED = ("choice:approve", "choice:skip", "submit")
_TAKES = itertools.count(10_000)


def new_question():
    """Never asked before, so that it gets a whole review."""
    return f"What do the books of each genre cost, take {next(_TAKES)}?"


async def eventually(condition):
    """Looks ever more rarely, so that hundreds can wait at little cost."""
    pause = 0.01
    while not (found := condition()):
        await asyncio.sleep(pause)
        pause = min(pause * 1.2, 0.5)
    return found


@dataclass
class Review:
    question: Message
    first_delivery: int
    answered: list[str] = field(default_factory=list)
    """The gates whose answer was acknowledged."""


class Crowd:
    def __init__(self, slack, sessions, *, people=1, channels=1):
        self.slack, self.sessions = slack, sessions
        self._people = itertools.cycle([slack.add_person(f"Ada{n}") for n in range(people)])
        self._channels = itertools.cycle([slack.add_channel(f"data{n}") for n in range(channels)])
        self.reviews, self.open, self.finished = [], 0, 0
        self.going = asyncio.Event()
        """Clear it, and everyone waits before their next move."""
        self.going.set()
        self._sound = {}

    async def keep(self, width, questions, think=None):
        """Review all these questions, `width` at a time."""
        questions = iter(questions)

        async def seat():
            for text in questions:
                await self.review(text, think)

        await asyncio.gather(*(seat() for _ in range(width)))

    async def review(self, text, think=None):
        """Take every recommendation, after awaiting `think()`."""
        await self.going.wait()
        person, start = next(self._people), len(self.slack.deliveries)
        review = Review(await person.mention(next(self._channels), text), start)
        self.reviews.append(review)
        await self.going.wait()
        if not self._is_owed(review):
            return
        self.open += 1
        while "back" in (card := await eventually(lambda: self._next(review))).actions:
            if think:
                await think()
            await self.going.wait()
            action = next((a for a in _RECOMMENDED if a in card.actions), None)
            assert action, card.content
            # Slack never sends a click again, but a person who sees no effect does.
            if (await person.click(card, action)).acked:
                review.answered.append(_gate(card))
        self.open -= 1
        self.finished += 1

    def unsettled(self):
        """The threads that do not end in exactly one live gate, or an ending. Reads only Slack."""
        found = []
        for review in self._unproven():
            last = [m for m in self._thread(review) if "back" in m.actions or _is_ending(m)]
            if self._is_owed(review) and (len(last) != 1 or not self._next(review)):
                found.append(f"thread {review.question.ts}: {[m.text[:30] for m in last]}")
        return found

    def faults(self, *, afresh=False):
        """Whatever is lost, doubled, out of order or damaged.

        Reading a session mends what a crash left undone. So ask only once nothing is `unsettled`,
        or this would do the bot's work. A finished session is checked once, unless `afresh`.
        """
        if afresh:
            self._sound.clear()
        ids = self.sessions.repository.folders.ids() - set(self._sound.values())
        sessions, found = list(map(self.sessions.repository.read, ids)), []
        for review in self._unproven():
            ts = review.question.ts
            own = [session for session in sessions if session.manifest.thread.ts == ts]
            if len(own) == 1:
                faults = [f"{own[0].id}: {fault}" for fault in self._faults(review, own[0])]
                if own[0].status == "finalized" and not faults:
                    self._sound[ts] = own[0].id
                found += faults
            elif own or self._is_owed(review):
                found.append(f"thread {ts}: {len(own)} sessions")
        return found

    def _faults(self, review, session):
        yield from self.sessions.repository.faults(session)
        asker, thread = review.question.user, self._thread(review)
        appends = {(r.seq + r.more, r.gate_id) for r in session.records if r.actor == asker}
        decided = [gate for _, gate in sorted(appends) if gate]
        for gate in review.answered:
            if decided.count(gate) != 1:
                yield f"{decided.count(gate)} answers to {gate}"
        waiting = [session.gate.id] if session.gate else []
        live = [_gate(message) for message in thread if "back" in message.actions]
        if session.task or live != waiting:
            yield f"the live gates are {live}, not {waiting}"
        posts = [message.metadata["event_payload"] for message in thread if message.metadata]
        if (gates := [p["shows"] for p in posts if p["role"] == "live"]) != decided + waiting:
            yield f"the gates came as {gates}, not {decided + waiting}"
        if (places := [(post["seq"], post["index"]) for post in posts]) != sorted(places):
            yield f"posts out of order: {places}"
        counts = Counter(map(_kind, thread))
        ran, ended = bool(session.result), session.status == "finalized"
        for kind, wanted in {"status": 1, "result": ran, "files": ran, "ending": ended}.items():
            if counts[kind] != wanted:
                yield f"{counts[kind]} times the {kind}"

    def _unproven(self):
        return [review for review in self.reviews if review.question.ts not in self._sound]

    def _thread(self, review):
        return self.slack.team.replies(review.question)

    def _next(self, review):
        for message in self._thread(review)[-1:-3:-1]:
            if _is_ending(message) or (
                "back" in message.actions and _gate(message) not in review.answered
            ):
                return message
        return None

    def _is_owed(self, review):
        """The bot acknowledged the question, or has begun to answer it."""
        return bool(self._thread(review)) or any(
            delivery.acked and delivery.payload.get("event", {}).get("ts") == review.question.ts
            for delivery in self.slack.deliveries[review.first_delivery :]
        )


def is_result(message):
    return "result_sql" in message.actions


def _is_ending(message):
    return _role(message) == "said" and message.content.startswith("🏁")


def _role(message):
    return message.metadata and message.metadata["event_payload"]["role"]


def _kind(message):
    if message.files:
        return "files"
    return "result" if is_result(message) else "ending" if _is_ending(message) else _role(message)


def _gate(card):
    return Ref.read(card.controls[-1].block_id).at
