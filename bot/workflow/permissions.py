"""Who may do what. A front end finds out who someone is; the rules are all here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bot.errors import InputError
from bot.phrases import phrase
from bot.workflow.gates import Gate
from bot.workflow.records import Entry
from bot.workflow.state import State

TERMINAL = "cli:"
"""The prefix of the id of a person at the terminal."""


class PermissionDenied(InputError):
    """This person may not do that. Only they should be told."""


@dataclass(frozen=True)
class Actor:
    id: str
    groups: frozenset[str] = frozenset()
    guest: bool = False
    trusted: bool = False
    """True at the terminal, where a person can change the files anyway."""

    def among(self, people: Iterable[str]) -> bool:
        return any(person == self.id or person in self.groups for person in people)


@dataclass(frozen=True)
class Rules:
    askers: tuple[str, ...] = ()
    reviewers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each phase that has any, the only people who approve it."""
    admins: tuple[str, ...] = ()
    four_eyes: bool = False

    @property
    def all_reviewers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(p for people in self.reviewers.values() for p in people))

    @property
    def named(self) -> tuple[str, ...]:
        """Every user and group that the rules mention."""
        return (*self.askers, *self.all_reviewers, *self.admins)

    def is_admin(self, actor: Actor) -> bool:
        return actor.trusted or actor.among(self.admins)

    def check_known(self, actor: Actor) -> None:
        if actor.guest and not actor.among(self.named):
            raise PermissionDenied(phrase("Guests can use Thoth only if an admin has named them."))

    def check_ask(self, actor: Actor) -> None:
        self.check_known(actor)
        if self.askers and not actor.trusted and not actor.among(self.named):
            raise PermissionDenied(
                phrase("You are not among those who may ask here. Ask an admin.")
            )

    def check_take_part(self, actor: Actor, state: State) -> None:
        """Checks that the actor may answer, correct and edit. For approving, see `check_record`."""
        self.check_known(actor)
        if actor.trusted or actor.id == state.asker or actor.among(self.all_reviewers):
            return
        if not self.reviewers and actor.id in state.helpers:
            return
        if self.four_eyes and not self.reviewers:
            # Somebody other than the asker must approve, and nobody is named for it.
            self.check_ask(actor)
            return
        raise PermissionDenied(
            phrase("Only the person who asked and the reviewers can answer here.")
        )

    def check_record(self, actor: Actor, state: State, entries: Sequence[Entry]) -> None:
        self.check_take_part(actor, state)
        if actor.trusted:
            return
        approvals = _approvals(entries)
        for entry in approvals:
            reviewers = self.reviewers.get(entry.phase or "")
            if reviewers and not actor.among(reviewers):
                if any(actor.among(self.reviewers.get(e.phase or "", ())) for e in approvals):
                    raise PermissionDenied(
                        phrase(
                            "{phase} has other reviewers. Choose “Review step by step”.",
                            phase=entry.phase or "",
                        )
                    )
                raise PermissionDenied(
                    phrase("Only a reviewer of {phase} can approve it.", phase=entry.phase or "")
                )
        if self._needs_second_person(approvals) and actor.id == state.asker:
            raise PermissionDenied(phrase("Someone other than the asker must approve the SQL."))
        if self._needs_second_person(approvals) and actor.id in state.authors:
            raise PermissionDenied(phrase("You edited this SQL, so someone else must approve it."))

    def would_accept(self, origin: State, by_reviewer: bool) -> bool:
        """Whether an earlier approval of SQL meets today's rules, and so may be repeated."""
        if (approval := origin.sql_approval) is None:
            return False
        if approval.actor.startswith(TERMINAL):
            return True
        reviewers = self.reviewers.get(approval.phase or "")
        if reviewers and not (by_reviewer or approval.actor in reviewers):
            return False
        return not (self.four_eyes and approval.actor in (origin.asker, *origin.authors))

    def check_manage(self, actor: Actor, state: State) -> None:
        """Checks that the actor may stop, resume, name, group and archive the session."""
        if not self.is_admin(actor):
            self.check_take_part(actor, state)

    def check_keep(self, actor: Actor, state: State) -> None:
        """Checks that the actor may clear the flag on an answer."""
        self.check_known(actor)
        if not (self.is_admin(actor) or actor.id == state.approver):
            raise PermissionDenied(
                phrase("Only whoever approved this query, or an admin, can keep it.")
            )

    def check_retract(self, actor: Actor, state: State) -> None:
        self.check_known(actor)
        if actor.id != state.approver:
            self.check_manage(actor, state)

    def check_delete(self, actor: Actor, state: State) -> None:
        self.check_known(actor)
        if self.is_admin(actor):
            return
        if actor.id != state.asker:
            raise PermissionDenied(
                phrase("Only the person who asked or an admin can delete a session.")
            )
        if state.approvers - {state.asker}:
            raise PermissionDenied(
                phrase("Someone else has approved part of this, so only an admin can delete it.")
            )

    def waits_for(self, state: State, gate: Gate) -> tuple[str, ...]:
        """The users and groups whose turn it is. Empty means anyone who is not `excluded`.

        `TERMINAL` alone means that every reviewer is excluded.
        """
        excluded = self.excluded(state, gate)
        if state.handed_to and state.handed_to not in excluded:
            return (state.handed_to,)
        approvals = _approvals(gate.decisions)
        named = (p for entry in approvals for p in self.reviewers.get(entry.phase or "", ()))
        people = tuple(dict.fromkeys(named))
        if excluded and people:
            return tuple(person for person in people if person not in excluded) or (TERMINAL,)
        return () if excluded else people or (state.asker,)

    def excluded(self, state: State, gate: Gate) -> tuple[str, ...]:
        """Who cannot approve this gate, whatever group they are in: the asker, then any editors."""
        if not self._needs_second_person(_approvals(gate.decisions)):
            return ()
        return (state.asker, *sorted(state.authors - {state.asker}))

    def _needs_second_person(self, approvals: Sequence[Entry]) -> bool:
        return self.four_eyes and any(entry.type == "sql_approved" for entry in approvals)


def _approvals(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.type.endswith("_approved") and not entry.repeats]
