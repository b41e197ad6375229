"""JSON validators whose messages are worded like Slack's and carry a JSON pointer."""

from collections.abc import Callable, Iterator
from typing import Any

from bot.sandbox.markup import length

Shape = Callable[[Any, str], Iterator[str]]


def fault(message: str, pointer: str) -> str:
    return f"{message} [json-pointer:{pointer}]"


def string(most: int = 100_000, least: int = 1) -> Shape:
    def check(value: Any, at: str) -> Iterator[str]:
        if not isinstance(value, str):
            yield fault("must provide a string", at)
        elif length(value) < least:
            yield fault(f"must be more than {least - 1} characters", at)
        elif length(value) > most:
            yield fault(f"must be less than {most + 1} characters", at)

    return check


def integer(least: int = 0, most: int = 2**53) -> Shape:
    def check(value: Any, at: str) -> Iterator[str]:
        if type(value) is not int or not least <= value <= most:
            yield fault(f"must be an integer from {least} to {most}", at)

    return check


def boolean(value: Any, at: str) -> Iterator[str]:
    if not isinstance(value, bool):
        yield fault("must provide a boolean", at)


def among(*allowed: str) -> Shape:
    def check(value: Any, at: str) -> Iterator[str]:
        if value not in allowed:
            yield fault(f"must be a valid enum value ({', '.join(allowed)})", at)

    return check


def nullable(shape: Shape) -> Shape:
    return lambda value, at: iter(()) if value is None else shape(value, at)


def array(item: Shape, most: int = 100_000, least: int = 1) -> Shape:
    def check(value: Any, at: str) -> Iterator[str]:
        if not isinstance(value, list):
            yield fault("must provide an array", at)
        elif len(value) < least:
            yield fault(f"must provide at least {least} items", at)
        elif len(value) > most:
            yield fault(f"no more than {most} items allowed", at)
        else:
            for index, child in enumerate(value):
                yield from item(child, f"{at}/{index}")

    return check


def record(required: dict[str, Shape], *rules: Shape, **optional: Shape) -> Shape:
    """An object with no other keys. `rules` run only if every field is valid."""

    def check_fields(value: dict[str, Any], at: str) -> Iterator[str]:
        for key in required:
            if key not in value:
                yield fault(f"missing required field: {key}", at)
        for key, child in value.items():
            if shape := required.get(key) or optional.get(key):
                yield from shape(child, f"{at}/{key}")
            else:
                yield fault(f"invalid additional property: {key}", at)

    def check(value: Any, at: str) -> Iterator[str]:
        if not isinstance(value, dict):
            yield fault("must provide an object", at)
        elif faults := list(check_fields(value, at)):
            yield from faults
        else:
            for rule in rules:
                yield from rule(value, at)

    return check


def typed(**shapes: Shape) -> Shape:
    """An object whose `type` picks the shape of the rest of it."""

    def check(value: Any, at: str) -> Iterator[str]:
        if not isinstance(value, dict):
            yield fault("must provide an object", at)
        elif not isinstance(kind := value.get("type"), str) or kind not in shapes:
            yield fault(f"unsupported type: {kind} (allowed: {', '.join(shapes)})", f"{at}/type")
        else:
            yield from shapes[kind]({k: v for k, v in value.items() if k != "type"}, at)

    return check
