"""What people can do to a workspace's rules: list, propose, confirm and remove them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.config.workspace import TeamRule
from bot.drafting.context import DraftContext
from bot.drafting.rule_proposal import rule_in
from bot.errors import InputError, OutsideError, SqlError
from bot.memory.record import Mark
from bot.memory.rule_store import RuleFile, StoredRule
from bot.phrases import Phrase, phrase
from bot.review.rate_limit import RateLimit, too_many_questions
from bot.review.service import ReviewService
from bot.sql.catalogue import Table
from bot.sql.checks.format import table_name
from bot.sql.checks.probes import whole_number
from bot.sql.team_rules.apply import counting_sql
from bot.sql.team_rules.bind import BoundRule
from bot.warehouse.audit import AuditLog
from bot.warehouse.guarded import GuardedSql
from bot.workflow.answers import clean_text
from bot.workflow.permissions import Actor, PermissionDenied
from bot.workflow.proposals import Opening
from bot.workflow.records import Entry, seal
from bot.workflow.state import fold

_MOST_COUNTED_TABLES = 8


@dataclass(frozen=True)
class Removal:
    """What a rule does to one table. The numbers are None if they were not counted."""

    table: Table
    rows: int | None = None
    removed: int | None = None

    @property
    def words(self) -> Phrase | str:
        if self.rows is None or self.removed is None:
            return phrase("{table}: not counted", table=table_name(self.table))
        return phrase(
            "{table}: {removed} of {rows} rows",
            table=table_name(self.table),
            removed=self.removed,
            rows=self.rows,
        )


@dataclass(frozen=True)
class RuleEffect:
    stored: StoredRule
    removals: Sequence[Removal]
    """For the rule's own table first."""
    flagged: Sequence[str] = ()
    """The sessions whose answers break it, once it is in force."""


class RuleActions:
    def __init__(self, service: ReviewService) -> None:
        services = service.services
        self._service, self._services, self._permissions = service, services, service.rules
        self._store = services.team_rules.store
        self._proposals = RateLimit(
            services.workspace.review.questions_per_hour, too_many_questions
        )

    async def in_force(self, actor: Actor) -> list[StoredRule]:
        self._permissions.check_ask(actor)
        return await asyncio.to_thread(self._store.in_force)

    async def validate(self) -> int:
        """Checks every rule against the catalogue, and returns how many there are."""
        return len(await self._services.team_rules.bound())

    async def waiting(self, actor: Actor) -> list[StoredRule]:
        """The proposals that wait for an admin. Nobody else sees any."""
        is_admin = self._permissions.is_admin(actor)
        return await asyncio.to_thread(self._store.waiting.read) if is_admin else []

    async def propose(self, text: str, actor: Actor) -> RuleEffect | None:
        """Has the model word a rule, for its author's eyes. None if the text is no new rule."""
        self._permissions.check_ask(actor)
        now, text = self._services.clock(), clean_text(text)
        self._proposals.spend(actor, now)
        opening = Opening(question=text, route="full").model_dump(mode="json")
        state = fold(seal([Entry(type="session_opened", actor=actor.id, data=opening)], None, now))
        found = await rule_in(DraftContext(self._services, "", state, Path(), lambda: None), text)
        if found is None or found[1].id in {stored.id for stored in await self.in_force(actor)}:
            return None
        removals = await self._removals(found[1], is_approved=False)
        rule = RuleFile(**found[0].model_dump(), proposed=self._mark(actor))
        return RuleEffect(await asyncio.to_thread(self._store.drafts.add, rule), removals)

    async def submit(self, id: str, actor: Actor) -> RuleEffect:
        """Lets the admins see a proposal."""
        self._permissions.check_ask(actor)
        rule = (await self._proposal(id, actor)).rule
        removals = await self._removals(await self._bound(rule), is_approved=False)
        await self._audit("rule_proposed", StoredRule(rule), actor)
        stored = await asyncio.to_thread(self._store.waiting.add, rule)
        await asyncio.to_thread(self._store.drafts.remove, stored.id)
        return RuleEffect(stored, removals)

    async def effect(self, id: str, actor: Actor) -> RuleEffect:
        """Counts what a waiting proposal would remove."""
        self._check_admin(actor)
        stored = await self._proposal(id, actor)
        return RuleEffect(
            stored, await self._removals(await self._bound(stored.rule), is_approved=False)
        )

    async def confirm(self, id: str, actor: Actor) -> RuleEffect:
        self._check_admin(actor)
        known = [stored for stored in await self.in_force(actor) if stored.id == _plain(id)]
        return await self.add((known[0] if known else await self._proposal(id, actor)).rule, actor)

    async def add(self, rule: TeamRule, actor: Actor) -> RuleEffect:
        """Puts a rule in force. Raises `SqlError` if it does not fit the warehouse."""
        self._check_admin(actor)
        bound = await self._bound(rule)
        removals = await self._removals(bound, is_approved=True)
        stored = next((one for one in await self.in_force(actor) if one.id == bound.id), None)
        if stored is None:
            confirmed = RuleFile(**{**rule.model_dump(), "confirmed": self._mark(actor)})
            await self._audit("rule_added", StoredRule(confirmed), actor)
            stored = await asyncio.to_thread(self._store.confirmed.add, confirmed)
        await self._forget_proposal(bound.id)
        return RuleEffect(stored, removals, await self._service.flag_rule_breakers())

    async def remove(self, id: str, actor: Actor) -> StoredRule:
        """Removes a rule that was confirmed, or turns a proposal down."""
        self._check_admin(actor)
        stored = next((one for one in await self.in_force(actor) if one.id == _plain(id)), None)
        if stored is None:
            return await self.decline(id, actor)
        if stored.path is None:
            raise InputError(phrase("That rule is in the workspace file. Remove it there."))
        await self._audit("rule_removed", stored, actor)
        await asyncio.to_thread(self._store.confirmed.remove, stored.id)
        return stored

    async def decline(self, id: str, actor: Actor) -> StoredRule:
        """Turns a proposal down."""
        self._check_admin(actor)
        stored = await self._proposal(id, actor)
        await self._audit("rule_declined", stored, actor)
        await self._forget_proposal(stored.id)
        return stored

    async def _bound(self, rule: TeamRule) -> BoundRule:
        return await self._services.team_rules.validated(rule)

    async def _proposal(self, id: str, actor: Actor) -> StoredRule:
        waiting, drafts = await asyncio.to_thread(
            lambda: (self._store.waiting.read(), self._store.drafts.read())
        )
        own = (s for s in drafts if s.rule.proposed and s.rule.proposed.by == actor.id)
        if found := next((s for s in (*waiting, *own) if s.id == _plain(id)), None):
            return found
        raise InputError(
            phrase("There is no rule “{id}”. The list of rules shows the ids.", id=id[:80])
        )

    async def _forget_proposal(self, id: str) -> None:
        for folder in (self._store.waiting, self._store.drafts):
            await asyncio.to_thread(folder.remove, id)

    async def _removals(self, rule: BoundRule, *, is_approved: bool) -> list[Removal]:
        """Counts where the policy allows. Raises `InputError` for a rule that keeps nothing."""
        may_run = is_approved or self._services.workspace.database.preview == "always"
        removals = [
            await self._removal(rule, table)
            if may_run and number < _MOST_COUNTED_TABLES
            else Removal(table)
            for number, table in enumerate([rule.table, *rule.belonging])
        ]
        if removals[0].rows and removals[0].removed == removals[0].rows:
            raise InputError(
                phrase(
                    "That rule would remove every row of {table}. Its condition must describe "
                    "the rows that do count.",
                    table=table_name(rule.table),
                )
            )
        return removals

    async def _removal(self, rule: BoundRule, table: Table) -> Removal:
        database = self._services.workspace.database
        if (table.row_count or 0) <= database.cost_warning_rows:
            with suppress(OutsideError):
                counting = GuardedSql(
                    counting_sql(rule, table), rule.kept.catalogue, database.functions
                )
                try:
                    found = await self._services.warehouse.run(
                        counting, purpose="check", timeout=database.check_seconds
                    )
                except SqlError as error:
                    raise (await self._services.catalogues.gateway()).refusal(error) from None
                rows, kept = map(whole_number, found.rows[0])
                return Removal(table, rows, rows - kept)
        return Removal(table)

    def _check_admin(self, actor: Actor) -> None:
        if not self._permissions.is_admin(actor):
            refusal = phrase("Only an admin can confirm or remove a rule.")
            raise PermissionDenied(refusal, self._permissions.admins)

    def _mark(self, actor: Actor) -> Mark:
        return Mark(by=actor.id, at=self._services.clock().replace(microsecond=0))

    async def _audit(self, event: str, stored: StoredRule, actor: Actor) -> None:
        log = AuditLog(self._services.workspace)
        await asyncio.to_thread(
            log.write, event, rule=stored.id, table=stored.rule.table, actor=actor.id
        )


def _plain(id: str) -> str:
    return id.strip("` ").casefold()
