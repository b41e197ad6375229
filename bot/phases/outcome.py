"""What a work returns: its documents, the facts that gates need, and notices."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bot.workflow.document_parts import Bullets, Code, Part, TablePart, Text, View
from bot.workflow.proposals import Facts
from bot.workflow.records import digest


@dataclass(frozen=True)
class DocumentVersion:
    hash: str
    """What an approval of it covers."""
    text: str
    suffix: str
    view: View


@dataclass(frozen=True)
class Outcome:
    page: DocumentVersion
    facts: Facts = field(default_factory=Facts)
    parts: Mapping[str, DocumentVersion] = field(default_factory=dict)
    attachments: Mapping[str, bytes | Path] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    folder: Mapping[str, bytes] = field(default_factory=dict)
    work: str | None = None
    """The work whose proposal this is, if not the one that was asked for."""


def markdown_page(view: View, hash: str | None = None) -> DocumentVersion:
    """Renders a view as Markdown. Without `hash`, an approval covers what the view states."""
    blocks = [view.lead, *(block for part in view.parts for block in _markdown(part))]
    text = "\n\n".join(filter(None, blocks)) + "\n"
    return DocumentVersion(hash or digest(list(view.statements())), text, ".md", view)


def json_page(content: Mapping[str, object], view: View, hash: str) -> DocumentVersion:
    text = json.dumps({"version": 1, **content}, indent=2, ensure_ascii=False) + "\n"
    return DocumentVersion(hash, text, ".json", view)


def _markdown(part: Part) -> Iterator[str]:
    if part.title:
        yield f"## {part.title}"
    if isinstance(part, Text):
        yield part.text
    elif isinstance(part, Bullets):
        yield "\n".join("- " + item.replace("\n", "\n  ") for item in part.items)
    elif isinstance(part, Code):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", part.text))])
        yield f"{fence}sql\n{part.text.rstrip()}\n{fence}"
    elif isinstance(part, TablePart):
        lines = (part.columns, ["---"] * len(part.columns), *part.rows)
        yield "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(value: object) -> str:
    text = "NULL" if value is None else " ".join(str(value).split())
    return re.sub(r"[\\|<\[]", r"\\\g<0>", text)
