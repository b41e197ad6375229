"""Maps Slack requests to handlers. Each handler module fills a `Router` of its own."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from bot.phrases import Phrase
from bot.review.session import Session
from bot.slack.command_words import command_named
from bot.slack.delivery.context import ResultButton
from bot.slack.requests import SlackRequest

Handler = Callable[[SlackRequest], Awaitable[None]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class RegisteredHandler:
    handler: Handler
    durable: bool = False
    """Whether a slow request is saved, and handled again after a crash. That must be safe."""
    wants: Callable[[SlackRequest], bool] | None = None
    """A quick filter without side effects. Requests that fail it are only acknowledged."""


@dataclass(frozen=True)
class Command:
    route: RegisteredHandler
    usage: str
    summary: Phrase
    takes: Callable[[str], bool]
    """Whether the words after its name are its arguments. If not, it may be a question."""


def nothing(words: str) -> bool:
    return not words


def anything(words: str) -> bool:
    return True


@dataclass
class Router:
    handlers: dict[tuple[str, str], RegisteredHandler] = field(default_factory=dict)
    commands: dict[str, Command] = field(default_factory=dict)
    result_buttons: list[ResultButton] = field(default_factory=list)

    def on(
        self,
        kind: str,
        *names: str,
        durable: bool = False,
        wants: Callable[[SlackRequest], bool] | None = None,
    ) -> Callable[[H], H]:
        """Handle a `click` by action id (up to any colon) or menu entry, a `submission` by
        callback id, or an `event` by type."""

        def register(handler: H) -> H:
            self.handlers |= {
                (kind, name): RegisteredHandler(handler, durable, wants) for name in names
            }
            return handler

        return register

    def command(
        self,
        usage: str,
        summary: Phrase,
        takes: Callable[[str], bool] = nothing,
        *,
        durable: bool = False,
    ) -> Callable[[H], H]:
        """Handle `/thoth <first word of usage>`. It is listed in the help."""

        def register(handler: H) -> H:
            command = Command(RegisteredHandler(handler, durable), usage, summary, takes)
            self.commands[usage.split()[0]] = command
            return handler

        return register

    def result_button(
        self, action: str, label: Phrase, when: Callable[[Session], object] = lambda session: True
    ) -> None:
        """Adds a button to results. A click's `ref.at` is the result's place in the ledger."""
        self.result_buttons.append(ResultButton(action, label, when))

    def include(self, other: "Router") -> None:
        self.handlers |= other.handlers
        self.commands |= other.commands
        self.result_buttons += other.result_buttons

    def command_for(self, text: str) -> tuple[Command, str] | None:
        name, words = [*text.split(maxsplit=1), "", ""][:2]
        command = self.commands.get(command_named(name))
        return (command, words.strip()) if command and command.takes(words.strip()) else None

    def find(self, request: SlackRequest) -> RegisteredHandler | None:
        """Finds a request's handler. A subcommand's name is removed from `request.text`."""
        if request.kind == "command" and (found := self.command_for(request.text)):
            command, request.text = found
            return command.route
        route = self.handlers.get((request.kind, request.name.partition(":")[0]))
        return None if route and route.wants and not route.wants(request) else route
