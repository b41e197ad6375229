"""Finds the labels and sentences that name a period or a value which a query no longer has."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from bot.catalogue.privacy.gateway import is_named
from bot.memory.period_parameter import names_period
from bot.memory.value_parameter import echoes
from bot.workflow.drafts import Labels


@dataclass(frozen=True)
class OutdatedWords:
    dates: Iterable[str]
    """The date literals that were replaced."""
    words: Iterable[str] = ()
    """The values, and the words for a period, that were replaced."""

    def appear_in(self, text: str) -> bool:
        for literal in self.dates:
            with suppress(ValueError):
                day = date.fromisoformat(f"{literal}-01-01"[:10])
                # An upper bound is often the day after the period.
                if names_period(text, day - timedelta(1), day):
                    return True
        return any(is_named(words, text) or echoes(words, [text]) for words in self.words)

    def removed_from(self, labels: Labels) -> Labels:
        """Drops such labels, so that the query's own names are shown. Units stay."""
        return Labels(
            name="" if self.appear_in(labels.name) else labels.name,
            steps={step: text for step, text in labels.steps.items() if not self.appear_in(text)},
            columns={
                name: one.model_copy(update={"label": ""}) if self.appear_in(one.label) else one
                for name, one in labels.columns.items()
            },
        )
