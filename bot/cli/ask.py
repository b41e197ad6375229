"""`tht ask`: the review as a conversation in the terminal."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bot.cli.context import me, read_input, running_service
from bot.cli.explain import advance_and_explain
from bot.cli.options import Config, Json, OwnSql
from bot.cli.output import emit, printable, remark
from bot.cli.session import start_session
from bot.errors import InputError, ThothError

if TYPE_CHECKING:
    import asyncio

    from bot.review.cards import Card
    from bot.review.service import ReviewService
    from bot.review.session import Session
    from bot.workflow.gates import GateAnswer


def ask(
    question: Annotated[str | None, Argument()] = None,
    sql: OwnSql = None,
    session: Annotated[str | None, Option(metavar="ID", help="Go on with this session.")] = None,
    as_data: Annotated[
        bool, Option("--as-data", help="Never take it for a question about the data.")
    ] = False,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Take a question through the review, gate by gate."""
    from bot.cli.render import command, heading, show

    if (question is None) == (session is None):
        raise typer.BadParameter("Give a question, or --session to go on with one.")
    if session is not None and sql is not None:
        raise typer.BadParameter("--sql goes with a new question. Use `tht session set-sql`.")
    own = None if sql is None else read_input(sql, "SQL file")
    with running_service(config) as (service, runner):
        if question is not None and own is None and not as_data:
            question = _data_question(service, runner, question, as_json)
            if question is None:
                return
        if session is not None:
            current = runner.run(service.resume(session, me()))
        else:
            current = runner.run(start_session(service, question or "", own, None))
        _say([heading(current)], as_json)
        current = _converse(service, runner, current.id, as_json)
    if not current.read_only:
        remark("\nGo on with: " + command(f"ask --session {current.id}", config))
    if as_json:
        show(current, config, as_json)


def _data_question(
    service: ReviewService, runner: asyncio.Runner, question: str, as_json: bool
) -> str | None:
    """Answers a question about the data, and returns the question to review next, if any."""
    from bot.cli.render import part_text
    from bot.phrases import phrase
    from bot.review.about_data import answer_about
    from bot.workflow.document_parts import Bullets

    if (answer := runner.run(answer_about(service, question, me()))) is None:
        return question
    language, offered = service.language, {str(n): q for n, q in enumerate(answer.questions, 1)}
    texts = [answer.view.lead, *(part_text(part, language) for part in answer.view.parts)]
    if offered:
        title = language.say(phrase("Questions to try"))
        texts.append("\n  ".join([title, *(f"{n}  {text}" for n, text in offered.items())]))
    sections = [
        {"title": p.title, "items": p.items} for p in answer.view.parts if isinstance(p, Bullets)
    ]
    about = {"lead": answer.view.lead, "sections": sections, "questions": answer.questions}
    emit(as_json, {"about": about}, "\n\n".join(texts))
    if as_json:
        return None
    try:
        word = _line(f"\n{'A number · ' * bool(offered)}a Ask it as a data question · Enter ends>")
    except EOFError:
        remark("")
        return None
    return {**offered, "a": question}.get(word.lower())


def _converse(service: ReviewService, runner: asyncio.Runner, id: str, as_json: bool) -> Session:
    """Asks gate after gate, until the session ends or pauses, or the input ends."""
    from bot.cli.render import choices_text, heading, session_text

    seen_gate = seen_result = None
    while True:
        current, why = runner.run(advance_and_explain(service, id))
        texts = session_text(current, seen_result, why.text if why else "")
        if not (card := current.card):
            break
        _say(choices_text(card) if card.id == seen_gate else texts, as_json)
        seen_gate, seen_result = card.id, current.result
        try:
            if (answer := _answer(card, partial(_details, current, card, as_json))) is None:
                runner.run(service.edit_sql(id, _edited(current), me()))
            else:
                runner.run(service.answer(id, answer, me()))
        except ThothError as error:
            remark(f"\nWarning: {error}")
        except EOFError:
            remark("\nNo more input.")
            return current
    _say([*texts, heading(current)], as_json)
    return current


def _say(texts: Iterable[str], as_json: bool) -> None:
    text = printable("\n" + "\n\n".join(texts))
    print(text, file=sys.stderr if as_json else sys.stdout, flush=True)


def _line(prompt: str) -> str:
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return input().strip()


def _details(session: Session, card: Card, as_json: bool) -> None:
    from bot.cli.render import details_text

    _say(details_text(card, session.maker.language), as_json)


def _answer(card: Card, show_details: Callable[[], None]) -> GateAnswer | None:
    """Reads an answer from the terminal. None stands for Edit SQL."""
    from bot.workflow.gates import GateAnswer

    controls = "b Go back · x Exit · o Other — specify" + " · e Edit SQL" * card.can_edit_sql
    several = "Numbers, with spaces between" + ", or `none`" * card.allow_empty
    wanted = several if card.widget == "multiselect" else "A number"
    switches = [r.option for one in card.assumptions for r in one.readings if r.option]
    wanted += ", or the name of a switch" * bool(switches)
    has_details = card.kind in ("express", "quick")
    prompt = f"\n{controls}{' · d Details' * has_details}\n{wanted} (* is recommended)>"
    while (word := _line(prompt).lower()) in ("d", "details") and has_details:
        show_details()
    if word in ("b", "back", "x", "exit"):
        return GateAnswer(card.id, control="back" if word.startswith("b") else "exit")
    if word in ("o", "other"):
        return GateAnswer(card.id, control="freetext", text=_line("What should be different?"))
    if word in ("e", "edit") and card.can_edit_sql:
        return None
    if word in ("", "none"):
        return GateAnswer(card.id, () if word else None)
    ids = {id.lower(): id for id in (*switches, *(option.id for option in card.options))}
    ids |= {str(number): option.id for number, option in enumerate(card.options, 1)}
    choices = tuple(ids.get(part, part) for part in re.split(r"[\s,]+", word))
    reason = _line("Why? (optional)") if choices == ("reject",) else None
    return GateAnswer(card.id, choices, text=reason)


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
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise InputError(f"The editor failed ({error}). Check $EDITOR.") from None
        return read_input(str(path), "SQL file")
