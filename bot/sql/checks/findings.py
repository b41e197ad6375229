"""The findings that checks report, and the fixes that they offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from bot.phrases import Phrase, phrase

Severity: TypeAlias = Literal["warning", "note"]

KINDS: Mapping[str, Phrase] = {
    "fan_out": phrase("Rows counted more than once"),
    "cartesian_join": phrase("Tables combined without a link"),
    "join_off_key": phrase("Tables linked by the wrong columns"),
    "unknown_value": phrase("A value that is not in the data"),
    "null_comparison": phrase("A comparison with a missing value"),
    "not_in_null": phrase("A missing value in an exclusion list"),
    "null_excluded": phrase("Rows with a missing value left out"),
    "text_as_number": phrase("Numbers compared as text"),
    "partial_period": phrase("An incomplete period"),
    "outer_join_filtered": phrase("Rows without a match left out"),
    "integer_division": phrase("Decimals lost in a division"),
    "date_range_edge": phrase("The last day cut short"),
    "bare_column": phrase("An arbitrary value for a group"),
    "unordered_limit": phrase("First rows without an order"),
    "tie_at_limit": phrase("A tie at the cut-off"),
    "empty_result": phrase("No rows"),
    "mixed_units": phrase("Different currencies or units added up"),
    "history_rows": phrase("Past versions added up"),
    "stale_table": phrase("Data that is out of date"),
    "question_mismatch": phrase("Not what the question asks"),
    "meaning_ignored": phrase("An agreed meaning not followed"),
}
RULE_IGNORED = "rule_ignored"
RULE_SET_ASIDE = "rule_set_aside"
"""The question may ask for the rows that a rule removes. Only a person acts on this finding."""
TITLES: Mapping[str, Phrase] = {
    **KINDS,
    **dict.fromkeys((RULE_IGNORED, RULE_SET_ASIDE), phrase("A team rule not followed")),
}
"""Also for the findings that come from comparing whole results, rather than from a check."""


@dataclass(frozen=True)
class Fix:
    label: Phrase
    """Short enough for a button."""
    sql: str
    """The whole corrected statement."""


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Severity
    message: Phrase
    """What was seen, with the evidence; it may quote stored values."""
    step: str | None = None
    """The top-level CTE that it is in, or None for the final SELECT."""
    fix: Fix | None = None
    hint: str = ""
    """An instruction for the model, in English, free of stored values and figures."""
    only_for_people: bool = False
    """The message quotes free text or a secret, so the model gets only the hint."""


@dataclass(frozen=True)
class NotRun:
    kind: str
    step: str | None
    reason: Phrase


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    passed: tuple[str, ...] = ()
    """The kinds that ran everywhere and found nothing."""
    not_run: tuple[NotRun, ...] = ()
    rules: Mapping[str, Phrase | str] = field(default_factory=dict)
    """What a card says of each team rule, by its id. Empty where there is nothing to say."""
