"""What drafting works with: the session so far, the warehouse, the catalogue and the model."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

from bot.catalogue.privacy.gateway import sends_values
from bot.catalogue.service import CatalogueService
from bot.config.workspace import Workspace
from bot.drafting.redaction import PromptRedaction, withheld
from bot.errors import SqlError
from bot.memory.recall import Recall
from bot.memory.rule_book import RuleBook
from bot.memory.validity import missing_names
from bot.model.structured_output import field_so_far
from bot.model.types import Model, ModelError, ModelRequest, T, Usage
from bot.phrases import Language, Phrase, Value, phrase
from bot.sql.query import Query, load
from bot.store.documents import Documents
from bot.warehouse import rows as fetched
from bot.warehouse.guarded import GuardedSql
from bot.warehouse.warehouse import Warehouse
from bot.workflow.assumptions import Assumptions
from bot.workflow.drafts import LookupNote
from bot.workflow.proposals import Reading
from bot.workflow.state import State


@dataclass
class Services:
    """Shared by all sessions of a workspace. `model` may be replaced when settings change."""

    workspace: Workspace
    language: Language
    warehouse: Warehouse
    catalogues: CatalogueService
    model: Model
    clock: Callable[[], datetime]
    name_of: Callable[[str], Awaitable[str]] | None = None
    """A person's name from their id, where a front end knows it."""

    def now(self) -> datetime:
        return self.clock().astimezone(self.workspace.zone)

    @cached_property
    def memory(self) -> Recall:
        return Recall(self.workspace)

    @cached_property
    def team_rules(self) -> RuleBook:
        return RuleBook(self.catalogues)


@dataclass
class Activity:
    """What a session is doing now, for a front end to show."""

    text: str = ""
    output: str = ""
    """What the model has written so far."""
    place: int = 0
    """In the queue for the model; 0 when not waiting."""


@dataclass
class DraftContext:
    """One session's access to the model and the warehouse, with redaction and status updates."""

    services: Services
    session: str
    state: State
    folder: Path
    changed: Callable[[], None]
    activity: Activity = field(default_factory=Activity)
    usage: Usage = field(default_factory=Usage)
    memories: tuple[Reading, ...] = ()
    """The memories in this work's prompts, which F2 may not have applied yet."""
    looked_up: list[LookupNote] = field(default_factory=list)
    """The look-ups of this work so far, which the ledger notes even if the work fails."""
    _redaction: PromptRedaction | None = None

    @property
    def today(self) -> date:
        return self.services.now().date()

    @property
    def agreed(self) -> Assumptions:
        """What the agreed meanings and the memories in this work's prompts say."""
        remembered = (one for memory in self.memories for one in memory.assumptions)
        return (*(one for m in self.state.clarified for one in m.assumptions), *remembered)

    @property
    def held_by_policy(self) -> Phrase | None:
        """The reason to show if the workspace lets nothing run before approval."""
        if self.services.workspace.database.preview == "after_approval":
            return phrase("In this workspace no part of a query runs until its SQL is approved.")
        return None

    async def certified(self) -> list[Reading]:
        """The certified memories that the checklist does not hold, and so nobody has unticked."""
        known = await asyncio.to_thread(self.services.memory.view, self.state.asker, None)
        listed = {memory.id for memory in (*self.memories, *self.state.facts("recall").choices)}
        rest = [m for m in known.memories if m.certified and not m.sql and m.id not in listed]
        if not rest:
            return []
        catalogue, may_quote = (
            await self.services.catalogues.catalogue(),
            sends_values(self.services.workspace),
        )
        return [
            Reading(id=memory.id, label=memory.text, assumptions=memory.assumed)
            for memory in rest
            if (may_quote or not memory.stored_values) and not missing_names(memory, catalogue)
        ]

    def say(self, value: Value) -> str:
        return self.services.language.say(value)

    def doing(self, what: Phrase | str) -> None:
        """Updates the status that people see."""
        self.activity.text = self.say(what)
        self.changed()

    async def ask(self, request: ModelRequest[T]) -> T:
        """Asks the model, and puts withheld values back into a reply that is not plain text."""
        reply = await self.ask_redacted(request)
        return reply if request.plain else (await self.redaction()).into_words(reply)

    async def ask_redacted(self, request: ModelRequest[T], *, shown: bool = True) -> T:
        """Asks the model, with placeholders for withheld values, and counts the usage.

        If `shown`, people see its place in the queue, and its SQL as it is written.
        """

        def writing(text: str) -> None:
            self.activity.output = text if request.plain else field_so_far(text, "sql")
            self.changed()

        def waiting(place: int) -> None:
            self.activity.place = place
            self.changed()

        def starting(stage: str) -> None:
            waits = phrase(
                "Waiting for the built-in model, which this question needs. {stage}", stage=stage
            )
            self.doing(waits if stage else before)

        redaction, before = await self.redaction(), self.activity.text
        request = replace(redaction.from_request(request), owner=self.state.asker)
        if shown:
            request = replace(request, on_text=writing, on_queue=waiting, on_starting=starting)
        try:
            reply = await self.services.model.ask(request)
        except ModelError as error:
            self.usage += error.usage
            raise
        self.usage += reply.usage
        return reply.value

    async def redaction(self) -> PromptRedaction:
        """Returns the same redaction for every call, so that a placeholder keeps its meaning."""
        if self._redaction is None:
            gateway = await self.services.catalogues.gateway()
            dialect = self.services.warehouse.dialect
            draft = self.statement() if "draft" in self.state.proposals else ""
            memories = [*self.memories, *await self.certified()]
            self._redaction = await asyncio.to_thread(
                withheld, self.state, gateway, draft, dialect, memories
            )
        return self._redaction

    def statement(self) -> str:
        """The stored draft, checked against its hash. This text is what runs."""
        return Documents(self.folder).read(self.state.proposals["draft"].document.file).decode()

    async def query(self) -> Query:
        """The draft, guarded again: the catalogue or the policy may have changed since."""
        catalogue = await self.services.catalogues.catalogue()
        functions = self.services.workspace.database.functions
        return await asyncio.to_thread(load, self.statement(), catalogue, functions)

    async def trial(
        self, sql: str, purpose: str, max_rows: int, timeout: float | None = None
    ) -> fetched.Rows:
        """Runs a statement that is not approved. Personal values in rows and errors are masked."""
        gateway = await self.services.catalogues.gateway()
        catalogue = await self.services.catalogues.catalogue()
        functions = self.services.workspace.database.functions
        guarded = await asyncio.to_thread(GuardedSql, sql, catalogue, functions)
        try:
            found = await self.services.warehouse.run(
                guarded, purpose=purpose, session=self.session, max_rows=max_rows, timeout=timeout
            )
        except SqlError as error:
            raise await asyncio.to_thread(gateway.refusal, error) from None
        rows = await asyncio.to_thread(gateway.masked, sql, found.columns, found.rows)
        return replace(found, rows=tuple(rows))
