"""HTML in which a string is always text: only `tag` makes markup."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import LiteralString, TypeAlias

from bot.phrases import Language, phrase
from bot.results.cells import Cells
from bot.results.guessed import display_of
from bot.workflow.document_parts import Bullets, Code, Part, TablePart, Text

ROWS_SHOWN = 50
_CELL = 300
# The overrides of text direction could make a statement read as another.
_UNSHOWABLE = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


@dataclass(frozen=True)
class Markup:
    source: str


Child: TypeAlias = Markup | str | None


def tag(name: LiteralString, *children: Child, style: LiteralString = "") -> Markup:
    """Builds an element, escaping its strings. `style` is a class of the page's style sheet."""
    opening = f'{name} class="{style}"' if style else name
    return Markup(f"<{opening}>{''.join(map(_source, children))}</{name}>")


def _source(child: Child) -> str:
    if isinstance(child, Markup):
        return child.source
    return html.escape(_UNSHOWABLE.sub("\ufffd", child or ""))


def listed(items: Iterable[Child]) -> Markup:
    return tag("ul", *(tag("li", item) for item in items))


def table(header: Sequence[str], rows: Iterable[Markup]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", name) for name in header)))
    return tag("div", tag("table", head, tag("tbody", *rows)), style="wide")


def row(*cells: Child, style: LiteralString = "") -> Markup:
    return tag("tr", *(tag("td", content) for content in cells), style=style)


def part(shown: Part, language: Language) -> Markup:
    if isinstance(shown, Text):
        body = tag("p", shown.text, style="quiet" if shown.quiet else "")
    elif isinstance(shown, Bullets):
        body = listed(shown.items)
    elif isinstance(shown, Code):
        body = tag("pre", shown.text)
    else:
        body = _rows(shown, language)
    return tag("div", tag("h4", shown.title) if shown.title else None, body)


def _rows(rows: TablePart, language: Language) -> Markup:
    shown, note = rows.rows[:ROWS_SHOWN], None
    cells = Cells(display_of(rows), shown, language)
    body = (row(*cells.row(values, _CELL)) for values in shown)
    if rows.total is None:
        note = phrase("There are more rows.")
    elif rows.total > len(shown):
        note = phrase("The first {shown} of {total} rows.", shown=len(shown), total=rows.total)
    return tag(
        "div",
        table(cells.headings, body),
        tag("p", language.say(note), style="quiet") if note else None,
    )
