"""Stand-ins for a language model."""

import inspect
import json

import pytest

from bot.model.structured_output import InvalidReply, read_reply
from bot.model.types import Reply, UnusableReply, Usage


class ScriptedModel:
    """A `Model` that answers from a script, by kind of request, and records what it was asked.

    A request takes the first unused reply of its own kind, so only replies of one kind are ordered:
    - a dict answers a request whose reply type it has the required fields of;
    - a string answers a request for plain text, and is read as a server's text would be;
    - an exception, or an awaitable that gives a reply or hangs, answers any request.

    A request that is sampled again gets its earlier answer if the script has no other. Any other
    request without a reply fails the test.
    """

    name = "scripted"

    def __init__(self, *replies, context_tokens=8192, small=False):
        self.replies = list(replies)
        self.context_tokens = context_tokens
        self.small = small
        self.requests = []
        self.warmed = []
        self.closed = False
        self._answered = {}

    def queue(self, *replies):
        self.replies.extend(replies)

    @property
    def prompts(self):
        """Each request as one text."""
        return ["\n".join([r.system, *(turn.text for turn in r.turns)]) for r in self.requests]

    async def ask(self, request):
        self.requests.append(request)
        reply = self._take(request)
        if request.on_queue:
            request.on_queue(0)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, BaseException):
            raise reply
        self._answered[request.reply, request.turns] = reply
        usage = Usage(calls=1, prompt_tokens=100, completion_tokens=10)
        if request.on_text:
            request.on_text(reply if isinstance(reply, str) else json.dumps(reply))
        if not isinstance(reply, str):
            return Reply(request.reply.model_validate(reply), usage)
        try:
            value = read_reply(reply, request.reply, plain=request.plain)
        except InvalidReply as fault:
            raise UnusableReply(f"The model's reply was unusable: {fault}", usage) from fault
        return Reply(value, usage)

    def _take(self, request):
        for position, reply in enumerate(self.replies):
            if _answers(reply, request):
                return self.replies.pop(position)
        if request.temperature and (request.reply, request.turns) in self._answered:
            return self._answered[request.reply, request.turns]
        # Not an Exception, so no error gate can swallow it.
        pytest.fail(
            f"The script has no reply for this {request.reply.__name__} request.\n"
            f"Request: {request.turns[-1].text[-300:]}\nUnused replies: {self.replies}"
        )

    async def warm(self, system, examples=()):
        self.warmed.append(system)

    async def check(self):
        pass

    async def close(self):
        self.closed = True


def _answers(reply, request):
    if isinstance(reply, dict):
        fields = request.reply.model_fields
        return all(name in reply for name, field in fields.items() if field.is_required())
    return request.plain or not isinstance(reply, str)
