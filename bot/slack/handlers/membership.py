"""Events that change who can read a channel."""

from bot.slack.reminders import look_again
from bot.slack.requests import SlackRequest
from bot.slack.router import Router

routes = Router()


@routes.on("event", "member_joined_channel", "member_left_channel", "channel_shared")
async def channel_changed(request: SlackRequest) -> None:
    request.context.audiences.channel_changed(request.channel)
    request.context.directory.forget(request.channel)
    request.acknowledge()
    await look_again(request.context, request.channel)


@routes.on("event", "user_change")
async def person_changed(request: SlackRequest) -> None:
    request.context.audiences.person_changed(request.payload["event"]["user"])
