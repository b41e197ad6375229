"""Standard output holds the answer; everything else goes to standard error."""

import re
import sys
from collections.abc import Iterable, Sequence

import simplejson  # unlike json, it writes a Decimal as a number with every digit
import typer

from bot.errors import InputError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Replaces control characters, so that stored values cannot steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def emit(as_json: bool, value: object, text: str) -> None:
    if as_json:
        text = simplejson.dumps(value, indent=2, allow_nan=True, namedtuple_as_object=False)
    print(text if as_json else printable(text), flush=True)


def remark(text: object) -> None:
    print(printable(str(text)), file=sys.stderr, flush=True)


def complain(message: str, as_json: bool) -> None:
    if as_json:
        print(simplejson.dumps({"error": message}))
    else:
        remark(f"Error: {message}")


def ask_first(question: str, *, skip: bool) -> None:
    """Asks a person at a terminal before what cannot be undone. A script is not asked."""
    if skip or not sys.stdin.isatty():
        return
    if not typer.confirm(f"{question} This cannot be undone.", err=True):
        raise InputError("Nothing was changed.")


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(header))]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
