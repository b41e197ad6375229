"""A workspace's rules, validated against its warehouse."""

import asyncio
from collections.abc import Sequence

from bot.catalogue.service import CatalogueService
from bot.config.workspace import TeamRule
from bot.errors import ConfigError, SqlError
from bot.memory.rule_store import RuleStore, StoredRule, rule_id
from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue
from bot.sql.team_rules.bind import BoundRule, bind


class RuleBook:
    def __init__(self, catalogues: CatalogueService) -> None:
        self.store = RuleStore(catalogues.workspace)
        self._catalogues = catalogues
        self._last: tuple[Catalogue, Sequence[StoredRule], tuple[BoundRule, ...]] | None = None

    async def bound(self) -> tuple[BoundRule, ...]:
        """The rules in force. Raises `ConfigError` if one does not fit the warehouse."""
        stored = await asyncio.to_thread(self.store.in_force)
        if not stored:
            return ()
        catalogue, last = await self._catalogues.catalogue(), self._last
        if last is None or last[0] is not catalogue or last[1] != stored:
            last = self._last = catalogue, stored, tuple([await self._in_force(s) for s in stored])
        return last[2]

    async def validated(self, rule: TeamRule) -> BoundRule:
        """Guards a rule and has the warehouse plan it, which reads no row. Raises `SqlError`."""
        bound = await asyncio.to_thread(
            bind,
            await self._catalogues.catalogue(),
            rule.table,
            rule.where,
            id=rule_id(rule),
            why=rule.reason,
            still_count=rule.still_count,
            functions=self._catalogues.workspace.database.functions,
        )
        try:
            await self._catalogues.warehouse.plan(bound.kept)
        except SqlError as error:
            raise (await self._catalogues.gateway()).refusal(error) from None
        return bound

    async def _in_force(self, stored: StoredRule) -> BoundRule:
        try:
            return await self.validated(stored.rule)
        except SqlError as error:
            remedy: Phrase = phrase("An admin must correct it under `rules` in the workspace file.")
            if stored.path:
                remedy = phrase("An admin must correct or remove the rule {id}.", id=stored.id)
            raise ConfigError(
                phrase(
                    "The team's rule on {table} cannot be applied. {cause} {remedy}",
                    table=stored.rule.table,
                    cause=error.message,
                    remedy=remedy,
                )
            ) from None
