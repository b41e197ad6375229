"""Explains why a session's approved figure changed, under the workspace's policy."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bot.catalogue.snapshot import CatalogueSnapshot
from bot.changes.formula import Unexplainable
from bot.changes.measure import ChangeMeasurer
from bot.changes.subject import ChangeSubject, subject_of
from bot.changes.wording import ChangeReport, report
from bot.drafting.context import Services
from bot.drafting.view_fingerprints import view_fingerprints
from bot.errors import InputError, ThothError
from bot.phrases import phrase
from bot.review.faults import internal_fault
from bot.review.rate_limit import RateLimit, too_many_questions
from bot.review.session import Session
from bot.sql.query import load
from bot.text.why import asks_why
from bot.warehouse.audit import AuditLog
from bot.workflow.answer_status import caution
from bot.workflow.document_parts import StoredResult
from bot.workflow.permissions import Actor
from bot.workflow.records import THOTH
from bot.workflow.tasks import current

log = logging.getLogger(__name__)


def wants_explanation(session: Session) -> bool:
    """Whether its question asks why, so that the explanation follows its result unasked."""
    opening = session.state.opening
    stands = current(session.state, "run") and not caution(session.state)
    return bool(stands) and not opening.for_datamart and asks_why(opening.question)


class ChangeExplainer:
    def __init__(
        self,
        services: Services,
        read: Callable[[str], Awaitable[Session]],
        check_ask: Callable[[Actor], None],
    ) -> None:
        self._services, self._read, self._check_ask = services, read, check_ask
        self._limit = RateLimit(services.workspace.review.questions_per_hour, too_many_questions)

    async def applies(self, session: Session) -> bool:
        """Whether the result has a figure and a period that can be explained. Reads no rows."""
        try:
            await self._subject(session)
        except ThothError:
            return False
        except Exception:
            # This only decides on a button, so a fault here must not cost the result.
            log.exception("The figure of session %s could not be read", session.id)
            return False
        return True

    async def explain(self, id: str, actor: Actor | None = None) -> ChangeReport:
        """`actor` is None where the question itself asked why. Raises only `ThothError`."""
        try:
            return await self._explain(id, actor)
        except ThothError:
            raise
        except Exception as error:
            log.exception("The change of session %s could not be explained", id)
            raise ThothError(internal_fault(error)) from error

    async def _explain(self, id: str, actor: Actor | None) -> ChangeReport:
        services, session = self._services, await self._read(id)
        if actor:
            self._check_ask(actor)
        subject, result, snapshot = await self._subject(session)
        if session.state.redefined(await view_fingerprints(services.warehouse, subject.query)):
            raise Unexplainable(
                phrase("A view under this query has changed since its approval. Ask again.")
            )
        if actor:
            self._limit.spend(actor, services.clock())
        audit, asker = AuditLog(services.workspace), actor.id if actor else THOTH
        await asyncio.to_thread(audit.write, "explanation", session=id, actor=asker)
        measurer = ChangeMeasurer(
            services.workspace, services.warehouse, snapshot, id, services.now().date()
        )
        measured = await measurer.measure(subject, result.rows)
        # It may have been retracted meanwhile.
        latest = await asyncio.to_thread(_standing_result, await self._read(id))
        if latest.ran_at != result.ran_at:
            raise InputError(phrase("This result was replaced, and its approval no longer counts."))
        question = session.state.opening.question
        return await asyncio.to_thread(
            report, measured, question, result.scope, latest.warnings, services.language
        )

    async def _subject(
        self, session: Session
    ) -> tuple[ChangeSubject, StoredResult, CatalogueSnapshot]:
        result = await asyncio.to_thread(_standing_result, session)
        snapshot = await self._services.catalogues.snapshot()

        def read() -> ChangeSubject:
            functions = self._services.workspace.database.functions
            query = load(session.sql or "", snapshot.catalogue, functions)
            return subject_of(query, result, session.state.opening.question)

        return await asyncio.to_thread(read), result, snapshot


def _standing_result(session: Session) -> StoredResult:
    if session.state.retracted:
        raise InputError(phrase("That answer was retracted, so nothing can build on it."))
    if session.state.flagged:
        raise InputError(
            phrase("That answer is in doubt. Nothing can build on it until someone keeps it.")
        )
    if refusal := (session.damage and session.read_only) or session.withheld:
        raise InputError(refusal)
    if (result := session.result) is None:
        raise InputError(phrase("There is no approved result to explain. Finish the review first."))
    return result
