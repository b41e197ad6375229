"""Says whose turn a gate is, or why nobody can take it and what to do, on cards and reminders."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.phrases import Phrase, phrase
from bot.review.session import Session
from bot.slack import people
from bot.slack.api import SlackFault
from bot.slack.channels import is_direct
from bot.slack.delivery.context import SessionDelivery
from bot.slack.delivery.thread_posts import send
from bot.slack.render.blocks import PEOPLE, Content, Span, any_of, quote, with_mentions
from bot.slack.render.text import clip, is_group, is_person
from bot.workflow.records import digest

BLOCKED = "!"
"""How the `audience` of a card begins if nobody in its conversation can approve it."""


@dataclass(frozen=True)
class WhoseTurn:
    audience: str
    """Differs whenever other people are waited for, or for another reason nobody is."""
    line: list[Span] = field(default_factory=list)
    shared: bool = False
    """Whether the gate is for someone besides the asker."""
    awaited: Sequence[str] = ()
    """The users and groups to notify."""
    obstacle: str = ""
    checked: bool = True
    """False if Slack did not tell who is there."""

    def outdates(self, shown: str) -> bool:
        """Tells whether a card that was posted for the audience `shown` must be posted anew."""
        blocked = self.audience.startswith(BLOCKED) or shown.startswith(BLOCKED)
        return self.checked and blocked and self.audience != shown


async def whose_turn(delivery: SessionDelivery, session: Session) -> WhoseTurn:
    """Works out the turn at the open gate. People are mentioned only when it has become theirs."""
    state, rules, gate = session.state, delivery.service.rules, session.gate
    assert gate
    waits_for = rules.waits_for(state, gate)
    audience = " ".join(waits_for) or "*"
    if waits_for == (state.asker,):
        return WhoseTurn(audience)
    checked = True
    try:
        if obstacle := await _obstacle(delivery, session):
            said = delivery.say(obstacle)
            return WhoseTurn(BLOCKED + digest(said)[:12], ["⚠️ ", said], True, obstacle=said)
        if state.handed_to in waits_for and not await _present(delivery, session, waits_for):
            waits_for = rules.approvers(state, gate)
    except SlackFault:
        checked = False
    awaited = [id for id in waits_for if id != state.asker and (is_person(id) or is_group(id))]
    is_news = audience != delivery.record.audience or bool(state.handed_to)
    line = await _line(delivery, session, waits_for, awaited if is_news else ())
    return WhoseTurn(audience, line, bool(awaited or not waits_for), awaited, checked=checked)


async def _line(
    delivery: SessionDelivery, session: Session, waits_for: Sequence[str], notified: Sequence[str]
) -> list[Span]:
    state, say, rules = session.state, delivery.say, delivery.service.rules
    assert session.gate
    if not waits_for:
        if state.writers:
            return [
                say(
                    phrase(
                        "Someone other than the asker and whoever edited the SQL must approve this."
                    )
                )
            ]
        return [say(phrase("Someone other than the asker must approve this."))]
    language = delivery.service.language
    if state.asker in waits_for:
        words = phrase("{people}, this is for you.", people=PEOPLE)
        return with_mentions(say(words), notified) if notified else []
    if notified:
        return any_of(phrase("This needs {people}.", people=PEOPLE), notified, language)
    excluded = rules.excluded(state, session.gate)
    named = await people.names(delivery.context.directory, rules, waits_for, excluded)
    return [say(phrase("This needs {people}.", people=named))] if named else []


async def _obstacle(delivery: SessionDelivery, session: Session) -> Phrase | None:
    """Says why nobody in the conversation can approve the gate. Raises `SlackFault`."""
    state, gate, rules = session.state, session.gate, delivery.service.rules
    directory = delivery.context.directory
    assert gate
    excluded = rules.excluded(state, gate)
    teams = [await people.expand(directory, team) for team in rules.teams(gate.decisions)]
    if not teams:
        return await _nobody_else(delivery, session, excluded) if excluded else None
    for team in teams:
        if not await people.active(directory, rules, (u for u in team if u not in excluded), 1):
            return await _no_reviewer(delivery, barred=bool(set(team) & set(excluded)))
    able = [u for u in teams[0] if u not in excluded and all(u in team for team in teams)]
    if not await people.active(directory, rules, able, 1):
        return phrase("No one person may approve all of this. Choose “Review step by step”.")
    if await _present(delivery, session, able):
        return None
    named = await people.names(directory, rules, able)
    return await _out_of_reach(delivery, session, named or phrase("a reviewer"))


async def _nobody_else(
    delivery: SessionDelivery, session: Session, excluded: Sequence[str]
) -> Phrase | None:
    """Finds the obstacle where any second person may approve: a private place without one."""
    thread = session.manifest.thread
    if not (thread and await delivery.context.directory.is_private(thread)):
        return None
    others = sorted({*await _members(delivery), *session.state.helpers} - {*excluded})
    if len(others) > people.MOST_TRIED or await _present(delivery, session, others):
        return None
    return await _out_of_reach(delivery, session, phrase("a second person"))


async def _no_reviewer(delivery: SessionDelivery, *, barred: bool) -> Phrase:
    rules = delivery.service.rules
    why = (
        phrase("Nobody can approve this: every reviewer either asked it or edited its query.")
        if barred
        else phrase("Nobody can approve this: none of its reviewers has an active account.")
    )
    admins = await people.names(delivery.context.directory, rules, rules.admins)
    return phrase(
        "{why} Ask {admin} to name another reviewer, or to approve it in the terminal.",
        why=why,
        admin=admins or phrase("whoever runs Thoth"),
    )


async def _out_of_reach(delivery: SessionDelivery, session: Session, who: Phrase | str) -> Phrase:
    channel = await delivery.context.directory.channel(delivery.record.channel)
    if is_direct(delivery.record.channel) or channel.group_message:
        return phrase(
            "Nobody here can approve this. It needs {people}, who cannot see this conversation. "
            "To move it, send “/thoth resume {id}” in a channel that they are in.",
            people=who,
            id=session.id,
        )
    if channel.private:
        return phrase(
            "Nobody in this private channel can approve this. It needs {people}. Invite them, or "
            "move the review: send “/thoth resume {id}” in a channel that they are in.",
            people=who,
            id=session.id,
        )
    return phrase(
        "Nobody in this channel can approve this. It needs {people}. Invite them, so that they "
        "are notified.",
        people=who,
    )


async def _members(delivery: SessionDelivery) -> frozenset[str]:
    """Lists the people in the thread's channel. Slack does not tell them for a direct message."""
    directory, channel = delivery.context.directory, delivery.record.channel
    members = frozenset[str]() if is_direct(channel) else await directory.members(channel)
    return members - {delivery.context.me.user}


async def _present(delivery: SessionDelivery, session: Session, ids: Sequence[str]) -> bool:
    """Tells whether any of these people is in the conversation, with an active account."""
    directory, channel = delivery.context.directory, delivery.record.channel
    users, asker = await people.expand(directory, ids), session.state.asker
    if not is_direct(channel):
        members = await _members(delivery)
    elif is_person(asker) and await directory.direct(asker) == channel:
        members = frozenset([asker])
    else:
        tried = users[: people.MOST_TRIED]
        members = frozenset([user for user in tried if await directory.direct(user) == channel])
    inside = [user for user in users if user in members]
    return bool(await people.active(directory, delivery.service.rules, inside, 1))


async def remind(delivery: SessionDelivery, session: Session) -> None:
    """Reminds whoever can move the open gate on, once."""
    record, state, say = delivery.record, session.state, delivery.say
    if not record.live or record.reminded == record.live.ts:
        return
    turn, about = await whose_turn(delivery, session), clip(session.manifest.question, 300)
    who: Sequence[str] = [state.asker]
    if questions := state.open_questions:
        words = phrase("{people}, this question is still waiting for you:", people=PEOPLE)
        since, _ = await delivery.service.content.outbox(session, questions[-1].seq - 1)
        about = next(message.text for message in since if message.kind == "question")
    elif turn.obstacle:
        words, about = phrase("{people}, this review cannot go on:", people=PEOPLE), turn.obstacle
    elif turn.awaited:
        words, who = phrase("{people}, this is still waiting for you:", people=PEOPLE), turn.awaited
    else:
        words = phrase("{people}, nobody has taken this. Hand it to someone:", people=PEOPLE)
    summary = say(phrase("Still waiting: {title}", title=about))
    content = Content(summary, [quote(with_mentions(say(words), who), about)])
    await send(delivery, "reminder", content, shows=record.live.ts)
