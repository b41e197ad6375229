"""What a work has at hand: the session so far, the warehouse, the catalogue and the model."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

from pydantic import JsonValue

from bot.catalogue.service import CatalogueService
from bot.config.workspace import Workspace
from bot.drafting.redaction import PromptRedaction, withheld
from bot.errors import SqlError
from bot.memory.recall import Recall
from bot.model.types import Model, ModelError, ModelRequest, T, Usage
from bot.phrases import Language, Phrase, Value, phrase
from bot.sql.query import Query, load
from bot.store.documents import Documents
from bot.warehouse import rows as fetched
from bot.warehouse.warehouse import Warehouse
from bot.workflow.document_parts import Bullets, TablePart
from bot.workflow.state import State

FIRST_ROWS = 5
_CELL_LIMIT = 300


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


@dataclass
class Activity:
    text: str = ""
    output: str = ""
    """What the model has written so far."""
    place: int = 0
    """In the queue for the model; 0 when not waiting."""


@dataclass
class WorkContext:
    services: Services
    session: str
    state: State
    folder: Path
    changed: Callable[[], None]
    activity: Activity = field(default_factory=Activity)
    usage: Usage = field(default_factory=Usage)
    _token: str = field(default_factory=lambda: secrets.token_hex(4))
    _withheld: PromptRedaction | None = None

    @property
    def today(self) -> date:
        return self.services.now().date()

    @property
    def scratch(self) -> Path:
        """For large files on their way into the session. It is removed when the work ends."""
        return self.folder / "scratch" / self._token

    @property
    def held_by_policy(self) -> Phrase | None:
        if self.services.workspace.database.preview == "after_approval":
            return phrase("In this workspace no part of a query runs until its SQL is approved.")
        return None

    @property
    def held(self) -> str | None:
        """Why no part of the draft may run yet. The policy may be newer than the draft."""
        policy = self.held_by_policy
        return self.state.facts("draft").held or (self.say(policy) if policy else None)

    def say(self, value: Value) -> str:
        return self.services.language.say(value)

    def bullets(
        self, title: Phrase, items: Iterable[Value], *, folded: bool = False
    ) -> Sequence[Bullets]:
        """A part to splice into a view: nothing if there are no items."""
        said = tuple(map(self.say, items))
        return [Bullets(title=self.say(title), items=said, folded=folded)] if said else []

    def doing(self, what: Phrase | str) -> None:
        self.activity.text = self.say(what)
        self.changed()

    async def ask(self, request: ModelRequest[T]) -> T:
        def writing(text: str) -> None:
            self.activity.output = text
            self.changed()

        def waiting(place: int) -> None:
            self.activity.place = place
            self.changed()

        kept_back = await self.withheld()
        request = kept_back.from_request(request)
        watched = replace(request, owner=self.state.asker, on_text=writing, on_queue=waiting)
        try:
            reply = await self.services.model.ask(watched)
        except ModelError as error:
            self.usage += error.usage
            raise
        self.usage += reply.usage
        return reply.value if request.plain else kept_back.into_words(reply.value)

    async def withheld(self) -> PromptRedaction:
        """The same for a whole work, so that a stand-in keeps its meaning from call to call."""
        if self._withheld is None:
            gateway, dialect = (
                await self.services.catalogues.gateway(),
                self.services.warehouse.dialect,
            )
            draft = self.statement() if "draft" in self.state.proposals else ""
            self._withheld = await asyncio.to_thread(withheld, self.state, gateway, draft, dialect)
        return self._withheld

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
        """Runs a statement that is not approved. Its rows and its errors pass the gateway."""
        gateway = await self.services.catalogues.gateway()
        try:
            found = await self.services.warehouse.run(
                sql, purpose=purpose, session=self.session, max_rows=max_rows, timeout=timeout
            )
        except SqlError as error:
            raise await asyncio.to_thread(gateway.refusal, error) from None
        rows = await asyncio.to_thread(gateway.masked, sql, found.columns, found.rows)
        return replace(found, rows=tuple(rows))

    async def first_rows(self, sql: str, purpose: str) -> TablePart:
        found = await self.trial(sql, purpose, FIRST_ROWS)
        rows = tuple(tuple(_short(fetched.to_json(value)) for value in row) for row in found.rows)
        return TablePart(
            title=self.say(phrase("First rows")),
            columns=found.columns,
            rows=rows,
            total=None if found.truncated else len(rows),
        )


def _short(value: JsonValue) -> JsonValue:
    text = value if isinstance(value, str) else str(value)
    return text[:_CELL_LIMIT] + "…" if len(text) > _CELL_LIMIT else value
