"""Slack's text encoding: entities, mentions, and the words in a list of blocks."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_MENTION = re.compile(r"<(?:@|!subteam\^|!)([^<>|]+)(?:\|[^<>]*)?>")
_BARE_NAME = re.compile(r"(?<![\w@])@([\w.-]*\w)")
_TYPED = re.compile(
    r"(?P<code>```.*?```|`[^`\n]+`)"
    r"|(?P<url>https?://[^\s<>|]*[^\s<>|.,;:!?)])"
    r"|(?<![\w@<])(?P<name>[@#][\w.-]*\w)"
    r"|[&<>]",
    re.DOTALL,
)
BROADCASTS = frozenset({"channel", "here", "everyone"})


def length(text: str) -> int:
    """The length in UTF-16 units, the stricter of the two ways in which Slack may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def encode_typed(text: str, names: Mapping[str, str]) -> str:
    """What a client sends for typed text. `names` maps `@handle` and `#channel` to markup."""

    def encode(match: re.Match[str]) -> str:
        if match["url"]:
            return f"<{escape(match[0])}>"
        return names.get(match[0].lower(), match[0]) if match["name"] else escape(match[0])

    return _TYPED.sub(encode, text)


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Every object in a JSON value, in reading order."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child)


def mentioned(text: str, *, bare_names: bool = False) -> set[str]:
    """The ids and broadcast words in mrkdwn; with `bare_names`, `@handle` too, lower-cased."""
    found = set(_MENTION.findall(text))
    if bare_names:
        found |= {name.lower() for name in _BARE_NAME.findall(_MENTION.sub("", text))}
    return found


def mentioned_in_blocks(blocks: list[dict[str, Any]]) -> set[str]:
    found: set[str] = set()
    keys = {"user": "user_id", "usergroup": "usergroup_id", "broadcast": "range"}
    for node in nodes(blocks):
        if node.get("type") == "mrkdwn":
            found |= mentioned(node["text"], bare_names=not node.get("verbatim"))
        elif node.get("type") in keys:
            found.add(node[keys[node["type"]]])
    return found


def text_length(blocks: list[dict[str, Any]]) -> int:
    return sum(length(n["text"]) for n in nodes(blocks) if isinstance(n.get("text"), str))


def readable(tree: Any) -> str:
    """One line for each text, with entities decoded and formatting marks left in."""
    if isinstance(tree, list):
        return "\n".join(filter(None, map(readable, tree)))
    if not isinstance(tree, dict):
        return ""
    kind = tree.get("type")
    if kind in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"):
        return "".join(map(_inline, tree["elements"]))
    if kind == "table":
        return "\n".join(" | ".join(map(readable, row)) for row in tree["rows"])
    if isinstance(text := tree.get("text"), str):
        return text if kind == "raw_text" else unescape(text)
    hidden = ("confirm", "initial_option", "initial_options")
    return readable([value for key, value in tree.items() if key not in hidden])


def _inline(element: dict[str, Any]) -> str:
    if element["type"] == "user":
        return f"<@{element['user_id']}>"
    if element["type"] == "emoji":
        return f":{element['name']}:"
    keys = ("text", "url", "range", "channel_id", "usergroup_id", "fallback")
    return next((str(element[key]) for key in keys if key in element), "")
