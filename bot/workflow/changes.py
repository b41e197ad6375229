"""What differs between two versions of a document or of a query."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.workflow.document_parts import ChangePart

_ALIKE = 0.45
_MOST_PAIRED = 30


def changes(before: Sequence[str], after: Sequence[str]) -> tuple[ChangePart, ...]:
    """The removed and the added lines, in order."""
    found: list[ChangePart] = []
    for tag, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            found += [ChangePart(added=False, text=line) for line in before[a:b]]
            found += [ChangePart(added=True, text=line) for line in after[c:d]]
    return tuple(found)


def paired_changes(before: Sequence[str], after: Sequence[str]) -> tuple[ChangePart, ...]:
    """Each new line with the old one that it resembles most, then the other old lines."""
    old = [line for line in dict.fromkeys(before) if line and line not in after]
    new = [line for line in dict.fromkeys(after) if line and line not in before]
    likeness = {
        (now, was): SequenceMatcher(None, was[:300], now[:300]).ratio()
        for now in new[:_MOST_PAIRED]
        for was in old[:_MOST_PAIRED]
    }
    replaced: dict[str, str] = {}
    for (now, was), ratio in sorted(likeness.items(), key=lambda pair: -pair[1]):
        if ratio >= _ALIKE and now not in replaced and was in old:
            replaced[now] = was
            old.remove(was)
    return (
        *(ChangePart(added=True, text=line, was=replaced.get(line, "")) for line in new),
        *(ChangePart(added=False, text=line) for line in old),
    )
