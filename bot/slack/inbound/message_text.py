"""Undoes what Slack and phone keyboards do to typed text."""

import re

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_CODE = re.compile(r"```(?:(?:sql|postgres(?:ql)?|mysql|sqlite|duckdb)\s)?(.*?)```", re.S | re.I)
_SQL_PIECES = re.compile(
    r"""(?P<kept>'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/)"""
    # Inside curly quotes, one that a letter follows is an apostrophe.
    r"|[‘’](?P<text>(?:[^‘’']|’(?=\w))*)[‘’']"
    r'|[“”](?P<name>[^“”"]*)[“”"]'
    r"|(?P<space>[\u00a0\u2007\u202f])|[\u200b\ufeff]",
    re.S,
)


def decode(text: str) -> str:
    """Undo entities and links. Slack links whatever looks like an address, such as `o.id`."""

    def words(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target[:1] in ("@", "#", "!"):
            sign = "#" if target[0] == "#" else "@"
            return sign + (label or target[1:]).removeprefix(sign)
        return label or target.removeprefix("mailto:")

    return unescape(_MARKUP.sub(words, text))


def unescape(text: str) -> str:
    """Undoes entities only. A command has no links, so a `<>` in it was typed."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def without_mention(text: str, user: str) -> tuple[str, bool]:
    """The text without mentions of `user`, and whether it had one."""
    bare, count = re.subn(rf"<@{re.escape(user)}(\|[^<>]*)?>[,:]? ?", "", text)
    return bare.strip(), count > 0


def straighten(sql: str) -> str:
    """Put back the quotes and spaces that a keyboard prettified. Quoted text stays as it is."""

    def straight(match: re.Match[str]) -> str:
        if match["text"] is not None:
            return f"'{match['text']}'"
        if match["name"] is not None:
            return f'"{match["name"]}"'
        return match["kept"] or (" " if match["space"] else "")

    return _SQL_PIECES.sub(straight, sql)


def split_sql(text: str) -> tuple[str, str | None]:
    """The words, and the SQL of any code blocks among them."""
    blocks = [block.strip() for block in _CODE.findall(text) if block.strip()]
    return _CODE.sub(" ", text).strip(), straighten("\n".join(blocks)) if blocks else None
