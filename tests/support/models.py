"""Stand-ins for a language model."""

import inspect
import json
from collections import deque

import pytest

from bot.model.structured_output import InvalidReply, read_reply
from bot.model.types import Reply, UnusableReply, Usage


class ScriptedModel:
    """A `Model` that hands out queued replies and records what it was asked.

    A reply is a dict (the reply type's fields), a string (read as a server's text would be), an
    exception to raise, or an awaitable that gives one of these or hangs.
    """

    name = "scripted"
    small = False

    def __init__(self, *replies, context_tokens=8192):
        self.replies = deque(replies)
        self.context_tokens = context_tokens
        self.requests = []
        self.warmed = []
        self.closed = False

    def queue(self, *replies):
        self.replies.extend(replies)

    @property
    def prompts(self):
        """Each request as one text."""
        return ["\n".join([r.system, *(turn.text for turn in r.turns)]) for r in self.requests]

    async def ask(self, request):
        self.requests.append(request)
        if not self.replies:
            # Not an Exception, so no error gate can swallow it.
            pytest.fail(f"No reply is queued for this {request.reply.__name__} request")
        reply = self.replies.popleft()
        if request.on_queue:
            request.on_queue(0)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, BaseException):
            raise reply
        usage = Usage(calls=1, prompt_tokens=100, completion_tokens=10)
        if request.on_text:
            request.on_text(reply if isinstance(reply, str) else json.dumps(reply))
        if not isinstance(reply, str):
            return Reply(request.reply.model_validate(reply), usage)
        try:
            value = read_reply(reply, request.reply, plain=request.plain, stop=request.stop)
        except InvalidReply as fault:
            raise UnusableReply(f"The model's reply was unusable: {fault}", usage) from fault
        return Reply(value, usage)

    async def warm(self, system, examples=()):
        self.warmed.append(system)

    async def check(self):
        pass

    async def close(self):
        self.closed = True
