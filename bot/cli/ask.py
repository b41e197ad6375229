"""`tht ask`: the review as a conversation in the terminal."""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bot.cli.options import Config, Json, OwnSql
from bot.cli.output import harmless, remark
from bot.cli.session import opened
from bot.cli.wiring import me, read_input, running_engine
from bot.errors import InputError, ThothError

if TYPE_CHECKING:
    from bot.review.cards import Card
    from bot.review.session import Session
    from bot.workflow.gates import Answer


def ask(
    question: Annotated[str | None, Argument()] = None,
    sql: OwnSql = None,
    session: Annotated[str | None, Option(metavar="ID", help="Go on with this session.")] = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Take a question through the review, gate by gate."""
    from bot.cli.showing import session_text, show

    if (question is None) == (session is None):
        raise typer.BadParameter("Give a question, or --session to go on with one.")
    own = None if sql is None else read_input(sql, "SQL file")
    with running_engine(config) as (engine, runner):
        if session:
            current = engine.sessions.resume(session, me())
        else:
            current = runner.run(opened(engine, question or "", own, None))
        while card := (current := runner.run(engine.advance(current.id))).card:
            text = harmless("\n" + "\n\n".join(session_text(current)))
            print(text, file=sys.stderr if as_json else sys.stdout, flush=True)
            try:
                if (answer := _answer(card)) is None:
                    runner.run(engine.edit_sql(current.id, _edited(current), me()))
                else:
                    runner.run(engine.answer(current.id, answer, me()))
            except ThothError as error:
                remark(f"\nWarning: {error}")
            except EOFError:
                remark(f"\nNo more input. Go on with: tht ask --session {current.id}")
                if not as_json:
                    return
                break
        show(current, as_json)


def _line(prompt: str) -> str:
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return input().strip()


def _answer(card: Card) -> Answer | None:
    """None stands for Edit SQL."""
    from bot.workflow.gates import Answer

    controls = "b Go back · x Exit · o Other — specify" + " · e Edit SQL" * card.can_edit_sql
    several = "Numbers, with spaces between" + ", or `none`" * card.allow_empty
    typed = _line(f"\n{controls}\n{several if card.widget == 'multiselect' else 'A number'}>")
    word = typed.lower()
    if word in ("b", "back", "x", "exit"):
        return Answer(card.id, control="back" if word.startswith("b") else "exit")
    if word in ("o", "other"):
        return Answer(card.id, control="freetext", text=_line("What should be different?"))
    if word in ("e", "edit") and card.can_edit_sql:
        return None
    if word in ("", "none"):
        return Answer(card.id, () if word else None)
    ids = {option.id.lower(): option.id for option in card.options}
    ids |= {str(number): option.id for number, option in enumerate(card.options, 1)}
    choices = tuple(ids.get(part, part) for part in re.split(r"[\s,]+", word))
    reason = _line("Why? (optional)") if choices == ("reject",) else None
    return Answer(card.id, choices, text=reason)


def _edited(session: Session) -> str:
    import subprocess
    import tempfile

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not (editor and sys.stdin.isatty()):
        remark("Paste the SQL, and end with a line that holds only a full stop.")
        return "\n".join(iter(input, "."))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "query.sql"
        path.write_text(session.sql or "", encoding="utf-8")
        try:
            subprocess.run([*shlex.split(editor), str(path)], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise InputError(f"The editor failed ({error}). Check $EDITOR.") from None
        return read_input(str(path), "SQL file")
