"""Posts a schedule's outbox to Slack."""

import asyncio
import logging
import time
from dataclasses import dataclass
from functools import partial

from bot.files.atomic import Damaged
from bot.phrases import Phrase, phrase
from bot.review.service import ReviewService
from bot.schedules.schedule import Schedule, ScheduledPost
from bot.schedules.service import ScheduleService
from bot.slack.api import Check, SlackFault
from bot.slack.audience import AudienceNotCleared
from bot.slack.context import BotContext
from bot.slack.delivery import files
from bot.slack.delivery.post_once import Attempt, post_once
from bot.slack.fault_words import reason_for
from bot.slack.render.blocks import Content
from bot.slack.render.text import is_person
from bot.slack.schedules import render
from bot.workflow.document_parts import StoredResult
from bot.workflow.permissions import Actor

log = logging.getLogger(__name__)


class _Dropped(Exception):
    """The post has left the outbox meanwhile."""


@dataclass(frozen=True)
class ScheduleDelivery:
    context: BotContext
    service: ReviewService
    schedules: ScheduleService
    id: str

    async def deliver(self) -> None:
        """Raises `SlackFault` if it is worth trying again."""
        while (schedule := await self.schedules.current(self.id)).outbox:
            post = schedule.outbox[0]
            try:
                await (self._result if post.kind == "result" else self._notice)(schedule, post)
            except _Dropped:
                continue
            except SlackFault as fault:
                if fault.transient:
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
            await self.schedules.mark_delivered(self.id, post.key)

    async def _result(self, schedule: Schedule, post: ScheduledPost) -> None:
        assert post.shows and schedule.channel, "a result is queued with both"
        found = await self.schedules.result(self.id, post.shows)
        session = await self.service.read(schedule.session)
        if withheld := await self.service.content.withheld(session):
            await self._pause(withheld)
            await self.schedules.discard_results(self.id)
            return
        check = self.context.audiences.check(self.service, schedule.channel)
        await check()
        if not post.posted:
            if not await self.context.is_served(self.service, schedule.channel):
                await self._pause(phrase("This channel is not connected to that session's data."))
                return
            if is_person(schedule.owner) and await self._owner(schedule) is None:
                await self._pause(phrase("Its owner may no longer use this workspace."))
                return
            thread, directory = session.manifest.thread, self.context.directory
            url = await self.context.permalink(thread.channel, thread.ts) if thread else None
            names = [await directory.name(id) for id in (found.approved_by, schedule.owner)]
            warnings = await self.service.content.warnings(session)
            found = found.model_copy(update={"warnings": warnings})
            content = await asyncio.to_thread(
                render.result, self.service, schedule, post, found, names, url or ""
            )
            await self._send(post, schedule.channel, content, check)
        name = f"{files.file_stem(session.manifest.name)}-{found.ran_at[:10]}.csv"
        csv = self.schedules.csv(self.id, post.shows)
        try:
            await self._files(post, schedule.channel, found, (name, name, csv))
        except SlackFault as fault:
            failures = post.failures + (not fault.retry_after)
            if fault.transient and failures < files.MOST_FAILURES:
                await self._update(post, failures=failures)
                raise
            # The table has arrived, so the schedule is still worth keeping.
            log.warning("The files of the schedule %s were not shared: %s", self.id, fault.code)
            words = phrase(
                "The chart and the CSV could not be shared ({code}).", code=reason_for(fault.code)
            )
            await self._report_failure(schedule.channel, words)

    async def _files(
        self, post: ScheduledPost, channel: str, found: StoredResult, csv: files.Outgoing
    ) -> None:
        if not found.needs_csv:
            return
        if not (staged := post.uploaded):
            chart = await files.chart_of(found, self.service.language)
            staged = await files.stage(self.context.api, [*chart, csv])
            await self._update(post, uploaded=staged)
        check = self.context.audiences.check(self.service, channel)
        await files.share(
            self.context.api, staged, channel, repeated=bool(post.uploaded), check=check
        )

    async def _notice(self, schedule: Schedule, post: ScheduledPost) -> None:
        """Sends a notice to the owner by direct message, or else to the schedule's channel."""
        assert schedule.channel, "only a schedule with a conversation has notices"
        channel, in_full = schedule.channel, True
        if post.kind != "retracted" and is_person(schedule.owner):
            directory = self.context.directory
            channel, owner = await directory.direct(schedule.owner), await self._owner(schedule)
            in_full = owner is not None and await directory.can_see_channel(owner, schedule.channel)
        if not post.posted:
            # A reason may quote a stored value.
            in_full = in_full and await self.context.audiences.may_show(self.service, channel)
            check = self.context.audiences.check(self.service, channel) if in_full else None
            content = render.notice(self.service, schedule, post, in_full=in_full)
            await self._send(post, channel, content, check)

    async def _owner(self, schedule: Schedule) -> Actor | None:
        return await self.context.directory.admitted(schedule.owner, self.service.rules)

    async def _send(
        self, post: ScheduledPost, channel: str, content: Content, check: Check | None
    ) -> None:
        api, user, tried = self.context.api, self.context.me.user, bool(post.tried_at)
        attempt = Attempt(key=post.key, channel=channel, at=post.tried_at or int(time.time()))
        save = partial(self._update, post, tried_at=attempt.at)
        await post_once(api, user, attempt, content, check, save, tried_before=tried)
        await self._update(post, posted=True)

    async def _report_failure(self, channel: str, words: Phrase) -> None:
        content = Content(self.service.language.say(words))
        try:
            await self.context.api.post(channel, content)
        except SlackFault as fault:
            log.warning("The files of the schedule %s were not shared: %s", self.id, fault.code)

    async def _update(self, post: ScheduledPost, **fields: object) -> None:
        if await self.schedules.update_post(self.id, post.key, **fields) is None:
            raise _Dropped

    async def _pause(self, reason: Phrase | str) -> None:
        await self.schedules.pause(self.id, reason, drop=True)


def _refused(fault: SlackFault) -> Phrase:
    return phrase(
        "Slack would not take its result ({code}). "
        "Check that the channel is still open and that Thoth is in it.",
        code=reason_for(fault.code),
    )
