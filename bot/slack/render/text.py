"""Measuring, cutting and escaping text as Slack needs it."""

import re

_UNSENDABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_PERSON = re.compile(r"[UW][A-Z0-9]{2,}")
_GROUP = re.compile(r"S[A-Z0-9]{2,}")


def length(text: str) -> int:
    """Counts UTF-16 units, the larger of the two ways in which Slack may measure text."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def head(text: str, most: int) -> str:
    """The longest beginning of at most `most` units."""
    return text[:most].encode("utf-16-le", "replace")[: 2 * most].decode("utf-16-le", "ignore")


def clip(text: str, most: float) -> str:
    """Makes text safe to send: never blank or too long, with an ellipsis if it was cut."""
    most = max(int(most), 2)
    text = _UNSENDABLE.sub("\ufffd", text[: most + 1].replace("\r", " "))
    if length(text) > most:
        return head(text, most - 1) + "…"
    return text if text.strip() else "–"


def line(text: str, most: float) -> str:
    """Puts text on one line. A no-break space, as between an amount and its sign, is kept."""
    return clip(re.sub(r"[^\S\xa0]+", " ", text).strip(), most)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def is_person(id: str) -> bool:
    """Tells a Slack user's id from a group's or a terminal actor's."""
    return bool(_PERSON.fullmatch(id))


def is_group(id: str) -> bool:
    return bool(_GROUP.fullmatch(id))
