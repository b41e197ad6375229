"""Takes a review out of a channel where its data may not be shown, to a direct message."""

import asyncio
from itertools import chain, zip_longest

from bot.phrases import phrase
from bot.review.session import Session
from bot.slack.api import SlackFault
from bot.slack.audience import GROUP_SCOPES, REASONS, Reason
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.post_once import send
from bot.slack.render.blocks import PEOPLE, Content, naming, paragraph
from bot.slack.render.text import is_group, is_person
from bot.store.manifest import Thread
from bot.workflow.permissions import Actor, PermissionDenied

_MOST_PEOPLE = 8
"""In one group message, besides the bot."""
_MOST_TRIED = 24
_MOVED_HERE = phrase("This review was moved here from a channel where Thoth shows no data.")
_OLD_APP = phrase(
    "To bring reviewers along, Thoth needs group messages. "
    "An admin must update the Slack app from manifest.yml and reinstall it."
)


async def divert(round: SessionDelivery, session: Session, reason: Reason) -> bool:
    """Says so in the old thread, and gives the session a new one. False if nobody can have it."""
    record, context, say = round.record, round.context, round.engine.language.say
    people = await _needed(round, session)
    if not people:
        return False
    notes = [_MOVED_HERE]
    if len(people) > 1 and not context.api.scopes >= GROUP_SCOPES:
        people, notes = people[:1], [_MOVED_HERE, _OLD_APP]
    channel = await _group_message(round, people)
    if channel in (None, record.channel):
        people, channel = people[:1], await context.people.direct(people[0])
    if not record.diverted:
        await _announce(round, reason, people)
    record.diverted, record.notes = reason, [*map(say, notes)]
    await round.save()
    await asyncio.to_thread(_give_thread, round, Thread(channel=channel, ts="", private=True))
    return True


async def _announce(round: SessionDelivery, reason: Reason, people: list[str]) -> None:
    record, say = round.record, round.engine.language.say
    where = say(phrase("The review goes on in a direct message with {people}.", people=PEOPLE))
    why = say(REASONS[reason])
    content = Content(why, [paragraph("🔒 ", why, " ", *naming(where, people))])
    if record.ts:
        await send(round, "diverted", content, shows=reason)
        return
    # Nothing of it is in the channel yet, so the channel need not hear of it.
    try:
        await round.context.api.call(
            "chat.postEphemeral", channel=record.channel, user=people[0], **content.arguments
        )
    except SlackFault as fault:
        if fault.passing:
            raise


async def _group_message(round: SessionDelivery, people: list[str]) -> str | None:
    if len(people) == 1:
        return None
    try:
        opened = await round.context.api.call("conversations.open", users=",".join(people))
    except SlackFault as fault:
        if fault.passing and fault.code != "missing_scope":
            raise
        return None
    return str(opened["channel"]["id"])


async def _needed(round: SessionDelivery, session: Session) -> list[str]:
    """The asker, whoever has had a say, then a reviewer for each phase in turn."""
    state, rules = session.state, round.engine.sessions.rules
    channel, people = round.record.channel, round.context.people
    members = frozenset[str]()
    try:
        members = await people.members(channel)
    except SlackFault as fault:
        if fault.retry_after:
            raise
    thread = session.manifest.thread
    closed = bool(thread and thread.private) or (await people.channel(channel)).private
    asker = await _admitted(round, state.asker)
    teams = []
    for named in dict.fromkeys(rules.reviewers.values()):
        if rules.four_eyes or not (asker and asker.among(named)):
            team = await _persons(round, named)
            # Whoever is outside a private channel was never meant to read its sessions.
            teams.append([p for p in team if p in members] + [p for p in team if not closed])
    if rules.four_eyes and not rules.reviewers and len(members) <= _MOST_TRIED:
        teams.append(sorted(members))
    took_part = [state.handed_to, *sorted({*state.helpers, *state.approvers})]
    wanted = [
        state.asker,
        *(person for person in took_part if person in members or not closed),
        *chain.from_iterable(zip_longest(*teams)),
    ]
    found: list[str] = []
    for id in [*dict.fromkeys(filter(None, wanted))][:_MOST_TRIED]:
        if len(found) < _MOST_PEOPLE and await _admitted(round, id):
            found.append(id)
    return found


async def _persons(round: SessionDelivery, named: tuple[str, ...]) -> list[str]:
    found = [id for id in named if is_person(id)]
    for group in filter(is_group, named):
        try:
            found += sorted(await round.context.people.in_group(group))
        except SlackFault as fault:
            if fault.passing and fault.code != "missing_scope":
                raise
    return found


async def _admitted(round: SessionDelivery, id: str) -> Actor | None:
    """None for anyone who may not use the workspace."""
    if not is_person(id):
        return None
    rules = round.engine.sessions.rules
    try:
        actor = await round.context.people.actor(id, rules)
        rules.check_ask(actor)
    except PermissionDenied as refusal:
        if isinstance(fault := refusal.__context__, SlackFault) and fault.passing:
            raise fault from None
        return None
    return actor


def _give_thread(round: SessionDelivery, thread: Thread) -> None:
    repository = round.engine.sessions.repository
    with repository.holding(round.id) as held:
        old = held.manifest.thread
        if old and (old.channel, old.ts) == (round.record.channel, round.record.ts):
            repository.relabel(held, thread=thread)
