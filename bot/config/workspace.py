"""The shape of a workspace file: one warehouse and the rules for reviewing questions about it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Database(Section):
    url: SecretStr = Field(description="Where the warehouse is. `${NAME}` reads a variable.")
    timeout_seconds: float = Field(30, gt=0, description="A statement is cancelled after this.")
    max_rows: int = Field(10_000, gt=0, description="Rows kept of a result.")
    max_bytes: int = Field(20_000_000, gt=0, description="Bytes kept of a result.")
    max_export_rows: int = Field(1_000_000, gt=0, description="Rows written to a result's CSV.")
    max_export_bytes: int = Field(500_000_000, gt=0, description="Size of a result's CSV.")
    max_concurrent_queries: int = Field(4, gt=0, description="Further statements wait their turn.")
    schemas: tuple[str, ...] = Field((), description="Schemas that may be read; empty means all.")
    tables: tuple[str, ...] = Field(
        (), description="Tables that may be read (`*` is a wildcard); empty means all."
    )
    hidden_columns: tuple[str, ...] = Field(
        (), description="`table.column` or `schema.table.column`: never read, shown or sent."
    )
    functions: tuple[str, ...] = Field((), description="Further SQL functions that are allowed.")
    preview: Literal["always", "after_approval"] = Field(
        "always", description="`after_approval` runs no part of a draft until its SQL is approved."
    )
    send_values: bool = Field(True, description="Whether stored values may appear in prompts.")
    cost_warning_rows: int = Field(
        100_000_000, gt=0, description="A plan that handles more rows waits for approval."
    )
    check_seconds: float = Field(10, gt=0, description="Time for the checks' probes of a query.")
    ca_file: Path | None = Field(None, description="A private CA's certificate, for TLS.")


class Paths(Section):
    """Absolute once the workspace is loaded."""

    sessions: Path = Field(description="Session directories.")
    artifacts: Path = Field(description="The audit log and other lasting output.")
    indexes: Path = Field(description="Derived indexes, safe to delete.")


class Review(Section):
    route: str = Field("full", description="A route of `workflow.yaml`: `full` or `express`.")
    four_eyes: bool = Field(False, description="The asker cannot approve their own SQL.")
    remind_after_hours: float = Field(4, gt=0, description="Working hours before a reminder.")
    working_days: tuple[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"], ...] = Field(
        ("mon", "tue", "wed", "thu", "fri"), min_length=1, description="Days with reminders."
    )
    working_hours: str = Field("09:00-18:00", description="Hours with reminders.")


class Slack(Section):
    """People are user ids (U…, W…) or user group ids (S…)."""

    channels: tuple[str, ...] = Field((), description="Channel ids served; empty means all.")
    askers: tuple[str, ...] = Field((), description="Who may ask; empty means every full member.")
    reviewers: tuple[str, ...] = Field((), description="If set, only they approve from F4 on.")
    phase_reviewers: dict[str, tuple[str, ...]] = Field(
        default_factory=dict, description="Reviewers for single phases, such as `F7: [S0789]`."
    )
    admins: tuple[str, ...] = Field((), description="Who may change settings and delete sessions.")


class TableNotes(Section):
    description: str = Field("", description="What one row is.")
    columns: dict[str, str] = Field(default_factory=dict, description="A description a column.")


class Workspace(Section):
    name: str = Field(description="Letters, digits, `-` and `_`.")
    description: str = Field("", description="What the data is about, in a sentence.")
    language: Literal["en", "it"] = Field("en", description="Of notices, labels and documents.")
    timezone: str = Field("UTC", description="Decides what “today” is, and working hours.")
    database: Database
    paths: Paths
    review: Review = Review()
    slack: Slack = Slack()
    tables: dict[str, TableNotes] = Field(default_factory=dict, description="Descriptions.")
    glossary: dict[str, str] = Field(default_factory=dict, description="Terms and their meanings.")
    dbt_project: Path | None = Field(
        None, description="A dbt project folder or `manifest.json` to take descriptions from."
    )
    questions: tuple[str, ...] = Field((), description="Example questions to suggest.")
