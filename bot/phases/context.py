"""What a phase's work is given."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue

from bot.drafting.context import DraftContext
from bot.drafting.drafter import Drafter
from bot.phases.drafters import drafter_for
from bot.phrases import Phrase, Value, phrase
from bot.results.answer import Answer, ResultContext, table_of
from bot.sql.query import admit
from bot.workflow.document_parts import Bullets, TablePart

FIRST_ROWS = 5
_CELL_LIMIT = 300


@dataclass
class WorkContext(DraftContext):
    """Adds the drafter, a scratch folder and the parts of documents."""

    _token: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def drafter(self) -> Drafter:
        return drafter_for(self.services.model)

    @property
    def scratch(self) -> Path:
        """A folder for large files that the session will store. Removed when the work ends."""
        return self.folder / "scratch" / self._token

    @property
    def held(self) -> str | None:
        """Why no part of the draft may run yet. The policy may be newer than the draft."""
        policy = self.held_by_policy
        return self.state.facts("draft").held or (self.say(policy) if policy else None)

    def bullets(
        self, title: Phrase, items: Iterable[Value], *, folded: bool = False
    ) -> Sequence[Bullets]:
        """Returns one list to unpack into a view's parts, or none if there are no items."""
        said = tuple(map(self.say, items))
        return [Bullets(title=self.say(title), items=said, folded=folded)] if said else []

    async def first_rows(self, sql: str, purpose: str) -> TablePart:
        """Runs a step, and returns its first rows for showing."""
        found = await self.trial(sql, purpose, FIRST_ROWS)
        catalogue = await self.services.catalogues.catalogue()
        query = await asyncio.to_thread(
            admit, sql, catalogue, self.services.workspace.database.functions
        )
        # The model's labels are for the result: a step's column of the same name may be in cents.
        about = ResultContext(self.services.workspace, self.state.opening.question, self.today)
        answer = await asyncio.to_thread(Answer, query, table_of(found), about)
        return self.shortened(answer.table)

    def shortened(self, table: TablePart) -> TablePart:
        """The first rows of a table, titled as such if it has more, with long values cut."""
        rows = tuple(tuple(map(_short, row)) for row in table.rows[:FIRST_ROWS])
        title = "" if table.total == len(rows) else self.say(phrase("First rows"))
        return table.model_copy(update={"title": title, "rows": rows})


def _short(value: JsonValue) -> JsonValue:
    text = value if isinstance(value, str) else str(value)
    return text[:_CELL_LIMIT] + "…" if len(text) > _CELL_LIMIT else value
