"""Finds the statement in a reply that wraps it in a code fence or in prose."""

import re

_START = r"(?:SELECT\b|WITH\s+(?:RECURSIVE\s+)?\S+\s*(?:\([^()]*\)\s*)?AS\b)"
_STATEMENTS = (
    "INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|ALTER|TRUNCATE|EXPLAIN|SET|COPY|ATTACH|PRAGMA|CALL"
    "|GRANT|DECLARE|BEGIN|VACUUM|SELECT"
)
_CLAUSES = (
    "FROM|WHERE|GROUP|HAVING|ORDER|LIMIT|OFFSET|UNION|EXCEPT|INTERSECT|JOIN|LEFT|RIGHT|INNER|FULL"
    "|CROSS|ON|AND|OR|NOT|CASE|WHEN|THEN|ELSE|END|QUALIFY|WINDOW"
)
_TEXT_OR_SEMICOLON = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|(;)""", re.S)


def extract(reply: str) -> str:
    """The statement in `reply`. Text around it is removed only if that is surely no SQL."""
    text = reply.strip().removeprefix("\ufeff")
    if not re.match(_START, text, re.I):
        text = text.rpartition("</think>")[2].strip()
    fences = re.findall(r"```(?:[a-z]*sql[a-z]*\b|\w*(?=\r?\n))?(.*?)(?:```|\Z)", text, re.S | re.I)
    blocks = {
        block.strip() for block in fences if re.search(rf"\b(?:{_STATEMENTS})\b", block, re.I)
    }
    if len(blocks) > 1:
        return ";\n".join(sorted(blocks))
    if blocks:
        text = blocks.pop()
    elif quoted := re.fullmatch(rf"[^`]*?`({_START}[^`]*)`[^`]*", text, re.I):
        text = quoted[1]
    return _without_text_after(_without_text_before(text.removesuffix("```"))).strip()


def _without_text_before(text: str) -> str:
    start = re.search(rf"(?:^|:)[ \t*]*({_START})", text, re.I | re.M)
    before = text[: start.start(1)] if start else ""
    is_sql = re.search(rf"^\s*(?:(?:{_STATEMENTS}|FROM)\b|\(|--|/\*)", before, re.I | re.M)
    return text if is_sql or before.rstrip().endswith("(") else text[len(before) :]


def _without_text_after(text: str) -> str:
    ends = [found.end() for found in _TEXT_OR_SEMICOLON.finditer(text) if found[1]][:1]
    ends += [found.end() for found in re.finditer(r"\n(?=\S)", text)]
    for end in sorted(ends):
        head, rest = text[:end], text[end:].strip()
        is_sql = re.match(rf"(?:{_STATEMENTS}|{_CLAUSES}|WITH)\b", rest, re.I)
        is_prose = re.match(r"[*#\s]*[A-Z][a-z]+(?::|,?(?: [a-z]+){2})", rest)
        closed = head.count("'") % 2 == 0 and head.count("(") == head.count(")")
        apart = head.rstrip().endswith(";") or re.search(r"\n\s*\n$", head)
        if is_prose and closed and apart and not is_sql:
            return head
    return text
