"""Turns the user and group ids of a workspace's rules into people, and into their names."""

from collections.abc import Collection, Iterable, Sequence

from bot.phrases import Phrase, phrase
from bot.slack.api import SlackFault
from bot.slack.directory import Directory
from bot.slack.render.text import is_group, is_person, line
from bot.workflow.permissions import Rules

MOST_TRIED = 24
"""Accounts to look up for one purpose, since a group may hold hundreds."""
_MOST_NAMED = 3


async def expand(directory: Directory, ids: Sequence[str]) -> list[str]:
    """Lists the users, then the groups' members. Raises `SlackFault` if trying again may help."""
    found = [id for id in ids if is_person(id)]
    for group in filter(is_group, ids):
        try:
            found += sorted(await directory.group_members(group))
        except SlackFault as fault:
            if fault.transient and fault.code != "missing_scope":
                raise
    return list(dict.fromkeys(found))


async def active(directory: Directory, rules: Rules, users: Iterable[str], most: int) -> list[str]:
    """Picks the first users who may use the workspace. Raises `SlackFault` if unsure."""
    found: list[str] = []
    for user in [*users][:MOST_TRIED]:
        if len(found) < most and await directory.admitted(user, rules):
            found.append(user)
    return found


async def names(
    directory: Directory, rules: Rules, ids: Sequence[str], without: Collection[str] = ()
) -> Phrase | str:
    """Words a choice of people: “Ada or Bea”. Empty if there is nobody, or Slack does not tell."""
    try:
        users = [user for user in await expand(directory, ids) if user not in without]
        found = await active(directory, rules, users, _MOST_NAMED + 1)
    except SlackFault:
        return ""
    said = [line(await directory.name(user), 60) for user in found[:_MOST_NAMED]]
    if len(found) > _MOST_NAMED:
        return phrase("{most} or a colleague of theirs", most=", ".join(said))
    if len(said) > 1:
        return phrase("{most} or {last}", most=", ".join(said[:-1]), last=said[-1])
    return "".join(said)
