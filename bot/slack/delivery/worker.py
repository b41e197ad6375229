"""Delivers one session to its thread. Each kind of call has a lane, so none holds up a gate."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from bot.phrases import phrase
from bot.review.cards import Card
from bot.review.outbox_messages import OutboxMessage
from bot.review.service import ReviewService
from bot.review.session import Session
from bot.slack.api import SlackFault
from bot.slack.audience import LOOK_UPS, AudienceNotCleared, Reason
from bot.slack.delivery import post_once, results, uploads
from bot.slack.delivery.context import DeliveryContext, SessionDelivery
from bot.slack.delivery.move_to_private import divert
from bot.slack.delivery.post_once import place_of
from bot.slack.delivery.retrying_job import RetryingJob
from bot.slack.delivery.thread_state import Retiring, ThreadRecord, read_record
from bot.slack.delivery.thread_sync import ThreadSync
from bot.slack.render.blocks import Content
from bot.slack.render.cards import settled_by
from bot.slack.render.status import status
from bot.slack.render.text import is_person
from bot.store.ledger import Ledger
from bot.store.manifest import Thread
from bot.workflow.records import THOTH, digest

log = logging.getLogger(__name__)


class DeliveryWorker:
    def __init__(
        self, context: DeliveryContext, engine: ReviewService, id: str, done: Callable[[], None]
    ) -> None:
        self._context, self._engine, self._id, self._done = context, engine, id, done
        self._round: SessionDelivery | None = None
        self._told = self._marked = self._stamp = 0
        self._unchecked_since: float | None = None
        self._ledger = Ledger(engine.sessions.repository.folders.root / id)
        self.latest: Session | None = None
        """The session as whoever last changed it left it, if they said."""
        self.remind_of = ""
        self.deleted: set[str] = set()
        """Messages of the thread that someone has removed."""
        self.posts, self.status, self._edits, self._files, self._mark = self.lanes = [
            RetryingJob(f"{name} session {id}", job, context.timeouts, self._idle)
            for name, job in (
                ("Posting for", self._post),
                ("Showing the status of", self._show_status),
                ("Editing the messages of", self._edit),
                ("Sharing the files of", self._share),
                ("Noting the delivery of", self._note_delivered),
            )
        ]

    def has_news(self) -> bool:
        return self._ledger.stamp() != self._stamp

    def _idle(self) -> None:
        if any(lane.task for lane in self.lanes):
            return
        if self._marked < self._told:
            self._marked = self._told
            self._mark.wake()
        else:
            self._done()

    async def _note_delivered(self) -> None:
        await asyncio.to_thread(self._engine.sessions.listing.delivered, self._id, self._marked)

    async def _post(self) -> None:
        self._stamp = self._ledger.stamp()
        session = await self._session()
        thread = session.manifest.thread
        if thread and thread.channel:
            round = await self._open(session, thread)
            round.begun_at = time.monotonic()
            try:
                if round.record.sending:
                    await post_once.recover(round)
                    session = await self._engine.read(self._id)
                if reason := await self._tell_unless_withheld(round, session):
                    if await divert(round, session, reason):
                        self.latest = None
                        self.posts.wake()
                        return
                    await self._give_up(round, session, "no_private_place")
            except SlackFault as fault:
                if fault.passing:
                    raise
                await self._give_up(round, session, fault.code)
            finally:
                await round.save()
            results.note_unrecorded(round, session)
            if round.record.retiring or results.outdated(round, session):
                self._edits.wake()
            self.status.wake()
        self._told = len(session.records)

    async def _session(self) -> Session:
        known, self.latest = self.latest, None
        thread = known and known.manifest.thread
        if known and thread and thread.ts and known.ledger_size() == known.chain.length:
            # The ledger does not tell whether the session has since been given another thread.
            record = (await self._open(known, thread)).record
            if (record.channel, record.ts) == (thread.channel, thread.ts):
                return known
        return await self._engine.read(self._id)

    async def _open(self, session: Session, thread: Thread) -> SessionDelivery:
        if self._round:
            return self._round
        record = await asyncio.to_thread(read_record, session.directory)
        round = SessionDelivery(
            self._context, self._engine, self._id, record or _begin(session, thread)
        )
        if record is None and thread.ts and (session.gate or _last_act(session)):
            await post_once.rebuild(round)
        self._round = round
        return round

    async def _tell_unless_withheld(
        self, round: SessionDelivery, session: Session
    ) -> Reason | None:
        """Why the review has to leave its channel, if it has to."""
        self._follow(round, session)
        if round.record.diverted:
            return round.record.diverted
        try:
            await self._tell(round, session)
        except AudienceNotCleared as withheld:
            return withheld.reason
        except SlackFault as fault:
            if fault.method not in LOOK_UPS or fault.retry_after:
                raise
            now = time.monotonic()
            self._unchecked_since = self._unchecked_since or now
            if now < self._unchecked_since + self._context.timeouts.audience:
                raise
            return "unknown"
        self._unchecked_since = None
        return None

    async def _tell(self, round: SessionDelivery, session: Session) -> None:
        record = round.record
        telling = ThreadSync(round, session, self._edits.wake, self._share_briefly)
        if not record.ts:
            await telling.open_thread()
        if record.status is None:
            content = self._status_of(round, session)
            await post_once.send(round, "status", content, shows=_fingerprint(content))
        messages, card = await asyncio.to_thread(self._outstanding, session, record.done)
        for message in messages:
            await telling.tell(message)
        await telling.make_live(card)
        await telling.link_back()
        if card and card.id == self.remind_of:
            await telling.remind(card)
        if record.uploads:
            await round.check(record.channel)()

    def _outstanding(
        self, session: Session, done: tuple[int, int]
    ) -> tuple[list[OutboxMessage], Card | None]:
        if session.damage:
            return [], None
        messages = self._engine.sessions.repository.messages(session, max(done[0] - 1, 0))
        return [message for message in messages if place_of(message) > done], session.card

    def _follow(self, round: SessionDelivery, session: Session) -> None:
        """Notice that the session was given another thread, or that messages were deleted."""
        old, thread = round.record, session.manifest.thread
        if thread and (old.channel, old.ts) != (thread.channel, thread.ts):
            results.note_unrecorded(round, session)
            round.record = _begin(session, thread)
            text = self._engine.language.say(phrase("This review goes on in another thread."))
            left = filter(None, (old.status, old.live and old.live.ts))
            round.record.retiring, round.record.results = old.retiring, old.results
            old.retiring.extend(
                Retiring(channel=old.channel, ts=ts, text=text, holds_data=False) for ts in left
            )
            if old.diverted:
                # Whatever the old thread was not told is told in the new one.
                round.record.since = min(max(round.record.since - 1, 0), old.done[0])
                round.record.notes = old.notes
        if old.live and old.live.ts in self.deleted:
            old.live = None
        if old.status in self.deleted and not session.read_only:
            old.status = None

    async def _give_up(self, round: SessionDelivery, session: Session, code: str) -> None:
        """The asker is told once. Whatever next happens to the session tries the thread again."""
        log.warning("Session %s cannot be posted to its thread: %s", self._id, code)
        asker, api = session.state.asker, self._context.api
        if round.record.lost is None and is_person(asker) and not session.read_only:
            words = phrase(
                "Thoth can no longer post in the thread of “{name}” ({code}). "
                "Send “/thoth resume {id}” wherever you want to go on.",
                name=session.manifest.name,
                code=code,
                id=self._id,
            )
            with suppress(SlackFault):
                channel = await self._context.people.direct(asker)
                await api.post(channel, Content(self._engine.language.say(words)))
        round.record.lost = code

    async def _edit(self) -> None:
        round = self._round
        assert round
        if round.record.results:
            # First, since a wrong figure that reads "Approved" does more harm than a stale button.
            session = await self._engine.read(self._id)
            for posted in results.outdated(round, session):
                await results.amend(round, session, posted)
        await self._retire(round)

    async def _retire(self, round: SessionDelivery) -> None:
        while round.record.retiring:
            old = round.record.retiring[0]
            content = settled_by(old.text, old.actor, agreed=old.agreed)
            try:
                check = round.check(old.channel) if old.holds_data else None
                await post_once.edit(round, old.channel, old.ts, content, check)
            except AudienceNotCleared:
                text = self._engine.language.say(phrase("No longer open."))
                await post_once.edit(
                    round, old.channel, old.ts, settled_by(text, None, agreed=False), None
                )
            round.record.retiring.remove(old)
            await round.save()

    async def _share(self) -> None:
        assert self._round
        try:
            await uploads.share_all(self._round)
        except AudienceNotCleared:
            if not self._round.record.lost:
                self.posts.wake()

    async def _share_briefly(self) -> None:
        if self._files.task is None:
            self._files.wake()
            assert self._files.task
            await asyncio.wait([self._files.task], timeout=self._context.timeouts.files)

    def _status_of(self, round: SessionDelivery, session: Session) -> Content:
        activity = self._engine.activity(self._id)
        edit = round.record.status is not None
        return status(session, activity, round.ref(), self._engine.language, edit=edit)

    async def _show_status(self) -> None:
        timeouts = self._context.timeouts
        await asyncio.sleep(timeouts.status_delay)
        if self._round is None:
            self.posts.wake()
            return
        round = self._round
        if not await self._status_change(round):
            return
        await self._context.status_turn()
        record = round.record
        if (content := await self._status_change(round)) and record.status:
            try:
                await post_once.edit(
                    round, record.channel, record.status, content, round.check(record.channel)
                )
            except AudienceNotCleared:
                return  # The next post takes the review elsewhere.
            record.status_shown = _fingerprint(content)
            await round.save()
            await asyncio.sleep(max(timeouts.status_gap - timeouts.status_delay, 0))

    async def _status_change(self, round: SessionDelivery) -> Content | None:
        if round.record.status is None or round.record.lost:
            return None
        content = self._status_of(round, await self._engine.read(self._id))
        return None if _fingerprint(content) == round.record.status_shown else content


def _fingerprint(content: Content) -> str:
    return digest(content.blocks)[:16]


def _last_act(session: Session) -> int:
    """The end of the last append that a person made, after the question itself."""
    acts = (r.seq + r.more for r in reversed(session.records[1:]) if r.actor != THOTH)
    return next(acts, 0)


def _begin(session: Session, thread: Thread) -> ThreadRecord:
    since = 0 if thread.ts else _last_act(session)
    return ThreadRecord(channel=thread.channel, ts=thread.ts, since=since)
