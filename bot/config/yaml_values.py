"""Turns YAML nodes into plain values, guided by the type that each is meant to have.

PyYAML's loaders read `no` as false, `010` as 8 and `1:30` as 90. Here a text field keeps what was
typed, and an unknown key is reported with its line.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, SecretStr
from yaml import MappingNode, Node, ScalarNode, SequenceNode

_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_CHANNEL_NAME = re.compile(r" #[\w-]+(, *#[\w-]+)*\n(?!\s*- )")
_KEY_SHOWN = 40
_MOST_NODES = 500_000


class NodeError(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.line = node.start_mark.line + 1


def key_form(key: object) -> str:
    """Normalise a key, so that `Timeout-Seconds` and `timeoutSeconds` equal `timeout_seconds`."""
    return re.sub(r"[\s_-]", "", str(key)).casefold()


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    by_form = {key_form(choice): choice for choice in choices}
    form = key_form(word)
    near = get_close_matches(form, by_form, n=1, cutoff=0.7) or [
        known for known in by_form if len(form) > 2 and form in known
    ]
    if near:
        return f"Did you mean `{by_form[near[0]]}`?"
    return f"Choose from: {', '.join(by_form.values())}."


def entries(node: MappingNode) -> Iterator[tuple[Node, Node, bool]]:
    """Yield each key, its value and whether `<<` merged it in. Merged entries come first."""
    for key, value in node.value:
        if key.tag == _MERGE:
            for source in reversed(value.value if isinstance(value, SequenceNode) else [value]):
                if not isinstance(source, MappingNode):
                    raise NodeError(key, "`<<` must be followed by an alias of a section.")
                yield from ((k, v, True) for k, v, _ in entries(source))
    yield from ((key, value, False) for key, value in node.value if key.tag != _MERGE)


class NodeReader:
    def __init__(self, model: type[BaseModel]) -> None:
        self._model = model
        self._nodes = 0

    def value(self, node: Node, wanted: Any) -> Any:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            raise NodeError(node, "aliases repeat too much of the file. Write the values out.")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
            raise NodeError(node, "a value that starts with `!` must be put in quotes.")
        options = _options(wanted)
        if node.tag == _NULL:
            after = _CHANNEL_NAME.match(node.end_mark.buffer or "", node.end_mark.pointer)
            if after and any(_is(option, tuple) for option in options):
                raise NodeError(
                    node, "`#` starts a comment, so this has no value. Name channels by id."
                )
            return None
        if isinstance(node, MappingNode):
            return self._mapping(node, options)
        lists = [option for option in options if _is(option, (Sequence, Set), but=str)]
        item = Any
        if lists and len(set(get_args(lists[0])) - {...}) == 1:
            item = get_args(lists[0])[0]
        if isinstance(node, SequenceNode):
            return [self.value(part, item) for part in node.value]
        if lists and len(lists) == len(options):
            return [self.value(node, item)]
        assert isinstance(node, ScalarNode)
        return _scalar(node, options)

    def _mapping(self, node: MappingNode, options: list[Any]) -> dict[Any, Any]:
        models = [option for option in options if _is(option, BaseModel)]
        model = models[0] if len(models) == 1 else None
        pairs = [get_args(option) for option in options if _is(option, Mapping)]
        key_type, wanted = pairs[0] if pairs and pairs[0] else (str, Any)
        fields = _fields(model) if model else {}
        names = {key_form(name): name for name in fields}
        found: dict[Any, Any] = {}
        lines: dict[Any, int] = {}
        for key_node, value_node, merged in entries(node):
            if not isinstance(key_node, ScalarNode):
                raise NodeError(key_node, "a key must be a word. Put text with braces in quotes.")
            key: Any = _scalar(key_node, _options(key_type))
            key = names.get(key_form(key), key)
            if key in lines:
                raise NodeError(key_node, f"`{key}` is already set on line {lines[key]}. Keep one.")
            if not merged:
                lines[key] = key_node.start_mark.line + 1
            field = fields.get(key)
            if model and field is None and model.model_config.get("extra") == "forbid":
                raise NodeError(key_node, self._unknown(str(key), fields))
            value = self.value(value_node, field.annotation if field else wanted)
            # A key whose lines are all commented out counts as absent.
            if value is None and field and not field.is_required():
                found.pop(key, None)
            else:
                found[key] = value
        return found

    def _unknown(self, key: str, fields: Iterable[str]) -> str:
        if joined := re.match(r"([\w ]+)[:=]", key):
            return f"put a colon and a space after `{joined[1].strip()}`."
        hint = suggestion(key, fields)
        places = [p for p in _paths(self._model) if key_form(p[-1]) == key_form(key)]
        if places and not hint.startswith("Did"):
            place = f"under `{'.'.join(places[0][:-1])}`" if places[0][:-1] else "at the top level"
            hint = f"It belongs {place}; check its indentation."
        return f"unknown key `{key[:_KEY_SHOWN]}`. {hint}"


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _paths(model: type[BaseModel], above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for name, field in _fields(model).items():
        yield (*above, name)
        if _is(field.annotation, BaseModel):
            yield from _paths(field.annotation, (*above, name))


def _options(wanted: Any) -> list[Any]:
    if get_origin(wanted) is Annotated:
        return _options(get_args(wanted)[0])
    if get_origin(wanted) in (Union, UnionType):
        return [o for part in get_args(wanted) if part is not NoneType for o in _options(part)]
    return [wanted]


def _is(option: Any, kinds: Any, but: Any = ()) -> bool:
    base = get_origin(option) or option
    return isinstance(base, type) and issubclass(base, kinds) and not issubclass(base, but)


def _scalar(node: ScalarNode, options: list[Any]) -> object:
    text: str = node.value
    word = text.strip()
    for option in options:
        choices = [m.value for m in option] if _is(option, Enum) else []
        for choice in get_args(option) if get_origin(option) is Literal else choices:
            if str(choice).casefold() == word.casefold():
                return choice
    if any(_is(option, (SecretStr, Path)) for option in options):
        return text if node.style in ("'", '"') and SecretStr not in options else word
    if str in options:
        return unicodedata.normalize("NFC", text if node.style else word.replace("\xa0", " "))
    if int in options and _THOUSANDS.fullmatch(word):
        raise NodeError(node, "write a whole number without units or separators.")
    if node.style:
        return text
    if word.lower() in ("true", "false") and not {int, float} & set(options):
        return word.lower() == "true"
    if _INTEGER.fullmatch(word):
        return int(word)
    return float(word) if _FLOAT.fullmatch(word) else word
