"""Finds a period or a stored value that the question names and the query does not follow."""

from collections.abc import Iterator

from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.probes import Inquiry
from bot.sql.checks.rules.question_mismatch_periods import named_periods
from bot.sql.checks.rules.question_mismatch_values import named_values


def question_mismatch(block: Block) -> Iterator[Inquiry]:
    if block is block.outline.final:
        yield from named_periods(block.outline)
        yield from named_values(block.outline)
