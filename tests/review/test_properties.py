"""Whatever people do, in whatever order, the rules of the gates hold."""

import asyncio
import hashlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import InputError
from bot.model.types import ModelError
from bot.review.session_service import SessionService
from bot.workflow.document_parts import Code
from bot.workflow.gates import GateAnswer
from bot.workflow.state import rank
from tests.support.models import ScriptedModel, is_second_draft
from tests.support.reviews import ME, ONE_STEP, QUESTION, THREE_STEPS, make_service

DRAFTS = (ONE_STEP, THREE_STEPS, THREE_STEPS.replace("SUM", "MAX"), ONE_STEP + " LIMIT 1")
DOUBT = {
    "term": "cost",
    "readings": [
        {"label": "Price", "columns": ["book.price"]},
        {"label": "Price with tax", "edits": [{"old": "(b.price)", "new": "(b.price * 1.2)"}]},
        {"label": "Stars", "columns": ["review.stars"]},
    ],
}


class MoodyModel(ScriptedModel):
    """Has a fitting reply to every request, but fails now and then."""

    async def ask(self, request):
        if is_second_draft(request):
            return await super().ask(request)
        count = len(self.requests)
        replies = {
            "Restatement": {"question": f"{QUESTION} ({count})"},
            "DraftReply": {"sql": DRAFTS[count % len(DRAFTS)], "assumptions": [DOUBT]},
        }
        self.queue(ModelError("down") if count % 7 == 5 else replies[request.reply.__name__])
        return await super().ask(request)


JUNK = st.sampled_from(["", "Approve", "approve ", "yes", "F9", "F0", "../x", "approve,reject"])
MOVES = st.lists(
    st.one_of(
        st.tuples(st.just("accept"), st.integers(1, 7)),
        st.tuples(st.just("accept"), st.integers(1, 3)),
        st.tuples(st.just("option"), st.integers(0, 8)),
        st.tuples(st.just("switch"), st.integers(0, 4)),
        st.tuples(st.just("control"), st.sampled_from(["back", "exit", "freetext", "approve"])),
        st.tuples(st.just("stale"), st.integers(0, 30)),
        st.tuples(st.just("malformed"), st.none() | JUNK | st.lists(JUNK, max_size=2).map(tuple)),
        st.tuples(st.just("both"), st.none()),
        st.tuples(st.just("edit"), st.sampled_from(DRAFTS)),
    ),
    min_size=6,
    max_size=14,
)


class Review:
    def __init__(self, service, session):
        self.service, self.session = service, session
        self.past = []
        self.agreed = set()
        """The gates that got an answer which may approve."""
        self.without_datamart = set()
        self.sql_shown = {}

    async def make(self, kind, value):
        gate = self.session.gate
        if kind == "accept":
            # One approval ends a quick review, so most of these moves switch something instead.
            if gate.kind == "quick" and gate.switches and value > 1:
                await self.make("switch", value)
                return
            for _ in range(value):
                if gate := self.session.gate:
                    chosen = [o.id for o in gate.options if o.recommended] or [gate.options[0].id]
                    await self.send(GateAnswer(gate.id, tuple(chosen)))
        elif kind == "option":
            await self.send(GateAnswer(gate.id, (gate.options[value % len(gate.options)].id,)))
        elif kind == "switch" and gate.switches:
            approvals = self.approvals()
            await self.send(GateAnswer(gate.id, (gate.switches[value % len(gate.switches)].id,)))
            assert self.approvals() == approvals
        elif kind == "control" and value != "approve":
            before = self.decisions()
            await self.send(GateAnswer(gate.id, control=value, text="Fewer rows"))
            assert self.decisions() == before
        elif kind == "edit" and self.session.card.can_edit_sql:
            await self.settle(await self.service.edit_sql(self.session.id, value, ME))
        elif kind == "stale" and self.past:
            await self.refused(self.past[value % len(self.past)])
        elif kind == "malformed" and not (gate.allow_empty and value == ()):
            await self.refused(GateAnswer(gate.id, value))
        else:
            await self.refused(
                GateAnswer(gate.id, ("approve",), control=value if kind == "control" else "back")
            )

    def decisions(self):
        return [r for r in self.session.records if r.is_decision and r.type != "phase_skipped"]

    def approvals(self):
        return [r for r in self.session.records if r.type.endswith("_approved")]

    async def send(self, answer):
        gate = self.session.gate
        if answer.choices in (("approve",), ("skip",)) or (
            gate.kind == "memory" and not answer.control
        ):
            self.agreed.add(gate.id)
        quick = gate.kind == "quick" and answer.choices == ("approve",)
        if answer.choices == ("skip",) or quick:
            self.without_datamart.add(gate.id)
        if answer.choices == ("approve",) and gate.kind in ("quick", "sql"):
            shown = next(part.text for part in self.session.card.parts if isinstance(part, Code))
            self.sql_shown[gate.id] = hashlib.sha256(f"{shown.rstrip()}\n".encode()).hexdigest()
        await self.settle(await self.service.answer(self.session.id, answer, ME))
        if answer.control == "exit":
            await self.refused(GateAnswer(gate.id, (gate.options[0].id,)))
            await self.settle(await self.service.resume(self.session.id, ME))
            assert self.session.gate == gate
        else:
            assert gate.id not in [past.gate for past in self.past], "a gate id was reused"
            self.past.append(answer)

    async def refused(self, answer):
        with pytest.raises(InputError):
            await self.service.answer(self.session.id, answer, ME)
        after = await self.service.read(self.session.id)
        assert (after.records, after.gate) == (self.session.records, self.session.gate)

    async def settle(self, live):
        reloaded = await SessionService(self.service.workspace).read(live.id)
        assert (reloaded.state, reloaded.gate, reloaded.card) == (live.state, live.gate, live.card)
        self.session = await self.service.advance(live.id)
        assert self.session.gate or self.session.status != "open", "a dead end"
        self.check_approvals()

    def check_approvals(self):
        """Worked out from the records alone, without the fold."""
        counted, shown = [], {}
        for record in self.session.records:
            if record.type == "phase_reopened":
                counted = [r for r in counted if rank(r.phase) < rank(record.subject)]
            elif record.type == "document_proposed":
                shown[record.subject] = record.document_hash
            elif record.type.endswith("_approved"):
                assert record.gate_id in self.agreed and record.actor == ME.id
                if record.type == "sql_approved" and record.gate_id in self.sql_shown:
                    assert record.document_hash == self.sql_shown[record.gate_id]
                counted.append(record)
            elif record.type == "phase_skipped":
                own = self.session.state.opening.own_sql
                assert record.subject in (("F1", "F2", "F3", "F6") if own else ("F2", "F6"))
                counted.append(record)
        finished = {r.gate_id for r in counted if r.subject == "F8"} & self.without_datamart
        last = "draft" if finished else "build"
        works = ("summarise", "recall", "rewrite", "link", "synthesise", "test", "draft", last)
        for number in range(1, rank(self.session.phase) or 9):
            closing = [
                r for r in counted if r.subject == f"F{number}" and r.type.startswith("phase_")
            ]
            current = shown.get(works[number - 1])
            assert any(r.type == "phase_skipped" or r.document_hash == current for r in closing)
        if self.session.result:
            assert ("sql_approved", shown["draft"]) in [(r.type, r.document_hash) for r in counted]


@pytest.mark.parametrize("route", ["full", "express", "quick"])
@settings(max_examples=15)
@given(own_sql=st.booleans(), remembers=st.booleans(), moves=MOVES)
def test_no_phase_passes_without_its_approval(route, own_sql, remembers, moves):
    async def play(folder):
        service = make_service(folder, review={"route": route})
        service.services.model = MoodyModel()
        if remembers:
            await service.remember("The genre means its name", ME)
        opened = await service.start(QUESTION, ME, sql=THREE_STEPS if own_sql else None)
        review = Review(service, await service.advance(opened.id))
        for move in moves:
            if review.session.gate:
                await review.make(*move)
        assert await service.verify(opened.id) == []
        await service.close()

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(play(Path(folder)))
