"""Tells a model what shape to answer in, and finds that shape in what it says."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from bot.model.types import T

_THINK_OPENS = re.compile(r"\s*<think(?:ing)?>")
_THINK_CLOSES = re.compile(r"</think(?:ing)?>")
_FENCE = re.compile(r"```(?:[\w+-]*[ \t]*\r?\n|(?:json|sql)\b)?(.*?)(?:```|\Z)", re.S | re.I)
_OBJECT_OPENS = re.compile(r'\{\s*(?:"|\Z)')
_DECODER = json.JSONDecoder(strict=False)  # models put raw line breaks inside strings
_FAULTS_SHOWN = 3


class InvalidReply(ValueError):
    """A reply does not fit its type. The message tells the model what to correct."""


def schema_of(reply: type[BaseModel], *, strict: bool = False) -> dict[str, Any]:
    """The JSON schema without titles. A strict one requires every field and allows no others."""
    return _trimmed(_schema(reply.model_json_schema), strict)


@cache
def _schema(make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    return make()


def _trimmed(schema: dict[str, Any], strict: bool) -> dict[str, Any]:
    if strict and "$ref" in schema:
        return {"$ref": schema["$ref"]}
    kept = {key: value for key, value in schema.items() if key not in ("title", "default")}
    for key, value in kept.items():
        if key in ("properties", "$defs"):
            kept[key] = {name: _trimmed(part, strict) for name, part in value.items()}
        elif key in ("anyOf", "oneOf", "allOf", "prefixItems"):
            kept[key] = [_trimmed(part, strict) for part in value]
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            kept[key] = _trimmed(value, strict)
    if strict and "properties" in kept:
        kept |= {"required": list(kept["properties"]), "additionalProperties": False}
    return kept


def shape_instruction(reply: type[BaseModel]) -> str:
    schema = json.dumps(schema_of(reply), separators=(",", ":"), ensure_ascii=False)
    return f"Reply with one JSON object that fits this schema: {schema}"


def without_reasoning(text: str) -> str:
    """Drop a leading think block, whose opening tag some chat templates keep to themselves."""
    opened = _THINK_OPENS.match(text)
    for tag in _THINK_CLOSES.finditer(text):
        if opened or not _is_quoted(text, tag):
            return text[tag.end() :].strip()
    return "" if opened else text.strip()


def visible(text: str) -> str:
    """Returns a reply, which may be unfinished, without its reasoning."""
    return "" if "<thinking".startswith(text.strip()) else without_reasoning(text)


def field_so_far(text: str, name: str) -> str:
    """Returns a text field of a JSON reply that may be unfinished. Other text stays as it is."""
    start = _OBJECT_OPENS.search(text)
    if start is None:
        return "" if text.lstrip().startswith("`") else text
    try:
        # The parser refuses the raw line breaks that models put inside strings.
        found = from_json(
            re.sub(r"\s", " ", text[start.start() :]), allow_partial="trailing-strings"
        )
    except ValueError:
        return ""
    return value if isinstance(value := found.get(name), str) else ""


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    before = text[: tag.start()].rpartition("\n")[2]
    after = text[tag.end() :].partition("\n")[0]
    return any(before.count(quote) % 2 and after.count(quote) % 2 for quote in "'\"")


def unfenced(text: str) -> str:
    """The content of the first code fence, closed or not; the whole text if there is none."""
    fence = _FENCE.search(text)
    if fence is None:
        return text.strip()
    return fence[1].strip() or text[: fence.start()].strip()


def read_reply(text: str, reply: type[T], *, plain: bool = False) -> T:
    """Parses a reply into its type. Raises `InvalidReply`."""
    answer = visible(text)
    if not answer.strip():
        raise InvalidReply("the reply was empty")
    if plain:
        return _from_text(answer, reply)
    try:
        return _from_json(answer, reply)
    except InvalidReply:
        if hasattr(reply, "from_text") and not unfenced(answer).startswith("{"):
            return _from_text(answer, reply)
        raise


def _from_text(text: str, reply: type[T]) -> T:
    try:
        return cast(T, cast(Any, reply).from_text(text))
    except ValidationError as error:
        raise InvalidReply(_faults(error)) from error
    except ValueError as error:
        raise InvalidReply(str(error)) from error


def _from_json(text: str, reply: type[T]) -> T:
    """Returns the last object that fits, since a model that corrects itself ends on its answer."""
    fields = schema_of(reply).get("properties", {}).keys()
    faults = []
    for found in reversed(list(_objects(text))):
        # Where every field has a default, any stray object would validate as "nothing to say".
        if fields and not fields & found.keys() and (found or unfenced(text) != "{}"):
            continue
        try:
            return reply.model_validate(found)
        except ValidationError as error:
            faults.append(_faults(error))
    raise InvalidReply(faults[0] if faults else f"no JSON object with {', '.join(fields)}")


def _objects(text: str) -> Iterator[dict[str, Any]]:
    position = 0
    while (start := text.find("{", position)) >= 0:
        try:
            found, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # An object nested in a broken one is a fragment, not an answer.
            position = max(error.pos, start + 1)
        except (RecursionError, ValueError):
            return
        else:
            yield found


def _faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'reply'}: {fault['msg']}"
        for fault in error.errors()[:_FAULTS_SHOWN]
    )
