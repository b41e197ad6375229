"""Prints a session, its gate and its result in a terminal."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from bot.cli.explain import Why
from bot.cli.output import emit
from bot.cli.results import result_text, table_text
from bot.phrases import Language, phrase
from bot.review.card_assumptions import ASSUMED
from bot.review.cards import Card
from bot.review.json_forms import session_json
from bot.review.session import Session
from bot.workflow.document_parts import (
    Bullets,
    ChangePart,
    Code,
    Part,
    StoredResult,
    TablePart,
    Text,
)
from bot.workflow.proposals import StoredFinding


def show(session: Session, config: Path | None, as_json: bool, why: Why | None = None) -> None:
    if as_json:
        emit(True, session_json(session) | ({"explanation": why.as_json} if why else {}), "")
    else:
        body = session_text(session, explanation=why.text if why else "")
        texts = [heading(session), *body, *_next_step(session, config)]
        emit(False, None, "\n\n".join(texts))


def command(words: str, config: Path | None) -> str:
    """Builds a command to paste, with the same workspace as the current one."""
    return f"tht {words} -c {shlex.quote(str(config))}" if config else f"tht {words}"


def heading(session: Session) -> str:
    marks = {
        "retracted": session.state.retracted,
        "in doubt": session.state.flagged and not session.state.retracted,
        "archived": session.manifest.archived,
    }
    status = ", ".join([session.status, *(mark for mark, holds in marks.items() if holds)])
    return f"{session.id}  {session.manifest.name}  ({status})\n{session.manifest.question}"


def session_text(
    session: Session, seen: StoredResult | None = None, explanation: str = ""
) -> Iterator[str]:
    """Yields a session's paragraphs, without the result if that is `seen`."""
    card, result, language = session.card, session.result, session.maker.language
    yield from (notice for notice in session.notices if not card or notice != card.lead)
    warned: Sequence[str] = ()
    if result and result != seen:
        warnings = [finding_text(f) for f in session.findings if f.message in result.warnings]
        yield from result_text(session, result, warnings)
        yield from filter(None, [explanation])
        warned = result.warnings
    if card:
        yield _title(card)
        if card.lead and not (result and card.lead == result.sentence):
            yield card.lead
        if changed := (*card.changes, *card.sql_changes):
            yield "\n".join([language.say(phrase("What changed")), *map(_change, changed)])
        yield from (part_text(part, language) for part in _in_sight(card))
        yield from (
            finding_text(f) for f in card.findings if f.message not in warned and f.kind != ASSUMED
        )
        yield from filter(None, [_assumptions(card, language), card.checked])
        yield "\n".join(_options(card))


def _in_sight(card: Card) -> Iterator[Part]:
    """Yields either a card's short words or its long ones, with its rows and its SQL."""
    short = card.kind in ("express", "quick")
    sql = next((part for part in card.parts if isinstance(part, Code)), None)
    for part in card.parts:
        repeats = part.folded if short else card.abridged and not part.folded
        if not repeats or part is sql or isinstance(part, TablePart):
            yield part


def details_text(card: Card, language: Language) -> Iterator[str]:
    """The parts that `session_text` leaves out."""
    shown = list(_in_sight(card))
    return (part_text(part, language) for part in card.parts if part.folded and part not in shown)


def _assumptions(card: Card, language: Language) -> str:
    """Lists what is assumed, and under each the options that switch it."""
    lines: list[str] = []
    for title, unused in (
        (phrase("Assumed"), False),
        (phrase("Earlier decisions not applied"), True),
    ):
        listed = [one for one in card.assumptions if (one.kind == "unused_memory") == unused]
        if card.kind != "quick":
            title = phrase("Meanings that can be switched")
        lines += [language.say(title)] if listed else []
        for one in listed:
            lines.append(" · ".join(filter(None, (f"  • {one.text}", one.source))))
            for reading in one.switches:
                label = reading.label
                if reading.chosen:
                    label = language.say(phrase("Leave out: {label}", label=label))
                figure = f" → {reading.figure.text}" if reading.figure else ""
                lines.append(f"      {reading.option}  {label}{figure}")
    return "\n".join(lines)


def choices_text(card: Card) -> Iterator[str]:
    """A gate once more, without the documents that are still on the screen."""
    yield _title(card)
    yield "\n".join(_options(card))


def _title(card: Card) -> str:
    return f"== {card.title}"


def finding_text(finding: StoredFinding) -> str:
    place = f" in {finding.step}" if finding.step else ""
    return f"{finding.severity} ({finding.kind}{place}): {finding.message}"


def part_text(part: Part, language: Language) -> str:
    if isinstance(part, Text):
        body = part.text
    elif isinstance(part, Bullets):
        body = "\n".join(f"• {item}" for item in part.items)
    elif isinstance(part, Code):
        body = part.text.rstrip()
    else:
        body = table_text(part, language)
    return f"{part.title}\n{textwrap.indent(body, '  ')}" if part.title else body


def _change(change: ChangePart) -> str:
    was = f"  - {change.was}\n" if change.was else ""
    return f"{was}  {'+' if change.added else '-'} {change.text}"


def _options(card: Card) -> Iterator[str]:
    width = max(len(option.id) for option in card.options)
    for number, option in enumerate(card.options, 1):
        mark = "*" if option.id in card.primary else " "
        start = f"{mark} {number}  {option.id:{width}}  "
        yield start + option.label
        if option.remark:
            yield textwrap.indent(option.remark, " " * len(start))


def _next_step(session: Session, config: Path | None) -> Iterator[str]:
    if session.gate:
        how = "--choice ID…" if session.gate.widget == "multiselect" else "--choice ID"
        none = " | --none" * session.gate.allow_empty
        answer = command(f"session answer {session.id} --gate {session.gate.id}", config)
        yield f"Next: {answer} {how}{none} | --text T | --back | --exit"
    elif not session.read_only:
        yield "Next: " + command(f"session resume {session.id}", config)
    elif session.is_quick and session.result and not session.cautions():
        yield "For a datamart: " + command(f"session build-datamart {session.id}", config)
