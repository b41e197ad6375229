"""The memories that one person may be shown in one place, and which of them bear on a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.config.workspace import Workspace
from bot.memory.conflicts import Topic, agree, conflict, names_other_reading, same_subject, topic
from bot.memory.equivalence import senses, usage, wording
from bot.memory.record import Memory, answer_id, as_memory
from bot.memory.search import Search
from bot.memory.store import Contents, MemoryStore
from bot.memory.validity import is_withheld
from bot.text.tokens import EQUIVALENT, RELATED

MOST_ROWS = 5
_LISTED = {"query": 0.25, "filter": 0.3, "note": 0.15}
"""The least similarity for a row, by kind. A meaning or a join is matched by its term alone."""
_RECOMMENDED = {"query": 0.45, "filter": 0.6, "note": 0.35}


@dataclass(frozen=True)
class RecalledMemory:
    memory: Memory
    recommended: bool
    missing: Sequence[str] = ()
    """The tables and columns that no longer exist, which make it stale."""
    conflicts: tuple[str, ...] = ()
    """The ids of the listed memories that contradict it."""
    corrected: bool = False
    """Someone corrected its query, so the query does more than its question says."""


@dataclass(frozen=True)
class VisibleMemories:
    """The memories that may be shown somewhere: certified ones first, then the latest."""

    memories: tuple[Memory, ...]
    search: Search
    faults: tuple[str, ...]

    def about(self, subject: Topic) -> list[Memory]:
        found: list[Memory] = []
        for memory in self.memories:
            fits = memory.kind != "query" and topic(memory).matches(subject)
            if fits and not any(agree(memory, other) for other in found):
                found.append(memory)
        return found

    def answers(self, question: str) -> list[Memory]:
        """The approved queries for exactly this question."""
        asked = wording(question)
        return [m for m in self.memories if m.kind == "query" and wording(m.text) == asked]

    def relevant(
        self,
        question: str,
        *,
        wanted: Callable[[Memory], bool] = lambda memory: True,
        missing: Callable[[Memory], Sequence[str]] = lambda memory: (),
        sound: Callable[[Memory], bool] = lambda memory: True,
    ) -> list[RecalledMemory]:
        """The memories for F2's checklist. Those that conflict are listed together or not at all.

        `sound` may be slow: it is asked only about queries that would otherwise get a row.
        """
        candidates = [row for row in self._candidates(question) if wanted(row.memory)]
        rows: list[RecalledMemory] = []
        for row in candidates:
            if len(rows) == MOST_ROWS:
                break
            if row.memory.sql and any(same_subject(row.memory, kept.memory) for kept in rows):
                continue
            if row.memory.sql and not sound(row.memory):
                continue
            group: list[RecalledMemory] = []
            for other in (row, *(c for c in candidates if conflict(row.memory, c.memory))):
                if not any(agree(other.memory, kept.memory) for kept in (*rows, *group)):
                    group.append(other)
            if not rows or len(rows) + len(group) <= MOST_ROWS:
                rows += group[:MOST_ROWS]
        return _with_conflicts([replace(row, missing=missing(row.memory)) for row in rows])

    def _candidates(self, question: str) -> list[RecalledMemory]:
        said = senses(question)
        similarity = {memory.id: score for memory, score in self.search.rank(question)}
        scored = []
        for memory in self.memories:
            score, term = similarity.get(memory.id, 0), memory.subject
            used = usage(term, said) if term else 0
            if used >= EQUIVALENT:
                # Similarity is left out, so that the order of authority decides among equals.
                found = 2.0, True
            elif score >= _LISTED.get(memory.kind, 2):
                found = score, score >= _RECOMMENDED[memory.kind]
            elif used >= RELATED:
                found = used, False
            else:
                continue
            if not (memory.instead_of and names_other_reading(memory, said)):
                scored.append((found[0], RecalledMemory(memory, found[1])))
        return [row for _, row in sorted(scored, key=lambda pair: -pair[0])]


def _with_conflicts(rows: list[RecalledMemory]) -> list[RecalledMemory]:
    """Marks conflicts. Nothing stale or disputed stays recommended, and at most one query."""
    judged: list[RecalledMemory] = []
    for row in rows:
        memory = row.memory
        rivals = [other for other in rows if conflict(memory, other.memory)]
        disputed = any(
            not rival.missing and (rival.memory.certified or not memory.certified)
            for rival in rivals
        )
        second_example = memory.sql and any(r.memory.sql and r.recommended for r in judged)
        recommended = row.recommended and not (row.missing or disputed or second_example)
        judged.append(
            RecalledMemory(memory, recommended, row.missing, tuple(r.memory.id for r in rivals))
        )
    return judged


class Recall:
    """A workspace's memories, ready to search. Its methods block on the files."""

    def __init__(self, workspace: Workspace) -> None:
        self.store = MemoryStore(workspace)
        self._policy = workspace.database
        self._last: dict[bool, tuple[Contents, VisibleMemories]] = {}
        self.listed = {answer_id(answer): answer for answer in workspace.answers}
        """The workspace's own answers, by the id that each has as a memory."""

    def everything(self, *, with_answers: bool = False) -> VisibleMemories:
        """The memories that are neither retired nor withheld, private ones included.

        `with_answers` puts the workspace's answers before them.
        """
        with_answers = with_answers and bool(self.listed)
        contents, last = self.store.read(), self._last.get(with_answers)
        if last is None or last[0] is not contents:
            listed = map(as_memory, self.listed.values() if with_answers else ())
            live = [
                memory
                for memory in (*listed, *contents.memories)
                if not memory.retired and not is_withheld(memory, self._policy)
            ]
            live.sort(key=lambda memory: (memory.id not in self.listed, _authority(memory)))
            last = self._last[with_answers] = (
                contents,
                VisibleMemories(tuple(live), Search(live), contents.faults),
            )
        return last[1]

    def view(
        self, person: str, private_channel: str | None, *, with_answers: bool = False
    ) -> VisibleMemories:
        known = self.everything(with_answers=with_answers)
        reached = tuple(m for m in known.memories if m.reaches(person, private_channel))
        return replace(known, memories=reached)


def _authority(memory: Memory) -> tuple[bool, float]:
    return not memory.certified, -memory.approved.at.timestamp() if memory.approved.at else 0
