"""Empties a schedule's outbox into Slack, each post exactly once.

The attempt is saved first, and the post's key travels as metadata. After a crash or a lost reply
the conversation is searched for that key before anything is sent again.
"""

import asyncio
import logging
import time
from dataclasses import dataclass

from bot.files.atomic import Damaged
from bot.phrases import Phrase, phrase
from bot.review.service import ReviewService
from bot.schedules.schedule import Schedule, ScheduledPost
from bot.schedules.service import ScheduleService
from bot.slack.api import Check, SlackFault
from bot.slack.audience import AudienceNotCleared
from bot.slack.context import BotContext
from bot.slack.delivery import files
from bot.slack.render.blocks import Content
from bot.slack.render.text import is_person
from bot.slack.schedules import render
from bot.slack.schedules.access import can_see
from bot.workflow.document_parts import StoredResult
from bot.workflow.permissions import Actor, PermissionDenied

log = logging.getLogger(__name__)

_EVENT = "thoth_schedule"


@dataclass(frozen=True)
class Poster:
    context: BotContext
    engine: ReviewService
    schedules: ScheduleService
    id: str

    async def deliver(self) -> None:
        """Raises `SlackFault` if it is worth trying again."""
        while (schedule := await asyncio.to_thread(self.schedules.current, self.id)).outbox:
            post = schedule.outbox[0]
            try:
                await (self._result if post.kind == "result" else self._notice)(schedule, post)
            except SlackFault as fault:
                if fault.passing:
                    raise
                log.warning("Slack refused a post of the schedule %s: %s", self.id, fault.code)
                if post.kind == "result":
                    await self._pause(_refused(fault))
            except AudienceNotCleared as refusal:
                if post.kind != "result":
                    continue  # drawn again, without the reason
                await self._pause(refusal.message)
            except (Damaged, FileNotFoundError):
                await self._pause(phrase("Its stored result was lost before it could be posted."))
            await asyncio.to_thread(self.schedules.delivered, self.id, post.key)

    async def _result(self, schedule: Schedule, post: ScheduledPost) -> None:
        assert post.shows and schedule.channel, "a result is queued with both"
        found = await asyncio.to_thread(self.schedules.store.result, self.id, post.shows)
        session = await self.engine.read(schedule.session)
        if withheld := await asyncio.to_thread(lambda: session.withheld):
            await self._pause(withheld)
            await asyncio.to_thread(self.schedules.discard_results, self.id)
            return
        check = self.context.audiences.check(self.engine, schedule.channel)
        await check()
        if not post.posted:
            if not await self.context.is_served(self.engine, schedule.channel):
                await self._pause(phrase("This channel is not connected to that session's data."))
                return
            if is_person(schedule.owner) and await self._owner(schedule) is None:
                await self._pause(phrase("Its owner may no longer use this workspace."))
                return
            thread, people = session.manifest.thread, self.context.people
            url = await self.context.permalink(thread.channel, thread.ts) if thread else None
            names = [await people.name(id) for id in (found.approved_by, schedule.owner)]
            warnings = await asyncio.to_thread(lambda: session.warnings)
            found = found.model_copy(update={"warnings": warnings})
            content = await asyncio.to_thread(
                render.result, self.engine, schedule, post, found, names, url or ""
            )
            if not await self._once(post, schedule.channel, content, check):
                return
        name = f"{files.file_stem(session.manifest.name)}-{found.ran_at[:10]}.csv"
        csv = self.schedules.store.documents(self.id).path(post.shows.csv)
        try:
            await self._files(post, schedule.channel, found, (name, name, csv))
        except SlackFault as fault:
            failures = post.failures + (not fault.retry_after)
            if fault.passing and failures < files.MOST_FAILURES:
                await self._note(post, failures=failures)
                raise
            # The table has arrived, so the schedule is still worth keeping.
            sorry = phrase("The chart and the CSV could not be shared ({code}).", code=fault.code)
            await self._apologise(schedule.channel, sorry)

    async def _files(
        self, post: ScheduledPost, channel: str, found: StoredResult, csv: files.Outgoing
    ) -> None:
        if not found.total:
            return
        if not (staged := post.uploaded):
            chart = await files.chart_of(found, self.engine.language)
            staged = await files.stage(self.context.api, [*chart, csv])
            if await self._note(post, uploaded=staged) is None:
                return
        await files.share(
            self.context.api,
            staged,
            channel,
            repeated=bool(post.uploaded),
            check=self.context.audiences.check(self.engine, channel),
        )

    async def _notice(self, schedule: Schedule, post: ScheduledPost) -> None:
        """The owner hears by direct message. An owner at the terminal has none."""
        assert schedule.channel, "only a schedule with a conversation has notices"
        channel, in_full = schedule.channel, True
        if post.kind != "retracted" and is_person(schedule.owner):
            channel, owner = (
                await self.context.people.direct(schedule.owner),
                await self._owner(schedule),
            )
            in_full = owner is not None and await can_see(self.context, owner, schedule)
        if not post.posted:
            # A reason may quote a stored value.
            in_full = in_full and await self.context.audiences.may_show(self.engine, channel)
            check = self.context.audiences.check(self.engine, channel) if in_full else None
            content = render.notice(self.engine, schedule, post, in_full=in_full)
            await self._once(post, channel, content, check)

    async def _owner(self, schedule: Schedule) -> Actor | None:
        """None if they may no longer use the workspace."""
        rules = self.engine.sessions.rules
        try:
            owner = await self.context.people.actor(schedule.owner, rules)
            rules.check_ask(owner)
        except PermissionDenied as refusal:
            # A look-up that fails refuses too, but says nothing about the person.
            if isinstance(fault := refusal.__context__, SlackFault) and fault.passing:
                raise fault from None
            return None
        return owner

    async def _once(
        self, post: ScheduledPost, channel: str, content: Content, check: Check | None
    ) -> bool:
        """False if the post was taken out of the outbox meanwhile."""
        if not (post.tried_at and await self._arrived(post.key, channel, post.tried_at)):
            if await self._note(post, tried_at=post.tried_at or int(time.time())) is None:
                return False
            metadata = {"event_type": _EVENT, "event_payload": {"key": post.key}}
            await self.context.api.post(channel, content, metadata=metadata, check=check)
        return await self._note(post, posted=True) is not None

    async def _arrived(self, key: str, channel: str, since: int) -> bool:
        async for _, payload in self.context.api.posted_by(
            self.context.me.user, channel, "", since
        ):
            if payload.get("key") == key:
                return True
        return False

    async def _apologise(self, channel: str, words: Phrase) -> None:
        content = Content(self.engine.language.say(words))
        try:
            await self.context.api.post(channel, content)
        except SlackFault as fault:
            log.warning("The files of the schedule %s were not shared: %s", self.id, fault.code)

    async def _note(self, post: ScheduledPost, **fields: object) -> ScheduledPost | None:
        return await asyncio.to_thread(self.schedules.note, self.id, post.key, **fields)

    async def _pause(self, reason: Phrase | str) -> None:
        await asyncio.to_thread(self.schedules.pause, self.id, reason, drop=True)


def _refused(fault: SlackFault) -> Phrase:
    return phrase(
        "Slack would not take its result ({code}). "
        "Check that the channel is still open and that Thoth is in it.",
        code=fault.code,
    )
