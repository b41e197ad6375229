"""The interface to a language model: its protocol, requests, replies and errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

from bot.errors import OutsideError
from bot.phrases import Phrase

T = TypeVar("T", bound=BaseModel)
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str


def prefix_text(system: str, examples: tuple[Turn, ...]) -> str:
    """Joins a prefix into one text, whose hash names its cached state and replies."""
    return "\0".join([system, *(turn.text for turn in examples)])


@dataclass(frozen=True)
class ModelRequest(Generic[T]):
    """One question to the model, whose answer must validate as `reply`.

    A reply type may define a classmethod `from_text(text)`, which raises `ValueError` for text
    that it cannot use. It reads answers that are not JSON, and every answer to a `plain` request.
    """

    system: str
    turns: tuple[Turn, ...]
    reply: type[T]
    max_tokens: int
    temperature: float = 0
    owner: str = ""
    """Waiting calls are served one owner at a time, in rotation."""
    on_text: Callable[[str], None] | None = None
    """Gets all of the answer so far, without reasoning. A further attempt starts it afresh."""
    on_queue: Callable[[int], None] | None = None
    """Gets the place in the queue whenever that changes, and 0 when the call is served."""
    on_starting: Callable[[str], None] | None = None
    """Gets how far a model is that must first be fetched or loaded, and "" once it is ready."""
    plain: bool = False
    """Ask for bare text: no schema in the prompt and no JSON mode."""
    examples: tuple[Turn, ...] = ()
    """Turns that come before `turns`. With `system` they are the prefix that may be cached."""
    retry_if_cut_off: bool = True
    """Whether to ask for a shorter reply after one that reached `max_tokens`."""

    def __post_init__(self) -> None:
        if self.plain and not hasattr(self.reply, "from_text"):
            raise TypeError(f"A plain request needs {self.reply.__name__}.from_text")


@dataclass(frozen=True)
class Usage:
    """A token count is None where a server did not report it, and so is any sum that holds one."""

    calls: int = 0
    prompt_tokens: int | None = 0
    completion_tokens: int | None = 0
    seconds: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            _sum(self.prompt_tokens, other.prompt_tokens),
            _sum(self.completion_tokens, other.completion_tokens),
            self.seconds + other.seconds,
        )


def _sum(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else first + second


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    usage: Usage


class ModelError(OutsideError):
    """A call failed, timed out or gave no usable reply. `usage` is what it cost."""

    def __init__(self, message: Phrase | str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()


class ModelOff(ModelError):
    """Models are switched off."""


class ContextOverflow(ModelError):
    """The prompt does not fit. A shorter one may."""


class UnusableReply(ModelError):
    """The model answered, but what it said was cut off, blank or invalid every time."""


class Model(Protocol):
    @property
    def name(self) -> str:
        """The model in use, for people. It may become more exact after the first call."""

    @property
    def small(self) -> bool:
        """Whether it is slow and weak. Only the choice of the drafter may depend on this."""

    @property
    def context_tokens(self) -> int:
        """The most tokens that a prompt and its reply may have together."""

    async def ask(self, request: ModelRequest[T]) -> Reply[T]:
        """Returns the validated reply, or raises `ModelError`. Cancelling ends the call."""

    async def warm(self, system: str, examples: tuple[Turn, ...] = ()) -> None:
        """Has a server that caches prompts read this prefix ahead of the first question.

        A failure is only logged: the first question will report it.
        """

    async def check(self) -> Phrase | None:
        """Raises `ModelError` unless the model answers. Returns a notice of an ignored setting."""

    async def close(self) -> None:
        """Closes the model. Running, waiting and later calls raise `ModelError`."""
