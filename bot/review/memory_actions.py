"""What people can do to a workspace's memories."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from bot.errors import InputError
from bot.memory.conflicts import conflict
from bot.memory.record import Mark, Memory, MemorySource, defined_term
from bot.memory.store import UnknownMemory
from bot.memory.validity import columns_in, is_withheld
from bot.phrases import phrase
from bot.review.memory_sync import link_to, retire, twin_of
from bot.review.nonblocking import nonblocking
from bot.review.repository import SessionRepository
from bot.sql.catalogue import Catalogue
from bot.store.manifest import Thread
from bot.warehouse.audit import AuditLog
from bot.workflow.answers import clean_text
from bot.workflow.permissions import Actor, PermissionDenied
from bot.workflow.records import Entry


@dataclass(frozen=True)
class Added:
    memory: Memory
    new: bool
    conflicts: Sequence[Memory]


class MemoryActions:
    def __init__(self, repository: SessionRepository) -> None:
        self._repository, self._rules = repository, repository.rules
        self._store, self._policy = repository.memory.store, repository.workspace.database

    @nonblocking
    def find(self, actor: Actor, text: str = "", *, retired: bool = False) -> list[Memory]:
        """Lists memories, including this person's private ones, so show it to them alone."""
        self._rules.check_ask(actor)
        known = self._repository.memory.everything()
        found = [m for m, _ in known.search.rank(text)] if text.strip() else list(known.memories)
        if retired:
            past = (memory for memory in self._store.read().memories if memory.retired)
            found += [m for m in past if text.strip().casefold() in m.text.casefold()]
        return [memory for memory in found if self._sees(actor, memory)]

    @nonblocking
    def get(self, id: str, actor: Actor) -> Memory:
        """Reads a memory. Raises `UnknownMemory` if this person may not see it."""
        return self._get(id, actor)

    @nonblocking
    def faults(self) -> tuple[str, ...]:
        return self._store.read().faults

    @nonblocking
    def add(
        self,
        text: str,
        actor: Actor,
        *,
        thread: Thread | None = None,
        catalogue: Catalogue | None = None,
    ) -> Added:
        """Adds a memory. With a catalogue, its columns are recorded, to tell when it goes stale."""
        self._rules.check_ask(actor)
        if not (text := clean_text(text)):
            raise InputError(phrase("The memory is empty. Write it as a fact, in one sentence."))
        term = defined_term(" ".join(text.split()))
        memory = Memory(
            id=f"m{secrets.token_hex(5)}",
            kind="meaning" if term else "note",
            text=text,
            term=term,
            columns=columns_in(text, catalogue) if catalogue else (),
            owner=actor.id,
            private_to=thread.channel if thread and thread.private else "",
            approved=self._mark(actor),
            source=MemorySource(link=link_to(thread)),
        )
        if is_withheld(memory, self._policy):
            raise InputError(phrase("That names a hidden column, so it cannot be remembered."))
        with self._store.changing():
            others = self._repository.memory.view(actor.id, memory.private_to).memories
            if not (twin := twin_of(memory, others)):
                self._audit("memory_added", memory, actor)
                self._store.add(memory)
        return Added(twin or memory, not twin, [m for m in others if conflict(memory, m)])

    @nonblocking
    def retire(self, id: str, actor: Actor, reason: str = "") -> Memory:
        mark = self._mark(actor, clean_text(reason))
        with self._store.changing():
            memory = self._get(id, actor)
            self.check_retire(actor, memory)
            if not memory.retired:
                self._audit("memory_retired", memory, actor)
                retire(self._store, [memory], mark, admin=self._rules.is_admin(actor))
            return self._store.get(id)

    def check_retire(self, actor: Actor, memory: Memory) -> None:
        if not self.may_retire(actor, memory):
            raise PermissionDenied(
                phrase("Only an admin can retire a team definition.")
                if memory.certified
                else phrase("Only whoever settled it, a reviewer or an admin can retire this."),
                self._retirers(memory),
            )

    def may_retire(self, actor: Actor, memory: Memory) -> bool:
        return actor.trusted or actor.among(self._retirers(memory))

    def _retirers(self, memory: Memory) -> tuple[str, ...]:
        people = (memory.owner, memory.approved.by, *self._rules.all_reviewers)
        return (*(() if memory.certified else people), *self._rules.admins)

    @nonblocking
    def certify(self, id: str, actor: Actor, *, certified: bool = True) -> Memory:
        if not self._rules.is_admin(actor):
            raise PermissionDenied(
                phrase("Only an admin can certify a memory."), self._rules.admins
            )
        with self._store.changing():
            memory = self._get(id, actor)
            if bool(memory.certified) == certified:
                return memory
            if certified:
                self._check_certifiable(memory)
            self._audit("memory_certified" if certified else "memory_uncertified", memory, actor)
            return self._store.mark(memory, "certified", self._mark(actor) if certified else None)

    @nonblocking
    def share(self, id: str, actor: Actor) -> Memory:
        """Makes a private memory public. Only its owner can see it, and so share it."""
        with self._store.changing():
            memory = self._get(id, actor)
            if not memory.private_to:
                return memory
            self._audit("memory_shared", memory, actor)
            return self._store.share(memory, self._mark(actor))

    @nonblocking
    def share_session(self, id: str, actor: Actor) -> None:
        """Shares all memories of a private session, before or after it is finalized."""
        with self._repository.holding(id) as held:
            if actor.id != held.state.asker:
                raise PermissionDenied(
                    phrase("Only the person who asked can share this with the team.")
                )
            if held.read_only and (held.damage or held.state.retracted):
                raise InputError(held.read_only)
            if not held.state.shared:
                held = self._repository.commit(held, [Entry(type="sharing_agreed", actor=actor.id)])
            self._repository.settle_memories(held)

    def _check_certifiable(self, memory: Memory) -> None:
        if memory.retired:
            raise InputError(phrase("That memory is retired, so it cannot be certified."))
        if memory.private_to:
            raise InputError(phrase("That memory is private. Its owner must share it first."))
        for other in self._repository.memory.everything().memories:
            if other.certified and conflict(memory, other):
                raise InputError(
                    phrase(
                        "It conflicts with the team definition {id}: {text}. Retire that first.",
                        id=other.id,
                        text=other.text.rstrip("."),
                    )
                )

    def _sees(self, actor: Actor, memory: Memory) -> bool:
        own = not memory.private_to or memory.owner == actor.id
        return own and not is_withheld(memory, self._policy)

    def _get(self, id: str, actor: Actor) -> Memory:
        self._rules.check_ask(actor)
        if not self._sees(actor, memory := self._store.get(id)):
            raise UnknownMemory(id)
        return memory

    def _mark(self, actor: Actor, reason: str = "") -> Mark:
        return Mark(by=actor.id, at=self._repository.clock().replace(microsecond=0), reason=reason)

    def _audit(self, event: str, memory: Memory, actor: Actor) -> None:
        AuditLog(self._repository.workspace).write(event, memory=memory.id, actor=actor.id)
