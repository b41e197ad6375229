"""Whether a person's words give the model SQL to use, which makes them one of its writers."""

import re

_STATEMENT = re.compile(r"\bselect\b.*?\bfrom\b.*", re.I | re.S)
_CAPITALS = re.compile(r"\bSELECT\b.*\bFROM\b", re.S)
_CODE = re.compile(r"`+([^`]+)`")
_SYNTAX = re.compile(r"\w\(|[*=<>]|\b(?:group|order) by\b|\bjoin\b.*\bon\b", re.I | re.S)
_NAME = re.compile(r"\w_\w|[^\W\d]\w*\.[^\W\d]\w")


def holds_sql(text: str) -> bool:
    """True of a statement, or an expression set as code; not of "select orders from Italy"."""
    found = _STATEMENT.search(text)
    if found and (_CAPITALS.search(text) or _SYNTAX.search(found[0]) or _NAME.search(found[0])):
        return True
    return any(_SYNTAX.search(code) or _STATEMENT.search(code) for code in _CODE.findall(text))
