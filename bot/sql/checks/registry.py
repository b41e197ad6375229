"""Applies every check to every block of a query."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module

from bot.phrases import phrase
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.asked import Asked
from bot.sql.checks.findings import KINDS
from bot.sql.checks.probes import Inquiry, Undecided

MOST_INQUIRIES = 50
"""The limit for one check in one SELECT. The rest are reported as not run."""

CHECKS: Mapping[str, Callable[[Block], Iterator[Inquiry]]] = {
    kind: getattr(import_module(f"bot.sql.checks.rules.{kind}"), kind) for kind in KINDS
}
"""A check's module and its function have the name of the finding that it reports."""


@dataclass(frozen=True)
class Examination:
    """One check of one block."""

    kind: str
    step: str | None
    inquiries: Iterator[Inquiry]
    """Lazy: no part of the check runs until they are asked for."""


def kinds_for(asked: Asked) -> list[str]:
    """The checks that apply. Two have nothing to go by without a question or agreed meanings."""
    needs = {"question_mismatch": asked.question, "meaning_ignored": asked.meanings}
    return [kind for kind in KINDS if needs.get(kind, True)]


def examinations(outline: Outline, kinds: Sequence[str]) -> list[Examination]:
    return [
        Examination(kind, block.step, _limited(CHECKS[kind](block)))
        for block in outline.blocks
        for kind in kinds
    ]


def _limited(inquiries: Iterator[Inquiry]) -> Iterator[Inquiry]:
    for number, inquiry in enumerate(inquiries):
        if number == MOST_INQUIRIES:
            yield _too_many()
            return
        yield inquiry


def _too_many() -> Inquiry:
    yield from ()
    raise Undecided(phrase("Only the first {most} places were checked.", most=MOST_INQUIRIES))
