"""Brings a thread's posts in line with its session: the outbox in order, then one live gate."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from bot.files.atomic import Damaged
from bot.phrases import Phrase, phrase
from bot.review.cards import Card
from bot.review.outbox_messages import OutboxMessage
from bot.review.session import Session
from bot.slack.api import SlackFault
from bot.slack.delivery import results
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.files import file_stem
from bot.slack.delivery.post_once import place_of, send
from bot.slack.delivery.thread_state import Retiring, Upload
from bot.slack.render import cards
from bot.slack.render.blocks import PEOPLE, Content, Span, link, naming, paragraph, quote
from bot.slack.render.results import warnings
from bot.slack.render.text import clip, is_group, is_person
from bot.store.folders import UnknownSession
from bot.store.manifest import Thread
from bot.workflow.permissions import TERMINAL
from bot.workflow.tasks import current

PAUSED = "paused"
_AGREEMENTS = ("_approved", "_clarified", "_applied")


@dataclass
class ThreadSync:
    round: SessionDelivery
    session: Session
    retire: Callable[[], None]
    """Has the record's `retiring` messages reduced, without waiting for that."""
    share: Callable[[], Awaitable[None]]
    """Has the record's `uploads` shared, waiting only briefly."""

    def say(self, words: Phrase) -> str:
        return self.round.engine.language.say(words)

    async def open_thread(self) -> None:
        """For a session that did not begin with a message: a command, a follow-up, a terminal."""
        manifest, parent = self.session.manifest, await self._parent()
        if is_person(manifest.asker):
            intro = naming(self.say(phrase("{person} asked:", person=PEOPLE)), [manifest.asker])
        else:
            intro = [self.say(phrase("Asked in the terminal:"))]
        blocks = [quote(intro, manifest.question)]
        if parent and (url := await self.round.context.api.permalink(parent.channel, parent.ts)):
            blocks.append(paragraph(link(url, self.say(phrase("Follows an earlier question")))))
        await send(self.round, "root", Content(manifest.question, blocks))

    async def link_back(self) -> None:
        """Tell the earlier thread where its follow-up is."""
        record, api = self.round.record, self.round.context.api
        if record.linked or not (parent := await self._parent()):
            return
        text = self.say(phrase("Follow-up: {question}", question=self.session.manifest.question))
        url = await api.permalink(record.channel, record.ts)
        content = Content(text, [paragraph("↪️ ", link(url, text) if url else clip(text, 300))])
        try:
            await send(self.round, "link", content, thread=parent.ts)
        except SlackFault as fault:
            if fault.passing:
                raise
            record.linked = True

    async def _parent(self) -> Thread | None:
        if follows := self.session.manifest.follows:
            with suppress(UnknownSession):
                thread = (await self.round.engine.read(follows)).manifest.thread
                if thread and thread.ts and thread.channel == self.round.record.channel:
                    return thread
        return None

    async def tell(self, message: OutboxMessage) -> None:
        """Gates and pauses are left to `make_live`: only the one that holds now is posted."""
        record = self.round.record
        if message.seq <= record.since and not self._is_current_result(message):
            pass
        elif message.kind == "settled":
            await self._settled(message)
        elif message.kind == "notice":
            record.notes = [*record.notes[-4:], message.text]
        elif message.kind == "result":
            await self._result(message)
        elif message.kind == "files":
            record.uploads.append(Upload(files=message.files))
        elif message.kind == "question":
            await self._question(message)
        elif message.kind == "flag":
            await self._flag(message)
        elif message.kind == "ended":
            await self._ended(message)
        record.done = place_of(message)

    async def make_live(self, card: Card | None) -> None:
        record, session = self.round.record, self.session
        paused = session.status == "closed" and not session.read_only
        shows = card.id if card else PAUSED if paused else None
        if record.live and record.live.shows != shows:
            self._retire(self.say(session.read_only or phrase("No longer open.")))
        if record.uploads:
            await self.share()
        if shows is None or record.live:
            return
        language, audience = self.round.engine.language, record.audience
        if card:
            audience = " ".join(card.waits_for) or "*"
            told = audience == record.audience and not session.state.handed_to
            setting = self._setting(card.waits_for, told=told)
            content = cards.gate(card, self.round.ref(card.id), language, setting)
        else:
            content = cards.paused(self.round.ref(), language)
        seq, index = record.done
        await send(
            self.round, "live", content, shows=shows, audience=audience, seq=seq, index=index
        )

    async def remind(self, card: Card) -> None:
        record, live = self.round.record, self.round.record.live
        if not live or record.reminded == live.ts:
            return
        if people := self._others(card.waits_for):
            words = phrase("{people}, this is still waiting for you:", people=PEOPLE)
        else:
            people = [self.session.state.asker]
            words = phrase("{people}, nobody has taken this. Hand it to someone:", people=PEOPLE)
        summary = self.say(phrase("Still waiting: {title}", title=f"{card.title} {card.lead}"))
        content = Content(summary, [quote(naming(self.say(words), people), card.title)])
        await send(self.round, "reminder", content, shows=live.ts)

    def _others(self, people: tuple[str, ...]) -> list[str]:
        asker = self.session.state.asker
        return [id for id in people if id != asker and (is_person(id) or is_group(id))]

    def _setting(self, waits_for: tuple[str, ...], *, told: bool) -> cards.Setting:
        record, others = self.round.record, self._others(waits_for)
        turn: list[Span] = []
        if self.session.state.asker in waits_for and not others:
            pass
        elif waits_for == (TERMINAL,):
            words = phrase(
                "Every reviewer asked for or edited this SQL. "
                "An admin must name another, or approve it in the terminal."
            )
            turn = [self.say(words)]
        elif record.channel.startswith("D") and self.session.state.asker not in waits_for:
            words = phrase(
                "This needs a reviewer, who cannot see this conversation. "
                "To move it, send “/thoth resume {id}” in a channel that they are in.",
                id=self.session.id,
            )
            turn = [self.say(words)]
        elif not waits_for and self.session.state.authors:
            words = phrase(
                "Someone other than the asker and whoever edited the SQL must approve this."
            )
            turn = [self.say(words)]
        elif not waits_for:
            turn = [self.say(phrase("Someone other than the asker must approve this."))]
        elif others and not told:
            turn = naming(self.say(phrase("{people}, this is for you.", people=PEOPLE)), others)
        state = self.session.state
        agreed = current(state, "rewrite")
        question = (agreed and agreed.facts.question) or state.opening.question
        return cards.Setting(record.notes, turn, bool(others or not waits_for), question)

    def _retire(self, text: str, actor: str | None = None, *, agreed: bool = False) -> None:
        record = self.round.record
        assert record.live
        record.retiring.append(
            Retiring(
                channel=record.channel, ts=record.live.ts, text=text, actor=actor, agreed=agreed
            )
        )
        record.live = None
        self.retire()

    async def _settled(self, message: OutboxMessage) -> None:
        answer = self.session.state.answers.get(message.gate_id or "")
        agreed = bool(answer and answer.at == message.at and answer.type.endswith(_AGREEMENTS))
        if self.round.record.live:
            self._retire(message.text, message.actor, agreed=agreed)
        else:
            name = await self.round.context.people.name(message.actor or "")
            await self._said(message, cards.settled(message.text, name, agreed=agreed))

    async def _ended(self, message: OutboxMessage) -> None:
        """An ending that a person caused, such as a retraction, is a warning and names them."""
        if self.round.record.uploads:
            await self.share()
        spans = ["🏁 ", " ".join([*self.round.record.notes, message.text])]
        if message.actor:
            spans = ["⚠️ ", message.text, " · ", await self.round.context.people.name(message.actor)]
        standing = () if message.actor else self.session.warnings
        drawn = warnings(standing, self.round.engine.language, 0.6)
        await self._said(message, Content(message.text, [paragraph(*spans), *drawn]))

    async def _flag(self, message: OutboxMessage) -> None:
        """The answer was put in doubt, or was kept after that."""
        if message.people:
            blocks = [paragraph("⚠️ ", message.text)]
        else:
            name = await self.round.context.people.name(message.actor or "")
            blocks = [paragraph(message.text, *([" · ", name] if name else []))]
        if people := [id for id in message.people if is_person(id) or is_group(id)]:
            words = phrase(
                "{people}, keep it or retract it with the buttons on the result.", people=PEOPLE
            )
            blocks.append(paragraph(*naming(self.say(words), people)))
        await self._said(message, Content(message.text, blocks))

    async def _question(self, message: OutboxMessage) -> None:
        name = await self.round.context.people.name(message.actor or "")
        words = phrase("{asker}, {person} has a question for you:", asker=PEOPLE, person=name)
        intro = naming(self.say(words), [self.session.state.asker])
        await self._said(message, Content(f"{name}: {message.text}", [quote(intro, message.text)]))

    def _is_current_result(self, message: OutboxMessage) -> bool:
        run = current(self.session.state, "run")
        return run is not None and run.attachments == message.files

    async def _result(self, message: OutboxMessage) -> None:
        try:
            content = await results.draw(self.round, self.session, message)
            result = await asyncio.to_thread(self.session.read_result, message.files["result"])
        except Damaged as error:
            words = phrase("The result cannot be shown: {damage}.", damage=str(error))
            await self._said(message, Content(self.say(words)))
            return
        csv = {f"{file_stem(self.session.manifest.name)}.csv": message.files["result.csv"]}
        upload = Upload(files=csv if result.total else {}, chart_of=message.files["result"])
        # Noted first, so that a crash after the post cannot lose the files.
        if all(known.chart_of != upload.chart_of for known in self.round.record.uploads):
            self.round.record.uploads.append(upload)
        await self._said(message, content)
        results.note_posted(self.round, self.session, message.seq)

    async def _said(self, message: OutboxMessage, content: Content) -> None:
        seq, index = place_of(message)
        await send(self.round, "said", content, seq=seq, index=index)
