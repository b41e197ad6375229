"""Runs a workspace's sessions for any front end: opens them and does the work between gates.

No lock is held during a model call or a query. An outcome is dropped if the session has moved.
"""

import asyncio
import logging
import shutil
from collections.abc import Callable
from dataclasses import asdict
from weakref import WeakValueDictionary

from bot.catalogue.service import CatalogueService
from bot.config.workspace import Workspace
from bot.drafting import brief
from bot.drafting.draft import check_own, over_redefined_views, own_draft
from bot.errors import InputError, ThothError
from bot.model.types import Model
from bot.phases import f4_schema_linking
from bot.phases.context import Activity, Services, WorkContext
from bot.phases.registry import perform
from bot.phrases import Phrase, phrase
from bot.review import reuse
from bot.review.actions import LABEL_LIMIT, SessionActions
from bot.review.rate_limit import RateLimit, too_many_corrections, too_many_questions
from bot.review.repository import Clock, Files, utc_now
from bot.review.retract import check_parent, complete_retractions
from bot.review.session import Session
from bot.review.store_proposal import proposed
from bot.review.title import name_of
from bot.store.folders import session_id
from bot.store.manifest import Manifest, Thread
from bot.warehouse.adapters.registry import open_warehouse
from bot.workflow.answers import TEXT_LIMIT, clean_text
from bot.workflow.definition import Workflow
from bot.workflow.gates import GateAnswer
from bot.workflow.permissions import Actor
from bot.workflow.planner import Task
from bot.workflow.proposals import Checks, Inherited, Opening
from bot.workflow.records import Entry, seal
from bot.workflow.state import State, fold
from bot.workflow.tasks import basis

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.25
"""How often running work looks whether its session was stopped or changed."""
_UNDER_APPROVAL = ("run", "build", "deliver")
"""The works that act on the approval of the SQL."""


class ReviewService:
    """Actions return once they are on disk. Call `advance` after one, to reach the next gate.

    `sessions` has the actions that need neither model nor warehouse; they block.
    """

    def __init__(
        self,
        workspace: Workspace,
        model: Model,
        workflow: Workflow | None = None,
        clock: Clock = utc_now,
    ) -> None:
        self.workspace = workspace
        self.sessions = SessionActions(workspace, workflow, clock)
        self.language = self.sessions.language
        warehouse = open_warehouse(workspace)
        catalogues = CatalogueService(workspace, warehouse)
        self.services = Services(workspace, self.language, warehouse, catalogues, model, clock)
        self.listeners: list[Callable[[str], None]] = []
        """Called with a session's id when its work reports or commits. They must not block."""
        self._questions = RateLimit(workspace.review.questions_per_hour, too_many_questions)
        self._corrections = RateLimit(workspace.review.corrections_per_hour, too_many_corrections)
        self._activities: dict[str, Activity] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def start(
        self,
        question: str,
        actor: Actor,
        *,
        sql: str | None = None,
        thread: Thread | None = None,
        origin: str | None = None,
        follows: str | None = None,
    ) -> Session:
        """The same `origin` again gives the session that it opened the first time."""
        self.sessions.rules.check_ask(actor)
        question = checked_question(question)
        id = session_id(origin and f"{self.workspace.name} {origin}")
        if self.sessions.repository.folders.exists(id):
            return await self.read(id)
        self._questions.spend(actor, self.services.clock())
        await self.complete_retractions()
        opening = Opening(
            question=question,
            route=self.workspace.review.route,
            own_sql=sql is not None,
            inherited=_inherited(await self.read(follows)) if follows else None,
        )
        opened = Entry(type="session_opened", actor=actor.id, data=opening.model_dump(mode="json"))
        entries, files = [opened], None
        now = self.services.clock().replace(microsecond=0)
        if sql is not None:
            draft, files = await self._own_draft(id, fold(seal(entries, None, now)), sql)
            entries.append(draft)
        elif self.sessions.workflow.repeat and not follows:
            context = self._context(id, fold(seal(entries, None, now)))
            if repeat := await reuse.offer(self.sessions.repository, context, thread):
                entries, files = [opened, repeat[0]], repeat[1]
        manifest = Manifest(
            id=id,
            name=await asyncio.to_thread(name_of, question, self.language.code, LABEL_LIMIT),
            question=question,
            asker=actor.id,
            workspace=self.workspace.name,
            thread=thread,
            follows=follows,
            created_at=now,
            updated_at=now,
        )
        repository = self.sessions.repository
        session = await asyncio.to_thread(repository.create, manifest, entries, files or {})
        if follows:
            await asyncio.to_thread(check_parent, repository, follows)
            return await self.read(id)
        return session

    async def read(self, id: str) -> Session:
        return await asyncio.to_thread(self.sessions.read, id)

    async def answer(self, id: str, answer: GateAnswer, actor: Actor) -> Session:
        if answer.control == "freetext" or answer.choices in (("reject",), ("retry",)):
            self.sessions.gate_for(await self.read(id), answer.gate, actor)
            self._corrections.spend(actor, self.services.clock())
        return await asyncio.to_thread(self.sessions.answer, id, answer, actor)

    async def edit_sql(self, id: str, sql: str, actor: Actor) -> Session:
        """Raises `SqlError`, and changes nothing, if the guard or the warehouse refuses it."""
        seen = await self.read(id)
        self.sessions.check_editable(seen, actor)
        draft, files = await self._own_draft(id, seen.state, sql)
        entries = [Entry(type="sql_edited", document_hash=draft.document_hash), draft]
        return await asyncio.to_thread(self.sessions.revise, seen, actor, entries, files)

    async def set_schema_linking(self, id: str, document: str, actor: Actor) -> Session:
        seen = await self.read(id)
        self.sessions.check_editable(seen, actor)
        entry = f4_schema_linking.as_correction(
            document, await self.services.catalogues.catalogue()
        )
        return await asyncio.to_thread(self.sessions.revise, seen, actor, [entry])

    async def advance(self, id: str) -> Session:
        """Work up to the next gate. Cancelling this ends the model call or the query."""
        async with self._turns.setdefault(id, asyncio.Lock()):
            session = await self.read(id)
            while session.task:
                try:
                    session = await self._work(session, session.task)
                finally:
                    self._activities.pop(id, None)
                    self._tell(id)
            return session

    def activity(self, id: str) -> Activity | None:
        """What this process is doing for the session right now."""
        return self._activities.get(id)

    def at_work(self) -> int:
        return len(self._activities)

    async def check_sql(self, sql: str) -> Checks:
        """The guard and the checks, outside any session. Raises `SqlError`."""
        opening = Opening(question="", route="full", own_sql=True).model_dump()
        state = fold(
            seal([Entry(type="session_opened", data=opening)], None, self.services.clock())
        )
        return await check_own(self._context("", state), sql)

    async def complete_retractions(self) -> None:
        """Flag what rests on answers that an earlier Thoth retracted. Quick but the first time."""
        await asyncio.to_thread(complete_retractions, self.sessions.repository)

    async def warm(self) -> None:
        """Read the catalogue, and have the model read the prompts' prefix, before anyone waits."""
        await self.complete_retractions()
        await asyncio.to_thread(name_of, "warm start", self.language.code, LABEL_LIMIT)
        await self.services.model.warm(
            await brief.prefix(self.services), await brief.examples(self.services)
        )

    async def close(self) -> None:
        """The model is its owner's to close: several workspaces may share it."""
        await self.services.warehouse.close()

    async def _own_draft(self, id: str, state: State, sql: str) -> tuple[Entry, Files]:
        context = self._context(id, state)
        outcome = await own_draft(context, sql)
        return proposed(self._draft_task, basis(state, "draft"), outcome, context.usage)

    @property
    def _draft_task(self) -> Task:
        phase = self.sessions.workflow.phase_of("draft")
        return Task("draft", phase.id if phase else "")

    def _context(self, id: str, state: State) -> WorkContext:
        folder = self.sessions.repository.folders.root / id
        return WorkContext(self.services, id, state, folder, lambda: self._tell(id))

    async def _work(self, seen: Session, task: Task) -> Session:
        context = self._context(seen.id, seen.state)
        self._activities[seen.id] = context.activity
        running = asyncio.create_task(self._attempt(context, task))
        try:
            stamp = seen.chain.length
            while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
                if stamp != (stamp := seen.ledger_size()):
                    latest = await self.read(seen.id)
                    if _moved(seen, latest):
                        return latest
            return await asyncio.to_thread(self._commit, seen, *running.result())
        finally:
            running.cancel()
            await asyncio.wait([running])
            shutil.rmtree(context.scratch, ignore_errors=True)

    async def _attempt(self, context: WorkContext, task: Task) -> tuple[Entry, Files]:
        reason: Phrase | str
        try:
            redrafted = (
                await over_redefined_views(context) if task.work in _UNDER_APPROVAL else None
            )
            outcome = redrafted or await perform(task.work, context)
            done = self._draft_task if redrafted else task
            made_from = basis(context.state, done.work)
            return await asyncio.to_thread(proposed, done, made_from, outcome, context.usage)
        except ThothError as error:
            reason = error.message
        except Exception as error:
            log.exception("The work %s of session %s failed", task.work, context.session)
            reason = phrase(
                "Thoth ran into a fault of its own ({kind}). Please tell its admin.",
                kind=type(error).__name__,
            )
        failure = Entry(
            type="work_failed",
            subject=task.work,
            phase=task.phase,
            detail=clean_text(self.language.say(reason)[:TEXT_LIMIT]),
            data={"usage": asdict(context.usage)} if context.usage.calls else {},
        )
        return failure, {}

    def _commit(self, seen: Session, entry: Entry, files: Files) -> Session:
        with self.sessions.repository.holding(seen.id) as held:
            return (
                held
                if _moved(seen, held)
                else self.sessions.repository.commit(held, [entry], files)
            )

    def _tell(self, id: str) -> None:
        for listener in self.listeners:
            listener(id)


def checked_question(text: str) -> str:
    """Raises `InputError`."""
    if not (question := clean_text(text)):
        raise InputError(phrase("The question is empty. Write what you want to know."))
    return question


def _moved(seen: Session, latest: Session) -> bool:
    return latest.task is None or latest.state.moved.seq != seen.state.moved.seq


def _inherited(parent: Session) -> Inherited:
    state = parent.state
    if state.retracted:
        raise InputError(phrase("That answer was retracted, so nothing can build on it."))
    if state.flagged:
        raise InputError(
            phrase("That answer is in doubt. Nothing can build on it until someone keeps it.")
        )
    if not state.sql_approval or parent.sql is None:
        raise InputError(
            phrase("A follow-up needs a result to build on. Finish this review first.")
        )
    before, cited = state.opening.inherited, state.repeating
    return Inherited(
        session=parent.id,
        question=state.facts("rewrite").question or state.opening.question,
        meanings=(*state.clarified, *state.remembered),
        sql=parent.sql,
        respelled=state.facts("draft").respelled,
        earlier=(before.session, *before.earlier) if before else (cited.session,) if cited else (),
    )
