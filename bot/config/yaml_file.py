"""Reads a YAML file into a pydantic model, or says where it is wrong.

Messages never quote a line or a value, since either may hold a password.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.config.yaml_values import NodeError, NodeReader, entries, key_form, suggestion
from bot.errors import ConfigError, InputError
from bot.files.text import read_text

M = TypeVar("M", bound=BaseModel)
Loc = tuple[str | int, ...]
Data = dict[str, Any]

_FAULTS_SHOWN = 5
_LIMIT = 5_000_000
_NUMBER = "expected a number, such as 30, without units or separators"
_SECTION = "expected indented `key: value` lines"
_MESSAGES = {
    "missing": "this is required",
    "model_type": _SECTION,
    "dict_type": _SECTION,
    "tuple_type": "expected a list, such as `[a, b]`",
    "string_type": "expected text; put it in quotes if it holds `: ` or starts with a bracket",
    "string_pattern_mismatch": "this is not of the expected form",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "int_parsing": _NUMBER,
    "int_type": _NUMBER,
    "int_from_float": "expected a whole number",
    "float_parsing": _NUMBER,
    "float_type": _NUMBER,
    "path_type": "expected a path",
    "too_short": "this must not be empty",
}


def read_model(
    path: Path,
    model: type[M],
    *,
    prepare: Callable[[Data], Data] | None = None,
    newest: int | None = None,
) -> M:
    """Read and validate a file, or raise a `ConfigError` that names the line and the cause.

    `prepare` may change the values before validation. `newest` is the highest format version.
    """
    return parse_model(read_yaml_text(path), path, model, prepare=prepare, newest=newest)


def read_yaml_text(path: Path) -> str:
    try:
        return read_text(path, limit=_LIMIT)
    except InputError as error:
        raise ConfigError(error.message) from None


def parse_model(
    text: str,
    path: Path,
    model: type[M],
    *,
    prepare: Callable[[Data], Data] | None = None,
    newest: int | None = None,
) -> M:
    root = compose(text, path)
    if newest:
        refuse_newer(root, path, newest)
    try:
        data = NodeReader(model).value(root, model) if root else {}
    except NodeError as fault:
        raise ConfigError(f"{path}, line {fault.line}: {fault}") from None
    except RecursionError:
        raise ConfigError(f"{path}: an alias refers to the section that holds it.") from None
    try:
        return model.model_validate(prepare(data) if prepare else data)
    except ValidationError as error:
        faults = error.errors()
        # A list whose only item is wrong is also reported as too short.
        faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
        lines = [_located(path, root, f["loc"], explain(f)) for f in faults[:_FAULTS_SHOWN]]
        raise ConfigError("\n".join(lines)) from None


def refuse_newer(root: yaml.MappingNode | None, path: Path, newest: int) -> None:
    """Refuse a newer format version, before its new keys can be reported as unknown."""
    for key, value in root.value if root else ():
        version = str(value.value) if key_form(key.value) == "formatversion" else ""
        if re.fullmatch(r"[0-9]{1,9}", version) and int(version) > newest:
            message = f"this Thoth reads version {newest}, not {version}. Upgrade Thoth."
            raise error_at(path, ("format_version",), message)


def error_at(path: Path, loc: Loc, message: str) -> ConfigError:
    """An error that names the line of `loc`, or of the nearest section above it."""
    try:
        root = compose(read_yaml_text(path), path)
    except ConfigError:
        root = None
    return ConfigError(_located(path, root, loc, message))


def compose(text: str, path: Path) -> yaml.MappingNode | None:
    """Parse the file's single document into nodes. None if it holds only comments."""
    try:
        found = list(yaml.compose_all(_with_plain_spaces(text), yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise ConfigError(f"{path}, line {line}: remove the invisible control character.") from None
    except RecursionError:
        raise ConfigError(f"{path} is nested too deeply.") from None
    documents = [node for node in found if node.value != ""]
    if len(documents) > 1:
        line = documents[1].start_mark.line + 1
        raise ConfigError(f"{path}, line {line}: a second document starts here. Remove its `---`.")
    root = documents[0] if documents else None
    if root is None or isinstance(root, yaml.MappingNode):
        return root
    raise ConfigError(f"{path}, line {root.start_mark.line + 1}: expected `key: value` lines.")


def end_of_last_token(text: str, limit: int) -> int:
    """The position at which the last token before `limit` ends.

    A node's end mark cannot be used: a block's lies after its comments, and an alias has none.
    """
    marks = ((t.start_mark.index, t.end_mark.index) for t in yaml.scan(_with_plain_spaces(text)))
    end = max((end for start, end in marks if start < min(end, limit)), default=0)
    return len(text[:end].rstrip())


def _with_plain_spaces(text: str) -> str:
    """Replace the tabs and no-break spaces around keys and comments with spaces.

    Every character keeps its position, which the editing of settings relies on.
    """
    # A tab's width is unknown, so tabs may indent only a file that has no space indentation.
    indent = r"^[ \xa0]+" if re.search(r"^[ \xa0]+[^\s#]", text, re.M) else r"^[ \t\xa0]+"
    around = indent + r"|[ \t\xa0]+$|(?<=[:,-])[ \t\xa0]+(?!.*['\"]\s*$)|[ \t\xa0]+(?=[#'\"\[])"
    return re.sub(around, lambda match: " " * len(match[0]), text, flags=re.M)


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> ConfigError:
    problem, context = error.problem or "", error.context or ""
    opened = any(word in context for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if opened and error.context_mark else error.problem_mark
    number = mark.line if mark else 0
    line = "".join(text.split("\n")[number : number + 1])
    if "\\t" in problem:
        hint = "Use spaces, not tabs."
    elif line.startswith("```"):
        hint = "Remove the lines with ``` around the text."
    elif "escape" in problem:
        hint = "Put text with backslashes in single quotes."
    elif "flow" in context and "${" in line:
        hint = "Inside brackets, put `${NAME}` in quotes."
    elif "quoted" in context or "flow" in context:
        hint = "Close the quote or bracket that opens here, and check the commas."
    elif "simple key" in context:
        hint = "Put a colon and a space after the key."
    elif "alias" in problem or "alias" in context or "cannot start" in problem:
        hint = "Put a value that starts with a symbol, such as `*` or `@`, in quotes."
    else:
        hint = "Check the indentation here and just above, and quote text that holds `: `."
    return ConfigError(f"{path}, line {number + 1}: this is not valid YAML. {hint}")


def explain(fault: ErrorDetails) -> str:
    """Reword a pydantic error for the person who wrote the value."""
    if fault["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", fault.get("ctx", {}).get("expected", ""))
        if choices:
            return f"this is not a known value. {suggestion(str(fault['input']), choices)}"
    if fault["input"] is None and fault["type"].endswith("_type"):
        return "this needs a value; put one that starts with `#` in quotes"
    own = fault["msg"].removeprefix("Value error, ").replace("Input should", "this should")
    return _MESSAGES.get(fault["type"], own)


def _located(path: Path, root: yaml.Node | None, loc: Loc, message: str) -> str:
    node, line = root, None
    for part in loc:
        if isinstance(node, yaml.MappingNode):
            keys = [(k, v) for k, v, _ in entries(node) if key_form(k.value) == key_form(part)]
            if not keys:
                break
            key, node = next((pair for pair in keys if pair[0].value == part), keys[-1])
            line = key.start_mark.line + 1
        elif isinstance(node, yaml.SequenceNode) and part in range(len(node.value)):
            node = node.value[int(part)]
            line = node.start_mark.line + 1
    where = f"{path}, line {line}" if line else str(path)
    name = ".".join(part for part in loc if isinstance(part, str) and part != "[key]")
    stop = "" if message.endswith((".", "?")) else "."
    return f"{where}: {f'`{name}`: ' if name else ''}{message}{stop}"
