"""A scripted OpenAI-compatible server on loopback, for tests in and out of process.

with ModelServer({"sql": "SELECT 1"}, "plain text", Fail(500)) as server:
    subprocess.run([...], env={**os.environ, **server.environ})
    assert "revenue" in server.prompts[0]
"""

import json
import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.drafting.standard.instructions import SECOND_FRAMING


@dataclass
class Say:
    """A reply in detail. A dict or a string in the script is short for `Say(it)`."""

    text: object = ""
    finish: str | None = "stop"
    extra: dict = field(default_factory=dict)
    """Further fields of the message, such as `reasoning_content`."""
    usage: tuple[int, int] | None = (100, 10)
    then: str = "end"
    """After the text of a stream: `end`, `drop` the connection, or `hang` until the client goes."""
    pause: float = 0
    """Seconds after each piece of a stream."""


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: bytes
    content_type: str = "application/json"
    status: int = 200
    headers: dict = field(default_factory=dict)


KEY = "sk-s3cret"
HANG = Say(then="hang")


def is_second_draft(body):
    return any(SECOND_FRAMING in message["content"] for message in body["messages"])


class ModelServer:
    """Hands out its script in order; an entry may be a function of the request's body.

    `rule(body)` is asked first and may answer instead. Only it can answer for a second draft.
    Leaving the block fails the test if any other request found no reply.
    """

    def __init__(self, *replies, rule=None, models=("scripted",), tls=None):
        self.replies = deque(replies)
        self.rule, self.models = rule, models
        self.requests, self.headers, self.paths = [], [], []
        self.streamed = []
        """When each whole stream began and ended."""
        self.unscripted = 0
        self.hanging, self.hung_up, self.closing = (threading.Event() for _ in range(3))
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}/v1"

    @property
    def environ(self):
        return {"THT_MODEL_URL": self.url, "THT_MODEL": "scripted"}

    @property
    def prompts(self):
        """Each request as one text."""
        return ["\n".join(m["content"] for m in body["messages"]) for body in self.requests]

    def queue(self, *replies):
        self.replies.extend(replies)

    def reply_to(self, body):
        reply = self.rule(body) if self.rule else None
        if reply is None and is_second_draft(body):
            return Fail(401, "the test has no second draft")
        if reply is None and not self.replies:
            self.unscripted += 1
            return Fail(418, "the test queued no reply for this request")
        reply = self.replies.popleft() if reply is None else reply
        reply = reply(body) if callable(reply) else reply
        return reply if isinstance(reply, Say | Fail | Raw) else Say(reply)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, failed, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
        assert failed or not self.unscripted, f"{self.unscripted} model calls found no reply"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if not self.path.startswith("/v1/models"):
            self._send(404, b"404 page not found", {"Content-Type": "text/plain"})
            return
        self._send(200, {"data": [{"id": name} for name in self.server.script.models]})

    def do_POST(self):
        script = self.server.script
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:
            return  # the client was killed
        body = json.loads(sent)
        script.headers.append(self.headers)
        script.paths.append(self.path)
        if not self.path.startswith("/v1/chat/completions"):
            self._send(404, b"404 page not found", {"Content-Type": "text/plain"})
            return
        script.requests.append(body)
        reply = script.reply_to(body)
        with suppress(ConnectionError):
            if isinstance(reply, Fail):
                self._send(reply.status, {"error": {"message": reply.message}}, reply.headers)
            elif isinstance(reply, Raw):
                headers = {"Content-Type": reply.content_type, **reply.headers}
                self._send(reply.status, reply.body, headers)
            else:
                (self._stream if body.get("stream") else self._whole)(reply, body)

    def _send(self, status, content, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def _whole(self, reply, body):
        if reply.then != "end":
            self._break_off(reply)
            return
        message = {**_message(_text(reply), body), **reply.extra}
        choice = {"message": message, "finish_reason": reply.finish}
        self._send(200, {"choices": [choice], "usage": _usage(reply)})

    def _stream(self, reply, body):
        script, began = self.server.script, time.time()
        self._send(200, b": waiting\n\n", {"Content-Type": "text/event-stream"})
        self._event({"choices": [{"delta": {"role": "assistant", **reply.extra}}]})
        text = _text(reply)
        for start in range(0, len(text), 8):
            self._event({"choices": [{"delta": _message(text[start : start + 8], body)}]})
            script.closing.wait(reply.pause)
        if reply.then != "end":
            self._break_off(reply)
            return
        script.streamed.append((began, time.time()))
        self._event({"choices": [{"delta": {}, "finish_reason": reply.finish}]})
        if body.get("stream_options"):
            self._event({"choices": [], "usage": _usage(reply)})
        self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, data):
        self.wfile.write(f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode())

    def _break_off(self, reply):
        script = self.server.script
        if reply.then == "hang":
            script.hanging.set()
            while not script.closing.is_set():
                if select.select([self.connection], [], [], 0.02)[0]:
                    script.hung_up.set()
                    return
        self.connection.shutdown(socket.SHUT_WR)


def _text(reply):
    return reply.text if isinstance(reply.text, str) else json.dumps(reply.text)


def _message(text, body):
    if "tools" not in body:
        return {"content": text}
    return {"content": None, "tool_calls": [{"index": 0, "function": {"arguments": text}}]}


def _usage(reply):
    return reply.usage and {"prompt_tokens": reply.usage[0], "completion_tokens": reply.usage[1]}
