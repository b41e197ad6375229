"""Stand-ins for a language model."""

import inspect
import json
import re

import pytest

from bot.drafting.standard.instructions import SECOND_FRAMING
from bot.drafting.standard.reply import DraftReply
from bot.model.structured_output import InvalidReply, read_reply
from bot.model.types import ModelError, Reply, UnusableReply, Usage


class ScriptedModel:
    """A `Model` that answers from a script, by kind of request, and records what it was asked.

    A request takes the first unused reply of its own kind, so only replies of one kind are ordered:
    - a dict answers a request whose reply type it has the required fields of;
    - a string answers a request for plain text or a draft, and is read as a server's text would be;
    - an exception, or an awaitable that gives a reply or hangs, answers any request.

    A request that is sampled again gets its earlier answer if the script has no other. Any other
    request without a reply fails the test.

    A dict with `answerable` is short for a reply in F1. It states code's guesses and its own
    `ambiguities` as assumptions, and leaves the query to F4. If there are none, it takes the SQL
    that follows it in the script, and for a follow-up the `question` between them.

    The second draft has a script of its own, `seconds`. Without one, that call fails.
    """

    name = "scripted"

    def __init__(self, *replies, context_tokens=8192, small=False):
        self.replies = list(replies)
        self.context_tokens = context_tokens
        self.small = small
        self.requests = []
        self.seconds, self.second_requests = [], []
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
        if is_second_draft(request):
            self.second_requests.append(request)
            reply = self.seconds.pop(0) if self.seconds else ModelError("No second draft.")
        else:
            self.requests.append(request)
            reply = self._take(request)
        if request.on_queue:
            request.on_queue(0)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, dict) and "answerable" in reply:
            reply = _in_full(reply, request)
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
                return self._with_draft(self.replies.pop(position), position, request)
        if request.temperature and (request.reply, request.turns) in self._answered:
            return self._answered[request.reply, request.turns]
        # Not an Exception, so no error gate can swallow it.
        pytest.fail(
            f"The script has no reply for this {request.reply.__name__} request.\n"
            f"Request: {request.turns[-1].text[-300:]}\nUnused replies: {self.replies}"
        )

    def _with_draft(self, reply, position, request):
        if not (isinstance(reply, dict) and reply.get("answerable")):
            return reply
        reply, following = _in_full(reply, request), self.replies[position : position + 2]
        restates = following and isinstance(following[0], dict) and "question" in following[0]
        sql = following[1:] if restates else following[:1]
        unwanted = restates and "\nFollow-up: " not in request.turns[0].text
        if reply["assumptions"] or unwanted or not (sql and isinstance(sql[0], str)):
            return reply
        del self.replies[position : position + 1 + bool(restates)]
        return {"sql": sql[0], "restated": following[0]["question"] if restates else ""}

    async def warm(self, system, examples=()):
        self.warmed.append(system)

    async def check(self):
        pass

    async def close(self):
        self.closed = True


def is_second_draft(request):
    return SECOND_FRAMING in request.turns[0].text


def _answers(reply, request):
    drafting = issubclass(request.reply, DraftReply)
    if isinstance(reply, dict):
        fields = request.reply.model_fields
        if drafting:
            return bool(reply.keys() & {"answerable", *fields})
        return all(name in reply for name, field in fields.items() if field.is_required())
    return request.plain or drafting or not isinstance(reply, str)


def _in_full(short, request):
    if not short["answerable"]:
        return {
            "cannot_answer": f"Nothing in this data covers “{short.get('missing', 'that')}”.",
            "nearest_question": short.get("nearest_question", ""),
        }
    return {"assumptions": [*_guessed(request.turns[0].text), *short.get("ambiguities", ())]}


def _guessed(prompt):
    """Code's guesses in a prompt, as assumptions."""
    for term, listed in re.findall(r'^- (?:"(.*)"|.*) may be open\. Either: (.*)', prompt, re.M):
        readings = [
            {
                "label": label,
                "columns": re.findall(r"\w+\.\w+", said)[:1],
                "rule": "".join(re.findall(r"^Keep only rows where (.*)\.$", said)),
            }
            for label, said in (one[1:].split("] ", 1) for one in listed.split(" Or: "))
        ]
        kind = "date" if "for dates and periods" in listed else "meaning" if term else "rows"
        asked = re.findall(r"^(?:Question|Follow-up): (.*)", prompt, re.M)[0]
        longest = max(re.findall(r"\w+", asked), key=len)
        yield {"term": term or longest, "kind": kind, "readings": readings}
