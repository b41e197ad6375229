"""Slack's reports that the readers of a channel have changed."""

from bot.slack.requests import Request
from bot.slack.router import Routes

routes = Routes()


@routes.on("event", "member_joined_channel", "member_left_channel", "channel_shared")
async def channel_changed(request: Request) -> None:
    request.desk.audiences.channel_changed(request.channel)
    request.desk.people.forget(request.channel)


@routes.on("event", "user_change")
async def person_changed(request: Request) -> None:
    request.desk.audiences.person_changed(request.payload["event"]["user"])
